/* Reads what cudaMemcpy can't, such as in-kernel malloc's memory, and never a byte more than it is
 * asked for. */
#include "kernels.h"

enum { WARP = 32, BLOCK = 256 };

/* Both ends are equally far from a multiple of sizeof(Word). */
template <typename Word>
static __device__ void copy_by(const char *from, char *to, uint64_t bytes, unsigned lane)
{
    const uint64_t head = min(bytes, (uint64_t)(-(uintptr_t)from % sizeof(Word)));
    const uint64_t words = (bytes - head) / sizeof(Word), tail = head + words * sizeof(Word);
    if (lane < head)
        to[lane] = from[lane];
    for (uint64_t i = lane; i < words; i += WARP)
        ((Word *)(to + head))[i] = ((const Word *)(from + head))[i];
    if (tail + lane < bytes)
        to[tail + lane] = from[tail + lane];
}

static __global__ void gather(const dci_move *moves, uint64_t count)
{
    const uint64_t warps = (uint64_t)gridDim.x * (BLOCK / WARP);
    const unsigned lane = threadIdx.x % WARP;
    for (uint64_t i = ((uint64_t)blockIdx.x * BLOCK + threadIdx.x) / WARP; i < count; i += warps) {
        const dci_move move = moves[i];
        const char *from = (const char *)move.from;
        char *to = (char *)move.to;
        if ((move.from ^ move.to) % sizeof(uint4) == 0)
            copy_by<uint4>(from, to, move.bytes, lane);
        else if ((move.from ^ move.to) % sizeof(uint32_t) == 0)
            copy_by<uint32_t>(from, to, move.bytes, lane);
        else
            copy_by<char>(from, to, move.bytes, lane);
    }
}

static __global__ void measure(dci_string *strings, uint64_t count)
{
    const uint64_t threads = (uint64_t)gridDim.x * BLOCK;
    for (uint64_t i = (uint64_t)blockIdx.x * BLOCK + threadIdx.x; i < count; i += threads) {
        const dci_string string = strings[i];
        /* Volatile, so that no read is moved ahead of the test that makes it safe. */
        const volatile char *at = (const volatile char *)string.at;
        uint64_t length = 0;
        for (; length < string.count; length++) {
            char bits = 0;
            for (uint64_t byte = 0; byte < string.size; byte++)
                bits |= *at++;
            if (!bits)
                break;
        }
        strings[i].count = length + 1;
    }
}

/* More than DCI_CHASE_NODES, by enough for the threads that find the trail full. */
enum { SEEN_NODES = 2048 };

static __device__ bool is_new(unsigned long long *seen, uint64_t at)
{
    for (uint64_t i = at * 0x9E3779B97F4A7C15u >> 40;; i++) {
        const unsigned long long held = atomicCAS(&seen[i % SEEN_NODES], 0ull, at);
        if (!held || held == at)
            return !held;
    }
}

static __device__ uint64_t load_pointer(uint64_t slot)
{
    if (slot % sizeof(uint64_t) == 0)
        return *(const uint64_t *)slot;
    uint64_t value = 0;
    for (unsigned i = 0; i < sizeof value; i++)
        value |= (uint64_t)((const unsigned char *)slot)[i] << 8 * i;
    return value;
}

/* One warp, breadth first, with its queue in shared memory: a list then costs one trip to device
 * memory a node, and a pointer back to a node already seen costs none. */
static __global__ void chase(dci_chase c)
{
    __shared__ unsigned long long seen[SEEN_NODES];
    __shared__ dci_trail trail;
    __shared__ unsigned found;
    const unsigned lane = threadIdx.x, starts = (unsigned)c.trail->count;
    for (unsigned i = lane; i < SEEN_NODES; i += WARP)
        seen[i] = 0;
    if (lane == 0)
        found = starts;
    __syncthreads();
    for (unsigned i = lane; i < starts; i += WARP) {
        trail.at[i] = c.trail->at[i];
        trail.shape[i] = c.trail->shape[i];
        is_new(seen, trail.at[i]);
    }
    __syncthreads();
    unsigned done = 0, end = starts;
    while (done < end && end < DCI_CHASE_NODES) {
        const unsigned node = done + lane;
        uint64_t link = node < end ? c.first_link[trail.shape[node]] : 0;
        const uint64_t last = node < end ? c.first_link[trail.shape[node] + 1] : 0;
        for (; link < last; link++) {
            const dci_link l = c.links[link];
            const uint64_t value = load_pointer(trail.at[node] + l.offset);
            if (value < DCI_FIRST_PAGE || !is_new(seen, value - l.inside))
                continue;
            const unsigned place = atomicAdd(&found, 1u);
            if (place >= DCI_CHASE_NODES)
                break;
            trail.at[place] = value - l.inside;
            trail.shape[place] = (uint32_t)l.shape;
        }
        __syncthreads();
        done = min(done + WARP, end);
        end = min(found, (unsigned)DCI_CHASE_NODES);
        __syncthreads();
    }
    for (unsigned i = lane; i < end; i += WARP) {
        c.trail->at[i] = trail.at[i];
        c.trail->shape[i] = trail.shape[i];
    }
    if (lane == 0)
        c.trail->count = end;
}

cudaError_t dci_launch_gather(const dci_move *moves, uint64_t count, cudaStream_t stream)
{
    return dci_launch(gather, count / (BLOCK / WARP) + 1, BLOCK, stream, moves, count);
}

cudaError_t dci_launch_measure(dci_string *strings, uint64_t count, cudaStream_t stream)
{
    return dci_launch(measure, count / BLOCK + 1, BLOCK, stream, strings, count);
}

cudaError_t dci_launch_chase(dci_chase request, cudaStream_t stream)
{
    return dci_launch(chase, 1, WARP, stream, request);
}
