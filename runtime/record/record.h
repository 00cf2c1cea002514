/* The record: all that the host knows of a copy. Its three values each have an owner:
 *
 *     contents   what the bytes are: their types, and which of them are counts   contents.c
 *     layout     where they lie, and which ways they travel                      layout/
 *     slots      where the pointers are, and what each last held                 slots/
 *
 * A walk makes it. When pointers change, on either side, a revision brings it up to date. */
#ifndef DCI_RECORD_H
#define DCI_RECORD_H

#include "contents.h"
#include "slots/slots.h"

typedef struct {
    dci_contents contents;
    dci_layout layout;
    dci_slot_table slots;
    dci_extents counted; /* of a new record: the elements in use of each DC_RESERVE */
    bool has_variants;   /* a kernel can turn bytes into slots, or slots into bytes */

    /* A range revises only its own slots, so that its cost does not depend on the mirror's size.
     * These say what else it may have outdated, for the next call that depends on it. */
    struct {
        bool reach;      /* which pieces are unlinked */
        bool directions; /* which ways the others travel */
        bool contexts;   /* which owner a run belongs to */
        bool inputs;     /* all of this, below a DC_IN */
        bool scratch;    /* whether each scratch buffer is large enough for its count */
        bool device;     /* whether the device reaches what the host was last found to reach */
        bool counts;     /* which bytes are counts, since one beside a NULL is never read */
    } stale;

    dci_ranges scratch_slots; /* see dci_list_scratch_slots */
    bool has_scratch_slots;
    uint64_t revisions; /* how often a walk has found its reads anew */
} dci_record;

/* Runs between laying out and listing the slots. It may move scratch buffers. For a source that the
 * host can't read, it brings the blocks to `*packed`, laid out as in the copy. */
typedef dc_status dci_layout_hook(void *state, dci_layout *layout, const char **packed);

/* Looks at what the walk has found, once that is laid out, and before any bytes without pointers
 * are read. The extents are sorted. It may take them and the arrows over, or refuse the record. */
struct dci_vetter {
    dc_status (*vet)(dci_vetter *vetter, dci_findings *findings, const dci_layout *layout);
};

/* Walks the request's source. `hook` may be NULL. After a failure the record is empty. */
dc_status dci_make_record(dci_record *record, dci_request request, dci_layout_hook *hook,
                          void *state);
void dci_record_free(dci_record *record);

/* The status of a walk over data that was good when it last travelled. A fault in it now means that
 * one side has changed its shape. */
static inline dc_status dci_blame_change(dc_status status)
{
    return status == DC_ERR_DATA || status == DC_ERR_LIMIT ? DC_ERR_SHAPE : status;
}

static inline dci_counts dci_counts_of(const dci_record *record, unsigned moving, int action)
{
    return (dci_counts){&record->contents, &record->layout, &record->slots, moving, action};
}

#endif
