/* A mirror, and what the files that serve its calls share. */
#ifndef DCI_MIRROR_H
#define DCI_MIRROR_H

#include "audit/audit.h"
#include "base/error.h"
#include "base/log.h"
#include "part/names.h"
#include "record/scratch.h"
#include "transfer/direct.h"
#include "transfer/pack.h"

typedef struct dci_pending_fetch dci_pending_fetch;
typedef struct dci_pin_state dci_pin_state;

/* What hints.c remembers of the calls so far. */
typedef struct {
    unsigned given; /* the flags that it has suggested */
    uint64_t layouts, payload_bytes;
    uint64_t updates, large_transfers; /* since `layouts` or `payload_bytes` last changed */
} dci_hints;

struct dc_mirror {
    dci_device device;
    dci_catalog catalog;
    dc_root *roots;
    size_t root_count;
    dci_record record;
    dci_inventory *inventory; /* see views.c */
    uint64_t peak;            /* that of the inventories before */
    bool has_returned;        /* a way back may have shortened strings */
    bool is_reshaped;         /* its blocks no longer lie where a first copy would put them */
    dci_arena arena;
    dci_staging staging, tables; /* the second for the tables of direct sends */
    dci_pin_state *pin;          /* NULL without DC_PIN */
    uint64_t record_changes;     /* how often its pointers or counts have changed */
    bool has_no_host;            /* it was loaded from an image */
    dci_transfer pending;        /* what dc_to_host_async has queued, if it has a buffer */
    /* With DC_PIN, what it has queued first. `pending` then runs only if this is held back. */
    dci_direct *pending_direct;
    dci_check pending_check;
    DCI_ARRAY_OF(dci_pending_fetch *) fetches;
    char *refusal;       /* the message of a DC_ERR_SHAPE that dc_wait is to report, or NULL */
    char *root_value;    /* the first root as last sent, unless it is too large to keep */
    char *root_variable; /* the variable that the first root lives in, if any */
    DCI_ARRAY_OF(void *) pointer_variables; /* those that hold dc_device_ptr */
    dci_table host_shape; /* with DC_CHECK: the host's pointers as of the last transfer */
    dci_hints hints;
    dci_history history;
};

#define DCI_EVERYTHING ((dci_range){0, UINT64_MAX})

static inline size_t dci_root_bytes(const dc_mirror *mirror)
{
    return mirror->roots->count * dci_root_element_size(mirror->roots);
}

/* Where kernels find the first root. */
static inline char *dci_root_address(const dc_mirror *mirror)
{
    return mirror->root_variable ? mirror->root_variable : mirror->arena.root;
}

/* The first root's offsets. */
static inline dci_range dci_root_range(const dc_mirror *mirror)
{
    uint64_t offset = mirror->arena.root ? (uint64_t)(mirror->arena.root - mirror->arena.data) : 0;
    return (dci_range){offset, offset + dci_root_bytes(mirror)};
}

static inline dci_placement dci_placement_of(const dc_mirror *mirror)
{
    return (dci_placement){(uintptr_t)mirror->arena.data, (uintptr_t)mirror->root_variable,
                           dci_root_range(mirror)};
}

static inline bool dci_is_record_behind(const dc_mirror *mirror)
{
    return mirror->inventory && mirror->inventory->is_ahead;
}

static inline bool dci_is_returning_whole(const dc_mirror *mirror)
{
    return mirror->pending.whole || mirror->pending_direct;
}

static inline dci_transfer dci_transfer_of(dc_mirror *mirror, dci_range range)
{
    return (dci_transfer){.device = &mirror->device,
                          .staging = &mirror->staging,
                          .start = mirror->arena.data,
                          .range = range};
}

static inline dci_packing dci_packing_of(const dc_mirror *mirror, const dci_record *record,
                                         unsigned moving)
{
    return (dci_packing){&record->layout,
                         &record->slots,
                         moving,
                         mirror->device.options.threads,
                         DCI_SLOTS_RELOCATED,
                         (uintptr_t)mirror->arena.data};
}

/* The request to walk the host's side. */
static inline dci_request dci_host_request(const dc_mirror *mirror)
{
    return (dci_request){.catalog = &mirror->catalog,
                         .roots = mirror->roots,
                         .root_count = mirror->root_count,
                         .options = &mirror->device.options,
                         .scratch_limit = UINT64_MAX,
                         .runs = DCI_CHEAP_RUNS};
}

