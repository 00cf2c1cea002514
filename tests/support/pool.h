/* A dc_allocator that records its calls, and hands out device memory full of garbage. */
#ifndef TESTS_SUPPORT_POOL_H
#define TESTS_SUPPORT_POOL_H

#include <deepcopy/deepcopy.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    char *first;
    size_t bytes;
} pool_range;

typedef struct {
    dc_allocator allocator;
    bool exhausted; /* set it to make `allocate` give NULL */
    int allocations, releases;
    struct CUstream_st *stream; /* of the latest call */
    pool_range latest;
    pool_range live[8];
} test_pool;

/* Lasts until the case ends, which fails if anything is still allocated. */
test_pool *new_pool(void);

#ifdef __cplusplus
}
#endif

#endif
