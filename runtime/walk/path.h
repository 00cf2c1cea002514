/* The path from a root to where the walk stands, and how messages spell it. */
#ifndef DCI_PATH_H
#define DCI_PATH_H

#include "types/catalog.h"

enum { DCI_INDICES = 8, DCI_NAME_BYTES = 600 };
#define DCI_UNNUMBERED INT64_MIN

/* The nearest struct of each kind that a DC_UP further down may ask for. */
typedef struct dci_ancestor {
    unsigned up_id;
    uintptr_t address;
    const struct dci_ancestor *next;
} dci_ancestor;

typedef struct dci_path dci_path;

/* One struct or union. */
typedef struct {
    dc_frame base;
    const dci_shape *shape;
    const char *view; /* where its bytes can be read */
    const dci_ancestor *ancestors;
    const dci_path *via; /* what holds it, or points to it; the latter only in a trace */
    int64_t element;     /* its subscript behind that pointer, or DCI_UNNUMBERED */
} dci_frame;

/* A root, or one member of a frame with `depth` of its dimensions entered. */
struct dci_path {
    const dci_frame *frame; /* NULL for a root */
    const dci_field *field;
    const dc_root *root;
    unsigned depth;
    int64_t index[DCI_INDICES];
};

static inline const dci_frame *dci_outer(const dci_frame *frame)
{
    return (const dci_frame *)frame->base.outer;
}

static inline void dci_set_index(dci_path *path, unsigned level, int64_t index)
{
    path->index[dci_min(level, DCI_INDICES - 1)] = index;
}

/* A copy that outlives the stack, with the frames that hold its member by value. NULL if there is
 * no memory. */
dci_path *dci_keep_path(dci_pool *pool, const dci_path *path);

/* As far as it fits in DCI_NAME_BYTES. */
void dci_append_text(char *name, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* "Net.layers[3].weights". The middle of a long path is left out. */
void dci_spell_path(const dci_path *path, char name[DCI_NAME_BYTES]);
/* "Layer.weights", or "the root". */
void dci_spell_form(const dci_form *form, char name[DCI_NAME_BYTES]);

#endif
