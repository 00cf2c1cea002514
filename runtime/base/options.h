/* A call's options, checked, with every default filled in. */
#ifndef DCI_OPTIONS_H
#define DCI_OPTIONS_H

#include "arithmetic.h"

#include <deepcopy/deepcopy.h>

/* The fast paths. Each gives the same copy as the general path beside it, which tests check by
 * turning it off. */
typedef enum {
    DCI_FAST_ROWS = 1,     /* walk/fast/rows.c */
    DCI_FAST_NODES = 2,    /* walk/fast/nodes.c */
    DCI_FAST_RUNS = 4,     /* base/runs.c */
    DCI_FAST_BLOCKS = 8,   /* place_alike in layout/place.c */
    DCI_FAST_INDEX = 16,   /* layout/index.c */
    DCI_FAST_BITMAP = 32,  /* slots/bitmap.c */
    DCI_FAST_ROUNDS = 64,  /* walk/fast/rounds.c */
    DCI_FAST_SERIES = 128, /* walk/series.h */
    DCI_FAST_RANKS = 256,  /* layout/ranks.h */
    DCI_FAST_ORDER = 512,  /* translate_in_order in slots/translate.c */
} dci_fast_path;

typedef struct {
    /* As in dc_options, but backend, max_bytes and threads are not 0. */
    dc_backend backend;
    unsigned flags;
    struct CUstream_st *stream;
    const dc_allocator *allocator;
    const void *context;
    size_t max_bytes;
    int threads;

    bool is_audited; /* the program runs under dccheck */
    bool is_logged;  /* so that the calls on a mirror need not search the environment */

    /* From DEEPCOPY_DEBUG, which docs/architecture.md describes. */
    unsigned fast_paths; /* those that are on */
    size_t chunk_bytes;  /* 0 unless it is set */
    bool stages_all;     /* no transfer is direct */
    bool queue;          /* the host backend puts work off until it is waited for */
} dci_options;

#define DCI_MALLOC_FLAGS (DC_MALLOC_EXTENTS | DC_MALLOC_BLOCKS)

/* Whether a graph's memory is to be the program's. */
static inline bool dci_mallocs(const dci_options *options)
{
    return options->flags & DCI_MALLOC_FLAGS;
}

/* Whether this variable of the environment is set, to anything but "" and "0". */
bool dci_is_variable_on(const char *variable);
/* `given` may be NULL. */
dc_status dci_resolve_options(const dc_options *given, dci_options *options);

#endif
