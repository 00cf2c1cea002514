/* The data to copy. A workload lives until its process ends: freeing it would take time, and leave
 * holes in the heap for the next one. */
#ifndef BENCH_WORKLOAD_H
#define BENCH_WORKLOAD_H

#include "bench.h"

/* Where the items lie, from one to the next. */
typedef enum { IN_ORDER, SHUFFLED, MANY_HEAPS, ON_HUGE_PAGES } Placement;

enum { NAME_SIZE = 64 };

typedef struct {
    char name[NAME_SIZE];
    Shape shape;
    void *root;
    size_t payload, extents;
    size_t table_bytes; /* the part of the payload that is not items */
    uint64_t digest;    /* that a copy must have */
} Workload;

/* A count as a workload's name has it: "1M", or "65,536". */
void spell_count(char *text, size_t size, size_t count);
/* In host memory, every item its own malloc. */
Workload build_workload(Shape shape, Placement placement);
/* In device memory, every item its own in-kernel malloc. Not for polygons. */
Workload build_on_device(Shape shape);

dc_root root_of(const Workload *workload);
/* The same shape with at most this many rows, for baselines that are too slow to run on all. */
Shape subset_of(Shape shape, size_t rows);

/* These fail unless the copy equals the workload, and spoil its values. `reach` is as in Visit. */
void check_device_copy(const Workload *workload, void *root, size_t reach);
void check_host_copy(const Workload *workload, void *root);
void check_mirror(const Workload *workload, const dc_mirror *mirror);

/* Changes every value in the mirror, and expects the same of the workload from now on. */
void change_mirror(Workload *workload, const dc_mirror *mirror);
void check_source(const Workload *workload);

#endif
