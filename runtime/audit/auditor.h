/* What the files of the audit share. */
#ifndef DCI_AUDITOR_H
#define DCI_AUDITOR_H

#include "audit.h"
#include "base/dccheck.h"

/* The elements that a trace has met at the end of a path: an extent, or a flexible array. */
typedef struct {
    const dci_path *path;
    const dci_form *form;
    const dci_type *type; /* NULL for pointers and mere bytes */
    dci_range addresses;
    uintptr_t used_end;  /* of those that are counted */
    uint64_t size;       /* of one that the annotation counts */
    int64_t first_index; /* not 0 in a DC_SECTION */
    bool are_pointers;
} dci_elements;

/* ---- leaf.c ---- */

/* A leaf is the number, pointer or mere byte that an address lies in. */
typedef struct {
    const dci_type *type; /* NULL unless it is a number */
    const dci_type *node; /* the elements' type, if they can lead to others of it */
    uintptr_t start;
    uintptr_t array_start, array_end; /* of the member or the extent that it belongs to */
    bool is_pointer;
    bool is_resident;          /* a member says so of this pointer */
    bool stays;                /* the host's value never travels */
    bool may_be_stale;         /* in a union with a pointer, or in a container's unused bytes */
    char name[DCI_NAME_BYTES]; /* from the elements on: "[3].handle" */
} dci_leaf;

/* False if the address is padding. */
bool dci_find_leaf(const dci_elements *elements, uintptr_t at, dci_leaf *leaf);
/* `type` may be NULL. */
bool dci_is_integer(const dci_type *type);

/* ---- warning.c ---- */

/* Warns of the member at `path`, or of the leaf in its elements if that is not NULL. A member gets
 * one warning of each `format`. */
void dci_warn(const dci_path *path, const dci_leaf *leaf, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* For a warning without a leaf that is costly to word. */
bool dci_has_warned(const dci_path *path, const char *format);

/* ---- left_behind.c ---- */

typedef struct {
    uintptr_t start;
    uint64_t bytes : 56;
    uint64_t traits : 8;
} dci_occupant;
typedef DCI_ARRAY_OF(dci_occupant) dci_occupants;

dci_occupant dci_occupant_of(const dci_elements *elements);
/* Finds the allocations that the occupants, which are sorted, leave mostly behind, and adds to
 * `suspects` the occupant to blame for each. False if there is no memory. */
bool dci_find_suspects(dci_table *suspects, const dci_occupants *occupants);
void dci_warn_if_suspect(const dci_table *suspects, const dci_elements *elements);

/* ---- fitting.c ---- */

/* Spells the integer members near the path whose value or product is `count`: "n, or rows * cols".
 * The text is empty if there are none. With `counts_bytes`, a product may include a small size. */
void dci_spell_fitting_counts(const dci_path *path, uint64_t count, bool counts_bytes,
                              char text[DCI_NAME_BYTES]);

#endif
