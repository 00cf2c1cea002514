/* Copies that go past the cache, for data that this core won't read again. */
#ifndef DCI_COPY_H
#define DCI_COPY_H

#include "arithmetic.h"

/* Less than this is likely to stay in the cache until it is read. */
enum { DCI_STREAM_BYTES = 4 << 20 };

typedef void *dci_copier(void *to, const void *from, size_t bytes);

typedef struct {
    dci_copier *stream; /* for large pieces; a thread calls dci_finish_streaming after its last */
    dci_copier *small;  /* for pieces of a few cache lines, whose sizes vary */
} dci_copiers;

/* The best that this CPU has for a job of `total` bytes. DEEPCOPY_PORTABLE=1 in the environment
 * makes both memcpy. */
dci_copiers dci_copiers_for(uint64_t total);
void dci_finish_streaming(void);
/* Whether buffers of this size that are filled again and again stay in the processor's last cache,
 * where the device's reads find them. Streaming would only send them through memory. */
bool dci_device_reads_cache(uint64_t bytes);

void dci_copy_in_parallel(void *to, const void *from, size_t bytes, int threads);
/* Copies `count` runs of `run` bytes, which start a step apart on each side. */
void dci_copy_runs(char *to, uint64_t to_step, const char *from, uint64_t from_step, uint64_t run,
                   uint64_t count);

#endif
