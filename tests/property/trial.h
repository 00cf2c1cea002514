/* One random graph, and the routes that it is sent along. */
#ifndef PROPERTY_TRIAL_H
#define PROPERTY_TRIAL_H

#include "compare.h"
#include "grow.h"
#include "pool.h"
#include "report.h"

/* How often each kind of check was reached. */
typedef struct {
    size_t graphs, big_graphs, extents, refused, graph_copies, images, repointed, wild, switched;
    size_t updates, layouts, ranges, sends, layouts_by_sends, fetches, malloc_graphs, joined_rows;
} tally;

/* What all trials share. */
typedef struct {
    space source;  /* host memory */
    space staging; /* host bytes that stand for device memory */
    test_pool *pool;
    struct CUstream_st *stream;
    const char *path; /* for image files */
    bool mirrors_only;
    tally tally;
} workshop;

typedef struct {
    workshop *shop;
    dice dice;
    int family_index;
    style style;
    graph graph;
    survey survey; /* of the source as it is now */
    dc_options options;
} trial;

void try_graph_routes(trial *t);
void try_mirror_routes(trial *t);
void try_part_routes(trial *t);
/* dc_from_device on the first root of `g`, in the device memory that `memory` stands for. */
void try_from_device(trial *t, const graph *g, const space *memory);

/* Mirrors the graph's roots, at times asynchronously. */
dc_status make_mirror(trial *t, const dc_options *options, dc_mirror **mirror);
/* Waits for a call that was queued. */
dc_status finish(dc_status status, dc_mirror *const *mirror);
dc_root library_root(const trial *t, const root *r);
/* Checks the status against what the survey foretells. Returns whether there is a copy to check. */
bool check_status(const survey *s, dc_status status);
void require_ok(dc_status status);
void require_same(const space *actual, const space *expected, const survey *s);

/* Makes AddressSanitizer, if it is there, catch the library at any byte outside the blocks that
 * are still linked. */
void fence(const survey *s);
/* Exempts these bytes from the fence. */
void open_fence(const survey *s, uintptr_t address, size_t size);
void unfence(const survey *s);

/* A snapshot of the arena that holds the mirror's root. */
space read_arena(const trial *t, const dc_mirror *mirror);
void write_device(const space *memory);

#endif