/* NULL without dccheck. */
static inline dci_history *dci_history_of(dc_mirror *mirror)
{
    return mirror->device.options.is_audited && !mirror->has_no_host ? &mirror->history : NULL;
}

/* ---- mirror.c ---- */

/* A mirror with no arena yet. dc_release frees it. */
dc_status dci_new_mirror(const dc_root *roots, size_t count, const dci_options *options,
                         dc_mirror **mirror);
/* Gives it its first arena. It takes the record over. */
dc_status dci_send_first(dc_mirror *mirror, dci_record *record, dci_timing timing);

/* ---- call.c: what every call on a mirror does ---- */

typedef dc_status dci_operation(dc_mirror *mirror, const void *argument);
/* Runs a public call's operation with the mirror's device current. */
dc_status dci_on_device(dc_mirror *mirror, const char *call, dci_operation *operation,
                        const void *argument);
/* The same for one that a CUDA graph may capture. */
dc_status dci_on_device_or_capture(dc_mirror *mirror, const char *call, dci_operation *operation,
                                   const void *argument);
/* Starts the log's line for a call on a mirror, which may be NULL. If it gives true, dc_log_end
 * must follow. */
bool dci_begin_logged_call(const dc_mirror *mirror, const char *call);
/* Refuses a mirror that was loaded from an image. */
dc_status dci_need_host(const dc_mirror *mirror);
/* Waits for the stream, and frees the staging for other use. */
dc_status dci_finish_call(dc_mirror *mirror);

/* ---- hints.c ---- */

/* At the end of a logged call that has succeeded. */
void dci_give_hint(dc_mirror *mirror);

/* ---- history.c; these do nothing without dccheck ---- */

/* The pieces at these offsets that have one of the flags in `moving` have travelled. */
void dci_note_pieces(dc_mirror *mirror, const dci_layout *layout, dci_range offsets,
                     unsigned moving);
/* All of the record has been sent. */
void dci_note_new_arena(dc_mirror *mirror);
/* Before an update sends anything. It waits for the stream. */
void dci_note_update(dc_mirror *mirror);
/* At the end of a call: warns of what it has sent, and forgets what was noted only for that call.
 */
void dci_audit_call(dc_mirror *mirror, dc_status status);

/* ---- views.c ---- */

/* For a call on parts. It takes the inventory if there is none. */
dc_status dci_open_site(dc_mirror *mirror, dci_site *site);
/* For a call that reads the record. */
dc_status dci_need_record(dc_mirror *mirror);
/* Has the next part take the inventory anew, from what has travelled. */
dc_status dci_renew_inventory(dc_mirror *mirror);
/* For one that has changed the record's pointers or counts. */
void dci_outdate_inventory(dc_mirror *mirror);
/* For a way back that went by the record, and so may have shortened any string. */
void dci_note_return(dc_mirror *mirror);
/* The arena's address for one of the host's, or NULL. */
char *dci_device_address(const dc_mirror *mirror, uintptr_t host);
/* The host's address for one in the arena, or 0. */
uintptr_t dci_host_address(const dc_mirror *mirror, uintptr_t device);

/* ---- send_part.c and fetch_part.c ---- */

/* Without spans it is an update. */
dc_status dci_send_spans(dc_mirror *mirror, dci_site *site, const dci_spans *spans,
                         dci_timing timing);
dc_status dci_fetch_spans(dc_mirror *mirror, const dci_site *site, const dci_spans *spans);
dc_status dci_queue_fetch(dc_mirror *mirror, const dci_site *site, const dci_spans *spans);
/* For an asynchronous call that had to wait: leaves a DC_ERR_SHAPE for dc_wait to report. */
dc_status dci_put_off_refusal(dc_mirror *mirror, dc_status status);
/* Completes all that are pending, and gives the first failure. */
dc_status dci_finish_fetches(dc_mirror *mirror);
/* Whether dc_wait will have nothing to write for those that are pending, as far as is known. */
bool dci_are_fetches_written(const dc_mirror *mirror);
/* The stream has been waited for. */
void dci_drop_fetches(dc_mirror *mirror);

/* ---- reserve.c ---- */

dc_status dci_send_counted(dc_mirror *mirror, const dci_record *record, const dci_arena *arena,
                           dci_timing timing);
