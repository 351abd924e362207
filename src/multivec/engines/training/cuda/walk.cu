// The loop over lines and its objectives, as in kernels/walk.py and kernels/objectives.py. Each warp takes the next
// line, or pair of lines, as soon as it is free. tests/training/cuda/test_walk.py runs the processor's tests on it.

using Random = unsigned long long;

// Words are recomposed from their n-grams this many at a time, and this many words before their use. The span is far
// shorter than on the processor, because the changes of all warps add up in the meantime.
constexpr int RECOMPOSE_SPAN = 8;

struct Side {
    Lines lines;
    InputTables inputs;
    const int* links;  // null for the diagonal
    const unsigned* keep;  // the table for subsampling
    const Random* negatives;  // the alias table for negative samples
    int* words;  // scratch, laid out as the tokens are: each line's words that survive subsampling
    int* ranks;  // scratch, with one more entry for each line: the number of kept words before each position
    int size;  // the length of `keep` and `negatives`
    int first_output;  // the output row of word 0
};

struct Walk {
    Model model;
    Side sides[2];
    const int* documents;  // the row of each line's paragraph vector, or null
    int* ticket;  // the number of lines that warps have taken
    double* totals;  // the loss, and the predictions in it
    Random seed;
    int side_count, lines, stride, window, negative, windows, dm, dbow, skip_linked;  // window 0 is the whole line
    float beta, learning_rate, first_decay, last_decay;
};

// Return the upper half of SplitMix64's nth number. It needs no earlier number, so lanes can draw in parallel.
__device__ inline unsigned nth_random(Random seed, int n) {
    Random bits = seed + 0x9e3779b97f4a7c15 * n;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    return (bits ^ bits >> 27) * 0x94d049bb133111eb >> 32;
}

struct SubsampledLine {
    int *words, *ranks;
    int length, size;  // the numbers of tokens and of kept words
};

// A step's inputs: `word_count` words from `low` on, without the `skipped` one, and then the paragraph vector if any.
struct Window {
    const int* words;
    int first_row, low, skipped, word_count, document, count;

    __device__ int operator[](int i) const {
        return i < word_count ? first_row + words[low + i + (low + i >= skipped)] : document;
    }
};

// A step's outputs: the predicted words, and then the negative samples that they share. See kernels/steps.py.
struct StepOutputs {
    const Side& side;
    const int* words;
    Random seed;
    int word_count, count;

    __device__ Output operator[](int j) const {
        if (j < word_count) return {side.first_output + words[j], 1};
        Random product = (Random)nth_random(seed, j + 1) * side.size, entry = side.negatives[product >> 32];
        int sample = ((unsigned)product < (unsigned)entry ? product : entry) >> 32;
        return {side.first_output + sample, (float)((sample == words[word_count - 1]) - word_count)};
    }
};

// One warp's state, and the objectives.
struct Walker {
    const Walk& walk;
    Random state;
    double loss;
    long long predictions;
    int ticket;
    float learning_rate;

    __device__ void set_learning_rate(int done) {
        learning_rate =
            walk.learning_rate * (walk.first_decay + (walk.last_decay - walk.first_decay) * done / walk.lines);
    }

    // A long line is still being trained when later lines are done, so its learning rate falls with theirs.
    __device__ void follow_decay(int words_done) {
        if (words_done % 64 == 63) set_learning_rate(max(ticket, from_lane(0, __ldcg(walk.ticket)) - (int)gridDim.x));
    }

    __device__ Random next_seed() { return state = state * 6364136223846793005 + 1442695040888963407; }

    __device__ SubsampledLine kept_words(const Side& side, int line) const {
        long long start = side.lines.starts[line];
        int length = side.lines.starts[line + 1] - start, *ranks = side.ranks + start + line;
        return {side.words + start, ranks, length, ranks[length]};
    }

    // Fill the line's `words` and `ranks`. A document that would lose all its words keeps them all.
    __device__ void subsample(const Side& side, int line) {
        long long start = side.lines.starts[line];
        int length = side.lines.starts[line + 1] - start, *ranks = side.ranks + start + line, size = 0;
        Random seed = next_seed();
        for (int keep_all = 0; keep_all <= (walk.documents != nullptr) && !size; keep_all++) {
            for (int first = 0; first < length; first += LANES) {
                int position = first + lane(), word = position < length ? side.lines.tokens[start + position] : -1;
                bool is_known = word >= 0 && word < side.size;
                bool is_kept = is_known && (keep_all || nth_random(seed, position) <= side.keep[word]);
                unsigned kept_lanes = __ballot_sync(ALL_LANES, is_kept);
                int rank = size + __popc(kept_lanes & ((1u << lane()) - 1));
                if (position < length) ranks[position] = rank;
                if (is_kept) side.words[start + rank] = word;
                size += __popc(kept_lanes);
            }
        }
        if (!lane()) ranks[length] = size;
        __syncwarp();
    }

    // Recompose each of `count` words from `first` on, with the probability that its table gives.
    __device__ void recompose_span(const InputTables& inputs, const SubsampledLine& kept, int first, int count) {
        if (!inputs.recompose) return;
        Random seed = next_seed();
        int word = lane() < min(count, kept.size - first) ? kept.words[first + lane()] : -1;
        bool is_due = word >= 0 && nth_random(seed, lane()) < inputs.recompose[word];
        for (unsigned due = __ballot_sync(ALL_LANES, is_due); due; due &= due - 1) {
            recompose_word(walk.model, inputs, from_lane(__ffs(due) - 1, word));
        }
    }

