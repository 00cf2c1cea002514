#ifndef TESTS_SHAPES_VARIANTS_H
#define TESTS_SHAPES_VARIANTS_H

#include "specimens.h"

typedef struct {
    int kind;
    union {
        int *one DC_WHEN(kind == 1) DC_ONE;
        int *three DC_WHEN(kind == 3) DC_COUNT(3);
        struct {
            int *left DC_ONE, *right DC_ONE;
        } pair DC_WHEN(kind == 2);
        void *handle DC_RAW;
    };
} Choice;

typedef struct {
    union {
        int *number;
        char *text;
    } cookie DC_HOST;
    union {
        long number;
        char *text;
    } bits DC_RAW;
} Cookies;

typedef struct {
    int n;
    void *vectors DC_COUNT(n) DC_AS(Vector);
    void **rows DC_COUNT(2, n) DC_AS(int);
    char *disguised DC_ONE DC_AS(Vector);
} Erased;

typedef struct {
    int kind, n;
    void *data DC_COUNT(n) DC_AS_IF(kind == 1, Vector) DC_AS_IF(kind >= 1, int) DC_AS(char);
} Tensor;

enum { TERM_NUMBER, TERM_SUM };

typedef struct {
    int kind;
} Term;

typedef struct {
    Term term;
    int value;
} Number;

typedef struct Sum Sum;

#define ANY_TERM                                                                                   \
    DC_ONE DC_AS_IF(dc_it->kind == TERM_NUMBER, Number) DC_AS_IF(dc_it->kind == TERM_SUM, Sum)

struct Sum {
    Term term;
    Term *left ANY_TERM;
    Term *right ANY_TERM;
};

#endif
