#ifndef TESTS_SHAPES_EXPRESSIONS_H
#define TESTS_SHAPES_EXPRESSIONS_H

#include "specimens.h"

#include <stdint.h>
#include <string.h>

typedef struct {
    int rows;
    int *values DC_COUNT(row_starts[rows]);
    int *row_starts DC_COUNT(rows + 1);
} Csr;

typedef struct {
    int *values DC_COUNT(shape->next->value);
    Node *shape DC_ONE;
} FarCount;

extern int global_width;
enum { FIXED_WIDTH = 3, shadowed = 1000 };

static inline int round_up_to_four(int n)
{
    return (n + 3) / 4 * 4;
}

typedef struct {
    int shadowed;
    int *by_global DC_COUNT(global_width);
    int *by_constant DC_COUNT(FIXED_WIDTH * sizeof(short));
    int *by_member DC_COUNT(shadowed);
    int *by_function DC_COUNT(round_up_to_four(shadowed));
    int *by_self DC_COUNT(dc_self->shadowed + 1);
} Names;

typedef struct {
    int n, outer_only;
    struct {
        int n;
        int *own DC_COUNT(n);
        int *outer DC_COUNT(outer_only);
    } inner;
    struct {
        int *anonymous DC_COUNT(n);
    };
} Scopes;

typedef struct {
    char *key DC_STRING;
    int *marks DC_COUNT(strlen(key));
} Marked;

typedef struct {
    int width;
} Settings;

typedef struct {
    int *values DC_COUNT(DC_CONTEXT(Settings)->width);
} Configured;

typedef struct Grid Grid;

typedef struct {
    int *cells DC_COUNT(DC_UP(Grid)->widths[dc_self - DC_UP(Grid)->rows]);
} GridRow;

typedef struct {
    int **cells DC_COUNT(DC_UP(Grid)->n, DC_UP(Grid)->widths[dc_i]);
} GridSheet;

struct Grid {
    int n;
    GridRow *rows DC_COUNT(n);
    GridSheet *sheet DC_ONE;
    GridSheet held;
    int *widths DC_COUNT(n);
};

/* Each level's length is kept in the level above it. */
typedef struct Level {
    int width_below;
    int *values DC_COUNT(DC_UP(struct Level)->width_below);
    struct Level *below DC_ONE;
} Level;

typedef struct {
    int dims[2];
    unsigned zero;
    int shift;
    int *product DC_COUNT((dims[0] * dims[1]) >> 32);
    int *difference DC_COUNT((zero - 4) / 2 + 5);
    int *shifted DC_COUNT((1 << shift) >> 38);
    int *wrapped DC_WHEN(zero - 1 > 5) DC_ONE;
    int *one_less DC_COUNT(zero - 1);
} Arithmetic;

/* Each result is small, but a step on the way may overflow. */
typedef struct {
    int64_t a, b;
    int *sum DC_COUNT((a + b) & 1);
    int *difference DC_COUNT((a - b) & 1);
    int *product DC_COUNT((a * b) & 1);
    int *shifted DC_COUNT((a << b) & 1);
    int *quotient DC_COUNT((a / b) & 1);
} Steps;

#endif
