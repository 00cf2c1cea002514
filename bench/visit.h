/* How a copy is checked, by a kernel or by the CPU. A visit follows every pointer from the root and
 * sums a digest of every value, in parts that can run in any order. */
#ifndef BENCH_VISIT_H
#define BENCH_VISIT_H

#include "shape.h"
#include <stdbool.h>

typedef struct {
    Shape shape;
    void *root;
    /* No pointer may lead further than this from the root. A pointer that still leads to the source
     * would otherwise pass wherever the source can be read. */
    size_t reach;
    /* Added to every value before, or after, it is read. Memory is reused between runs, so without
     * this an old copy could pass for a new one. */
    int add_before, add_after;
} Visit;

enum { FLOATS_PER_PART = 64, DIGEST_OF_A_FAULT = 1 };

ANYWHERE static inline size_t parts_per_row(const Shape *shape)
{
    return (shape->width + FLOATS_PER_PART - 1) / FLOATS_PER_PART;
}

ANYWHERE static inline size_t count_parts(const Shape *shape)
{
    if (shape->kind == SHAPE_GRID)
        return shape->items * parts_per_row(shape);
    return shape->kind == SHAPE_LIST ? 1 : shape->items;
}

ANYWHERE static inline bool in_reach(const Visit *visit, const void *pointer)
{
    uintptr_t at = (uintptr_t)pointer, root = (uintptr_t)visit->root;
    return pointer && (at > root ? at - root : root - at) < visit->reach;
}

ANYWHERE static inline uint64_t fold(uint64_t digest, int64_t value)
{
    return digest * 0x100000001b3u + (uint64_t)value;
}

/* Folds a value of any arithmetic type into the digest, and changes it as the visit says. */
#define TAKE(visit, digest, value)                                                                 \
    do {                                                                                           \
        (digest) = fold(digest, (int64_t)(value) + (visit)->add_before);                           \
        if ((visit)->add_before + (visit)->add_after != 0)                                         \
            (value) += (visit)->add_before + (visit)->add_after;                                   \
    } while (0)

ANYWHERE static inline uint64_t visit_grid(const Visit *visit, size_t part)
{
    const Shape *shape = &visit->shape;
    const Grid *grid = (const Grid *)visit->root;
    size_t rows = shape->items / shape->planes, row = part / parts_per_row(shape);
    if (!in_reach(visit, grid->cells) || !in_reach(visit, grid->cells[row / rows]))
        return DIGEST_OF_A_FAULT;
    float *values = grid->cells[row / rows][row % rows];
    if (!in_reach(visit, values))
        return DIGEST_OF_A_FAULT;

    uint64_t digest = fold(fold(grid->planes, grid->rows), grid->width);
    size_t first = part % parts_per_row(shape) * FLOATS_PER_PART;
    for (size_t k = first; k < first + FLOATS_PER_PART && k < shape->width; k++)
        TAKE(visit, digest, values[k]);
    return digest;
}

ANYWHERE static inline uint64_t visit_polygon(const Visit *visit, size_t part)
{
    const Polygon *polygon = (const Polygon *)visit->root + part;
    if (polygon->count != corners_of(part) || !in_reach(visit, polygon->points))
        return DIGEST_OF_A_FAULT;
    uint64_t digest = 0;
    for (int k = 0; k < polygon->count; k++) {
        TAKE(visit, digest, polygon->points[k].x);
        TAKE(visit, digest, polygon->points[k].y);
    }
    return digest;
}

/* The bits of part + 1, after the highest, are the turns on the way to its node. */
ANYWHERE static inline uint64_t visit_tree_node(const Visit *visit, size_t part)
{
    size_t path = part + 1, turn = 1;
    while (turn <= path / 2)
        turn *= 2;
    TreeNode *node = (TreeNode *)visit->root;
    for (turn /= 2; turn > 0; turn /= 2) {
        node = path & turn ? node->right : node->left;
        if (!in_reach(visit, node))
            return DIGEST_OF_A_FAULT;
    }
    uint64_t digest = fold(fold(node->key, !node->left), !node->right);
    TAKE(visit, digest, node->value);
    return digest;
}

ANYWHERE static inline uint64_t visit_list(const Visit *visit)
{
    uint64_t digest = 0;
    ListNode *node = (ListNode *)visit->root;
    for (size_t i = 0; i < visit->shape.items; i++, node = node->next) {
        if (!in_reach(visit, node))
            return DIGEST_OF_A_FAULT;
        TAKE(visit, digest, node->value);
    }
    return fold(digest, !node);
}

ANYWHERE static inline uint64_t visit_part(const Visit *visit, size_t part)
{
    ShapeKind kind = visit->shape.kind;
    uint64_t digest = kind == SHAPE_GRID       ? visit_grid(visit, part)
                      : kind == SHAPE_POLYGONS ? visit_polygon(visit, part)
                      : kind == SHAPE_TREE     ? visit_tree_node(visit, part)
                                               : visit_list(visit);
    return scramble(digest ^ scramble(part));
}

#endif
