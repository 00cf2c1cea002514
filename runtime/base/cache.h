/* Large mappings kept between calls, because fresh pages cost more than the work done in them. */
#ifndef DCI_CACHE_H
#define DCI_CACHE_H

#include "resources.h"

typedef struct {
    char *memory;
    size_t bytes;
    const void *owner; /* mappings serve only the owner that left them */
} dci_mapping;

/* Starts as zeros, and is static. Safe to share between threads. */
typedef struct {
    size_t count, bytes;
} dci_cache;

typedef enum { DCI_SMALLEST, DCI_LARGEST } dci_preference;

/* Removes a mapping of `least` to `most` bytes. Its memory is NULL if there is none. */
dci_mapping dci_cache_take(dci_cache *cache, const void *owner, size_t least, size_t most,
                           dci_preference preference);
/* Keeps the mapping, and discards the oldest ones that no longer fit. `discard` may run later on
 * any thread, within any call that allocates or frees. */
void dci_cache_put(dci_cache *cache, dci_mapping mapping, void (*discard)(dci_mapping));
void dci_cache_clear(dci_cache *cache);
/* Clears every cache. True if that freed anything. */
bool dci_empty_caches(void);

/* The most that one cache ever holds: an eighth of the memory that the process may use. */
size_t dci_cache_limit(void);
/* Lets the caches keep what a copy of this size needs. Call it before the copy frees its buffers.
 * `bytes` are those of its arena, graph or image. */
void dci_note_copy(uint64_t bytes, uint64_t extents);

/* What the process may still use, if the caches are emptied. It reads several files. */
size_t dci_memory_left(void);
/* Empties the caches if there would not be room for this many new bytes beside them. */
void dci_make_room(size_t bytes);
/* Fresh pages, huge ones where the kernel has them. NULL if there are none, even with the caches
 * emptied. */
char *dci_map(size_t bytes);

#endif
