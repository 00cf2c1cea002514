#ifndef TESTS_SHAPES_SEQUENCES_H
#define TESTS_SHAPES_SEQUENCES_H

#include "specimens.h"

#include <stddef.h>

typedef struct {
    int argc;
    char **argv DC_COUNT(argc) DC_STRING;
    char **envp DC_UNTIL(dc_it == NULL) DC_STRING;
} Command;

typedef struct {
    wchar_t *wide DC_STRING;
    unsigned char *bytes DC_STRING;
} OtherStrings;

typedef struct {
    int index;
    double value;
} Feature;

typedef struct {
    int rows;
    Feature **x DC_COUNT(rows) DC_UNTIL(dc_it.index == -1);
} Sparse;

typedef struct {
    int stop;
    int *values DC_UNTIL(dc_it >= stop);
} UpTo;

typedef struct {
    Vector *vectors DC_UNTIL(dc_it.n < 0);
} VectorRun;

typedef struct {
    int rows, cols;
    int **cells DC_SECTION(1, rows) DC_SECTION(1, cols);
} OneBased;

typedef struct {
    int n, ghosts;
    int *cells DC_SECTION(-ghosts, n + 2 * ghosts);
} Halo;

typedef struct {
    int **rows DC_SECTION(2, 3) DC_COUNT(dc_i);
} Triangle;

typedef struct {
    long first, n;
    int *values DC_SECTION(first, n);
} Window;

typedef struct {
    int count, room;
    int *values DC_COUNT(count) DC_CAPACITY(room);
} Growable;

#endif
