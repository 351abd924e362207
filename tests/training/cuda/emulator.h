// Just enough of CUDA for the kernels to run on a processor. Every lane is a coroutine that gives way at each warp-wide
// operation, so the warps of a launch overlap as they do on a GPU, but in the same order every time.

#include <algorithm>
#include <cmath>
#include <csetjmp>
#include <cstring>
#include <memory>
#include <ucontext.h>
#include <utility>
#include <vector>

#define __device__
#define __global__
#define __launch_bounds__(...)
#define __grid_constant__ &
#define __expf std::exp
#define __logf std::log
#define __popc __builtin_popcount
#define __ffs __builtin_ffs
using std::isinf, std::max, std::min;

struct Lane { jmp_buf resume; bool has_begun, has_ended; int turn; };
struct Warp { Lane lanes[32]; long long offers[2][32]; };

static struct { int x; } threadIdx, blockIdx, gridDim;
static Warp* running;
static jmp_buf scheduler;

// What every lane of the warp offers.
template <class Value>
static const long long* exchange(Value value) {
    Lane& lane = running->lanes[threadIdx.x];
    long long* offers = running->offers[lane.turn ^= 1];
    offers[threadIdx.x] = 0;
    memcpy(offers + threadIdx.x, &value, sizeof value);
    if (!_setjmp(lane.resume)) _longjmp(scheduler, 1);
    return offers;
}

template <class Value>
static Value __shfl_sync(unsigned, Value value, int source) {
    memcpy(&value, exchange(value) + source, sizeof value);
    return value;
}

template <class Value>
static Value __shfl_xor_sync(unsigned mask, Value value, int apart) {
    return __shfl_sync(mask, value, threadIdx.x ^ apart);
}

static unsigned __ballot_sync(unsigned, bool vote) {
    const long long* votes = exchange(vote);
    unsigned all = 0;
    for (int lane = 0; lane < 32; lane++) all |= votes[lane] << lane;
    return all;
}

static void __syncwarp() { exchange(0); }
static void __threadfence() {}
static float __fdividef(float a, float b) { return a / b; }
static auto __ldcg(const auto* place) { return *place; }
static float atomicExch(float* place, float value) { return std::swap(*place, value), value; }

template <class Value>
static Value atomicAdd(Value* place, Value value) {
    Value old = *place;
    return *place += value, old;
}

static void (*launched)(const void*);
static const void* argument;

static void run_lane() {
    launched(argument);
    running->lanes[threadIdx.x].has_ended = true;
    _longjmp(scheduler, 1);
}

__attribute__((noinline)) static void give_way_to(Lane& lane, char* stack, int size) {
    if (_setjmp(scheduler)) return;
    if (lane.has_begun) _longjmp(lane.resume, 1);
    static ucontext_t start;
    lane.has_begun = true;
    getcontext(&start);
    start.uc_stack = {.ss_sp = stack, .ss_size = (size_t)size};
    makecontext(&start, run_lane, 0);
    setcontext(&start);
}

extern "C" void launch(void (*kernel)(const void*), int count, const void* fields) {
    constexpr int RESIDENT = 64, STACK = 16384 + 320;
    static std::unique_ptr<char[]> stacks(new char[RESIDENT * 32 * STACK]);
    launched = kernel, argument = fields, gridDim.x = count;
    for (int first = 0; first < count; first += RESIDENT) {
        std::vector<Warp> warps(min(RESIDENT, count - first));
        for (bool is_busy = true; std::exchange(is_busy, false);) {
            for (int at = 0; at < 32 * (int)warps.size(); at++) {
                running = &warps[at / 32], blockIdx.x = first + at / 32, threadIdx.x = at % 32;
                if (running->lanes[at % 32].has_ended) continue;
                is_busy = true;
                give_way_to(running->lanes[at % 32], &stacks[at * STACK], STACK);
            }
        }
    }
}
