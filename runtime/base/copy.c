#include "copy.h"

#include "parallel.h"

#include <stdlib.h>
#include <unistd.h>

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
#pragma GCC unroll 4
    for (; at + LINE <= bytes; at += LINE) {
        dci_read_ahead(in + at);
        __m256i low = _mm256_loadu_si256((const __m256i *)(in + at));
        __m256i high = _mm256_loadu_si256((const __m256i *)(in + at + LINE / 2));
        _mm256_stream_si256((__m256i *)(out + at), low);
        _mm256_stream_si256((__m256i *)(out + at + LINE / 2), high);
    }
    if (at < bytes)
        memcpy(out + at, in + at, bytes - at);
    return to;
}

/* memcpy branches on the size, which costs more than the copy if that is hard to guess. Masked
 * bytes are not touched, so this too stays inside the extent. */
__attribute__((target("avx512bw,bmi2"))) static void *small_avx512(void *to, const void *from,
                                                                   size_t bytes)
{
    if (bytes > (size_t)2 * LINE)
        return memcpy(to, from, bytes);
    __mmask64 low = _bzhi_u64(UINT64_MAX, (unsigned)bytes);
    __mmask64 high = _bzhi_u64(UINT64_MAX, (unsigned)(dci_max(bytes, LINE) - LINE));
    __m512i first = _mm512_maskz_loadu_epi8(low, from);
    __m512i second = _mm512_maskz_loadu_epi8(high, (const char *)from + LINE);
    _mm512_mask_storeu_epi8(to, low, first);
    _mm512_mask_storeu_epi8((char *)to + LINE, high, second);
    return to;
}
#endif

dci_copiers dci_copiers_for(uint64_t total)
{
    dci_copiers copiers = {memcpy, memcpy};
    if (total < DCI_STREAM_BYTES)
        return copiers;
    const char *portable = getenv("DEEPCOPY_PORTABLE");
    if (portable && strcmp(portable, "1") == 0)
        return copiers;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        copiers.stream = stream_avx2;
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("bmi2"))
        copiers.small = small_avx512;
#endif
    return copiers;
}

bool dci_device_reads_cache(uint64_t bytes)
{
#if defined __x86_64__ && defined _SC_LEVEL3_CACHE_SIZE
    /* Only on Intel's do all cores share all of it. Asking may take a trip to the hypervisor. */
    static _Atomic long known = -1;
    if (known < 0)
        known = __builtin_cpu_is("intel") ? labs(sysconf(_SC_LEVEL3_CACHE_SIZE)) : 0;
    return bytes <= (uint64_t)known / 2;
#else
    (void)bytes;
    return false;
#endif
}

void dci_finish_streaming(void)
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
    dci_finish_streaming();
}

void dci_copy_in_parallel(void *to, const void *from, size_t bytes, int threads)
{
    dci_parallel(dci_threads_for(threads, bytes, PARALLEL_BYTES), dci_divide_up(bytes, PART_BYTES),
                 copy_part, &(job){to, from, bytes, dci_copiers_for(bytes).stream});
}

static inline __attribute__((always_inline)) void copy_runs(char *to, uint64_t to_step,
                                                            const char *from, uint64_t from_step,
                                                            uint64_t run, uint64_t count)
{
    /* A step may stand for a negative one, so the sums are made on numbers. */
    for (uint64_t i = 0; i < count; i++)
        memcpy((char *)((uintptr_t)to + i * to_step),
               (const char *)((uintptr_t)from + i * from_step), run);
}

/* With a constant size, the commonest runs take an instruction or two each. */
void dci_copy_runs(char *to, uint64_t to_step, const char *from, uint64_t from_step, uint64_t run,
                   uint64_t count)
{
    switch (run) {
    case 4:
        copy_runs(to, to_step, from, from_step, 4, count);
        break;
    case 8:
        copy_runs(to, to_step, from, from_step, 8, count);
        break;
    case 12:
        copy_runs(to, to_step, from, from_step, 12, count);
        break;
    case 16:
        copy_runs(to, to_step, from, from_step, 16, count);
        break;
    default:
        copy_runs(to, to_step, from, from_step, run, count);
    }
}
