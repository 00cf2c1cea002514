/* Working memory. Large buffers come from a cache. */
#ifndef DCI_MEMORY_H
#define DCI_MEMORY_H

#include "cache.h"

/* Not zeroed. NULL if there is no memory. */
void *dci_allocate(size_t bytes);
void *dci_allocate_zeroed(size_t bytes);
/* `align` is a power of two. */
void *dci_allocate_aligned(size_t bytes, size_t align);
/* Like realloc, but only the first `used` bytes are kept, and `*bytes` may come out larger. */
void *dci_enlarge(void *memory, size_t used, size_t *bytes);
/* Makes a buffer as near to `bytes` long as it can be without moving it or mapping anything, and
 * gives its new size. `size` is its present one. SIZE_MAX takes all that the cache has behind it,
 * for an array that is costly to enlarge. A smaller number gives the excess back. */
size_t dci_resize_in_place(void *memory, size_t size, size_t bytes);
/* Frees what any of these gave. NULL is fine. */
void dci_free(void *memory);
/* Whether the library itself has taken this allocation from malloc, for a graph or an arena.
 * dccheck asks, so that it does not take the unused bytes there for the program's mistake. */
bool dci_is_aligned_buffer(const void *allocation, size_t bytes);
void dci_trim_buffers(void);

/* For what the program will free(). Like the others, it empties the caches before it gives up. */
void *dci_malloc(size_t bytes);
/* The same on a boundary of `align`, which is a power of two. */
void *dci_malloc_aligned(size_t bytes, size_t align);

#endif
