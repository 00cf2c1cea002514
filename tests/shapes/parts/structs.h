/* Structs for the tests of dc_send and dc_fetch. */
#ifndef TESTS_SHAPES_PARTS_STRUCTS_H
#define TESTS_SHAPES_PARTS_STRUCTS_H

#include "specimens.h"

typedef struct {
    int step, cells, events;
    int *state DC_COUNT(cells);
    int *inbox DC_COUNT(events);
    int *cursor DC_REF;
    char *title DC_STRING;
    void *handle DC_HOST;
    void *foreign DC_RAW;
} Model;

typedef struct {
    Vector left, right;
} Duo;

typedef struct {
    int n;
    int *front DC_COUNT(n);
    int *back DC_COUNT(n);
    Vector extra;
} Flip;

typedef struct {
    int rows, cols;
    int *cells DC_COUNT(rows *cols);
} Sheet;

typedef struct {
    int low, n;
    int *values DC_SECTION(low, n);
    Vector extra;
} Excerpt;

typedef struct {
    int n;
    int values[] DC_COUNT(n);
} Packet;

typedef struct {
    Packet *packet DC_ONE;
    int *ended DC_UNTIL(dc_it < 0);
    char **words DC_UNTIL(dc_it == 0) DC_STRING;
} Post;

/* The text may overlap the words. */
typedef struct {
    char **words DC_COUNT(2) DC_STRING DC_IN;
    int n;
    char *text DC_COUNT(n);
} Glossary;

typedef struct {
    int height;
    int *widths DC_COUNT(height);
    int **rows DC_COUNT(height, widths[dc_i]);
} Jagged;

typedef struct Orchard Orchard;

typedef struct {
    int *fruit DC_COUNT(DC_UP(Orchard)->yield);
} Bough;

struct Orchard {
    int yield, n;
    Bough *boughs DC_COUNT(n);
};

typedef struct {
    int *values DC_COUNT(*DC_CONTEXT(int));
} Borrowed;

typedef struct {
    int n;
    int *work DC_COUNT(n) DC_SCRATCH;
    int *spare DC_COUNT(n) DC_SCRATCH;
    int **planes DC_COUNT(2, n) DC_SCRATCH;
} Bench;

typedef struct {
    int count;
    Bench *benches DC_COUNT(count);
    Vector extra;
} Workshop;

typedef struct {
    int n;
    char *odd DC_COUNT(n);
    int *wide DC_COUNT(n) DC_ALIGN(1024);
    Vector extra;
} Strict;

typedef struct {
    int kind;
    void *object DC_ONE DC_AS_IF(kind == 1, Vector) DC_AS_IF(kind == 2, Label);
} Boxed;

typedef struct {
    Vector *setup DC_ONE DC_IN;
    const int *table DC_COUNT(4);
    int **results DC_COUNT(2, 3) DC_OUT;
} Plan;

typedef struct {
    int used, room;
    int *target DC_COUNT(used) DC_CAPACITY(room);
    int *charge DC_COUNT(used) DC_CAPACITY(room);
} Mailbox;

typedef struct {
    int cells;
    int *voltage DC_COUNT(cells);
    Mailbox *mailbox DC_ONE;
} Tissue;

typedef struct {
    int count, room;
    Vector *items DC_COUNT(count) DC_CAPACITY(room);
} Rack;

typedef struct {
    Rack low, high;
} Racks;

typedef struct {
    Vector *one DC_ONE;
    int count;
    Vector *many DC_COUNT(count);
} Choice;

typedef struct {
    Bench *bench DC_ONE;
    Vector extra;
} Booth;

typedef struct {
    char *name DC_STRING;
    char *motto DC_STRING DC_IN;
    int n;
    int *table DC_COUNT(n) DC_IN;
    int *scores DC_COUNT(n) DC_OUT;
} Badge;

typedef struct {
    Tree *live DC_ONE;
    Tree *frozen DC_ONE DC_IN;
} Grove;

typedef struct {
    int **in DC_COUNT(2, 3) DC_IN;
    int **out DC_COUNT(2, 3) DC_OUT;
} Sieve;

typedef struct {
    Jagged first, second;
} Jags;

typedef struct {
    int n;
    int *in DC_COUNT(n) DC_IN;
    int *out DC_COUNT(n) DC_OUT;
    int *end DC_REF;
    Vector extra;
} Halves;

typedef struct {
    int *at DC_REF;
} Pointer;

typedef struct {
    int *at DC_COUNT(0);
} Idle;

/* The three pointers may lead to the same bytes. */
typedef struct {
    Halves halves;
    Idle *idle DC_ONE;
    Pointer *seam DC_ONE;
    Idle *also_idle DC_ONE;
} Joint;

typedef struct {
    Packet *packet DC_ONE DC_ALIGN(1024);
    Vector extra;
} Parcel;

typedef struct {
    int depth, width;
    int **planes DC_COUNT(depth, width) DC_SCRATCH;
} Slabs;

typedef struct {
    Slabs left, right;
    Vector extra;
} Quarry;

/* A large struct, whose count leads back into it without naming the member that it reads. */
typedef struct {
    int history[100];
    int size;
    const int *chosen DC_REF;
    int *values DC_COUNT(*chosen);
} Daybook;

typedef struct {
    int kind;
    union {
        long number;
        int *cell DC_WHEN(kind == 1) DC_ONE;
    } as;
    int n;
    int *values DC_COUNT(n);
    Vector extra;
} Reading;

/* A slot of each kind that a kernel can change. */
typedef struct {
    List list;
    Stack stack;
    Job job;
    Value value;
    Bench bench;
    void *raw DC_RAW;
    Vector extra;
} Estate;

#endif
