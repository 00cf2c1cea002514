/* What dc_dump prints: every extent of a copy, with the pointer that leads to it. */
#ifndef DCI_DUMP_REPORT_H
#define DCI_DUMP_REPORT_H

#include "walk/walk.h"

typedef enum { DCI_GOES_IN, DCI_GOES_BOTH, DCI_GOES_OUT, DCI_GOES_NOWHERE } dci_direction;

/* The extents that one level of one member leads to, in one direction. */
typedef struct {
    const char *name; /* "Matrix.rows[]" */
    dci_direction direction;
} dci_group;

/* A root, an extent with a pointer that leads to it, or a DC_REF, which has no bytes. */
typedef struct {
    uintptr_t start; /* scratch has no host address, so it gets an unused one */
    uint64_t bytes;
    uintptr_t slot;    /* 0 for a root or a tail */
    const char *label; /* the pointer's name in the extent that holds it; only on request */
    const dci_form *form;
    uint32_t group;
    bool tail; /* it continues the extent before: a flexible array, or scratch's inner levels */
} dci_report_entry;

typedef struct {
    const dc_root *root;
    uint64_t payload, blocks, pointers, scratch_bytes;
    uint64_t spare_bytes; /* of the payload: in the room of a DC_RESERVE, and not counted */
    DCI_ARRAY_OF(dci_group) groups;
    DCI_ARRAY_OF(dci_report_entry) entries; /* by start, then the longest first; none twice */
    dci_pool pool;
} dci_report;

/* The caller frees the report, also after a failure. */
dc_status dci_make_report(dci_report *report, dci_request request, bool with_labels);
void dci_report_free(dci_report *report);

static inline const char *dci_direction_name(dci_direction direction)
{
    static const char *const names[] = {"in", "both", "out", "scratch"};
    return names[direction];
}

static inline const char *dci_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

/* text.c and dot.c. False if there is no memory. */
bool dci_print_text(const dci_report *report, FILE *out);
bool dci_print_dot(const dci_report *report, FILE *out);

#endif
