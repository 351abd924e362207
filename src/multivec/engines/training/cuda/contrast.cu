// The sentence-level objective, as in kernels/contrast.py. Three kernels run in turn, with a warp for each sentence.

struct Contrast {
    Model model;
    Lines lines[2];
    Spelling spellings[2];
    const int* paired;  // the lines that have both sides
    float* units;  // scratch for each sentence: its direction,
    float* inverse_lengths;
    float* denominators;  // and that of its softmax
    int first, pairs, batches;  // the launch's pairs begin at `first` of `paired`
    float rate;
};

// The first side's sentences are numbered before the second's.
struct Member {
    int number, side, line, translation, first_rival, last_rival;

    __device__ Member(const Contrast& contrast) : number(blockIdx.x), side(number / contrast.pairs) {
        long long pairs = contrast.pairs, batches = contrast.batches, pair = number % pairs, other = (1 - side) * pairs;
        long long batch = pair * batches / pairs;
        line = contrast.paired[contrast.first + pair];
        translation = other + pair;
        first_rival = other + (batch * pairs + batches - 1) / batches;
        last_rival = other + ((batch + 1) * pairs - 1) / batches;
    }

    __device__ float odds(const Row& unit, const Row& other, int rival) const {
        return __expf(SCALE * (dot(unit, other) - (rival == translation) * MARGIN));
    }
};

extern "C" __global__ void __launch_bounds__(LANES) sum_sentences(const Contrast __grid_constant__ contrast) {
    Member own(contrast);
    Row sum = sum_line(contrast.model, contrast.spellings[own.side], contrast.lines[own.side], own.line), unit = {};
    float inverse = 1 / (sqrtf(dot(sum, sum)) + 1e-9f);
    unit.add(inverse, sum);
    store(contrast.units, own.number, unit);
    if (!lane()) contrast.inverse_lengths[own.number] = inverse;
}

extern "C" __global__ void __launch_bounds__(LANES) add_up_odds(const Contrast __grid_constant__ contrast) {
    Member own(contrast);
    Row unit = load(contrast.units, own.number);
    float total = 0;
#pragma unroll 4
    for (int rival = own.first_rival; rival <= own.last_rival; rival++) {
        total += own.odds(unit, load(contrast.units, rival), rival);
    }
    if (!lane()) contrast.denominators[own.number] = total;
}

extern "C" __global__ void __launch_bounds__(LANES) pull_sentences(const Contrast __grid_constant__ contrast) {
    Member own(contrast);
    Row unit = load(contrast.units, own.number), pull = {};
    float inverse = 1 / contrast.denominators[own.number];
#pragma unroll 4
    for (int rival = own.first_rival; rival <= own.last_rival; rival++) {
        Row other = load(contrast.units, rival);
        float both_ways = own.odds(unit, other, rival) * (inverse + __fdividef(1, contrast.denominators[rival]));
        pull.add(2 * (rival == own.translation) - both_ways, other);
    }
    pull.add(-dot(unit, pull), unit);
    float factor = contrast.rate * SCALE * fminf(contrast.inverse_lengths[own.number], 1);
    add_to_line(contrast.model, contrast.spellings[own.side], contrast.lines[own.side], own.line, factor, pull);
}
