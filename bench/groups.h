/* The groups of workloads, with their targets. Each runs in a process of its own. */
#ifndef BENCH_GROUPS_H
#define BENCH_GROUPS_H

#include "workload.h"

/* A count of items, or what --quick makes of it. */
static inline size_t sized(size_t full)
{
    return settings.quick ? full / 256 : full;
}

/* Each of its planes has as many rows. */
static inline Shape grid_shape(size_t planes, size_t rows, size_t row_bytes)
{
    return (Shape){SHAPE_GRID, planes * rows, planes, row_bytes / sizeof(float)};
}

static inline Shape rows_shape(void)
{
    return grid_shape(sized(256), 256, 4096);
}

static inline Shape large_shape(void)
{
    return grid_shape(1, 16, sized(64 * MIB));
}

static inline Shape polygons_shape(void)
{
    return (Shape){SHAPE_POLYGONS, sized(MIB), 0, 0};
}

/* group_mirrors.c */
void run_rows(void);
void run_large(void);
void run_polygons(void);
void run_tree(void);
void run_list(void);
void run_small(void);
void run_two_cores(void);
/* group_vectors.cpp */
void run_vectors(void);
/* group_pinned.c */
void run_pinned(void);
/* group_parts.c */
void run_parts(void);
/* group_first.c */
void run_first(void);
void run_first_large(void);
/* group_scaling.c */
void run_scale_rows(void);
void run_scale_nodes(void);
void run_huge(void);
/* group_from_device.c */
void run_from_device(void);
void run_list_from_device(void);
/* group_images.c */
void run_images(void);
/* conversions.c, for that group. It writes its images to `path`. */
void run_conversions(const char *path);

#endif
