#include "calls.h"

#define WARM (TRIAL_WARM_UP | TRIAL_PHASES)

Call call_with(Workload *workload, unsigned flags, int threads)
{
    return (Call){
        workload,
        .options = {.backend = settings.device->backend, .flags = flags, .threads = threads}};
}

static void to_device(void *state)
{
    Call *call = state;
    check_dc(dc_to_device(root_of(call->workload), &call->options, &call->mirror), "dc_to_device");
}

static void check_sent(void *state)
{
    Call *call = state;
    check_mirror(call->workload, call->mirror);
}

static void check_and_release(void *state)
{
    Call *call = state;
    check_sent(call);
    dc_release(call->mirror);
}

Trial to_device_trial(Call *call, const char *method)
{
    return (Trial){method, NULL, to_device, check_and_release, call, WARM};
}

Result time_to_device(Call call, const char *method)
{
    Trial trial = to_device_trial(&call, method);
    return measure(call.workload, &trial);
}

static Result measure_on_one_mirror(Call *call, Trial trial)
{
    to_device(call);
    Result result = measure(call->workload, &trial);
    dc_release(call->mirror);
    return result;
}

static void update(void *state)
{
    check_dc(dc_update_device(((Call *)state)->mirror), "dc_update_device");
}

Result time_update(Call call, const char *method)
{
    return measure_on_one_mirror(&call, (Trial){method, NULL, update, check_sent, &call, WARM});
}

static void change_on_device(void *state)
{
    Call *call = state;
    change_mirror(call->workload, call->mirror);
}

static void to_host(void *state)
{
    check_dc(dc_to_host(((Call *)state)->mirror), "dc_to_host");
}

static void check_returned(void *state)
{
    check_source(((Call *)state)->workload);
}

Result time_to_host(Call call, const char *method)
{
    Trial trial = {method, change_on_device, to_host, check_returned, &call, WARM};
    return measure_on_one_mirror(&call, trial);
}
