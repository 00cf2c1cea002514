/* Everyday structs that several test programs copy. */
#ifndef TESTS_SUPPORT_SPECIMENS_H
#define TESTS_SUPPORT_SPECIMENS_H

#include <deepcopy/annotate.h>

typedef struct {
    int n;
    int *values DC_COUNT(n);
} Vector;

typedef struct {
    int rows, cols;
    int **cells DC_COUNT(rows, cols);
} Matrix;

typedef int **Rows DC_COUNT(2, 3);

typedef struct Node {
    int value;
    struct Node *next DC_ONE;
} Node;

typedef struct {
    Node *head DC_ONE;
} List;

typedef struct Tree {
    int value;
    struct Tree *left DC_ONE, *right DC_ONE;
} Tree;

typedef struct {
    int n;
    int *weights DC_COUNT(n);
} Layer;

typedef struct {
    int depth;
    Layer *layers DC_COUNT(depth);
} Net;

typedef struct {
    char *text DC_STRING;
} Label;

/* One extent in each direction. */
typedef struct {
    int n;
    int *input DC_COUNT(n) DC_IN;
    int *state DC_COUNT(n);
    int *output DC_COUNT(n) DC_OUT;
    int *work DC_COUNT(n) DC_SCRATCH;
} Job;

typedef enum { VALUE_NUMBER, VALUE_TEXT, VALUE_VECTOR } ValueKind;

typedef struct {
    ValueKind kind;
    union {
        long number;
        char *text DC_WHEN(kind == VALUE_TEXT) DC_STRING;
        Vector vector DC_WHEN(kind == VALUE_VECTOR);
    } as;
} Value;

typedef struct {
    int count, room;
    int **items DC_COUNT(count) DC_CAPACITY(room) DC_ONE;
    int *pool DC_COUNT(room);
} Stack;

#endif
