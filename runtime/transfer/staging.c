/* Pinning is slow, so buffers are kept: by their mirror while it uses them, and then in a cache. A
 * buffer is reused once the stream has passed the last copy from it. */
#include "staging.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/phase.h"

#include <sys/mman.h>

enum { LEAST_BYTES = 64 << 10, TOUCH_BYTES = 2 << 20, PAGE = 4096 };
/* With DC_PIPELINE, all buffers together stay within this. */
enum { PIPELINE_BYTES = 64 << 20 };

static dci_cache cache;

static void discard(dci_mapping mapping)
{
    const dci_backend *backend = mapping.owner;
    if (backend && backend->unpin)
        backend->unpin(mapping.memory);
    (void)munmap(mapping.memory, mapping.bytes);
}

static void touch_part(void *state, size_t part, int thread)
{
    (void)thread;
    const dci_mapping *mapping = state;
    size_t end = dci_min((part + 1) * TOUCH_BYTES, mapping->bytes);
    for (size_t at = part * TOUCH_BYTES; at < end; at += PAGE)
        mapping->memory[at] = 0;
}

/* Pinning huge pages that all cores have touched is ten times quicker than cudaMallocHost. */
static bool pin(const dci_device *device, dci_mapping *mapping)
{
    const dci_backend *backend = device->backend;
    if (!backend->pin)
        return true;
    /* If a child of fork shared a page, our next write would move us off the pinned one. */
    (void)madvise(mapping->memory, mapping->bytes, MADV_WIPEONFORK);
    dci_parallel(device->options.threads, dci_divide_up(mapping->bytes, TOUCH_BYTES), touch_part,
                 mapping);
    bool pinned;
    DCI_QUIETLY(pinned = !backend->pin(mapping->memory, mapping->bytes) ||
                         (dci_empty_caches() && !backend->pin(mapping->memory, mapping->bytes)));
    return pinned;
}

/* An optional buffer is pinned and leaves the program half of its memory, or is not made. */
static dci_mapping make_buffer(const dci_device *device, size_t bytes, bool optional)
{
    if (optional && bytes > dci_memory_left() / 2)
        return (dci_mapping){0};
    dci_mapping made = {dci_map(bytes), bytes, NULL};
    if (made.memory && pin(device, &made))
        made.owner = device->backend;
    if (made.memory && !made.owner && optional)
        discard(made);
    return made.owner || (made.memory && !optional) ? made : (dci_mapping){0};
}

static void give_back(dci_buffer *buffer)
{
    if (buffer->mapping.owner)
        dci_cache_put(&cache, buffer->mapping, discard);
    else if (buffer->mapping.memory)
        discard(buffer->mapping);
    buffer->mapping = (dci_mapping){0};
}

dc_status dci_await_buffer(dci_buffer *buffer, const dci_device *device)
{
    dc_status status = DC_OK;
    if (buffer->state == DCI_BUFFER_RECORDED)
        DCI_IN_PHASE(DCI_PHASE_COPY, status = device->backend->await(buffer->event));
    else if (buffer->state == DCI_BUFFER_QUEUED)
        status = dci_device_wait(device);
    if (!status)
        buffer->state = DCI_BUFFER_IDLE;
    return status;
}

static dc_status make_ready(dci_buffer *buffer, const dci_device *device, size_t bytes,
                            bool optional)
{
    DCI_TRY(dci_await_buffer(buffer, device));
    if (buffer->mapping.bytes >= bytes)
        return DC_OK;
    give_back(buffer);
    /* Sizes go in steps of a sixteenth, so that a copy that grows a little still fits. */
    bytes = dci_round_up(bytes, dci_max((size_t)1 << dci_log2(bytes) >> 4, LEAST_BYTES));
    size_t most = device->options.flags & DC_PIPELINE ? dci_max(bytes, PIPELINE_BYTES / DCI_BUFFERS)
                                                      : 2 * bytes;
    buffer->mapping = dci_cache_take(&cache, device->backend, bytes, most, DCI_SMALLEST);
    if (!buffer->mapping.memory)
        DCI_IN_PHASE(DCI_PHASE_ALLOCATE, buffer->mapping = make_buffer(device, bytes, optional));
    if (!buffer->mapping.memory && !optional)
        return DCI_FAIL(DC_ERR_MEMORY, "out of host memory for %zu bytes of staging", bytes);
    return DC_OK;
}

