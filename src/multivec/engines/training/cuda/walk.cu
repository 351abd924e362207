// The walkers, as in kernels/walk.py. Each warp takes the next line, or pair of lines, as it comes free.

using Random = unsigned long long;

// Words: how early, and how many at a time, they are renewed. It is far less than STRETCH, since all warps' add up.
constexpr int AHEAD = 8;

struct Side {
    Lines lines;
    Spelling spelling;
    const int* links;  // null for the diagonal
    const unsigned* keep;
    const Random* noise;
    int* words;  // scratch in the places of the tokens: a line's words that were not skipped
    int* ranks;  // and with one more place for each line: the words kept before a position
    int size, first_output;  // of `keep` and `noise`
};

struct Walk {
    Model model;
    Side sides[2];
    const int* documents;  // each line's row, or null
    int* ticket;
    double* totals;  // the loss, and the predictions in it
    Random seed;
    int side_count, lines, stride, window, negative, windows, dm, dbow, skip_linked;  // window 0 is the whole line
    float beta, rate, first_share, last_share;
};

// The good bits of SplitMix64's nth number, so that lanes can draw side by side.
__device__ inline unsigned nth_random(Random seed, int n) {
    Random bits = seed + 0x9e3779b97f4a7c15 * n;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    return (bits ^ bits >> 27) * 0x94d049bb133111eb >> 32;
}

struct Sentence {
    int *words, *ranks;
    int length, size;  // in tokens, and in words that were kept
};

// The words from `low` on but for the `skipped` one, and last the row `beside` if `count` has room for it.
struct Window {
    const int* words;
    int first_row, low, skipped, word_count, beside, count;

    __device__ int operator[](int i) const {
        return i < word_count ? first_row + words[low + i + (low + i >= skipped)] : beside;
    }
};

// Some words, and then the noise words that they share.
struct Predicted {
    const Side& side;
    const int* words;
    Random seed;
    int word_count, count;

    __device__ Output operator[](int j) const {
        if (j < word_count) return {side.first_output + words[j], 1};
        Random product = (Random)nth_random(seed, j + 1) * side.size, entry = side.noise[product >> 32];
        int noise = ((unsigned)product < (unsigned)entry ? product : entry) >> 32;
        return {side.first_output + noise, (float)((noise == words[word_count - 1]) - word_count)};
    }
};

struct Walker {
    const Walk& walk;
    Random state;
    double loss;
    long long predictions;
    int ticket;
    float rate;

    __device__ void set_rate(int done) {
        rate = walk.rate * (walk.first_share + (walk.last_share - walk.first_share) * done / walk.lines);
    }

    // A long line is still being learned when later ones are done, so its rate falls with theirs.
    __device__ void keep_up(int words_done) {
        if (words_done % 64 == 63) set_rate(max(ticket, of_lane(0, __ldcg(walk.ticket)) - (int)gridDim.x));
    }

    __device__ Random next_seed() { return state = state * 6364136223846793005 + 1442695040888963407; }

    __device__ Sentence sentence_of(const Side& side, int line) const {
        long long start = side.lines.starts[line];
        int length = side.lines.starts[line + 1] - start, *ranks = side.ranks + start + line;
        return {side.words + start, ranks, length, ranks[length]};
    }

    // A document that would lose all its words keeps them all.
    __device__ void subsample(const Side& side, int line) {
        long long start = side.lines.starts[line];
        int length = side.lines.starts[line + 1] - start, *ranks = side.ranks + start + line, size = 0;
        Random seed = next_seed();
        for (int everything = 0; everything <= (walk.documents != nullptr) && !size; everything++) {
            for (int first = 0; first < length; first += LANES) {
                int position = first + lane(), word = position < length ? side.lines.tokens[start + position] : -1;
                bool is_known = word >= 0 && word < side.size;
                bool is_kept = is_known && (everything || nth_random(seed, position) <= side.keep[word]);
                unsigned kept = __ballot_sync(WARP, is_kept);
                int rank = size + __popc(kept & ((1u << lane()) - 1));
                if (position < length) ranks[position] = rank;
                if (is_kept) side.words[start + rank] = word;
                size += __popc(kept);
            }
        }
        if (!lane()) ranks[length] = size;
        __syncwarp();
    }

    // Of so many words from `first` on.
    __device__ void renew_some(const Spelling& spelling, const Sentence& sentence, int first, int count) {
        if (!spelling.renewals) return;
        Random seed = next_seed();
        int word = lane() < min(count, sentence.size - first) ? sentence.words[first + lane()] : -1;
        bool is_due = word >= 0 && nth_random(seed, lane()) < spelling.renewals[word];
        for (unsigned due = __ballot_sync(WARP, is_due); due; due &= due - 1) {
            renew(walk.model, spelling, of_lane(__ffs(due) - 1, word));
        }
    }

