#pragma once
#include <deepcopy/annotate.h>

#define GHOSTS 2

typedef struct {
    int width;
} Settings;

struct link {
    struct link *next;
};

typedef struct {
    double *cells DC_SECTION(-GHOSTS, DC_UP(struct grid)->width + 2 * GHOSTS);
    int length;
    short tail[1] DC_COUNT(length);
} Row;

enum kind { TEXT, BLOB };

typedef struct grid {
    int width, height, room;
    enum kind kind;
    unsigned dirty : 1;
    struct link all, foreign;
    Row **rows DC_COUNT(height) DC_CAPACITY(room) DC_ONE DC_IN;
    Row **cursor DC_REF;
    int *marks[2] DC_UNTIL(dc_it < 0) DC_WHEN(dc_i == 0 || dirty);
    float *sums DC_COUNT(DC_CONTEXT(Settings)->width) DC_OUT DC_ALIGN(128);
    float *work DC_COUNT(width) DC_SCRATCH;
    float *state DC_COUNT(width) DC_RESIDENT;
    int *queue DC_COUNT(height) DC_RESERVE(2 * room) DC_OUT DC_RESIDENT;
    void *any DC_ONE DC_AS_IF(kind == TEXT, char) DC_AS(long);
    void *handle DC_RAW;
    union {
        char *text DC_STRING DC_WHEN(kind == TEXT);
        void *blob DC_BYTES(room) DC_WHEN(kind == BLOB);
    };
} Grid;

DC_FIELD(Grid, all.next, DC_INSIDE(Grid, all));
DC_DEFAULT(Grid, DC_HOST);

typedef float **Matrix DC_COUNT(3, 4);
