/* All that a trace of the walk meets, kept for dc_dump. */
#ifndef DCI_DUMP_CENSUS_H
#define DCI_DUMP_CENSUS_H

#include "walk/walk.h"

typedef enum { DCI_GOES_IN, DCI_GOES_BOTH, DCI_GOES_OUT, DCI_GOES_NOWHERE } dci_direction;

/* One level of one member, in one direction. */
typedef struct {
    const char *name; /* "Matrix.rows[]" */
    dci_direction direction;
} dci_heading;

/* A root, an extent with a pointer that leads to it, or a DC_REF, which has no bytes. */
typedef struct {
    uintptr_t start; /* made up, for scratch */
    uint64_t bytes;
    uintptr_t slot;    /* 0 for a root or a tail */
    const char *label; /* the pointer's name in the extent that holds it; only on request */
    const dci_form *form;
    uint32_t heading;
    bool tail; /* it continues the extent before: a flexible array, or scratch's inner levels */
} dci_entry;

typedef struct {
    const dc_root *root;
    uint64_t payload, blocks, pointers, scratch_bytes;
    dci_vector headings; /* dci_heading */
    dci_vector entries;  /* dci_entry: by start, then the longest first; none twice */
    dci_pool pool;
} dci_census;

/* The caller frees the census, also after a failure. */
dc_status dci_take_census(dci_census *census, dci_request request, bool with_labels);
void dci_census_free(dci_census *census);

static inline const dci_entry *dci_entry_at(const dci_census *census, size_t index)
{
    return (const dci_entry *)census->entries.data + index;
}

static inline const dci_heading *dci_heading_at(const dci_census *census, size_t index)
{
    return (const dci_heading *)census->headings.data + index;
}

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
bool dci_print_text(const dci_census *census, FILE *out);
bool dci_print_dot(const dci_census *census, FILE *out);

#endif
