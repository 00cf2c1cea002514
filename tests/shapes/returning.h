#ifndef TESTS_SHAPES_RETURNING_H
#define TESTS_SHAPES_RETURNING_H

#include "specimens.h"

typedef struct {
    int n;
    int *values DC_COUNT(n);
    int **order DC_COUNT(n) DC_ONE;
    int *cursor DC_REF;
} Sorter;

typedef struct {
    int n;
    int *current DC_SECTION(1, n);
    int *next DC_SECTION(1, n);
    int *padded DC_SECTION(-2, n);
    int *spare DC_SECTION(-2, n);
} Stencil;

typedef struct {
    int count, room;
    Vector *vectors DC_COUNT(count) DC_CAPACITY(room);
    int *pool DC_COUNT(8);
} Slices;

typedef struct {
    int found;
    int *result DC_WHEN(found) DC_ONE;
    int *ints DC_COUNT(4);
} Search;

typedef struct {
    Node *begin DC_ONE;
    Node *end DC_REF;
} Single;

#endif
