#include "stream.h"

#include "parallel.h"

#include <stdlib.h>

#ifdef __x86_64__
#include <immintrin.h>

enum { LINE = 64 };

/* Whole cache lines are written without being read first, which saves a third of the traffic. */
__attribute__((target("avx2"))) static void *stream_avx2(void *to, const void *from, size_t bytes)
{
    char *out = to;
    const char *in = from;
    size_t at = dci_min(bytes, -(uintptr_t)out % LINE);
    if (at)
        memcpy(out, in, at);
    for (; at + LINE <= bytes; at += LINE) {
        __m256i low = _mm256_loadu_si256((const __m256i *)(in + at));
        __m256i high = _mm256_loadu_si256((const __m256i *)(in + at + LINE / 2));
        _mm256_stream_si256((__m256i *)(out + at), low);
        _mm256_stream_si256((__m256i *)(out + at + LINE / 2), high);
    }
    if (at < bytes)
        memcpy(out + at, in + at, bytes - at);
    return to;
}
#endif

dci_copier *dci_copier_for(uint64_t total)
{
    if (total < DCI_STREAM_BYTES)
        return memcpy;
    const char *portable = getenv("DEEPCOPY_PORTABLE");
    if (portable && strcmp(portable, "1") == 0)
        return memcpy;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        return stream_avx2;
#endif
    return memcpy;
}

void dci_fence(void)
{
#ifdef __x86_64__
    _mm_sfence();
#endif
}

enum { PART_BYTES = 256 << 10, PARALLEL_BYTES = 1 << 20 };

typedef struct {
    char *to;
    const char *from;
    size_t bytes;
    dci_copier *copy;
} job;

static void copy_part(void *state, size_t part, int thread)
{
    (void)thread;
    const job *j = state;
    size_t at = part * PART_BYTES;
    j->copy(j->to + at, j->from + at, dci_min(PART_BYTES, j->bytes - at));
    dci_fence();
}

void dci_copy_in_parallel(void *to, const void *from, size_t bytes, int team)
{
    dci_parallel(dci_threads_for(team, bytes, PARALLEL_BYTES), dci_divide_up(bytes, PART_BYTES),
                 copy_part, &(job){to, from, bytes, dci_copier_for(bytes)});
}
