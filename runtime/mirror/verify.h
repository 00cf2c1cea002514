/* Decides what each slot that comes back means, before anything on the host is written. */
#ifndef DCI_VERIFY_H
#define DCI_VERIFY_H

#include "mirror.h"
#include "source/copy_source.h"

/* A slot that a kernel changed. */
typedef struct {
    uint64_t offset;
    size_t index;    /* in the slot table */
    uintptr_t value; /* for the host */
    dci_slot slot;   /* what it holds from now on */
} dci_change;

#define DCI_NO_FAULT UINT64_MAX

typedef struct {
    dc_mirror *mirror;
    uint64_t from, to;
    dci_copy_source copy;
    dci_slot_table revised; /* replaces the plan's, if it has tiles */
    dci_vector *changes;    /* dci_change, for each thread */
    _Atomic uint64_t fault; /* the first slot that can't be brought back */
    _Atomic bool no_memory;
} dci_verdict;

/* ---- verify.c ---- */

/* `known` holds the bytes at these offsets, or is NULL. Free the verdict whatever the result. */
dc_status dci_open_verdict(dci_verdict *verdict, dc_mirror *mirror, uint64_t from, uint64_t to,
                           const char *known);
/* Judges the slots that start at these offsets. `bytes` holds them whole. */
void dci_verify(dci_verdict *verdict, uint64_t from, uint64_t to, const char *bytes);
/* The change for a slot that now holds `value`, `shift` bytes before its extent. False if that
 * leads to nothing that the host has. */
bool dci_translate_back(const dc_mirror *mirror, uintptr_t value, int64_t shift,
                        dci_change *change);
bool dci_comes_back(const dci_plan *plan, uint64_t offset);
void dci_forget_changes(dci_verdict *verdict);
/* Gives the plan its revised slots. */
void dci_adopt_revision(dci_verdict *verdict);
void dci_apply_changes(const dci_verdict *verdict);
void dci_free_verdict(dci_verdict *verdict);

/* ---- review.c: walks of the arena ---- */

/* Reads unions, DC_AS_IF and DC_SECTION again, from the data as it is now, and revises the slots.
 */
dc_status dci_review(dci_verdict *verdict);
/* DC_ERR_SHAPE if a count has outgrown its extent. */
dc_status dci_check_counts(dci_verdict *verdict);
/* DC_ERR_SHAPE, with the path of the verdict's fault. */
dc_status dci_report_fault(dci_verdict *verdict);

/* Sorts notes, and leaves the strongest for each slot. */
bool dci_settle_notes(dci_vector *notes, int team);

#endif
