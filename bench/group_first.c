/* The first call of a process, which has to get its staging memory and start its threads. */
#include "baselines.h"
#include "calls.h"
#include "groups.h"
#include "report.h"
#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { PROCESSES = 3 };

typedef struct {
    double time, phases[DCI_PHASE_COUNT];
} Sample;

static void time_first_call(void *state)
{
    Sample *sample = state;
    settings.device->start(false);
    int threads = omp_get_max_threads();
    omp_set_num_threads(1); /* or building would start the threads for the library */
    Workload workload = build_workload(rows_shape(), IN_ORDER);
    omp_set_num_threads(threads);

    Call call = call_with(&workload, 0, 0);
    Trial trial = to_device_trial(&call, "");
    sample->time = time_once(&trial, sample->phases);
}

void run_first(void)
{
    Sample *samples = allocate_shared(PROCESSES * sizeof *samples);
    double times[PROCESSES];
    for (int i = 0; i < PROCESSES; i++) {
        if (run_in_child(time_first_call, &samples[i]) != EXIT_SUCCESS)
            fail("the first call of a process failed");
        times[i] = samples[i].time;
    }

    settings.device->start(false);
    Workload workload = build_workload(rows_shape(), IN_ORDER);
    Result by_hand = time_by_hand(&workload);
    report_value(by_hand, NO_TARGET);

    Result first = result_of_samples(workload.name, "dc_to_device, first call", times, PROCESSES);
    for (int i = 0; i < PROCESSES; i++)
        if (samples[i].time == times[PROCESSES / 2])
            memcpy(first.phases, samples[i].phases, sizeof first.phases);
    report_speedup(first, &by_hand, 3);
}