    __device__ void step(const Window& inputs, const Side& side, const int* words, int count, Random seed, float rate) {
        loss += descend(walk.model, inputs, Predicted{side, words, seed, count, count + walk.negative}, rate);
        predictions += count * (POOLED ? 1 : inputs.count);
    }

    // Centres count halves: 2i + 1 is on word i of the context, and 2i is in the gap before it.
    __device__ void predict_from_window(
        const Side& side, const int* word, int first_row, const Sentence& context, int centre, bool skip_centre,
        int beside, float rate
    ) {
        Random seed = next_seed();
        int reach = walk.window ? 1 + (int)((seed >> 32) * walk.window >> 32) : context.size;
        int middle = centre >> 1, on_word = centre & 1, skips = on_word & skip_centre;
        int low = max(middle - reach, 0), high = min(middle + on_word + reach, context.size);
        int words = high - low - skips;
        Window inputs = {context.words, first_row, low, skips ? middle : high, words, beside, words + (beside >= 0)};
        if (inputs.count) step(inputs, side, word, 1, seed, rate);
    }

    __device__ void walk_along(const Side& side, int line) {
        subsample(side, line);
        Sentence sentence = sentence_of(side, line);
        int document = walk.documents ? walk.documents[line] : -1, beside = walk.dm ? document : -1;
        for (int i = 0; walk.windows && i < sentence.size; i++) {
            keep_up(i);
            if (i % AHEAD == 0) renew_some(side.spelling, sentence, i ? i + AHEAD : 0, i ? AHEAD : 2 * AHEAD);
            predict_from_window(side, sentence.words + i, side.spelling.first, sentence, 2 * i + 1, true, beside, rate);
        }
        for (int i = 0; walk.dbow && i < sentence.size; i += WORDS_TOGETHER) {
            Window alone = {nullptr, 0, 0, 0, 0, document, 1};
            step(alone, side, sentence.words + i, min(WORDS_TOGETHER, sentence.size - i), next_seed(), rate);
        }
    }

    // An unlinked word takes the mean of its nearest neighbours' links; with no link in the line, the diagonal.
    __device__ void walk_across(const Side& side, const Side& other, int line) {
        Sentence own = sentence_of(side, line), context = sentence_of(other, line);
        const int* links = side.links ? side.links + side.lines.starts[line] : nullptr;
        int first_row = other.spelling.first, before = -1, following = links ? -1 : own.length;
        for (int position = 0; context.size && position < own.length; position++) {
            if (following < position) {
                for (following = position; following < own.length && links[following] < 0;) following++;
            }
            int after = following < own.length ? links[following] : -1, rank = own.ranks[position];
            if (following == position) before = after;
            if (own.ranks[position + 1] == rank) continue;
            keep_up(rank);
            int link = min(before, after) >= 0 ? (before + after) / 2 : max(before, after);
            if (link < 0) link = (long long)position * context.length / own.length;
            const int* word = own.words + rank;
            int centre = context.ranks[link] + context.ranks[link + 1];
            predict_from_window(side, word, first_row, context, centre, walk.skip_linked, -1, rate * walk.beta);
        }
    }
};

// Neighbouring lines share their words, so the warps take lines that lie far apart.
extern "C" __global__ void __launch_bounds__(LANES, STRIDE <= 128 ? 16 : 1)
walk_lines(const Walk __grid_constant__ walk) {
    Walker walker = {walk};
    while ((walker.ticket = of_lane(0, lane() ? 0 : atomicAdd(walk.ticket, 1))) < walk.lines) {
        int line = (long long)walker.ticket * walk.stride % walk.lines;
        walker.set_rate(walker.ticket);
        walker.state = (Random)nth_random(walk.seed, 2 * line) << 32 | nth_random(walk.seed, 2 * line + 1);
        for (int own = 0; own < walk.side_count; own++) walker.walk_along(walk.sides[own], line);
        for (int own = 0; own < 2 && walk.side_count == 2 && walk.beta > 0; own++) {
            walker.walk_across(walk.sides[own], walk.sides[1 - own], line);
        }
    }
    double loss = warp_sum(walker.loss);
    if (!lane()) atomicAdd(walk.totals, loss), atomicAdd(walk.totals + 1, (double)walker.predictions);
}
