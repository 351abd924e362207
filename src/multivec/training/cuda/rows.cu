// Rows of the model, as a warp shares them. A block is one warp, and each lane has four of every 128 numbers.
//
// Changes are added atomically, so none is lost. But warps that hold a row at once all compute their changes from the
// same old value, and together would overshoot. So each row counts its holders, and a crowd shares one step.

constexpr unsigned WARP = 0xffffffff;
constexpr int LANES = 32, PARTS = (STRIDE + 127) / 128;

struct Model {
    float* weights;
    float* holders;  // HOLDERS_APART floats for each row; a frozen row has infinitely many holders
    float crowd_rate;  // the most that the rates of a row's holders add up to
};

struct Row {
    float values[4 * PARTS];

    __device__ void add(float factor, const Row& other) {
#pragma unroll
        for (int i = 0; i < 4 * PARTS; i++) values[i] += factor * other.values[i];
    }

    __device__ float lane_dot(const Row& other) const {
        float sum = 0;
#pragma unroll
        for (int i = 0; i < 4 * PARTS; i++) sum += values[i] * other.values[i];
        return sum;
    }
};

__device__ inline int lane() { return threadIdx.x; }

template <class Value>
__device__ inline Value of_lane(int source, Value value) { return __shfl_sync(WARP, value, source); }

template <class Value>
__device__ inline Value warp_sum(Value value) {
#pragma unroll
    for (int apart = 16; apart; apart /= 2) value += __shfl_xor_sync(WARP, value, apart);
    return value;
}

__device__ inline float dot(const Row& first, const Row& second) { return warp_sum(first.lane_dot(second)); }

__device__ inline bool has_part(int part) { return 128 * (part + 1) <= STRIDE || 128 * part + 4 * lane() < STRIDE; }

__device__ inline float4* place_of(float* matrix, int row, int part) {
    return (float4*)(matrix + (long long)row * STRIDE) + LANES * part + lane();
}

// Past the first-level cache, which does not see what other multiprocessors write.
__device__ inline Row load(float* matrix, int row) {
    Row loaded = {};
#pragma unroll
    for (int part = 0; part < PARTS; part++) {
        if (!has_part(part)) continue;
        float4 four = __ldcg(place_of(matrix, row, part));
        float* values = loaded.values + 4 * part;
        values[0] = four.x, values[1] = four.y, values[2] = four.z, values[3] = four.w;
    }
    return loaded;
}

__device__ inline void store(float* matrix, int row, const Row& stored) {
#pragma unroll
    for (int part = 0; part < PARTS; part++) {
        const float* values = stored.values + 4 * part;
        if (has_part(part)) *place_of(matrix, row, part) = {values[0], values[1], values[2], values[3]};
    }
}

__device__ inline void add(float* matrix, int row, float factor, const Row& change) {
#pragma unroll
    for (int part = 0; part < PARTS; part++) {
        if (!has_part(part) || factor == 0) continue;
        const float* values = change.values + 4 * part;
        float4 four = {factor * values[0], factor * values[1], factor * values[2], factor * values[3]};
        float4* place = place_of(matrix, row, part);
#if __CUDA_ARCH__ >= 900 && !defined(NARROW_ATOMICS)
        atomicAdd(place, four);
#else
        atomicAdd(&place->x, four.x), atomicAdd(&place->y, four.y);
        atomicAdd(&place->z, four.z), atomicAdd(&place->w, four.w);
#endif
    }
}

__device__ inline float* holders_of(const Model& model, int row) {
    return model.holders + (long long)row * HOLDERS_APART;
}

// One lane does these for its warp. Both give the number of holders, this warp included.
__device__ inline float hold(const Model& model, int row) { return atomicAdd(holders_of(model, row), 1.f) + 1; }
__device__ inline float release(const Model& model, int row) { return atomicAdd(holders_of(model, row), -1.f); }

// The share of its change that each of so many holders adds.
__device__ inline float pace(const Model& model, float holders, float rate) {
    return fminf(__fdividef(fmaxf(__fdividef(model.crowd_rate, rate), 1), holders), 1);
}

__device__ inline bool is_frozen(const Model& model, int row) { return isinf(*holders_of(model, row)); }
