/* A workload's shape, and the contents of its items: the rows or nodes, each its own allocation.
 * The CPU and the kernels build them with the same code. */
#ifndef BENCH_SHAPE_H
#define BENCH_SHAPE_H

#include "types.h"
#include <stddef.h>
#include <stdint.h>

#ifdef __CUDACC__
#define ANYWHERE __host__ __device__
#else
#define ANYWHERE
#endif

typedef enum { SHAPE_GRID, SHAPE_POLYGONS, SHAPE_TREE, SHAPE_LIST } ShapeKind;

typedef struct {
    ShapeKind kind;
    size_t items;
    size_t planes, width; /* of a grid */
} Shape;

ANYWHERE static inline uint64_t scramble(uint64_t bits)
{
    for (int round = 0; round < 2; round++) {
        bits = (bits + 1) * 0x9e3779b97f4a7c15u;
        bits ^= bits >> 32;
    }
    return bits;
}

ANYWHERE static inline int corners_of(size_t polygon)
{
    return 4 + (int)(scramble(polygon) % 9);
}

ANYWHERE static inline size_t item_bytes(const Shape *shape, size_t i)
{
    if (shape->kind == SHAPE_GRID)
        return shape->width * sizeof(float);
    if (shape->kind == SHAPE_POLYGONS)
        return corners_of(i) * sizeof(Point);
    return shape->kind == SHAPE_TREE ? sizeof(TreeNode) : sizeof(ListNode);
}

ANYWHERE static inline void *item_or_null(const Shape *shape, void *const *items, size_t i)
{
    return i < shape->items ? items[i] : NULL;
}

/* Values are whole numbers that a float holds exactly. The tree is complete, level by level. */
ANYWHERE static inline void fill_item(const Shape *shape, void *const *items, size_t i)
{
    int seed = (int)(scramble(i) % 1000000);
    if (shape->kind == SHAPE_GRID) {
        float *row = (float *)items[i];
        for (int k = 0; k < (int)shape->width; k++)
            row[k] = (float)(seed + ((k + (k >> 20)) & 0xfffff));
    } else if (shape->kind == SHAPE_POLYGONS) {
        Point *points = (Point *)items[i];
        for (int k = 0; k < corners_of(i); k++) {
            points[k].x = seed + k;
            points[k].y = seed - k;
        }
    } else if (shape->kind == SHAPE_TREE) {
        TreeNode *node = (TreeNode *)items[i];
        node->left = (TreeNode *)item_or_null(shape, items, 2 * i + 1);
        node->right = (TreeNode *)item_or_null(shape, items, 2 * i + 2);
        node->key = (long)i;
        node->value = seed;
    } else {
        ListNode *node = (ListNode *)items[i];
        node->next = (ListNode *)item_or_null(shape, items, i + 1);
        node->value = seed;
    }
}

#endif
