/* Large mappings kept between calls, because fresh pages cost more than the work done in them. */
#ifndef DCI_CACHE_H
#define DCI_CACHE_H

#include "arithmetic.h"

typedef struct {
    char *memory;
    size_t bytes;
    const void *owner; /* mappings serve only the owner that left them */
} dci_mapping;

enum { DCI_CACHE_ENTRIES = 32 };

/* Starts as zeros. Safe to share between threads. */
typedef struct {
    dci_mapping kept[DCI_CACHE_ENTRIES]; /* oldest first */
    size_t count, bytes;
} dci_cache;

typedef enum { DCI_SMALLEST, DCI_LARGEST } dci_preference;

/* Removes a mapping of `least` to `most` bytes. Its memory is NULL if there is none. */
dci_mapping dci_cache_take(dci_cache *cache, const void *owner, size_t least, size_t most,
                           dci_preference preference);
/* Keeps the mapping, and discards the oldest ones that no longer fit. */
void dci_cache_put(dci_cache *cache, dci_mapping mapping, void (*discard)(dci_mapping));
void dci_cache_clear(dci_cache *cache, void (*discard)(dci_mapping));
/* The most that one cache holds: an eighth of the machine's RAM. */
size_t dci_cache_limit(void);

size_t dci_machine_ram(void);
/* Fresh pages, huge ones where the kernel has them. NULL if there are none. */
char *dci_map(size_t bytes);

#endif
