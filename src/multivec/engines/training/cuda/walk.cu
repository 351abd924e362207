// This file loops over lines and trains their objectives, as kernels/walk.py and kernels/objectives.py do. One kernel
// subsamples all lines, and a second trains on them. There, each warp takes the next segment (see segments.py) as soon
// as it is free. tests/training/cuda/test_walk.py runs the processor's tests on both.

using Random = unsigned long long;

// Words are recomposed from their n-grams this many at a time, and this many words before their use. The span is far
// shorter than on the processor, because the changes of all warps add up in the meantime.
constexpr int RECOMPOSE_SPAN = 8;

struct Side {
    Lines lines;
    InputTables inputs;
    const int* links;  // null for the diagonal
    const unsigned* keep;  // each word's probability of surviving subsampling, out of 2^32 - 1
    const Random* negatives;  // the alias table for negative samples
    int* words;  // scratch, laid out as the tokens are: each line's words that survive subsampling
    int* ranks;  // scratch, with one more entry for each line: the number of kept words before each position
    int vocabulary_size;  // the length of `keep` and `negatives`
    int first_output;  // the output row of word 0
};

// Segment `index` of the `count` equal ones that a line, or each line of a pair, is divided into.
struct Segment {
    int line, index, count;

    __device__ int begin(int length) const { return (long long)index * length / count; }
    __device__ int end(int length) const { return (index + 1ll) * length / count; }
};

struct Walk {
    Model model;
    Side sides[2];
    const int* documents;  // the row of each line's paragraph vector, or null
    const Segment* segments;  // null if each line is one segment
    int* segments_taken;  // an atomic counter of the segments that warps have taken
    double* totals;  // the loss, and the predictions in it
    Random seed;
    int side_count, segment_count, stride;  // the ith segment to be taken is i * stride % segment_count
    int window, negative, train_windows, dm, dbow, skip_linked;  // window 0 is the whole line
    float beta, learning_rate, first_decay, last_decay;  // the decays scale the learning rate at the start and the end
};

// Return the upper half of SplitMix64's nth number. It needs no earlier number, so lanes can draw in parallel.
__device__ inline unsigned nth_random(Random seed, int n) {
    Random bits = seed + 0x9e3779b97f4a7c15 * n;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    return (bits ^ bits >> 27) * 0x94d049bb133111eb >> 32;
}

// Return a seed for the nth line or segment.
__device__ inline Random nth_seed(Random seed, int n) {
    return (Random)nth_random(seed, 2 * n) << 32 | nth_random(seed, 2 * n + 1);
}

// A line's part of its side's scratch arrays.
struct SubsampledLine {
    int *words, *ranks;
    int length;  // the number of tokens

    __device__ SubsampledLine(const Side& side, int line) {
        long long start = side.lines.starts[line];
        words = side.words + start;
        ranks = side.ranks + start + line;
        length = side.lines.starts[line + 1] - start;
    }

    // Return the number of kept words.
    __device__ int size() const { return ranks[length]; }
};

// The first kernel has a warp for each line of each side, which fills the line's `words` and `ranks`. A document that
// would lose all its words keeps them all.
extern "C" __global__ void __launch_bounds__(LANES) subsample_lines(const Walk __grid_constant__ walk) {
    const Side& side = walk.sides[blockIdx.x % walk.side_count];
    int line = blockIdx.x / walk.side_count, size = 0;
    const int* tokens = side.lines.tokens + side.lines.starts[line];
    SubsampledLine kept(side, line);
    Random seed = nth_seed(~walk.seed, blockIdx.x);
    for (int keep_all = 0; keep_all <= (walk.documents != nullptr) && !size; keep_all++) {
        for (int first = 0; first < kept.length; first += LANES) {
            int position = first + lane(), word = position < kept.length ? tokens[position] : -1;
            bool is_known = word >= 0 && word < side.vocabulary_size;
            bool is_kept = is_known && (keep_all || nth_random(seed, position) <= side.keep[word]);
            unsigned kept_lanes = __ballot_sync(ALL_LANES, is_kept);
            int rank = size + __popc(kept_lanes & ((1u << lane()) - 1));
            if (position < kept.length) kept.ranks[position] = rank;
            if (is_kept) kept.words[rank] = word;
            size += __popc(kept_lanes);
        }
    }
    if (!lane()) kept.ranks[kept.length] = size;
}

