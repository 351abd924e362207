// The 32 lanes (threads) of a warp work on a row of the weight matrix together. A block is one warp, and each lane has
// every 32nd float of a row. A warp *holds* a row from loading it until it has added its change.
//
// Changes are added atomically, so none is lost. But warps that hold a row at once all compute their changes from the
// same old value, and together would overshoot. So each row counts its holders, and if there are many, each
// adds only a share of its change.

constexpr unsigned ALL_LANES = 0xffffffff;
constexpr int LANES = 32;
constexpr int PARTS = (STRIDE + LANES - 1) / LANES;  // the floats of a row that each lane has

struct Model {
    float* weights;
    float* holders;  // each row's count, HOLDERS_STRIDE floats apart; a frozen row has infinitely many holders
    float max_total_rate;  // the most that the learning rates of a row's holders add up to
};

struct Row {
    float values[PARTS];

    __device__ void add(float factor, const Row& other) {
#pragma unroll
        for (int i = 0; i < PARTS; i++) values[i] += factor * other.values[i];
    }

    // Return this lane's part of the dot product.
    __device__ float lane_dot(const Row& other) const {
        float sum = 0;
#pragma unroll
        for (int i = 0; i < PARTS; i++) sum += values[i] * other.values[i];
        return sum;
    }
};

__device__ inline int lane() { return threadIdx.x; }

template <class Value>
__device__ inline Value from_lane(int source, Value value) { return __shfl_sync(ALL_LANES, value, source); }

template <class Value>
__device__ inline Value warp_sum(Value value) {
#pragma unroll
    for (int distance = 16; distance; distance /= 2) value += __shfl_xor_sync(ALL_LANES, value, distance);
    return value;
}

__device__ inline float dot(const Row& first, const Row& second) { return warp_sum(first.lane_dot(second)); }

__device__ inline bool has_part(int part) { return LANES * (part + 1) <= STRIDE || LANES * part + lane() < STRIDE; }

__device__ inline float* lane_address(float* matrix, int row) { return matrix + (long long)row * STRIDE + lane(); }

// Load a row past the first-level cache, which does not see what other multiprocessors write.
__device__ inline Row load(float* matrix, int row) {
    Row loaded;
#pragma unroll
    for (int i = 0; i < PARTS; i++) loaded.values[i] = has_part(i) ? __ldcg(lane_address(matrix, row) + LANES * i) : 0;
    return loaded;
}

__device__ inline void store(float* matrix, int row, const Row& stored) {
#pragma unroll
    for (int i = 0; i < PARTS; i++) {
        if (has_part(i)) lane_address(matrix, row)[LANES * i] = stored.values[i];
    }
}

__device__ inline void add(float* matrix, int row, float factor, const Row& change) {
    if (factor == 0) return;
#pragma unroll
    for (int i = 0; i < PARTS; i++) {
        if (has_part(i)) atomicAdd(lane_address(matrix, row) + LANES * i, factor * change.values[i]);
    }
}

__device__ inline float* holders_of(const Model& model, int row) {
    return model.holders + (long long)row * HOLDERS_STRIDE;
}

// One lane calls these for its whole warp. Both return the number of holders, this warp included.
__device__ inline float hold(const Model& model, int row) { return atomicAdd(holders_of(model, row), 1.f) + 1; }
__device__ inline float release(const Model& model, int row) { return atomicAdd(holders_of(model, row), -1.f); }

// Return the share of its change that each holder adds: min(max(max_total_rate / learning_rate, 1) / holders, 1).
__device__ inline float step_share(const Model& model, float holders, float learning_rate) {
    return fminf(__fdividef(fmaxf(__fdividef(model.max_total_rate, learning_rate), 1), holders), 1);
}

__device__ inline bool is_frozen(const Model& model, int row) { return isinf(*holders_of(model, row)); }
