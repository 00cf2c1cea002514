/* The structs that the benchmark copies. */
#ifndef BENCH_TYPES_H
#define BENCH_TYPES_H

#include <deepcopy/annotate.h>

typedef struct {
    int planes, rows, width;
    float ***cells DC_COUNT(planes, rows, width);
} Grid;

/* Laid out as an int2, but needs no CUDA header. */
typedef struct {
    int x __attribute__((aligned(8)));
    int y;
} Point;

typedef struct {
    int count;
    Point *points DC_COUNT(count);
} Polygon;

typedef struct TreeNode {
    struct TreeNode *left DC_ONE;
    struct TreeNode *right DC_ONE;
    long key;
    double value;
} TreeNode;

typedef struct ListNode {
    struct ListNode *next DC_ONE;
    double value;
} ListNode;

#endif
