#include "measure.h"
#include <stdlib.h>

enum { SLOW_RUNS = 3, MIN_RUNS = 5, MAX_RUNS = 1001 };

/* Runs beyond the least number go on for this long, their checks included. */
#define SECONDS_PER_TRIAL 0.2

double time_once(const Trial *trial, double *phases)
{
    if (trial->prepare)
        trial->prepare(trial->state);
    settings.device->drain();

    dci_phase_record(phases);
    double start = seconds_now();
    trial->run(trial->state);
    double end = seconds_now();
    if (settings.device->drain())
        end = seconds_now();
    dci_phase_record(NULL);

    trial->check(trial->state);
    for (int phase = 0; phases && phase < DCI_PHASE_COUNT; phase++)
        phases[phase] *= 1e3;
    return (end - start) * 1e3;
}

static bool wants_more(const Trial *trial, int runs, double seconds)
{
    if (runs == MAX_RUNS)
        return false;
    if (settings.runs)
        return runs < settings.runs;
    return runs < (trial->flags & TRIAL_SLOW ? SLOW_RUNS : MIN_RUNS) || seconds < SECONDS_PER_TRIAL;
}

Result measure(const Workload *workload, const Trial *trial)
{
    if (trial->flags & TRIAL_WARM_UP)
        time_once(trial, NULL);

    double samples[MAX_RUNS], start = seconds_now();
    int runs = 0;
    do
        samples[runs++] = time_once(trial, NULL);
    while (wants_more(trial, runs, seconds_now() - start));
    Result result = result_of_samples(workload->name, trial->method, samples, runs);

    /* Apart from the others, since timing the phases may itself cost time. */
    if (trial->flags & TRIAL_PHASES)
        time_once(trial, result.phases);
    return result;
}

static int ascending(const void *left, const void *right)
{
    const double *a = left, *b = right;
    return (*a > *b) - (*a < *b);
}

Result result_of_samples(const char *workload, const char *method, double *samples, int count)
{
    qsort(samples, count, sizeof *samples, ascending);
    double median = (samples[(count - 1) / 2] + samples[count / 2]) / 2;
    Result result = result_of_value(workload, method, median, "ms");
    result.low = samples[count / 4];
    result.high = samples[count - 1 - count / 4];
    result.runs = count;
    return result;
}

Result result_of_value(const char *workload, const char *method, double value, const char *unit)
{
    Result result = {.unit = unit, .median = value, .low = value, .high = value, .runs = 1};
    snprintf(result.workload, sizeof result.workload, "%s", workload);
    snprintf(result.method, sizeof result.method, "%s", method);
    return result;
}

Result scale_to(const Workload *whole, const Workload *subset, Result result)
{
    if (subset->shape.items == whole->shape.items)
        return result;
    double factor = (double)whole->shape.items / (double)subset->shape.items;
    result.median *= factor;
    result.low *= factor;
    result.high *= factor;
    snprintf(result.workload, sizeof result.workload, "%s", whole->name);
    snprintf(result.note, sizeof result.note, "timed on %zu of the %zu rows, and scaled",
             subset->shape.items, whole->shape.items);
    return result;
}
