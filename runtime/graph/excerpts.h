/* A copy without the spare room of its DC_RESERVEs. The excerpts are what lies between those holes,
 * and they are stored or moved one after another. */
#ifndef DCI_EXCERPTS_H
#define DCI_EXCERPTS_H

#include "layout/layout.h"

/* Excerpts start and end on multiples of this, so that they keep their alignment to it. */
enum { DCI_EXCERPT_UNIT = 16 };

typedef struct {
    uint64_t offset;   /* in the copy */
    uint64_t position; /* among the excerpts alone: the bytes of all those before it */
    uint64_t bytes;
} dci_excerpt;
typedef DCI_ARRAY_OF(dci_excerpt) dci_excerpts;

static inline uint64_t dci_excerpts_bytes(const dci_excerpts *excerpts)
{
    return excerpts->count ? DCI_LAST(excerpts)->position + DCI_LAST(excerpts)->bytes : 0;
}

/* These two give false if there is no memory. An empty excerpt is not added. */
bool dci_add_excerpt(dci_excerpts *excerpts, uint64_t offset, uint64_t bytes);
/* The excerpts of a layout for a graph or an image, up to its scratch. */
bool dci_list_excerpts(dci_excerpts *excerpts, const dci_layout *layout,
                       const dci_catalog *catalog);

/* The rest of the excerpt that holds this position, but no more than `bytes` of it. */
dci_excerpt dci_excerpt_from(const dci_excerpts *excerpts, uint64_t position, uint64_t bytes);
/* The first excerpt that ends after this offset, or NULL. */
const dci_excerpt *dci_excerpt_after(const dci_excerpts *excerpts, uint64_t offset);

/* Zeroes all that is in no excerpt, of a copy of `bytes` at `data`. */
void dci_zero_holes(const dci_excerpts *excerpts, char *data, uint64_t bytes, int threads);

#endif
