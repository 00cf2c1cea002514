/* What the files that make the plans share. plan.c makes those of numbers and slots, and goes from
 * each slot to the types that it leads to. plan_record.c matches the members of two structs. */
#ifndef DCI_CONVERT_PLANNER_H
#define DCI_CONVERT_PLANNER_H

#include "names.h"

/* A member on both sides, and what messages call it. */
typedef struct {
    const dci_member *from, *to;
    const char *name;
    const dci_name_scope *scope;
} dci_member_pair;

/* One level of a member, whose branches or expressions are looked at later. */
typedef struct {
    dci_member_pair members;
    unsigned level;
    dci_plan *slot;   /* either this, */
    dci_match *match; /* or the member itself */
} dci_open_level;

typedef struct {
    dci_plans *plans;
    const dci_stored_types *stored;
    const char *image;
    dci_table known; /* by the two types: their plan */
    dci_names names;
    DCI_ARRAY_OF(dci_open_level) open;
    dc_status status; /* after a failure, all that gives a pointer gives NULL */
} dci_planner;

/* Zeroed. */
void *dci_plan_memory(dci_planner *p, size_t bytes);
/* Fails with "NAME can't be converted: " and the reason. */
void *dci_refuse_plan(dci_planner *p, const char *name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
const dci_plan *dci_plan_bytes(dci_planner *p, uint64_t bytes);
/* The plan for the elements of the two members that `level` indexes, fixed dimensions aside. */
const dci_plan *dci_plan_level(dci_planner *p, dci_member_pair members, unsigned level);
void dci_look_later(dci_planner *p, dci_open_level level);
uint64_t dci_mix_layout(uint64_t layout, uint64_t a, uint64_t b, uint64_t c);

/* plan_record.c. `holder` is the member that has the two types, if any. */
const dci_plan *dci_plan_record(dci_planner *p, const dci_type *from, const dci_type *to,
                                dci_member_pair holder);

#endif
