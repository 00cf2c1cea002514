#ifndef TESTS_SHAPES_RANGES_H
#define TESTS_SHAPES_RANGES_H

#include "specimens.h"

typedef struct {
    int before;
    void *file DC_HOST;
    int *cursor DC_REF;
    int *one_based DC_SECTION(1, 4);
    int *work DC_COUNT(2) DC_SCRATCH;
    int after;
} Reader;

typedef struct {
    int *begin DC_COUNT(end - begin);
    int *end DC_REF;
} Slice;

#endif