    // Take a step in which the inputs predict `count` words.
    __device__ void step(
        const Window& inputs, const Side& side, const int* words, int count, Random seed, float learning_rate
    ) {
        loss += update(walk.model, inputs, StepOutputs{side, words, seed, count, count + walk.negative}, learning_rate);
        predictions += count * (POOLED ? 1 : inputs.count);
    }

    // Predict a word from the window around `centre`, and from the row `document` unless that is -1. The centre is
    // counted in half positions: 2i + 1 is on word i of the context, and 2i is in the gap before it.
    __device__ void predict_from_window(
        const Side& side, const int* word, int first_row, const SubsampledLine& context, int centre, bool skip_centre,
        int document, float learning_rate
    ) {
        Random seed = next_seed();
        int window_size = walk.window ? 1 + (int)((seed >> 32) * walk.window >> 32) : context.size;
        int middle = centre >> 1, on_word = centre & 1, skips = on_word & skip_centre;
        int low = max(middle - window_size, 0), high = min(middle + on_word + window_size, context.size);
        int words = high - low - skips;
        int skipped = skips ? middle : high;
        Window inputs = {context.words, first_row, low, skipped, words, document, words + (document >= 0)};
        if (inputs.count) step(inputs, side, word, 1, seed, learning_rate);
    }

    // Train one side's line on its own: CBOW, skip-gram, DM and DBOW.
    __device__ void train_side(const Side& side, int line) {
        subsample(side, line);
        SubsampledLine kept = kept_words(side, line);
        int document = walk.documents ? walk.documents[line] : -1, dm_row = walk.dm ? document : -1;
        for (int i = 0; walk.windows && i < kept.size; i++) {
            follow_decay(i);
            if (i % RECOMPOSE_SPAN == 0) {  // The first call covers two spans, so later ones stay a span ahead.
                recompose_span(side.inputs, kept, i ? i + RECOMPOSE_SPAN : 0, i ? RECOMPOSE_SPAN : 2 * RECOMPOSE_SPAN);
            }
            int first_row = side.inputs.first_row;
            predict_from_window(side, kept.words + i, first_row, kept, 2 * i + 1, true, dm_row, learning_rate);
        }
        for (int i = 0; walk.dbow && i < kept.size; i += WORDS_TOGETHER) {
            Window alone = {nullptr, 0, 0, 0, 0, document, 1};
            step(alone, side, kept.words + i, min(WORDS_TOGETHER, kept.size - i), next_seed(), learning_rate);
        }
    }

    // Predict each word of a line from the window around its link in the translation. An unlinked word takes the mean
    // of its nearest linked neighbours' links. A line with no link at all is linked along the diagonal.
    __device__ void train_bivec(const Side& side, const Side& other, int line) {
        SubsampledLine kept = kept_words(side, line), context = kept_words(other, line);
        const int* links = side.links ? side.links + side.lines.starts[line] : nullptr;
        int first_row = other.inputs.first_row, previous_link = -1, next_linked = links ? -1 : kept.length;
        for (int position = 0; context.size && position < kept.length; position++) {
            if (next_linked < position) {
                for (next_linked = position; next_linked < kept.length && links[next_linked] < 0;) next_linked++;
            }
            int next_link = next_linked < kept.length ? links[next_linked] : -1, rank = kept.ranks[position];
            if (next_linked == position) previous_link = next_link;
            if (kept.ranks[position + 1] == rank) continue;
            follow_decay(rank);
            bool has_both = min(previous_link, next_link) >= 0;
            int link = has_both ? (previous_link + next_link) / 2 : max(previous_link, next_link);
            if (link < 0) link = (long long)position * context.length / kept.length;
            const int* word = kept.words + rank;
            int centre = context.ranks[link] + context.ranks[link + 1];
            float weighted_rate = learning_rate * walk.beta;
            predict_from_window(side, word, first_row, context, centre, walk.skip_linked, -1, weighted_rate);
        }
    }
};

// Neighbouring lines share their words, so the warps take lines that lie far apart.
extern "C" __global__ void __launch_bounds__(LANES, STRIDE <= 128 ? 16 : 1)
walk_lines(const Walk __grid_constant__ walk) {
    Walker walker = {walk};
    while ((walker.ticket = from_lane(0, lane() ? 0 : atomicAdd(walk.ticket, 1))) < walk.lines) {
        int line = (long long)walker.ticket * walk.stride % walk.lines;
        walker.set_learning_rate(walker.ticket);
        walker.state = (Random)nth_random(walk.seed, 2 * line) << 32 | nth_random(walk.seed, 2 * line + 1);
        for (int side = 0; side < walk.side_count; side++) walker.train_side(walk.sides[side], line);
        for (int side = 0; side < 2 && walk.side_count == 2 && walk.beta > 0; side++) {
            walker.train_bivec(walk.sides[side], walk.sides[1 - side], line);
        }
    }
    double loss = warp_sum(walker.loss);
    if (!lane()) atomicAdd(walk.totals, loss), atomicAdd(walk.totals + 1, (double)walker.predictions);
}
