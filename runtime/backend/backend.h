/* The backends, behind one table of functions, and a device as a mirror or a call uses it. */
#ifndef DCI_BACKEND_H
#define DCI_BACKEND_H

#include "base/ranges.h"
#include "gather.h"
#include "slot.h"
#include "stripe.h"

#include <deepcopy/deepcopy.h>

enum { DCI_ARENA_ALIGN = 256 };

typedef enum { DCI_TO_DEVICE, DCI_TO_HOST, DCI_ON_DEVICE } dci_way;
typedef struct dci_device dci_device;

/* Work is queued on the device's stream. A failure sets the error message. */
typedef struct {
    /* The first five are NULL in a backend that has one device and no contexts. The first two
     * choose the context and the ordinal, for dci_open_device and for dci_open_device_at. */
    dc_status (*choose)(dci_device *device);
    dc_status (*choose_at)(dci_device *device, const void *address);
    /* Makes the device's context current, unless it is already. */
    dc_status (*enter)(const dci_device *device, bool *switched);
    /* Undoes the latest switch. */
    void (*leave)(void);
    /* The GPU whose own memory this is, or -1 if there is none or CUDA can't tell. */
    int (*holder)(const void *address);
    /* Refuses a stream that can't take our work. With `is_capturing`, one that is capturing a CUDA
     * graph can. */
    dc_status (*check_stream)(const dci_device *device, bool *is_capturing);
    dc_status (*allocate)(size_t bytes, void **memory);
    void (*release)(void *memory);
    /* These four are NULL in a backend that needs no pinning. */
    dc_status (*pin)(void *memory, size_t bytes);
    void (*unpin)(void *memory);
    /* All that was pinned together with this address, by anyone. Empty if it is not pinned. */
    dci_range (*pinned_around)(uintptr_t address);
    /* Whether it was pinned so that kernels can't write it. */
    bool (*is_read_only)(uintptr_t pinned);
    /* The address at which kernels on the current device reach pinned memory, or NULL. */
    void *(*kernel_address)(void *pinned);
    dc_status (*copy)(const dci_device *device, void *to, const void *from, size_t bytes,
                      dci_way way);
    dc_status (*zero)(const dci_device *device, void *memory, size_t bytes);
    dc_status (*wait)(const dci_device *device);
    /* An event, made at its first use, passes when the work queued before it is done. A backend
     * whose work is done as it is queued has none. */
    dc_status (*record)(const dci_device *device, void **event);
    bool (*has_passed)(void *event);
    dc_status (*await)(void *event);
    void (*forget)(void *event);
    /* Makes the stream wait for the event. Only a backend with per-thread streams has it. */
    dc_status (*follow)(const dci_device *device, void *event);
    /* False if some of these bytes are surely not device memory. Takes about a microsecond. */
    bool (*may_hold)(uintptr_t at, size_t bytes);
    /* The kernels. */
    dc_status (*relocate)(const dci_device *device, dci_relocation relocation);
    dc_status (*gather)(const dci_device *device, const dci_move *moves, size_t count);
    dc_status (*stripes)(const dci_device *device, dci_striping job);
    dc_status (*words)(const dci_device *device, dci_word_job job);
    dc_status (*measure)(const dci_device *device, dci_string *strings, size_t count);
    dc_status (*chase)(const dci_device *device, dci_chase chase);
} dci_backend;

extern const dci_backend dci_host_backend;
/* The same, but it puts its work off until that is waited for. */
const dci_backend *dci_queued_backend(void);
/* Writes every slot of a copy in host memory. */
void dci_relocate_on_host(dci_relocation relocation, int team);
#ifdef DC_HAVE_CUDA
extern const dci_backend dci_cuda_backend;
/* Creates no context. */
bool dci_is_device_address(const void *address);
#endif

struct dci_device {
    const dci_backend *backend;
    int ordinal;
    void *context; /* CUDA's */
    dci_options options;
    dc_stats totals; /* of all calls so far */
    dc_stats logged; /* what `totals` was when the log last took from it */
    bool has_per_thread_stream;
    void *last_call; /* with such a stream: an event that follows the latest call's work */
    bool leaves_on_close;
    bool is_capturing; /* the call under way adds its work to a CUDA graph, so nothing may wait */
};

/* For a mirror: finds the current device of the options' backend, and does not enter it. Close it
 * whatever the result. */
dc_status dci_open_device(dci_device *device, const dci_options *options);
/* For one call: finds the device that holds `address`, and stays in it until it is closed. Close it
 * on the same thread, whatever the result. If options->stream belongs to another device, that
 * stream is waited for, and the device's own options get a default stream and no allocator. */
dc_status dci_open_device_at(dci_device *device, const dci_options *options, const void *address);
/* The device's work must have been waited for. A device that is all zeros is fine. */
void dci_close_device(dci_device *device);
/* Makes the device current, if its stream can take work, and puts the work to come behind that of
 * earlier calls. Afterwards, and only after DC_OK, give `*previous` to dci_leave_device. All use of
 * a device from dci_open_device lies between the two. */
dc_status dci_enter_device(const dci_device *device, int *previous);
/* The same for a call that a CUDA graph may capture. It sets `is_capturing`. */
dc_status dci_enter_device_or_capture(dci_device *device, int *previous);
/* The same for a release, which goes on whatever fails. Gives `previous`. */
int dci_enter_device_anyway(const dci_device *device);
void dci_leave_device(dci_device *device, int previous);
/* Refuses a variable in the memory of another GPU. */
dc_status dci_check_holder(const dci_device *device, const void *variable);

/* These use options->allocator, if there is one, and keep the totals. */
dc_status dci_device_allocate(dci_device *device, size_t bytes, char **memory);
void dci_device_release(const dci_device *device, void *memory, size_t bytes);
dc_status dci_device_copy(dci_device *device, void *to, const void *from, size_t bytes,
                          dci_way way);
dc_status dci_device_wait(const dci_device *device);
/* Refuses, while the stream is capturing, a step that needs the host's own work. */
dc_status dci_need_no_capture(const dci_device *device);
/* Waits, so that memory can be freed. It ignores a failure, and keeps the error message. */
void dci_device_drain(const dci_device *device);

#endif
