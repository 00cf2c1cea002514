/* What only the device knows before a new layout: where its pointers lead now. */
#ifndef DCI_SURVEY_H
#define DCI_SURVEY_H

#include "site.h"

typedef struct {
    uint64_t offset;
    dci_held_slot *slot; /* NULL within scratch, and for one that a kernel has made in a union */
} dci_surveyed_slot;

typedef struct {
    const dci_site *site;
    /* Those whose values the send under way leaves as they are, by offset. */
    DCI_ARRAY_OF(dci_surveyed_slot) slots;
    uint64_t *values, *tags; /* by slot; the values are without the tags */
    /* Sets of offsets: what a walk of the arena has visited, and its unions' pointers in that. */
    dci_ranges entered, active;
    dci_table shifts;          /* by offset: a DC_SECTION's, as the device's counts have it */
    dci_table tag_masks;       /* by offset, as that walk has found them */
    dci_table shifted_buffers; /* by where the pointer to each leads */
    bool *is_needed;           /* by slot: it lies in something that stays */
    bool *keeps_buffer;        /* by scratch buffer */
} dci_survey;

/* Reads the slots, and drops the unlinked extents that none of them leads to. The last
 * `new_buffers` scratch buffers are not on the device yet. Close it whatever the result. */
dc_status dci_survey_arena(dci_survey *survey, const dci_site *site, size_t new_buffers,
                           bool has_variants);
void dci_close_survey(dci_survey *survey);

/* How far the slot with this index points from its extent. */
int64_t dci_surveyed_shift(const dci_survey *survey, size_t index);
/* The scratch buffer for a pointer to this offset, or NULL. */
const dci_scratch *dci_buffer_for(const dci_survey *survey, int64_t target);

#endif