/* `counted` has the device's addresses, and `layout` says what comes back by itself. It waits. */
dc_status dci_gather_counted(dc_mirror *mirror, const dci_layout *layout,
                             const dci_extents *counted, dci_scattered *transfer);

/* ---- range.c ---- */

/* For bytes that hold no pointer and no count. */
dc_status dci_move_plain_range(dc_mirror *mirror, const void *host, size_t bytes, bool sends);
/* The record's offsets for bytes that the caller has named. They lie in one block and cut no slot,
 * or it is DC_ERR_ARGUMENT. */
dc_status dci_locate_range(const dc_mirror *mirror, uintptr_t host, size_t bytes, dci_range *range);

/* ---- send.c ---- */

/* Sends the record's copy into a new arena, which replaces the mirror's. It takes the record over.
 * `kept` are the moves that bring contents along from the old arena. */
dc_status dci_send_anew(dc_mirror *mirror, dci_record *record, const dci_moves *kept,
                        dci_timing timing);
/* Sends the pieces that have one of the flags in `moving`, as far as they lie in the range, into
 * the mirror's arena. With DCI_WAIT, the record must have the scratch pointers as the device has
 * them. The slots at the offsets in `staying`, which may be NULL, keep the device's values. */
dc_status dci_send_in_place(dc_mirror *mirror, dci_record *record, dci_range range, unsigned moving,
                            const dci_ranges *staying, dci_timing timing);

/* ---- kept.c: what only the device has ---- */

/* How the scratch pointers at these offsets differ from the record's, on the device. DC_ERR_SHAPE
 * if one lies outside scratch. The caller frees the changes, whatever the result. */
dc_status dci_read_scratch_pointers(dc_mirror *mirror, dci_range range, dci_slot_changes *changes);
/* Adds the moves for the DC_OUT contents that outlive the mirror's record. False if out of memory.
 */
bool dci_list_kept_outputs(const dci_record *old, const dci_record *record, dci_moves *moves);
/* For a record with the mirror's blocks: zeroes the DC_OUT bytes that keep no contents. */
dc_status dci_clear_new_outputs(dc_mirror *mirror, const dci_record *record);

/* ---- receive.c ---- */

/* Waits for a staged transfer that has been started, checks it, and writes the host. */
dc_status dci_finish_receiving(dc_mirror *mirror, const dci_transfer *transfer, bool is_whole);

/* ---- to_host.c ---- */

/* Brings back the bytes that the caller has named. */
dc_status dci_receive_range(dc_mirror *mirror, dci_range range);
/* Completes a dc_to_host_async, or the asynchronous fetches, if there are any, and catches up with
 * the launches of graphs. A call that is being captured can only check that nothing is left to
 * write. */
dc_status dci_finish_pending(dc_mirror *mirror);

/* ---- variable.c ---- */

/* Between the root's variable and its place in the arena, as far as these offsets cover it. */
dc_status dci_root_to_variable(dc_mirror *mirror, dci_range range);
dc_status dci_root_from_variable(dc_mirror *mirror, dci_range range);
/* The root's offsets, from the first to the last that the transfer may move. */
dci_range dci_root_offsets_in(const dc_mirror *mirror, const dci_scattered *transfer);
/* Brings all bound variables up to date with a new arena. */
dc_status dci_publish(dc_mirror *mirror);
/* Refuses a record whose root can't live in a variable, going by the slots at these offsets. */
dc_status dci_check_movable_root(const dc_mirror *mirror, const dci_record *record,
                                 dci_range range);
dc_status dci_write_pointer(dc_mirror *mirror, void *variable, const void *value);
dc_status dci_update_pointer_variables(dc_mirror *mirror);
void dci_clear_pointer_variables(dc_mirror *mirror);

/* ---- host_shape.c; these do nothing without DC_CHECK ---- */

/* The first remembers the host's pointers and sizes, and the second refuses any change to them. */
void dci_keep_host_shape(dc_mirror *mirror);
dc_status dci_check_host_shape(const dc_mirror *mirror);
/* Allows another shape, if all that it reaches is in the mirror. */
dc_status dci_check_host_fits(const dc_mirror *mirror);
/* Under dccheck, refuses named bytes that start in mirrored memory which has been freed. */
dc_status dci_check_not_freed(const dc_mirror *mirror, uintptr_t first, const char *text);

#endif
