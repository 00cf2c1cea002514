/* What the bytes of a mirror are, as the latest walk from the roots found them. */
#ifndef DCI_CONTENTS_H
#define DCI_CONTENTS_H

#include "layout/layout.h"
#include "slots/table.h"

/* The host's side of a mirror or the device's: a source, and how its addresses map to offsets. */
typedef struct {
    const dci_layout *layout;
    uintptr_t base; /* the device address of offset 0, or 0 for the host's side */
    dci_source *source;
} dci_side;

/* The piece that holds the address, or NULL. `hint` is one that may, or NULL. */
const dci_piece *dci_locate(dci_side side, uintptr_t address, const dci_piece *hint,
                            uint64_t *offset);

static inline uintptr_t dci_address_on(dci_side side, uint64_t offset)
{
    return side.base ? side.base + offset : dci_source_at(side.layout, offset);
}

typedef struct {
    uint64_t offset;
    dci_read *read;
} dci_placed_read;

typedef struct {
    /* These have the addresses of the side that was walked. When a call first needs the runs or
     * the reads, they get offsets instead, and are sorted. */
    dci_findings found; /* only its runs, contexts and reads */
    DCI_ARRAY_OF(dci_placed_read) placed_reads;
    uintptr_t base;
    bool has_all_runs, runs_are_indexed, reads_are_indexed;
    /* A walk of the copy as it last travelled has read a count that the record lacked. That value
     * is the host's, which may have changed since it travelled. */
    bool has_guessed_reads;
    uint64_t longest_run, longest_read; /* in bytes */

    dci_ranges outputs; /* the source addresses of the DC_OUT extents, in order */
} dci_contents;

/* Takes the runs and reads out of the findings, whose extents are sorted and at source addresses.
 * This and all below give false if there is no memory. */
bool dci_take_contents(dci_contents *contents, const dci_request *request, dci_findings *findings);
/* The same for a walk that was made after `old`, from `side`; the extents are at offsets. */
bool dci_revise_contents(dci_contents *contents, dci_contents *old, const dci_request *request,
                         dci_findings *findings, dci_side side);
void dci_contents_free(dci_contents *contents);
bool dci_has_output(const dci_contents *contents, dci_range addresses);

/* Tasks that visit elements of the mirror again. */
typedef struct {
    dci_tasks tasks;
    dci_pool pool;
    bool has_gap;     /* some bytes with slots lie in no run */
    bool has_context; /* some task reads above its elements */
    bool has_choice;  /* the type of some task is up to a DC_AS_IF */
} dci_starts;

/* Those for the elements at these offsets, which lie in one block. */
bool dci_starts_in(dci_starts *starts, dci_contents *contents, const dci_request *request,
                   dci_side side, dci_range range);
/* Those for all elements that come back, and whose slots a kernel can give another reading. */
bool dci_variable_starts(dci_starts *starts, dci_contents *contents, const dci_request *request,
                         dci_side side);
void dci_starts_free(dci_starts *starts);

/* ---- counts.c ---- */

/* Makes the reads ready for the calls below. */
bool dci_index_reads(dci_contents *contents, const dci_layout *layout, const dci_options *options);
/* Takes over the old reads where a walk has not been: in unlinked structs, and in inputs if it has
 * skipped those. */
bool dci_inherit_reads(dci_contents *contents, const dci_contents *old, dci_side side,
                       bool skipped_inputs, const dci_options *options);
/* Whether some of its reads, other than pointers, are none of the old ones. */
bool dci_has_new_reads(const dci_contents *contents, const dci_contents *old, dci_side side,
                       const dci_slot_table *slots);
/* The first offset from this one on that a read may cover, or UINT64_MAX. */
uint64_t dci_next_read(const dci_contents *contents, const dci_layout *layout, uint64_t offset);
/* Whether a count or a test has read any of these offsets. */
bool dci_holds_counts(const dci_contents *contents, const dci_layout *layout, dci_range range);

typedef struct {
    const dci_contents *contents;
    const dci_layout *layout;
    const dci_slot_table *slots;
    unsigned moving; /* the flags of the pieces that matter */
    enum {
        DCI_COMPARE_COUNTS,
        DCI_KEEP_COUNTS,   /* the given bytes have travelled */
        DCI_RESTORE_COUNTS /* the given bytes get the counts as they last travelled */
    } action;
} dci_counts;

/* Whether any count in the range differs between the record and `bytes`, which are those of the
 * range. */
bool dci_match_counts(const dci_counts *counts, dci_range range, const char *bytes);

/* `values` are the record's own bytes for these offsets. False ends the visits. */
typedef bool dci_count_visitor(void *state, dci_range offsets, char *values);
/* Visits each count in the range, whatever the action. False if a visit was. */
bool dci_visit_counts(const dci_counts *counts, dci_range range, dci_count_visitor *visit,
                      void *state);

#endif
