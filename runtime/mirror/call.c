/* What every call on a mirror does. */
#include "mirror.h"

dc_status dci_finish_call(dc_mirror *mirror)
{
    DCI_TRY(dci_device_wait(&mirror->device));
    dci_idle_staging(&mirror->staging);
    dci_idle_staging(&mirror->tables);
    return DC_OK;
}

static dc_status run_on_device(dc_mirror *mirror, const char *call, dci_operation *operation,
                               const void *argument, bool may_capture)
{
    if (!mirror)
        return DCI_FAIL(DC_ERR_ARGUMENT, "%s: the mirror is NULL", call);
    dci_device *device = &mirror->device;
    int previous;
    DCI_TRY(may_capture && device->options.flags & DC_PIN
                ? dci_enter_device_or_capture(device, &previous)
                : dci_enter_device(device, &previous));
    dc_status status = operation(mirror, argument);
    dci_leave_device(device, previous);
    return status;
}

bool dci_begin_logged_call(const dc_mirror *mirror, const char *call)
{
    if (mirror && !mirror->device.options.is_logged)
        return false;
    dc_log_begin(call, NULL, NULL);
    dci_log_root(mirror ? dci_root_name(mirror->roots) : "");
    return true;
}

static dc_status run(dc_mirror *mirror, const char *call, dci_operation *operation,
                     const void *argument, bool may_capture)
{
    const bool is_logged = dci_begin_logged_call(mirror, call);
    dc_status status = run_on_device(mirror, call, operation, argument, may_capture);
    if (!is_logged)
        return status;
    if (!status)
        dci_give_hint(mirror);
    if (mirror)
        dci_audit_call(mirror, status);
    return dc_log_end(status, 0);
}

dc_status dci_on_device(dc_mirror *mirror, const char *call, dci_operation *operation,
                        const void *argument)
{
    return run(mirror, call, operation, argument, false);
}

dc_status dci_on_device_or_capture(dc_mirror *mirror, const char *call, dci_operation *operation,
                                   const void *argument)
{
    return run(mirror, call, operation, argument, true);
}

dc_status dci_need_host(const dc_mirror *mirror)
{
    if (mirror->has_no_host)
        return DCI_FAIL(DC_ERR_ARGUMENT, "the mirror was loaded from an image, so it has no host "
                                         "side: read it with dc_from_device");
    return DC_OK;
}
