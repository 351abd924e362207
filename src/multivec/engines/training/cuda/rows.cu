// Rows of the model, as a warp shares them. A block is one warp, and each lane has every 32nd number.
//
// Changes are added atomically, so none is lost. But warps that hold a row at once all compute their changes from the
// same old value, and together would overshoot. So each row counts its holders, and a crowd shares one step.

constexpr unsigned WARP = 0xffffffff;
constexpr int LANES = 32, PARTS = (STRIDE + LANES - 1) / LANES;

struct Model {
    float* weights;
    float* holders;  // HOLDERS_APART floats for each row; a frozen row has infinitely many holders
    float crowd_rate;  // the most that the rates of a row's holders add up to
};

struct Row {
    float values[PARTS];

    __device__ void add(float factor, const Row& other) {
#pragma unroll
        for (int i = 0; i < PARTS; i++) values[i] += factor * other.values[i];
    }

    __device__ float lane_dot(const Row& other) const {
        float sum = 0;
#pragma unroll
        for (int i = 0; i < PARTS; i++) sum += values[i] * other.values[i];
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

__device__ inline bool has_part(int part) { return LANES * (part + 1) <= STRIDE || LANES * part + lane() < STRIDE; }

__device__ inline float* place_of(float* matrix, int row) { return matrix + (long long)row * STRIDE + lane(); }

// Past the first-level cache, which does not see what other multiprocessors write.
__device__ inline Row load(float* matrix, int row) {
    Row loaded;
#pragma unroll
    for (int i = 0; i < PARTS; i++) loaded.values[i] = has_part(i) ? __ldcg(place_of(matrix, row) + LANES * i) : 0;
    return loaded;
}

__device__ inline void store(float* matrix, int row, const Row& stored) {
#pragma unroll
    for (int i = 0; i < PARTS; i++) {
        if (has_part(i)) place_of(matrix, row)[LANES * i] = stored.values[i];
    }
}

__device__ inline void add(float* matrix, int row, float factor, const Row& change) {
    if (factor == 0) return;
#pragma unroll
    for (int i = 0; i < PARTS; i++) {
        if (has_part(i)) atomicAdd(place_of(matrix, row) + LANES * i, factor * change.values[i]);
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
