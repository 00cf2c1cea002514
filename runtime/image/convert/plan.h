/* What a conversion works out from the two schemas alone, before it reads any data.
 *
 *     struct { int n; float *v DC_COUNT(n); }  ->  struct { double *v DC_COUNT(n); long n; }
 *
 * A *plan* says how one stored element becomes a new one. This struct's has two *matches*, one for
 * each member that both sides have. Each match has a plan in turn: `n` that of a number, and `v`
 * that of a slot. A slot's plan has a *branch* for each type that it may lead to, with the form of
 * those extents in the image, and the plan of their elements. */
#ifndef DCI_CONVERT_PLAN_H
#define DCI_CONVERT_PLAN_H

#include "image/numbers.h"
#include "image/stored_types.h"

typedef struct dci_plan dci_plan;

/* How the expressions of a pointer differ from the stored ones. */
typedef struct {
    bool may_differ;        /* they may give other values than they did */
    bool is_rewritten;      /* one has another text, even by the stored names */
    const char *new_member; /* that one of them reads, or NULL */
} dci_drift;

/* What a slot is now declared to point to. */
typedef struct {
    uint64_t size; /* 0 if it is not known */
    dc_target_kind kind;
} dci_pointee;

typedef struct dci_match {
    uint64_t old_at, new_at;
    uint64_t count;       /* of elements, in all its fixed dimensions; 0 for a flexible array */
    const dci_plan *plan; /* of one of them */
    const char *name;     /* "Cell.mass" */
    const dci_member *from, *to;
    dci_drift test;   /* of its DC_WHEN and DC_RAW_IF */
    dci_drift length; /* of a flexible array */
    /* For the `end` of DC_COUNT(end - begin): `begin`, along with which it has to move. */
    const struct dci_match *begin;
} dci_match;

typedef struct {
    uint32_t form;
    uint32_t variant; /* the plan's number among those of the form */
    const dci_plan *plan;
    uint64_t old_inside, new_inside; /* the offset of a DC_INSIDE */
} dci_branch;

typedef enum { DCI_PLAN_BYTES, DCI_PLAN_NUMBER, DCI_PLAN_SLOT, DCI_PLAN_RECORD } dci_plan_kind;

struct dci_plan {
    dci_plan_kind kind;
    const dci_type *from, *to;   /* NULL for a slot, and for mere bytes */
    uint64_t old_size, new_size; /* up to the flexible array, if there is one */
    uint64_t align;
    uint64_t layout;  /* a hash: plans that agree in it put each stored byte in the same place */
    unsigned height;  /* of the records that it holds by value */
    bool is_verbatim; /* the bytes stay as they are, though its slots still have to be aimed */
    bool has_slots;

    dci_number_format old_format, new_format;

    /* A record's matches are in the stored order. Its steps do the same for the values, and one
     * without a plan copies `count` bytes. */
    struct {
        const dci_match *data;
        size_t count;
    } matches, steps;
    bool is_flexible;      /* the stored type is, so an extent is one element */
    const dci_match *tail; /* the flexible array, if both sides have it */

    struct {
        const dci_branch *data;
        size_t count;
    } branches;
    dci_drift count;              /* of all that says how far a slot leads, and to what */
    const char *name;             /* of its member */
    const dci_member *terminated; /* that member, if this level is a DC_UNTIL */
    bool is_section, was_reserved;
    dci_pointee pointee;
};

typedef DCI_ARRAY_OF(const dci_plan *) dci_variants;

typedef struct {
    dci_branch root;
    /* By stored form. One stored type may have become several, and then it has a plan for each. */
    dci_variants *variants;
    size_t form_count, most_variants;
    bool may_drift; /* some expression may give another value than it did */
    dci_pool pool;
} dci_plans;

/* Gives DC_ERR_SCHEMA for a difference that no data could make up for. The caller frees the plans,
 * also after a failure. */
dc_status dci_make_plans(dci_plans *plans, const dci_stored_types *stored, const dci_type *wanted,
                         const char *image);
void dci_plans_free(dci_plans *plans);

/* How many elements a stored extent has, and how many its flexible array has. */
static inline uint64_t dci_elements_in(const dci_plan *plan, uint64_t old_bytes)
{
    if (plan->is_flexible || old_bytes == plan->old_size)
        return old_bytes >= plan->old_size;
    return plan->old_size ? old_bytes / plan->old_size : 0;
}

static inline uint64_t dci_tail_elements_in(const dci_plan *plan, uint64_t old_bytes)
{
    return plan->tail && old_bytes > plan->old_size
               ? dci_elements_in(plan->tail->plan, old_bytes - plan->old_size)
               : 0;
}

/* More than any image holds, and yet far from overflow in a sum. */
#define DCI_TOO_MANY_BYTES ((uint64_t)1 << 45)

static inline uint64_t dci_bytes_of(const dci_plan *plan, uint64_t elements)
{
    uint64_t bytes;
    return __builtin_mul_overflow(elements, plan->new_size, &bytes)
               ? DCI_TOO_MANY_BYTES
               : dci_min(bytes, DCI_TOO_MANY_BYTES);
}

/* The size of a stored extent when it is converted. */
static inline uint64_t dci_converted_bytes(const dci_plan *plan, uint64_t old_bytes)
{
    uint64_t bytes = dci_bytes_of(plan, dci_elements_in(plan, old_bytes));
    return plan->tail
               ? bytes + dci_bytes_of(plan->tail->plan, dci_tail_elements_in(plan, old_bytes))
               : bytes;
}

#endif
