/* The fast path for short rows that lie in address order, as they do if a loop has allocated them.
 *
 * A *series* is many such rows, which one member of consecutive elements leads to. The walk only
 * measures them. Their first row is among the extents, and stands for all. The layout then reads
 * the others from the elements again, so they are never listed, sorted or sized one by one.
 *
 * That is right only if nothing else lies among the rows. Otherwise the series is *spread*: its
 * rows become extents like any others. */
#ifndef DCI_SERIES_H
#define DCI_SERIES_H

#include "findings.h"

/* Fewer rows are not worth a series. Each has fewer bytes than DCI_SHORT_ROW. */
enum { DCI_LEAST_SERIES = 128, DCI_SHORT_ROW = 1024, DCI_GRANULE = 16 };

/* As the size of a column's member: the pointer is a vector's, whose end gives the length. */
enum { DCI_TO_END = 16 };

/* One pointer in each of some elements. */
typedef struct {
    const char *view;
    size_t stride, offset;
    uint64_t count;
    const dci_form *form;
    uint64_t length;       /* of what each leads to, unless the member has a size */
    dci_expression member; /* that gives the length */
} dci_column;

/* Each row starts after the end of the one before, with a gap. */
struct dci_series {
    dci_column column;   /* the first pointer is not NULL, but others may be */
    dci_range addresses; /* from the first row to the end of the last */
    uint64_t rows, bytes;
    uint64_t granules; /* that each row and the byte behind it lie in, added up */
};

/* The size of the row of the element at `view`, which may be garbage. The last argument is the
 * member's size. Where that is a constant, the compiler leaves only its own case. */
static inline uint64_t dci_row_bytes(const dci_column *c, const char *view, size_t element_size,
                                     size_t member_size)
{
    if (member_size == DCI_TO_END)
        return dci_vector_bytes(view);
    uint32_t narrow;
    if (member_size == sizeof narrow) {
        memcpy(&narrow, view + c->member.offset, sizeof narrow);
        return narrow * element_size;
    }
    uint64_t wide = c->length;
    if (member_size == sizeof wide)
        memcpy(&wide, view + c->member.offset, sizeof wide);
    return dci_min(wide, DCI_SHORT_ROW) * element_size;
}

/* Sorts the extents, and spreads the series that can't stay. Those that do are in `series_order`
 * afterwards. False if there is no memory. */
bool dci_sort_findings(dci_findings *findings, const dci_options *options);

#endif
