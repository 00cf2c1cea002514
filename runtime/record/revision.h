/* The one way in which a record follows pointers that have changed, on either side. */
#ifndef DCI_REVISION_H
#define DCI_REVISION_H

#include "record.h"
#include "source/copy_source.h"

/* The advice for a range that can't follow a pointer. A whole update would lose kernels' results.
 */
#define DCI_SEND_THE_POINTER                                                                       \
    "Give that pointer to dc_send, which adds its memory and keeps the rest"

/* What is to change in the record. Nothing does until dci_commit. */
typedef struct {
    /* The caller sets these, and leaves the rest zeros. */
    dci_record *record;
    dci_request host;      /* the request to walk the host's side */
    dci_copy_source *copy; /* on the way back: the arena. Otherwise the host sends */
    dci_placement placement;
    dci_range range; /* the offsets that travel */
    bool is_whole;   /* else the caller has named those */

    bool counts_may_differ; /* from those that last travelled */
    bool sends_counts;      /* so scratch beside them must be large enough */

    dci_slot_changes changes;
    bool lacks_scratch;
    uint64_t local_fault; /* plus one: the slot that the walk of the range alone would refuse */
    /* After a walk from the roots. */
    bool is_recut;
    dci_layout layout;
    dci_contents contents;
    dci_scratches needs;  /* the scratch that the counts ask for */
    dci_extents counted;  /* the elements in use of each DC_RESERVE */
    uintptr_t needs_base; /* that of their addresses */
    bool skipped_inputs;
} dci_revision;

/* Finds what the roots reach, and which ways it travels, by a walk of all of it. On the way back
 * that goes by the arena, and the range grows to hold what newly comes back. Otherwise it goes by
 * the pointers as they last travelled, since the host may have changed its own since. */
dc_status dci_revise_reach(dci_revision *revision, bool with_inputs, dci_run_keeping runs);
/* Finds which slots in the range have changed. DC_ERR_SHAPE if the other side has no address for a
 * pointer. For named bytes, the cost follows their number. */
dc_status dci_revise_range(dci_revision *revision);
/* For a range that brings back a changed count: DC_ERR_SHAPE if a DC_RAW_IF now has another result,
 * even for a pointer outside the range. */
dc_status dci_check_raw_ifs(const dci_revision *revision);
/* Makes the changes; on the way back, to the host's pointers too. It can't fail. */
void dci_commit(dci_revision *revision);
/* Drops what was not committed. */
void dci_close_revision(dci_revision *revision);

/* Revises the reach and commits it, for a call that found the record stale. */
dc_status dci_refresh(dci_record *record, dci_request host, bool with_inputs, dci_run_keeping runs);

/* The copy as it last travelled, as a source. The record's reads are indexed. */
void dci_open_travelled(dci_copy_source *source, const dci_record *record,
                        const dci_catalog *catalog);

/* ---- refusal.c ---- */

/* The request to walk the revision's side from its roots, which are put in `pool`. */
bool dci_request_for(const dci_revision *revision, dci_side side, dci_pool *pool,
                     dci_request *request);
/* DC_ERR_SHAPE, with the path of the slot at this offset and what is wrong with its pointer. */
dc_status dci_refuse_slot(const dci_revision *revision, uint64_t offset, bool has_flipped);
/* On the way back: DC_ERR_SHAPE if a count has outgrown its extent. */
dc_status dci_check_counts(const dci_revision *revision);

#endif
