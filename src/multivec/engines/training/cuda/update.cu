// This is the step of gradient descent whose formula is in kernels/update.py. A warp keeps a *tile* of up to eight
// output vectors in registers, and goes through the inputs one by one.
// The NumPy reference is `reference` in tests/training/test_update.py.
//
// The template types Inputs and Outputs both have a `count`. Indexing Inputs gives a row, and Outputs an Output.

struct Output {
    int row;
    float sign;  // 1 to attract, -n to repel n times over, 0 to ignore
};

// Do one round of summing several values over the warp. A lane keeps half of its 2 * HALF partial sums, and swaps the
// other half with a partner lane. In this way eight sums take 9 shuffles and not 40.
template <int HALF>
__device__ inline void fold(float* sums) {
    bool is_upper = lane() & (4 * HALF);
#pragma unroll
    for (int i = 0; i < HALF; i++) {
        float kept = is_upper ? sums[i + HALF] : sums[i], sent = is_upper ? sums[i] : sums[i + HALF];
        sums[i] = kept + __shfl_xor_sync(ALL_LANES, sent, 4 * HALF);
    }
}

// A tile of outputs, with their values and their pending changes. Lanes 4j to 4j + 3 compute the error of output j,
// and the first of them counts as the row's holder.
struct Tile {
    Output output;
    bool holds;  // whether this lane counted itself among the holders of its output's row (see rows.cu)
    float holders, loss;
    Row values[TILE], changes[TILE];

    template <class Outputs>
    __device__ Tile(const Model& model, const Outputs& outputs, int first) : loss(0), changes() {
        int index = first + lane() / 4;
        output = lane() < 4 * TILE && index < outputs.count ? outputs[index] : Output{0, 0};
        holds = output.sign != 0 && lane() % 4 == 0;
        holders = holds ? hold(model, output.row) : 1;
#pragma unroll
        for (int j = 0; j < TILE; j++) values[j] = load(model.weights, from_lane(4 * j, output.row));
    }

    // Add one input's gradient to the outputs' pending changes, and return the input's own change.
    __device__ Row update_with(const Row& input, float learning_rate) {
        float sums[8] = {};
#pragma unroll
        for (int j = 0; j < TILE; j++) sums[j] = input.lane_dot(values[j]);
        fold<4>(sums), fold<2>(sums), fold<1>(sums);
        sums[0] += __shfl_xor_sync(ALL_LANES, sums[0], 2);
        sums[0] += __shfl_xor_sync(ALL_LANES, sums[0], 1);
        float logit = output.sign > 0 ? -sums[0] : sums[0], exponential = __expf(-fabsf(logit));
        float error = __fdividef(logit > 0 ? 1 : exponential, 1 + exponential) * output.sign * learning_rate;
        loss += (fmaxf(logit, 0) + __logf(1 + exponential)) * fabsf(output.sign);
        Row change = {};
#pragma unroll
        for (int j = 0; j < TILE; j++) {
            float output_error = from_lane(4 * j, error);
            change.add(output_error, values[j]);
            changes[j].add(output_error, input);
        }
        return change;
    }

    // Add the pending changes to the outputs, release them, and return this lane's part of the loss.
    __device__ float finish(const Model& model, float learning_rate) {
        float share = holds ? step_share(model, holders, learning_rate) : 0;
#pragma unroll
        for (int j = 0; j < TILE; j++) {
            add(model.weights, from_lane(4 * j, output.row), from_lane(4 * j, share), changes[j]);
        }
        if (holds) release(model, output.row);
        return holds ? loss : 0;
    }
};

// This is skip-gram's step, in which each input predicts the outputs on its own. Each warp starts at a different input.
// Otherwise the warps that share a long window would all hold the same rows at the same time, and be damped.
template <class Inputs, class Outputs>
__device__ inline float update_each(
    const Model& model, const Inputs& inputs, const Outputs& outputs, float learning_rate
) {
    int group_size = (int)fminf(fmaxf(__fdividef(MAX_GROUP_LEARNING_RATE, learning_rate), 1), MAX_GROUP);
    int start = blockIdx.x * inputs.count / gridDim.x;
    float loss = 0;
    for (int first_output = 0; first_output < outputs.count; first_output += TILE) {
        for (int first = 0; first < inputs.count; first += group_size) {
            int count = min(group_size, inputs.count - first);
            int row = inputs[(start + first + min(lane(), count - 1)) % inputs.count];
            Tile tile(model, outputs, first_output);
            float holders = lane() < count ? hold(model, row) : 1;
            Row next = load(model.weights, from_lane(0, row));
            float share = step_share(model, holders, learning_rate);
            for (int i = 0; i < count; i++) {
                Row input = next;
                if (i + 1 < count) next = load(model.weights, from_lane(i + 1, row));
                add(model.weights, from_lane(i, row), from_lane(i, share), tile.update_with(input, learning_rate));
            }
            if (lane() < count) release(model, row);
            loss += tile.finish(model, learning_rate);
        }
    }
    return loss;
}

// This is the step of CBOW and DM, in which the inputs' mean predicts the outputs, and each input gets its change.
template <class Inputs, class Outputs>
__device__ inline float update_pooled(
    const Model& model, const Inputs& inputs, const Outputs& outputs, float learning_rate
) {
    Row mean = {}, change = {};
    float loss = 0, weight = 1.f / inputs.count;
    for (int i = lane(); i < inputs.count; i += LANES) hold(model, inputs[i]);
#pragma unroll 4
    for (int i = 0; i < inputs.count; i++) mean.add(weight, load(model.weights, inputs[i]));
    for (int first_output = 0; first_output < outputs.count; first_output += TILE) {
        Tile tile(model, outputs, first_output);
        change.add(1, tile.update_with(mean, learning_rate));
        loss += tile.finish(model, learning_rate);
    }
    for (int first = 0; first < inputs.count; first += LANES) {
        int count = min(LANES, inputs.count - first), row = inputs[first + min(lane(), count - 1)];
        float share = step_share(model, lane() < count ? release(model, row) : 1, learning_rate);
        for (int i = 0; i < count; i++) add(model.weights, from_lane(i, row), from_lane(i, share), change);
    }
    return loss;
}

// Take one step, and return this lane's part of the loss.
template <class Inputs, class Outputs>
__device__ inline float update(const Model& model, const Inputs& inputs, const Outputs& outputs, float learning_rate) {
    return POOLED ? update_pooled(model, inputs, outputs, learning_rate)
                  : update_each(model, inputs, outputs, learning_rate);
}
