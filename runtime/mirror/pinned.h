/* What the files share that move a mirror's bytes directly. */
#ifndef DCI_MIRROR_PINNED_H
#define DCI_MIRROR_PINNED_H

#include "mirror.h"
#include "part/fetch.h"
#include "part/send.h"

/* With DC_PIN, the arena starts with these. The first serves all calls that are not captured. */
enum { DCI_GATES = DCI_ARENA_ALIGN / sizeof(uint64_t) };

/* A whole transfer, which serves for as long as the record stays as it is. */
typedef struct {
    dci_direct *direct; /* NULL if staging is better */
    bool is_made, spares_scratch;
    uint64_t record_changes;
} dci_kept_direct;

/* A slot of the record or of the inventory. */
typedef struct {
    uintptr_t host, device;
    dci_slot word;
    uint64_t value; /* on the device, without the tag */
    uint64_t tag_mask;
    bool tag_is_read; /* the record keeps it among the counts */
} dci_listed_slot;

struct dci_pin_state {
    dci_pinned pinned;
    dci_staging for_reports;
    dci_check_report *of_calls, *of_launches;
    uint64_t mark;           /* the latest of the first gate */
    dci_kept_direct kept[2]; /* by way */
    DCI_ARRAY_OF(dci_direct *) captured;
    bool counts_return_unchecked; /* in some graph */
};

static inline bool dci_has_launched(const dc_mirror *mirror)
{
    return mirror->pin && mirror->pin->of_launches->has_run;
}

/* ---- pinned.c ---- */

/* With DC_PIN, pins the source of a mirror that has no arena yet. */
dc_status dci_pin_source(dc_mirror *mirror, const dci_layout *layout);
/* The stream has been waited for. */
void dci_unpin_source(dc_mirror *mirror);

/* Whether a call of this many bytes can go direct at all. */
bool dci_may_go_direct(const dc_mirror *mirror, dci_timing timing, uint64_t bytes);
/* Whether guards are check enough for a way back, whose bytes may hold pointers. */
bool dci_guards_suffice(const dc_mirror *mirror, bool holds_slots);
/* An empty transfer, or NULL if there is no memory. One that lasts has its table to itself. */
dci_direct *dci_start_direct(dc_mirror *mirror, dci_way way, uint64_t bytes, bool lasts);
/* Ends the listing, which `is_listed` says had memory enough. Frees the transfer and sets it to
 * NULL after a failure, or if staging is better. */
dc_status dci_end_listing(dci_direct **direct, bool is_listed, dci_table_use use);
/* Frees it, unless the mirror keeps it. NULL is fine. */
void dci_drop_direct(const dc_mirror *mirror, dci_direct *direct);
/* For a transfer that a graph may run. */
dc_status dci_keep_until_release(dc_mirror *mirror, dci_direct *direct);
/* These list a slot's guard on the device, its guard on the host, and the way back of its tag.
 * False if there is no memory. */
bool dci_guard_slot(dci_direct *direct, dci_listed_slot slot);
bool dci_guard_host_slot(dci_direct *direct, dci_listed_slot slot);
bool dci_return_tag(dci_direct *direct, dci_listed_slot slot);
/* The check for a way back that is not captured. */
dci_check dci_new_check(dc_mirror *mirror);

/* ---- direct_record.c ---- */

/* The bytes that a call moves by the record. */
typedef struct {
    dci_record *record;
    char *data; /* the arena's */
    dci_way way;
    dci_range range;
    unsigned moving;           /* the flags of the pieces that travel */
    const dci_ranges *staying; /* in a send, in order: slots that keep the device's value */
} dci_selection;

/* These set `*direct` to NULL if staging is better. */
dc_status dci_plan_direct(dc_mirror *mirror, const dci_selection *selection, dci_timing timing,
                          dci_direct **direct);
/* For a new arena, this finds or pins the memory, and the next lists the transfer, with the slot
 * table that goes to `table` and no slots of its own. */
dc_status dci_start_first_direct(dc_mirror *mirror, const dci_selection *selection,
                                 dci_timing timing, dci_direct **direct);
dc_status dci_list_first_direct(dci_direct **direct, const dci_selection *selection, char *table,
                                dci_timing timing);

/* ---- direct_send.c and direct_fetch.c; likewise ---- */

dc_status dci_plan_direct_send(dc_mirror *mirror, const dci_sending *sending, dci_timing timing,
                               dci_direct **direct);
dc_status dci_plan_direct_fetch(dc_mirror *mirror, dci_fetching *fetching, dci_timing timing,
                                dci_direct **direct);

/* ---- capture.c ---- */

/* Adds the transfer to the graph that the stream is capturing, and takes it over. NULL is refused.
 * `reaches_all` says that no count can make the call reach more than the transfer does. */
dc_status dci_capture(dc_mirror *mirror, dci_direct *direct, bool reaches_all);
/* DC_ERR_SHAPE if a launch has been held back since the last time. */
dc_status dci_report_launches(dc_mirror *mirror);
/* Brings the record up to date with what launches have written, unless a fetch is pending. */
dc_status dci_catch_up(dc_mirror *mirror);

#endif
