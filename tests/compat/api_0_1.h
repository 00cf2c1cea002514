/* Every annotation of version 0.1. Frozen, as api_0_1.c is. */
#ifndef TESTS_COMPAT_API_0_1_H
#define TESTS_COMPAT_API_0_1_H

#include <deepcopy/annotate.h>

typedef struct {
    int width;
} Context;

typedef struct Link {
    struct Link *next;
} Link;

typedef struct {
    int value;
    Link link;
    void *owner;
} Item;

DC_FIELD(Item, link.next, DC_INSIDE(Item, link));
DC_DEFAULT(Item, DC_HOST);

typedef struct Model Model;

typedef struct {
    int *values DC_COUNT(DC_UP(Model)->n);
} Part;

typedef int *Pair DC_COUNT(2);

struct Model {
    int n, kind;
    Item *items DC_ONE;
    Part part;
    int *indexed[1][1][1][1] DC_COUNT(dc_self->n + dc_i + dc_j + dc_k + dc_l);
    int *bytes DC_BYTES(n * sizeof(int));
    int *one_based DC_SECTION(1, n);
    const char *name DC_STRING;
    int *terminated DC_UNTIL(dc_it < 0);
    int *cursor DC_REF;
    void *handle DC_RAW;
    void *payload DC_WHEN(kind > 0) DC_ONE DC_AS_IF(kind == 1, int) DC_AS(double);
    int *growing DC_COUNT(n) DC_CAPACITY(4) DC_ALIGN(64);
    int *input DC_COUNT(DC_CONTEXT(Context)->width) DC_IN;
    int *output DC_COUNT(n) DC_OUT;
    int *work DC_COUNT(n) DC_SCRATCH;
};

#endif
