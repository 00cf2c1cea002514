#ifndef TESTS_SHAPES_CORNERS_H
#define TESTS_SHAPES_CORNERS_H

#include "specimens.h"

typedef struct Chunk {
    struct Chunk *next DC_ONE;
    int *cursor DC_REF;
    struct {
        int items[4];
    } tail;
} Chunk;

typedef struct {
    int count;
    Value values[] DC_COUNT(count);
} Tuple;

typedef struct Scope {
    struct Scope *next DC_ONE;
    int count, room;
    Value *values DC_COUNT(count) DC_CAPACITY(room);
    char *text DC_STRING;
} Scope;

typedef struct {
    int length, holds_pointers;
} Settings;

static inline int length_of(const Settings *settings)
{
    return settings->length;
}

typedef struct {
    const Settings *settings DC_HOST;
    int *read DC_COUNT(settings->length);
    int *asked DC_COUNT(length_of(settings));
    union {
        long number;
        int *pointer DC_WHEN(settings->holds_pointers) DC_ONE;
    };
} Tuned;

typedef struct Opaque Opaque;
int opaque_holds_pointer(const Opaque *opaque);

struct Opaque {
    const Settings *settings DC_HOST;
    const int *input DC_ONE;
    int kind;
    union {
        long number;
        int *pointer DC_WHEN(opaque_holds_pointer(dc_self)) DC_REF;
    };
};

typedef struct Row Row;

typedef struct {
    union {
        long number;
        int *pointer DC_WHEN(DC_UP(Row)->holds_pointer) DC_ONE;
    };
} Field;

struct Row {
    int holds_pointer;
    Field *field DC_ONE;
    int *target DC_ONE;
};

typedef struct {
    int n;
    const char **suffixes DC_COUNT(n) DC_STRING;
} Suffixes;

typedef struct {
    int sizes[3];
    int **parts DC_COUNT(3, sizes[dc_i]) DC_OUT;
} Parts;

#endif
