// The one update, as in kernels/update.py. A warp keeps a tile of outputs in registers while the inputs pass by.
//
// Inputs have a `count` and give a row for each index. Outputs have a `count` and give an Output for each index.

struct Output {
    int row;
    float sign;  // 1 to attract, -n to repel n times over, 0 to ignore
};

// Each lane's share of 2 * HALF sums becomes its share of HALF of them, so eight sums take 9 shuffles and not 40.
template <int HALF>
__device__ inline void fold(float* sums) {
    bool is_upper = lane() & (4 * HALF);
#pragma unroll
    for (int i = 0; i < HALF; i++) {
        float kept = is_upper ? sums[i + HALF] : sums[i], given = is_upper ? sums[i] : sums[i + HALF];
        sums[i] = kept + __shfl_xor_sync(WARP, given, 4 * HALF);
    }
}

// Lanes 4j to 4j + 3 look after output j, and the first of them holds its row.
struct Tile {
    Output own;
    bool holds;
    float holders, loss;
    Row values[TILE], changes[TILE];

    template <class Outputs>
    __device__ Tile(const Model& model, const Outputs& outputs, int first) : loss(0), changes() {
        int index = first + lane() / 4;
        own = lane() < 4 * TILE && index < outputs.count ? outputs[index] : Output{0, 0};
        holds = own.sign != 0 && lane() % 4 == 0;
        holders = holds ? hold(model, own.row) : 1;
#pragma unroll
        for (int j = 0; j < TILE; j++) values[j] = load(model.weights, of_lane(4 * j, own.row));
    }

    // Gives the input's change.
    __device__ Row meet(const Row& input, float rate) {
        float sums[8] = {};
#pragma unroll
        for (int j = 0; j < TILE; j++) sums[j] = input.lane_dot(values[j]);
        fold<4>(sums), fold<2>(sums), fold<1>(sums);
        sums[0] += __shfl_xor_sync(WARP, sums[0], 2);
        sums[0] += __shfl_xor_sync(WARP, sums[0], 1);
        float miss = own.sign > 0 ? -sums[0] : sums[0], odds = __expf(-fabsf(miss));
        float error = __fdividef(miss > 0 ? 1 : odds, 1 + odds) * own.sign * rate;
        loss += (fmaxf(miss, 0) + __logf(1 + odds)) * fabsf(own.sign);
        Row change = {};
#pragma unroll
        for (int j = 0; j < TILE; j++) {
            float of_output = of_lane(4 * j, error);
            change.add(of_output, values[j]);
            changes[j].add(of_output, input);
        }
        return change;
    }

    // Gives this lane's share of the loss.
    __device__ float close(const Model& model, float rate) {
        float share = holds ? pace(model, holders, rate) : 0;
#pragma unroll
        for (int j = 0; j < TILE; j++) add(model.weights, of_lane(4 * j, own.row), of_lane(4 * j, share), changes[j]);
        if (holds) release(model, own.row);
        return holds ? loss : 0;
    }
};

template <class Inputs, class Outputs>
__device__ inline float descend_each(const Model& model, const Inputs& inputs, const Outputs& outputs, float rate) {
    int together = (int)fminf(fmaxf(__fdividef(MOST_RATE, rate), 1), MOST_INPUTS);
    float loss = 0;
    for (int first_output = 0; first_output < outputs.count; first_output += TILE) {
        for (int first = 0; first < inputs.count; first += together) {
            int count = min(together, inputs.count - first), row = inputs[first + min(lane(), count - 1)];
            Tile tile(model, outputs, first_output);
            float holders = lane() < count ? hold(model, row) : 1;
            Row next = load(model.weights, of_lane(0, row));
            float share = pace(model, holders, rate);
            for (int i = 0; i < count; i++) {
                Row input = next;
                if (i + 1 < count) next = load(model.weights, of_lane(i + 1, row));
                add(model.weights, of_lane(i, row), of_lane(i, share), tile.meet(input, rate));
            }
            if (lane() < count) release(model, row);
            loss += tile.close(model, rate);
        }
    }
    return loss;
}

template <class Inputs, class Outputs>
__device__ inline float descend_pooled(const Model& model, const Inputs& inputs, const Outputs& outputs, float rate) {
    Row mean = {}, change = {};
    float loss = 0, weight = 1.f / inputs.count;
    for (int i = lane(); i < inputs.count; i += LANES) hold(model, inputs[i]);
#pragma unroll 4
    for (int i = 0; i < inputs.count; i++) mean.add(weight, load(model.weights, inputs[i]));
    for (int first_output = 0; first_output < outputs.count; first_output += TILE) {
        Tile tile(model, outputs, first_output);
        change.add(1, tile.meet(mean, rate));
        loss += tile.close(model, rate);
    }
    for (int first = 0; first < inputs.count; first += LANES) {
        int count = min(LANES, inputs.count - first), row = inputs[first + min(lane(), count - 1)];
        float share = pace(model, lane() < count ? release(model, row) : 1, rate);
        for (int i = 0; i < count; i++) add(model.weights, of_lane(i, row), of_lane(i, share), change);
    }
    return loss;
}

// One step. It gives this lane's share of the loss.
template <class Inputs, class Outputs>
__device__ inline float descend(const Model& model, const Inputs& inputs, const Outputs& outputs, float rate) {
    return POOLED ? descend_pooled(model, inputs, outputs, rate) : descend_each(model, inputs, outputs, rate);
}
