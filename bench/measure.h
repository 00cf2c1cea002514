#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "base/phase.h"
#include "workload.h"

typedef struct {
    char workload[NAME_SIZE], method[NAME_SIZE];
    char note[2 * NAME_SIZE];
    const char *unit;
    double median, low, high; /* low and high are the quartiles */
    int runs;
    double phases[DCI_PHASE_COUNT]; /* in ms; all zero for a baseline */
} Result;

typedef enum {
    TRIAL_WARM_UP = 1, /* begin with a run that is not counted */
    TRIAL_PHASES = 2,  /* end with one that times the library's phases */
    TRIAL_SLOW = 4     /* three runs will do */
} TrialFlag;

typedef struct {
    const char *method;
    void (*prepare)(void *state); /* may be NULL */
    void (*run)(void *state);     /* only this is timed, up to the end of the work that it queues */
    void (*check)(void *state);   /* also releases what the run made */
    void *state;
    unsigned flags;
} Trial;

Result measure(const Workload *workload, const Trial *trial);
/* One run, in ms. `phases` may be NULL. */
double time_once(const Trial *trial, double *phases);

Result result_of_samples(const char *workload, const char *method, double *samples, int count);
Result result_of_value(const char *workload, const char *method, double value, const char *unit);
/* Scales a time that was measured on a subset of the rows, and notes that it was. */
Result scale_to(const Workload *whole, const Workload *subset, Result result);

#endif
