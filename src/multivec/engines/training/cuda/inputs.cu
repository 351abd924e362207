// The input vectors of words, as in kernels/inputs.py: composed of their n-grams, and summed to lines.

struct Lines {
    const int* tokens;
    const long long* starts;
};

struct Spelling {
    const float* weights;
    Lines ngrams;
    const float* shares;
    const unsigned* renewals;  // null without subwords
    int first, size, weighted, first_own, first_composed;  // `weighted` words have a weight
};

__device__ inline Row mean_of_ngrams(const Model& model, const Lines& ngrams, int word) {
    long long start = ngrams.starts[word], end = ngrams.starts[word + 1];
    float weight = 1.f / (int)(end - start);
    Row mean = {};
#pragma unroll 8
    for (long long at = start; at < end; at++) mean.add(weight, load(model.weights, ngrams.tokens[at]));
    return mean;
}

__device__ inline void hand_down(
    const Model& model, const Spelling& spelling, int word, float factor, const Row& change
) {
    long long end = spelling.ngrams.starts[word + 1];
    for (long long first = spelling.ngrams.starts[word]; first < end; first += LANES) {
        int count = min(end - first, (long long)LANES), row = spelling.ngrams.tokens[first + min(lane(), count - 1)];
        float share = factor * spelling.shares[row];
        for (int i = 0; i < count; i++) add(model.weights, of_lane(i, row), of_lane(i, share), change);
    }
}

// Two warps at once would hand the same change down twice. No step holds a composed row, so its count is the lock.
__device__ inline void renew(const Model& model, const Spelling& spelling, int word) {
    int row = spelling.first + word, own = spelling.first_own + word, composed = spelling.first_composed + word;
    float* lock = holders_of(model, composed);
    if (of_lane(0, lane() ? 0 : atomicExch(lock, 1.f)) != 0) return;
    __threadfence();
    Row value = load(model.weights, row), change = value;
    change.add(-1, load(model.weights, composed));
    add(model.weights, own, spelling.shares[own], change);
    hand_down(model, spelling, word, 1, change);
    Row total = mean_of_ngrams(model, spelling.ngrams, word);
    total.add(1, load(model.weights, own));
    store(model.weights, composed, total);
    total.add(-1, value);
    add(model.weights, row, 1, total);  // which keeps what others have taught it meanwhile
    __threadfence();
    __syncwarp();
    if (!lane()) atomicExch(lock, 0.f);
}

__device__ inline Row sum_line(const Model& model, const Spelling& spelling, const Lines& lines, int line) {
    Row sum = {};
    for (long long at = lines.starts[line]; at < lines.starts[line + 1]; at++) {
        int word = lines.tokens[at];
        if (word < 0 || word >= spelling.weighted) continue;
        bool is_rare = word >= spelling.size;
        Row value = is_rare ? mean_of_ngrams(model, spelling.ngrams, word) : load(model.weights, spelling.first + word);
        sum.add(spelling.weights[word], value);
    }
    return sum;
}

__device__ inline void add_to_line(
    const Model& model, const Spelling& spelling, const Lines& lines, int line, float factor, const Row& change
) {
    for (long long at = lines.starts[line]; at < lines.starts[line + 1]; at++) {
        int word = lines.tokens[at];
        if (word < 0 || word >= spelling.weighted) continue;
        float weight = factor * spelling.weights[word];
        if (word >= spelling.size) hand_down(model, spelling, word, weight, change);
        else if (!is_frozen(model, spelling.first + word)) add(model.weights, spelling.first + word, weight, change);
    }
}
