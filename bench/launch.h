/* The benchmark's kernels. Each call queues work on the default stream. */
#ifndef BENCH_LAUNCH_H
#define BENCH_LAUNCH_H

#include "visit.h"

#ifdef __cplusplus
extern "C" {
#endif

void launch_nothing(void);
/* `bytes` is a multiple of 4. */
void launch_gather(void *to, const void *from, size_t bytes);
/* Counts in `*failures` the items for which the device heap had no room. */
void launch_allocate(const Shape *shape, void **items, unsigned long long *failures);
void launch_fill(const Shape *shape, void **items);
/* Adds to `*digest`. */
void launch_visit(const Visit *visit, unsigned long long *digest);

#ifdef __cplusplus
}
#endif

#endif
