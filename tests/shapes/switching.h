#ifndef TESTS_SHAPES_SWITCHING_H
#define TESTS_SHAPES_SWITCHING_H

#include "specimens.h"

#include <string.h>

typedef struct {
    int count, room;
    Value *values DC_COUNT(count) DC_CAPACITY(room);
    char *text DC_STRING;
} ValueStack;

typedef struct {
    Value value;
    char *text DC_STRING;
    int *ints DC_COUNT(4);
} Variable;

typedef struct {
    int *kinds DC_COUNT(1);
    union {
        long number;
        int *pointer DC_WHEN(kinds[0] == 1) DC_ONE;
    };
} FarTag;

typedef struct {
    char *tag DC_STRING;
    union {
        long number;
        char *pointer DC_WHEN(strcmp(tag, "p") == 0) DC_REF;
    };
} NamedTag;

typedef struct {
    int kind;
    union {
        long number;
        void *handle DC_WHEN(kind == 1) DC_HOST;
        int *pointer DC_WHEN(kind == 2) DC_ONE;
    };
} Resource;

typedef struct Sheet Sheet;

typedef struct Cell {
    struct Cell *next DC_ONE;
    union {
        long number;
        int *pointer DC_WHEN(DC_UP(Sheet)->holds_pointers) DC_ONE;
    };
} Cell;

struct Sheet {
    int holds_pointers;
    Cell *first DC_ONE;
};

typedef struct Item {
    struct Item *next DC_ONE;
    Value value;
} Item;

#endif
