#include "pool.h"

#include "device.h"
#include "runner.h"

#include <stdlib.h>

static pool_range *find_live(test_pool *pool, const void *first, size_t bytes)
{
    for (size_t i = 0; i < LENGTH(pool->live); i++)
        if (pool->live[i].first == first && pool->live[i].bytes == bytes)
            return &pool->live[i];
    ck_abort_msg("the pool has no %zu bytes at %p", bytes, first);
    abort();
}

static void *allocate(void *state, size_t bytes, struct CUstream_st *stream)
{
    test_pool *pool = state;
    if (pool->exhausted)
        return NULL;
    pool->allocations++;
    pool->stream = stream;
    pool->latest = (pool_range){device_alloc(bytes), bytes};
    *find_live(pool, NULL, 0) = pool->latest;
    return pool->latest.first;
}

static void release(void *state, void *memory, size_t bytes, struct CUstream_st *stream)
{
    test_pool *pool = state;
    pool->releases++;
    pool->stream = stream;
    *find_live(pool, memory, bytes) = (pool_range){NULL, 0};
    device_free(memory);
}

static void destroy_pool(void *object)
{
    test_pool *pool = object;
    int leaked = pool->allocations - pool->releases;
    free(pool);
    ck_assert_int_eq(leaked, 0);
}

test_pool *new_pool(void)
{
    test_pool *pool = malloc(sizeof *pool);
    if (!pool)
        abort();
    *pool = (test_pool){.allocator = {allocate, release, pool}};
    return defer(destroy_pool, pool);
}
