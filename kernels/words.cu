/* Writes or checks the pointers and counts of a direct transfer. A thread takes a word. */
#include "kernels.h"

enum { BLOCK = 256, MOST_BLOCKS = 1024 };

static __device__ void store(const dci_word &word)
{
    const uint64_t value = dci_value_to_write(word);
    if (word.bytes == sizeof value && word.at % sizeof value == 0) {
        *(uint64_t *)word.at = value;
        return;
    }
    for (unsigned i = 0; i < word.bytes; i++)
        ((char *)word.at)[i] = (char)(value >> 8 * i);
}

static __global__ void write_words(dci_word_job job)
{
    if (job.gate.word && *job.gate.word == job.gate.mark)
        return;
    for (uint64_t i = blockIdx.x * BLOCK + threadIdx.x; i < job.count; i += gridDim.x * BLOCK)
        store(job.words[i]);
}

static __global__ void check_words(dci_word_job job)
{
    if (blockIdx.x == 0 && threadIdx.x == 0)
        job.report->has_run = 1;
    for (uint64_t i = blockIdx.x * BLOCK + threadIdx.x; i < job.count; i += gridDim.x * BLOCK) {
        const dci_word word = job.words[i];
        if (word.kind & job.ignored || dci_word_holds(word))
            continue;
        if (job.gate.word)
            *job.gate.word = job.gate.mark;
        job.report->at = word.at;
        job.report->mark = job.gate.mark;
        return;
    }
}

cudaError_t dci_launch_words(dci_word_job job, cudaStream_t stream)
{
    const uint64_t blocks = job.count / BLOCK + 1;
    return dci_launch(job.report ? check_words : write_words,
                      blocks < MOST_BLOCKS ? blocks : (uint64_t)MOST_BLOCKS, BLOCK, stream, job);
}
