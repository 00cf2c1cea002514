#ifndef TESTS_SHAPES_DIRECTIONS_H
#define TESTS_SHAPES_DIRECTIONS_H

#include "specimens.h"

typedef struct {
    Net *net DC_ONE DC_IN;
    Vector held DC_IN;
    Job *job DC_ONE DC_IN;
} Inputs;

typedef struct {
    const int *fixed DC_COUNT(4);
    const Vector *vector DC_ONE;
    int *const *rows DC_COUNT(1, 4);
} Constants;

typedef struct {
    int rows, cols;
    int **cells DC_COUNT(rows, cols) DC_OUT;
} OutputRows;

typedef struct {
    int planes;
    int ***cells DC_COUNT(planes, 2, 1 + dc_i + dc_j) DC_SCRATCH;
} Workspace;

typedef struct {
    int *shifted DC_SECTION(1, 4) DC_SCRATCH;
    char *aligned DC_COUNT(3) DC_ALIGN(512) DC_SCRATCH;
    double *single DC_ONE DC_SCRATCH;
    int *pair[2] DC_COUNT(1 + dc_i) DC_SCRATCH;
    int *(*table)[2] DC_ONE DC_COUNT(3) DC_SCRATCH;
} ScratchKinds;

typedef struct {
    int inputs, outputs;
    int *input DC_COUNT(inputs) DC_IN;
    int *output DC_COUNT(outputs) DC_OUT;
    int *seam DC_REF;
} Filter;

typedef struct {
    Vector *read DC_ONE DC_IN;
    Vector *written DC_ONE;
    Vector *read_again DC_ONE DC_IN;
} TwoWays;

#endif
