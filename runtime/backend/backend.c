/* A device, whatever its backend.
 *
 * A call enters the device before it uses it, and leaves the thread's context as it found it.
 *
 * With cudaStreamPerThread, each thread that uses a mirror queues on a stream of its own. So a call
 * records an event as it leaves, and the next call makes its stream wait for that event. The calls
 * then run in order, as on one stream, and no thread has to block for it. */
#include "backend.h"

#include "base/error.h"
#include "base/log.h"
#include "base/options.h"
#include "base/phase.h"

/* `previous` is this after a switch of context. Otherwise it is the device's ordinal. */
enum { ANOTHER_CONTEXT = -1 };

static dc_status choose_backend(dci_device *device, const dci_options *options)
{
    *device = (dci_device){.backend = options->queue ? dci_queued_backend() : &dci_host_backend,
                           .options = *options};
    if (options->backend != DC_BACKEND_CUDA)
        return DC_OK;
#ifdef DC_HAVE_CUDA
    device->backend = &dci_cuda_backend;
    return DC_OK;
#else
    return DCI_FAIL(DC_ERR_NO_DEVICE,
                    "no GPU can be used: this library was built without CUDA. For the host "
                    "backend, set DEEPCOPY_BACKEND=host or pass DC_BACKEND_HOST");
#endif
}

static dc_status switch_context(const dci_device *device, int *previous)
{
    bool switched = false;
    dc_status status = device->backend->enter ? device->backend->enter(device, &switched) : DC_OK;
    *previous = switched ? ANOTHER_CONTEXT : device->ordinal;
    return status;
}

static void restore_context(const dci_device *device, int previous)
{
    if (previous != device->ordinal)
        device->backend->leave();
}

dc_status dci_open_device(dci_device *device, const dci_options *options)
{
    DCI_TRY(choose_backend(device, options));
    if (device->backend->choose)
        DCI_TRY(device->backend->choose(device));
    int previous;
    DCI_TRY(dci_enter_device(device, &previous));
    dc_status status =
        device->has_per_thread_stream ? device->backend->record(device, &device->last_call) : DC_OK;
    restore_context(device, previous);
    return status;
}

dc_status dci_open_device_at(dci_device *device, const dci_options *options, const void *address)
{
    DCI_TRY(choose_backend(device, options));
    if (device->backend->choose_at)
        DCI_TRY(device->backend->choose_at(device, address));
    int previous;
    DCI_TRY(dci_enter_device(device, &previous));
    device->leaves_on_close = previous != device->ordinal;
    return DC_OK;
}

static void log_totals(dci_device *device)
{
    if (device->options.is_logged)
        dci_log_totals(&device->totals, &device->logged);
}

void dci_close_device(dci_device *device)
{
    log_totals(device);
    if (device->last_call) {
        int previous;
        DCI_QUIETLY((void)switch_context(device, &previous));
        device->backend->forget(device->last_call);
        restore_context(device, previous);
    }
    if (device->leaves_on_close)
        device->backend->leave();
    device->last_call = NULL;
    device->leaves_on_close = false;
}

/* A graph runs wherever it is launched, so a call that it captures follows no other. */
static dc_status enter(const dci_device *device, int *previous, bool *is_capturing)
{
    DCI_TRY(switch_context(device, previous));
    dc_status status = device->backend->check_stream(device, is_capturing);
    if (!status && device->last_call && !device->is_capturing)
        status = device->backend->follow(device, device->last_call);
    if (status)
        restore_context(device, *previous);
    return status;
}

dc_status dci_enter_device(const dci_device *device, int *previous)
{
    return enter(device, previous, NULL);
}

dc_status dci_enter_device_or_capture(dci_device *device, int *previous)
{
    return enter(device, previous, &device->is_capturing);
}

int dci_enter_device_anyway(const dci_device *device)
{
    int previous;
    (void)switch_context(device, &previous);
    if (device->last_call)
        (void)device->backend->await(device->last_call);
    return previous;
}

/* If the event can't be recorded, only a wait keeps the next call behind this one. */
static void mark_end_of_call(const dci_device *device)
{
    void *event = device->last_call;
    if (device->backend->record(device, &event))
        (void)device->backend->wait(device);
}

void dci_leave_device(dci_device *device, int previous)
{
    if (device->last_call && !device->is_capturing)
        DCI_QUIETLY(mark_end_of_call(device));
    device->is_capturing = false;
    log_totals(device);
    restore_context(device, previous);
}

dc_status dci_check_holder(const dci_device *device, const void *variable)
{
    int holder = device->backend->holder ? device->backend->holder(variable) : -1;
    if (holder < 0 || holder == device->ordinal)
        return DC_OK;
    return DCI_FAIL(DC_ERR_ARGUMENT,
                    "the variable is on GPU %d, but the mirror is on GPU %d: DC_SYMBOL gives the "
                    "variable of the current GPU",
                    holder, device->ordinal);
}

static dc_status allocate(const dci_device *device, size_t bytes, void **memory)
{
    const dc_allocator *allocator = device->options.allocator;
    if (!allocator)
        return device->backend->allocate(bytes, memory);
    *memory = allocator->allocate(allocator->state, bytes, device->options.stream);
    if (!*memory)
        return DCI_FAIL(DC_ERR_MEMORY, "out of memory: options->allocator has no %zu bytes", bytes);
    if ((uintptr_t)*memory % 256 == 0)
        return DC_OK;
    dci_device_release(device, *memory, bytes);
    return DCI_FAIL(DC_ERR_ARGUMENT,
                    "options->allocator gave %p, which is not aligned to 256 bytes", *memory);
}

dc_status dci_device_allocate(dci_device *device, size_t bytes, char **memory)
{
    void *allocated = NULL;
    dc_status status;
    DCI_IN_PHASE(DCI_PHASE_ALLOCATE, status = allocate(device, bytes, &allocated));
    *memory = status ? NULL : allocated;
    device->totals.device_allocations += !status;
    return status;
}

void dci_device_release(const dci_device *device, void *memory, size_t bytes)
{
    const dc_allocator *allocator = device->options.allocator;
    if (memory && allocator)
        allocator->release(allocator->state, memory, bytes, device->options.stream);
    else if (memory)
        device->backend->release(memory);
}

dc_status dci_device_copy(dci_device *device, void *to, const void *from, size_t bytes, dci_way way)
{
    if (!bytes)
        return DC_OK;
    dc_status status;
    DCI_IN_PHASE(DCI_PHASE_COPY, status = device->backend->copy(device, to, from, bytes, way));
    DCI_TRY(status);
    dc_stats *totals = &device->totals;
    if (way == DCI_TO_DEVICE) {
        totals->copies_to_device++;
        totals->bytes_to_device += bytes;
    } else if (way == DCI_TO_HOST) {
        totals->copies_to_host++;
        totals->bytes_to_host += bytes;
    }
    return DC_OK;
}

dc_status dci_need_no_capture(const dci_device *device)
{
    if (!device->is_capturing)
        return DC_OK;
    return DCI_FAIL(DC_ERR_ARGUMENT, "the stream is capturing a CUDA graph, but this call has to "
                                     "stage bytes or wait: make it outside the capture");
}

dc_status dci_device_wait(const dci_device *device)
{
    DCI_TRY(dci_need_no_capture(device));
    dc_status status;
    DCI_IN_PHASE(DCI_PHASE_COPY, status = device->backend->wait(device));
    return status;
}

void dci_device_drain(const dci_device *device)
{
    if (!device->is_capturing)
        DCI_QUIETLY((void)device->backend->wait(device));
}
