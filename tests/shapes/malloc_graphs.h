#ifndef TESTS_SHAPES_MALLOC_GRAPHS_H
#define TESTS_SHAPES_MALLOC_GRAPHS_H

#include "specimens.h"

typedef struct {
    int a_count, b_count;
    int *a DC_COUNT(a_count);
    int *b DC_COUNT(b_count);
    int *cursor DC_REF;
} TwoArrays;

typedef struct {
    int *begin DC_COUNT(end - begin);
    int *end DC_REF;
} Stretch;

typedef struct {
    int used;
    int *pool DC_COUNT(4);
    int *empty DC_COUNT(0);
    int *off DC_WHEN(used < 0) DC_ONE;
    int **items DC_COUNT(used) DC_CAPACITY(3) DC_ONE;
    int *work DC_COUNT(4) DC_SCRATCH;
    void *handle DC_HOST;
    void *raw DC_RAW;
} Leftovers;

typedef struct {
    Matrix left, right;
    int *fixed[2] DC_COUNT(3);
    int ***cube DC_COUNT(2, 2, 3);
} Tables;

/* A load puts such elements one behind the other, wherever they came from. */
typedef struct {
    Vector **vectors DC_COUNT(3) DC_ONE;
} VectorList;

typedef int *BareRow DC_COUNT(3);

typedef struct {
    int key, link;
} Entry;

typedef struct {
    double weight;
    char length;
    char text[] DC_COUNT(length);
} Word;

typedef struct {
    _Alignas(128) int value;
} WideInt;

typedef struct {
    int count;
    int *from_five DC_SECTION(5, 3);
    int *link DC_INSIDE(Entry, link);
    Word *word DC_ONE;
    WideInt *wide DC_ONE;
    int **rows DC_COUNT(2, 3) DC_ALIGN(256);
    int *hits DC_COUNT(count) DC_RESERVE(5000);
} Oddities;

typedef struct {
    char *bytes DC_COUNT(12);
    int *number DC_ONE;
} Straddle;

typedef struct {
    int *values DC_COUNT(*DC_CONTEXT(int));
} Sized;

#endif
