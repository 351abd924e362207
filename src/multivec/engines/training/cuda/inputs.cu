// This file composes words' input vectors from their character n-grams, and sums input vectors over a line.
// kernels/inputs.py explains the method and the fields of InputTables. The NumPy references are `recomposed` and
// `summing` in tests/training/test_rows.py.

struct Lines {
    const int* tokens;
    const long long* starts;
};

struct InputTables {
    const float* weights;
    Lines ngrams;
    const float* shares;
    const unsigned* recompose;  // null without subwords
    int first_row, size, weight_count, first_residual, first_composed;
};

__device__ inline Row mean_of_ngrams(const Model& model, const Lines& ngrams, int word) {
    long long start = ngrams.starts[word], end = ngrams.starts[word + 1];
    float weight = 1.f / (int)(end - start);
    Row mean = {};
#pragma unroll 8
    for (long long index = start; index < end; index++) mean.add(weight, load(model.weights, ngrams.tokens[index]));
    return mean;
}

// Add to each of a word's n-grams its share of `factor * change`.
__device__ inline void add_to_ngrams(
    const Model& model, const InputTables& inputs, int word, float factor, const Row& change
) {
    long long end = inputs.ngrams.starts[word + 1];
    for (long long first = inputs.ngrams.starts[word]; first < end; first += LANES) {
        int count = min(end - first, (long long)LANES), row = inputs.ngrams.tokens[first + min(lane(), count - 1)];
        float share = factor * inputs.shares[row];
        for (int i = 0; i < count; i++) add(model.weights, from_lane(i, row), from_lane(i, share), change);
    }
}

// Pass a word's change on to its n-grams, and compose the word again. Two warps at once would pass the same change on
// twice, so the second gives up. No step holds a composed row, so that row's count of holders serves as the lock.
__device__ inline void recompose_word(const Model& model, const InputTables& inputs, int word) {
    int row = inputs.first_row + word, residual = inputs.first_residual + word;
    int composed = inputs.first_composed + word;
    float* lock = holders_of(model, composed);
    if (from_lane(0, lane() ? 0 : atomicExch(lock, 1.f)) != 0) return;
    __threadfence();
    Row value = load(model.weights, row), change = value;
    change.add(-1, load(model.weights, composed));
    add(model.weights, residual, inputs.shares[residual], change);
    add_to_ngrams(model, inputs, word, 1, change);
    Row total = mean_of_ngrams(model, inputs.ngrams, word);
    total.add(1, load(model.weights, residual));
    store(model.weights, composed, total);
    total.add(-1, value);
    add(model.weights, row, 1, total);  // Unlike storing, adding keeps other warps' changes since the load.
    __threadfence();
    __syncwarp();
    if (!lane()) atomicExch(lock, 0.f);
}

// Return the weighted sum of some words' vectors. A word with no input row stands for the mean of its n-grams.
__device__ inline Row sum_words(const Model& model, const InputTables& inputs, const int* words, int count) {
    Row sum = {};
    for (int i = 0; i < count; i++) {
        int word = words[i];
        if (word < 0 || word >= inputs.weight_count) continue;
        bool is_rare = word >= inputs.size;
        Row value = is_rare ? mean_of_ngrams(model, inputs.ngrams, word) : load(model.weights, inputs.first_row + word);
        sum.add(inputs.weights[word], value);
    }
    return sum;
}

// Do the backward pass of `sum_words`.
__device__ inline void add_to_words(
    const Model& model, const InputTables& inputs, const int* words, int count, float factor, const Row& change
) {
    for (int i = 0; i < count; i++) {
        int word = words[i];
        if (word < 0 || word >= inputs.weight_count) continue;
        float weight = factor * inputs.weights[word];
        if (word >= inputs.size) {
            add_to_ngrams(model, inputs, word, weight, change);
        } else if (!is_frozen(model, inputs.first_row + word)) {
            add(model.weights, inputs.first_row + word, weight, change);
        }
    }
}
