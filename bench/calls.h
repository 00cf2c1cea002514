/* The library's calls on a mirror, as trials. */
#ifndef BENCH_CALLS_H
#define BENCH_CALLS_H

#include "measure.h"

typedef struct {
    Workload *workload;
    dc_options options;
    dc_mirror *mirror;
} Call;

/* `threads` is as in dc_options. */
Call call_with(Workload *workload, unsigned flags, int threads);
/* Each run makes a mirror, and its check releases it. */
Trial to_device_trial(Call *call, const char *method);

Result time_to_device(Call call, const char *method);
Result time_update(Call call, const char *method);
Result time_to_host(Call call, const char *method);

#endif
