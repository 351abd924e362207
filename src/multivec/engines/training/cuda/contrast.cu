// Four kernels run in turn to train the contrastive objective (InfoNCE), whose formula is in kernels/contrast.py. The
// first and the last visit the words, so they have a warp for each CONTRAST_TOKENS tokens of every sentence. The other
// two have one warp for every sentence.
// The NumPy reference is `contrastive_loss` in tests/training/test_rows.py.

struct Contrast {
    Model model;
    Lines lines[2];
    InputTables inputs[2];
    const int* paired;  // the numbers of the lines that have no empty side
    float* sums;  // scratch for each sentence: its vector, which must start as zeros
    float* unit_vectors;  // scratch for each sentence: its vector at unit length
    float* inverse_norms;  // scratch for each sentence: 1 / the norm of its vector
    float* denominators;  // scratch for each sentence: the denominator of its softmax
    int first, pairs, batches;  // the launch's pairs begin at `first` of `paired`
    float learning_rate;
};

// A warp's sentence. The first side's sentences are numbered before the second's. Its candidates are the other side's
// sentences in the same batch, among which it should find its translation.
struct BatchSentence {
    int number, side, line, translation, first_candidate, last_candidate;
    const int* words;  // this warp's share of the sentence
    int word_count;  // at most 0 if the sentence ends before that share

    __device__ BatchSentence(const Contrast& contrast)
        : number(blockIdx.x % (2 * contrast.pairs)), side(number / contrast.pairs) {
        long long pairs = contrast.pairs, batches = contrast.batches, pair = number % pairs, other = (1 - side) * pairs;
        long long batch = pair * batches / pairs;
        line = contrast.paired[contrast.first + pair];
        translation = other + pair;
        first_candidate = other + (batch * pairs + batches - 1) / batches;
        last_candidate = other + ((batch + 1) * pairs - 1) / batches;
        const Lines& lines = contrast.lines[side];
        long long start = lines.starts[line] + blockIdx.x / (2 * pairs) * CONTRAST_TOKENS;
        words = lines.tokens + start;
        word_count = min(lines.starts[line + 1] - start, (long long)CONTRAST_TOKENS);
    }

    __device__ float exp_logit(const Row& unit, const Row& other, int candidate) const {
        return __expf(LOGIT_SCALE * (dot(unit, other) - (candidate == translation) * MARGIN));
    }
};

// The first kernel sums each sentence's word vectors.
extern "C" __global__ void __launch_bounds__(LANES) sum_sentences(const Contrast __grid_constant__ contrast) {
    BatchSentence sentence(contrast);
    if (sentence.word_count <= 0) return;
    Row sum = sum_words(contrast.model, contrast.inputs[sentence.side], sentence.words, sentence.word_count);
    add(contrast.sums, sentence.number, 1, sum);
}

// The second kernel normalises each sum, and clears it for the next launch.
extern "C" __global__ void __launch_bounds__(LANES) normalise_sentences(const Contrast __grid_constant__ contrast) {
    BatchSentence sentence(contrast);
    Row sum = load(contrast.sums, sentence.number), unit = {};
    store(contrast.sums, sentence.number, Row{});
    float inverse = 1 / (sqrtf(dot(sum, sum)) + 1e-9f);
    unit.add(inverse, sum);
    store(contrast.unit_vectors, sentence.number, unit);
    if (!lane()) contrast.inverse_norms[sentence.number] = inverse;
}

// The third kernel computes the denominator of each sentence's softmax.
extern "C" __global__ void __launch_bounds__(LANES) sum_denominators(const Contrast __grid_constant__ contrast) {
    BatchSentence sentence(contrast);
    Row unit = load(contrast.unit_vectors, sentence.number);
    float total = 0;
#pragma unroll 4
    for (int candidate = sentence.first_candidate; candidate <= sentence.last_candidate; candidate++) {
        total += sentence.exp_logit(unit, load(contrast.unit_vectors, candidate), candidate);
    }
    if (!lane()) contrast.denominators[sentence.number] = total;
}

// The fourth kernel computes each sentence's negative gradient, and adds it to the sentence's words.
extern "C" __global__ void __launch_bounds__(LANES) update_sentences(const Contrast __grid_constant__ contrast) {
    BatchSentence sentence(contrast);
    if (sentence.word_count <= 0) return;
    Row unit = load(contrast.unit_vectors, sentence.number), change = {};
    float inverse = 1 / contrast.denominators[sentence.number];
#pragma unroll 4
    for (int candidate = sentence.first_candidate; candidate <= sentence.last_candidate; candidate++) {
        Row other = load(contrast.unit_vectors, candidate);
        float both_softmaxes =
            sentence.exp_logit(unit, other, candidate) * (inverse + __fdividef(1, contrast.denominators[candidate]));
        change.add(2 * (candidate == sentence.translation) - both_softmaxes, other);
    }
    change.add(-dot(unit, change), unit);
    float factor = contrast.learning_rate * LOGIT_SCALE * fminf(contrast.inverse_norms[sentence.number], 1);
    add_to_words(contrast.model, contrast.inputs[sentence.side], sentence.words, sentence.word_count, factor, change);
}