bool dci_buffer_is_idle(dci_buffer *buffer, const dci_device *device)
{
    if (buffer->state == DCI_BUFFER_RECORDED && device->backend->has_passed(buffer->event))
        buffer->state = DCI_BUFFER_IDLE;
    return buffer->state == DCI_BUFFER_IDLE;
}

static dc_status take(dci_staging *staging, const dci_device *device, size_t bytes,
                      dci_buffer_use use, bool optional, dci_buffer **buffer)
{
    dci_buffer *idle = NULL;
    for (dci_buffer *b = staging->buffers; b < staging->buffers + DCI_BUFFERS; b++) {
        if (b->mapping.bytes >= bytes &&
            (use == DCI_DEVICE_WRITES || dci_buffer_is_idle(b, device))) {
            *buffer = b;
            return DC_OK;
        }
        if (!idle && dci_buffer_is_idle(b, device))
            idle = b;
    }
    *buffer = idle ? idle : &staging->buffers[staging->turn++ % DCI_BUFFERS];
    return make_ready(*buffer, device, bytes, optional);
}

dc_status dci_take_buffer(dci_staging *staging, const dci_device *device, size_t bytes,
                          dci_buffer_use use, dci_buffer **buffer)
{
    return take(staging, device, bytes, use, false, buffer);
}

dc_status dci_try_buffer(dci_staging *staging, const dci_device *device, size_t bytes,
                         dci_buffer_use use, dci_buffer **buffer)
{
    *buffer = NULL;
    if (staging->too_large && bytes >= staging->too_large)
        return DC_OK;
    DCI_TRY(take(staging, device, bytes, use, true, buffer));
    if (!(*buffer)->mapping.memory) {
        staging->too_large = bytes;
        *buffer = NULL;
    }
    return DC_OK;
}

dc_status dci_take_all_buffers(dci_staging *staging, const dci_device *device, size_t bytes)
{
    for (size_t i = 0; i < DCI_BUFFERS; i++)
        DCI_TRY(make_ready(&staging->buffers[i], device, bytes, false));
    return DC_OK;
}

bool dci_is_in_kernels_reach(const dci_buffer *buffer, const dci_device *device)
{
    char *memory = buffer->mapping.memory;
    return buffer->mapping.owner && device->backend->kernel_address(memory) == memory;
}

dc_status dci_record_buffer(dci_buffer *buffer, const dci_device *device)
{
    if (device->backend->record)
        DCI_TRY(device->backend->record(device, &buffer->event));
    buffer->state = device->backend->record ? DCI_BUFFER_RECORDED : DCI_BUFFER_IDLE;
    return DC_OK;
}

void dci_idle_staging(dci_staging *staging)
{
    staging->turn = 0;
    for (dci_buffer *b = staging->buffers; b < staging->buffers + DCI_BUFFERS; b++) {
        b->state = DCI_BUFFER_IDLE;
        /* One that could not be pinned stays, or every call would try again. */
        if (!staging->keep && b->mapping.owner)
            give_back(b);
    }
}

void dci_free_staging(dci_staging *staging, const dci_device *device)
{
    for (dci_buffer *b = staging->buffers; b < staging->buffers + DCI_BUFFERS; b++) {
        give_back(b);
        if (b->event)
            device->backend->forget(b->event);
    }
}

void dc_trim(void)
{
    dci_cache_clear(&cache);
    dci_trim_buffers();
}