// Return the nearest position that has a link, from `start` on in `direction` (1 or -1). Without one, return `length`.
__device__ inline int nearest_linked(const int* links, int length, int start, int direction) {
    for (int first = start; links && first >= 0 && first < length; first += direction * LANES) {
        int position = first + direction * lane();
        unsigned linked_lanes = __ballot_sync(ALL_LANES, position >= 0 && position < length && links[position] >= 0);
        if (linked_lanes) return first + direction * (__ffs(linked_lanes) - 1);
    }
    return length;
}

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
        // Draw from the alias table, as `draw_word` in kernels/sampling.py does.
        Random product = (Random)nth_random(seed, j + 1) * side.vocabulary_size, entry = side.negatives[product >> 32];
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
    int turn;  // the value that this warp last drew from the counter `segments_taken`
    float learning_rate;

    __device__ void set_learning_rate(int done) {
        learning_rate =
            walk.learning_rate * (walk.first_decay + (walk.last_decay - walk.first_decay) * done / walk.segment_count);
    }

    // A long segment is still being trained when later ones are done, so its learning rate falls with theirs.
    // Every 64 words, count the finished segments: all that were taken, less one for each of the gridDim.x warps.
    __device__ void follow_decay(int words_done) {
        if (words_done % 64 == 63)
            set_learning_rate(max(turn, from_lane(0, __ldcg(walk.segments_taken)) - (int)gridDim.x));
    }

    __device__ Random next_seed() { return state = state * 6364136223846793005 + 1442695040888963407; }

    // Recompose each of the first `count` words, with the probability that its table gives.
    __device__ void recompose_span(const InputTables& inputs, const int* words, int count) {
        if (!inputs.recompose) return;
        Random seed = next_seed();
        int word = lane() < count ? words[lane()] : -1;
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
        int window_size = walk.window ? 1 + (int)((seed >> 32) * walk.window >> 32) : context.size();
        int middle = centre >> 1, on_word = centre & 1, skips = on_word & skip_centre;
        int low = max(middle - window_size, 0), high = min(middle + on_word + window_size, context.size());
        int words = high - low - skips;
        int skipped = skips ? middle : high;
        Window inputs = {context.words, first_row, low, skipped, words, document, words + (document >= 0)};
        if (inputs.count) step(inputs, side, word, 1, seed, learning_rate);
    }

    // Train one side's segment on its own: CBOW, skip-gram, DM and DBOW. Its windows may reach into the whole line.
    __device__ void train_side(const Side& side, const Segment& segment) {
        SubsampledLine kept(side, segment.line);
        int begin = kept.ranks[segment.begin(kept.length)], end = kept.ranks[segment.end(kept.length)];
        int document = walk.documents ? walk.documents[segment.line] : -1, dm_row = walk.dm ? document : -1;
        // If only the contrastive objective follows, the words still need recomposing.
        for (int i = begin; !walk.train_windows && !walk.dbow && i < end; i += LANES) {
            recompose_span(side.inputs, kept.words + i, min(LANES, end - i));
        }
        for (int i = begin; walk.train_windows && i < end; i++) {
            follow_decay(i - begin);
            if ((i - begin) % RECOMPOSE_SPAN == 0) {  // The first call covers two spans, so the others stay one ahead.
                int first = i == begin ? i : i + RECOMPOSE_SPAN;
                recompose_span(side.inputs, kept.words + first, min(i + 2 * RECOMPOSE_SPAN, end) - first);
            }
            int first_row = side.inputs.first_row;
            predict_from_window(side, kept.words + i, first_row, kept, 2 * i + 1, true, dm_row, learning_rate);
        }
        for (int i = begin; walk.dbow && i < end; i += WORDS_TOGETHER) {
            Window alone = {nullptr, 0, 0, 0, 0, document, 1};
            step(alone, side, kept.words + i, min(WORDS_TOGETHER, end - i), next_seed(), learning_rate);
        }
    }

    // Predict each word of a segment from the window around its link in the translation. An unlinked word takes the
    // mean of its nearest linked neighbours' links. A line with no link at all is linked along the diagonal.
    __device__ void train_bivec(const Side& side, const Side& other, const Segment& segment) {
        SubsampledLine kept(side, segment.line), context(other, segment.line);
        if (!context.size()) return;
        const int* links = side.links ? side.links + side.lines.starts[segment.line] : nullptr;
        int begin = segment.begin(kept.length), end = segment.end(kept.length), first_row = other.inputs.first_row;
        int previous_linked = nearest_linked(links, kept.length, begin - 1, -1), next_linked = -1;
        int previous_link = previous_linked < kept.length ? links[previous_linked] : -1;
        for (int position = begin; position < end; position++) {
            if (next_linked < position) next_linked = nearest_linked(links, kept.length, position, 1);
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

// The second kernel trains. Neighbouring segments share their words, so the warps take ones that lie far apart.
extern "C" __global__ void __launch_bounds__(LANES, STRIDE <= 128 ? 16 : 1)
walk_lines(const Walk __grid_constant__ walk) {
    Walker walker = {walk};
    while ((walker.turn = from_lane(0, lane() ? 0 : atomicAdd(walk.segments_taken, 1))) < walk.segment_count) {
        int number = (long long)walker.turn * walk.stride % walk.segment_count;
        Segment segment = walk.segments ? walk.segments[number] : Segment{number, 0, 1};
        walker.set_learning_rate(walker.turn);
        walker.state = nth_seed(walk.seed, number);
        for (int side = 0; side < walk.side_count; side++) walker.train_side(walk.sides[side], segment);
        for (int side = 0; side < 2 && walk.side_count == 2 && walk.beta > 0; side++) {
            walker.train_bivec(walk.sides[side], walk.sides[1 - side], segment);
        }
    }
    double loss = warp_sum(walker.loss);
    if (!lane()) atomicAdd(walk.totals, loss), atomicAdd(walk.totals + 1, (double)walker.predictions);
}
