#pragma once
#include <deepcopy/annotate.h>
#include <stdint.h>

typedef struct {
    int n;
    float *values DC_COUNT(n);
} Series;

typedef struct {
    int count;
    Series *series DC_COUNT(count);
} Table;

typedef struct {
    int rows, cols, port;
    double *cells DC_COUNT(rows);   /* should be rows * cols */
    float *weights DC_BYTES(port);  /* should be DC_COUNT */
    Series *first DC_ONE;           /* should be DC_COUNT(cols) */
    int **carved DC_COUNT(rows, 2); /* should be rows, cols */
} Grid;

typedef struct {
    int bytes, rows, cols;
    char *binary DC_STRING;               /* should be DC_COUNT(bytes) */
    double *from_one DC_SECTION(1, rows); /* should be 1, rows * cols */
    Series **cut DC_COUNT(rows) DC_ONE;   /* should be DC_COUNT(rows, cols) */
} Uncounted;

typedef struct {
    int n;
    float *low DC_COUNT(n), *high DC_COUNT(n);
} Halves;

typedef struct Link {
    struct Link *next DC_ONE;
    uintptr_t parent;
    Series data;
} Link;

typedef struct {
    int n;
    char tag[16];
    void *blob DC_BYTES(n);
    Link *links DC_ONE;
} Opaque;

typedef struct {
    int n;
    uint64_t items[] DC_COUNT(n);
} Packet;

/* All that looks suspicious and is not. */
typedef struct {
    int used, room, rows, has_extra;
    uintptr_t *spare DC_COUNT(used) DC_CAPACITY(room);
    uintptr_t *reserved DC_COUNT(used) DC_RESERVE(room);
    float *window DC_SECTION(10, used);
    char *text DC_STRING;
    void *raw DC_RAW, *host DC_HOST;
    void **raws DC_COUNT(used) DC_RAW;
    float *extra DC_WHEN(has_extra) DC_COUNT(room);
    float *maybe DC_WHEN(maybe != 0) DC_COUNT(room);
    Link *none DC_ONE, *pooled DC_ONE;
    int **arena DC_COUNT(rows, used);
    uint32_t halves[2];
    double number;
    char name[16];
    Series *typed DC_ONE;
    void *untyped DC_BYTES(sizeof(Series));
    union {
        void *pointer DC_RAW;
        uintptr_t bits;
    } either;
    uintptr_t coloured DC_ONE DC_AS(Link) DC_TAGGED(3), only_colour DC_ONE DC_AS(Link) DC_TAGGED(3);
    float *on_device DC_RAW_IF(!has_extra) DC_COUNT(room),
        *not_there DC_RAW_IF(!has_extra) DC_COUNT(room);
} Innocent;

typedef struct {
    int n, steps;
    float *state DC_COUNT(n);
    float *front DC_COUNT(n), *back DC_COUNT(n);
    float *kept DC_COUNT(n) DC_RESIDENT;
    float *output DC_COUNT(n) DC_OUT;
    float *work DC_COUNT(n) DC_SCRATCH;
} Resident;

typedef struct {
    int n, steps;
    float *state DC_COUNT(n);
    float *front DC_COUNT(n), *back DC_COUNT(n);
    float *output DC_COUNT(n) DC_OUT;
    float *work DC_COUNT(n) DC_SCRATCH;
    uintptr_t marked DC_REF DC_TAGGED(1);
} Loop;
