/* What every part of the benchmark shares. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include "device.h"

#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define MIB ((size_t)1 << 20)

enum { EXIT_USAGE = 2, EXIT_NO_GPU = 77 };

typedef struct {
    const Device *device;
    bool quick;     /* small sizes */
    bool skip_slow; /* leave out the per-row, batch and by-hand baselines */
    int runs;       /* of each measurement; 0 to go by the time that they take */
    int timeout;    /* of each group, in seconds */
} Settings;

extern Settings settings;

/* Ends this process, and so this group of workloads. */
__attribute__((noreturn, format(printf, 1, 2))) void fail(const char *format, ...);
void check_dc(dc_status status, const char *call);
void *must_malloc(size_t bytes);
double seconds_now(void);

/* Zeroed memory that forked children share with this process. */
void *allocate_shared(size_t bytes);
/* Runs `work` in a forked child and returns its exit status. CUDA and OpenMP don't survive a fork,
 * so the caller must not have used either. */
int run_in_child(void (*work)(void *), void *argument);

#endif
