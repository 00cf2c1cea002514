#ifndef TESTS_SHAPES_UPDATES_H
#define TESTS_SHAPES_UPDATES_H

#include "specimens.h"

typedef struct {
    Vector extra;
    int outputs, works;
    int *output DC_COUNT(outputs) DC_OUT;
    int **work DC_COUNT(2, works) DC_SCRATCH;
} Solver;

/* Gives `n`, and counts its calls. */
int observed(int n);

typedef struct {
    int n;
    int *values DC_COUNT(observed(n));
} Observed;

#endif
