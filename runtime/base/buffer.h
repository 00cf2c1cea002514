/* Working memory: buffers, vectors and pools. Large ones come from a cache. */
#ifndef DCI_BUFFER_H
#define DCI_BUFFER_H

#include "cache.h"

/* Not zeroed. NULL if there is no memory. */
void *dci_allocate(size_t bytes);
void *dci_allocate_zeroed(size_t bytes);
/* `align` is a power of two. */
void *dci_allocate_aligned(size_t bytes, size_t align);
/* Frees what any of the three gave. NULL is fine. */
void dci_free(void *memory);
void dci_trim_buffers(void);

/* Starts as zeros. */
typedef struct {
    void *data;
    size_t count, capacity;
} dci_vector;

/* Makes room for `count` elements in all. */
bool dci_vector_reserve(dci_vector *vector, size_t count, size_t size);
bool dci_vector_append(dci_vector *vector, const void *elements, size_t count, size_t size);
void dci_vector_free(dci_vector *vector);

/* The new last element, or NULL. */
static inline void *dci_vector_push(dci_vector *vector, size_t size)
{
    if (vector->count == vector->capacity && !dci_vector_reserve(vector, vector->count + 1, size))
        return NULL;
    return (char *)vector->data + vector->count++ * size;
}

/* Many small objects that are freed together. Starts as zeros. */
typedef struct {
    struct dci_pool_block *blocks;
    char *next;
    size_t left, total;
} dci_pool;

/* Aligned to 16, not zeroed. */
void *dci_pool_take(dci_pool *pool, size_t bytes);
void *dci_pool_take_zeroed(dci_pool *pool, size_t bytes);
void *dci_pool_copy(dci_pool *pool, const void *object, size_t bytes);
/* `pool` takes over all that `other` holds. */
void dci_pool_adopt(dci_pool *pool, dci_pool *other);
void dci_pool_free(dci_pool *pool);

#endif
