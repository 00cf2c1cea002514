#ifndef TESTS_SHAPES_COUNTS_H
#define TESTS_SHAPES_COUNTS_H

#include "specimens.h"

#include <stddef.h>

typedef struct {
    int *value DC_ONE;
    int **indirect DC_ONE DC_ONE;
} Boxed;

typedef struct {
    int models, letters, width;
    float ***theta DC_COUNT(models, letters, width);
    const char *name DC_STRING;
} Motif;

typedef struct {
    int rows;
    int **cells DC_COUNT(rows) DC_COUNT(widths[dc_i]);
    int *widths DC_COUNT(rows);
} Jagged;

typedef struct {
    int ****cells[2] DC_COUNT(2, 2, 2, 1 + 8 * dc_i + 4 * dc_j + 2 * dc_k + dc_l);
} FourIndices;

typedef struct {
    int *cells[2][3] DC_COUNT(1 + 3 * dc_i + dc_j);
} ArrayOfPointers;

typedef struct {
    int n;
    int (*points)[3] DC_COUNT(n);
    int *(*pairs)[2] DC_COUNT(n, 1 + 2 * dc_i + dc_j);
} PointersToArrays;

typedef struct {
    char before;
    Vector single;
    Vector pair[2];
} Nested;

typedef struct {
    size_t bytes;
    void *untyped DC_COUNT(bytes);
    int *typed DC_BYTES(bytes);
} Blob;

typedef struct {
    signed char tiny;
    unsigned short small;
    unsigned bits : 3, other_bits : 5;
    unsigned long long large;
    int *by_tiny DC_COUNT(tiny);
    int *by_small DC_COUNT(small);
    int *by_bits DC_COUNT(other_bits);
    int *by_large DC_COUNT(large);
} CountTypes;

typedef struct {
    int n;
    int *restrict restricted DC_COUNT(n);
    volatile int *volatile shaky DC_COUNT(n);
    _Atomic int *atomic DC_ONE;
    double _Complex *waves DC_COUNT(n);
} Qualified;

typedef struct {
    int n;
    int values[] DC_COUNT(n);
} Flexible;

typedef struct {
    int n;
    int values[0] DC_COUNT(n);
} FlexibleZero;

typedef struct {
    int n;
    int values[1] DC_COUNT(n);
} FlexibleOne;

typedef struct {
    int n;
    int *rows[] DC_COUNT(n, dc_i + 1);
} FlexibleRows;

typedef struct {
    Flexible *standard DC_ONE;
    FlexibleZero *zero DC_ONE;
    FlexibleOne *one DC_ONE;
    FlexibleRows *rows DC_ONE;
} Flexibles;

#if __has_attribute(counted_by)
#define COUNTED_BY(n) __attribute__((counted_by(n)))
#else
#define COUNTED_BY(n)
#endif

typedef struct {
    int n;
    int values[] COUNTED_BY(n);
} CountedBy;

#endif
