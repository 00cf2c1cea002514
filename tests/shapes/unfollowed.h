#ifndef TESTS_SHAPES_UNFOLLOWED_H
#define TESTS_SHAPES_UNFOLLOWED_H

#include "specimens.h"

#include <stddef.h>

typedef struct {
    int *cursor DC_REF;
    int *begin DC_COUNT(end - begin);
    int *end DC_REF;
} Span;

typedef struct {
    int n;
    int *values DC_COUNT(n);
    int **order DC_COUNT(n) DC_REF;
} Index;

typedef struct Branch {
    int used;
    struct Branch *parent DC_REF;
    struct Branch *children[4] DC_WHEN(dc_i < used) DC_ONE;
} Branch;

typedef struct {
    int present;
    int *maybe DC_WHEN(present) DC_COUNT(3);
    Vector nested DC_WHEN(present);
    Vector always;
} Optional;

typedef struct {
    Vector *vector DC_ONE;
    void *bytes DC_COUNT(sizeof(Vector));
} Covered;

struct Opaque;

typedef struct {
    struct Opaque *file DC_HOST;
    int (*callback)(int) DC_HOST;
    void **handles DC_COUNT(2) DC_HOST;
    Vector cache DC_HOST;
    int *inside DC_HOST;
    int plain;
} StaysBehind;

typedef struct {
    struct Opaque *handle DC_RAW;
    int (*callback)(int) DC_RAW;
    void **handles DC_COUNT(2) DC_RAW;
    Vector foreign DC_RAW;
} Raw;

#endif
