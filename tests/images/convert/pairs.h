/* Structs as they were saved, and as a later program has them. */
#ifndef TESTS_IMAGES_CONVERT_PAIRS_H
#define TESTS_IMAGES_CONVERT_PAIRS_H

#include <deepcopy/annotate.h>
#include <stdbool.h>
#include <stdint.h>

/* ---- Members come, go, move and are renamed ---- */

typedef struct {
    int id;
    float mass;
    int n;
    int *history DC_COUNT(n);
    char *note DC_STRING;
} OldCell;

typedef struct {
    int count;
    OldCell *cells DC_COUNT(count) DC_IN;
    OldCell *chosen DC_ONE;
    OldCell *cursor DC_REF;
    int *id DC_REF;
    float *mass DC_ONE;
    float *owner DC_INSIDE(OldCell, mass);
    void *handle DC_HOST;
    void *token DC_RAW;
} OldWorld;

typedef struct {
    double charge;
    long *log DC_COUNT(length) DC_WAS(history) DC_OUT DC_ALIGN(64);
    double weight DC_WAS(heft) DC_WAS(mass);
    short length DC_WAS(n);
    int id;
} NewCell;

typedef struct {
    void *token DC_RAW;
    void *handle DC_HOST;
    double *owner DC_INSIDE(NewCell, weight);
    const double *mass DC_ONE;
    int *id DC_REF;
    NewCell *cursor DC_REF;
    NewCell *chosen DC_ONE;
    NewCell *cells DC_COUNT(count);
    long count;
    int *work DC_COUNT(count) DC_SCRATCH;
    int spares;
    int *spare DC_COUNT(spares);
} NewWorld;

/* ---- Each kind of extent, with elements that grow ---- */

typedef struct {
    int n;
    short values[] DC_COUNT(n);
} OldBlob;

typedef struct {
    int key;
} OldKey;

typedef struct {
    int rows, cols, first, kind, used;
    short *flat DC_COUNT(rows *cols);
    short **table DC_COUNT(rows, cols);
    short *window DC_SECTION(first, cols);
    short *begin DC_COUNT(end - begin);
    short *end DC_REF;
    short *stops DC_UNTIL(dc_it < 0);
    short *room DC_COUNT(used) DC_RESERVE(500);
    short (*pairs)[2] DC_COUNT(rows);
    OldBlob *blob DC_ONE;
    void *any DC_AS_IF(kind == 1, OldKey) DC_AS(short) DC_ONE;
    OldKey *tagged DC_ONE DC_TAGGED(3);
    OldKey *tagged_null DC_ONE DC_TAGGED(3);
    OldKey *raw DC_ONE DC_RAW_IF(kind == 1);
    void *bytes DC_BYTES(cols);
    unsigned small : 3;
    int negative : 4;
    union {
        long number;
        OldKey *key DC_WHEN(kind == 1) DC_ONE;
    };
} OldKinds;

typedef struct {
    char added;
    long n;
    int values[] DC_COUNT(n);
} NewBlob;

typedef struct {
    long added, key;
} NewKey;

typedef struct {
    union {
        NewKey *key DC_WHEN(sort == 1) DC_ONE;
        long number;
        float added;
    };
    struct {
        int small;
        signed char negative : 6;
    };
    long rows, cols, first, used;
    int sort DC_WAS(kind);
    int *flat DC_COUNT(rows *cols);
    int **table DC_COUNT(rows, cols);
    int *window DC_SECTION(first, cols);
    int *begin DC_COUNT(end - begin);
    int *end DC_REF;
    int *stops DC_UNTIL(dc_it < 0);
    int *room DC_COUNT(used) DC_RESERVE(500);
    int (*pairs)[2] DC_COUNT(rows);
    NewBlob *blob DC_ONE;
    void *any DC_AS_IF(sort == 2, double) DC_AS_IF(sort == 1, NewKey) DC_AS(short) DC_ONE;
    NewKey *tagged DC_ONE DC_TAGGED(3);
    NewKey *tagged_null DC_ONE DC_TAGGED(3);
    NewKey *raw DC_ONE DC_RAW_IF(sort == 1);
    void *bytes DC_BYTES(cols);
} NewKinds;

/* ---- What has changed in one member ---- */

typedef struct {
    int n, m, kind;
    int *values DC_COUNT(n) DC_WHEN(kind == 1);
    int *others DC_COUNT(m);
} Counted;

typedef struct {
    int n, m, kind;
    int *values DC_COUNT(m) DC_WHEN(kind == 1);
} OtherCount;

typedef struct {
    int n, kind, width;
    int *values DC_COUNT(n *width) DC_WHEN(kind == 1);
} NewInCount;

typedef struct {
    int n, valid;
    int *values DC_COUNT(n) DC_WHEN(valid);
} NewInTest;

typedef struct {
    int n, kind;
    int *values DC_COUNT(n) DC_WHEN(kind == 2);
} OtherTest;

typedef struct {
    int n, kind;
    int *values DC_COUNT(n) DC_WHEN(kind > 0);
} WiderTest;

typedef struct {
    int n, kind;
    int *values DC_COUNT(DC_CONTEXT(OldKey)->key) DC_WHEN(kind == 1);
} FromContext;

typedef struct {
    int n, kind;
    int *values DC_ONE DC_WHEN(kind == 1);
} OtherWord;

typedef struct {
    int n, kind;
    signed char *values DC_COUNT(n) DC_WHEN(kind == 1);
} Narrower;

typedef struct {
    int n, m, kind;
    int *values DC_COUNT(n) DC_WHEN(kind == 1);
    long *others DC_COUNT(m);
} Clashing;

typedef struct {
    int n[1];
    int *unused DC_ONE;
} NowArray;

typedef struct {
    OldKey n;
    int *unused DC_ONE;
} NowStruct;

typedef struct {
    int n;
    long extra[] DC_COUNT(n);
} NewFlexible;

typedef struct {
    int n;
    OldKey *packed DC_BYTES(n);
    union {
        int whole;
        float real;
    } either;
    int *values DC_COUNT(n);
    int *cursor DC_REF;
} Opaque;

typedef struct {
    int n;
    NewKey *packed DC_BYTES(n);
} OtherBytes;

typedef struct {
    union {
        int whole;
        double real;
    } either;
    int *unused DC_ONE;
} OtherUnion;

typedef struct {
    int whole;
    int *cursor DC_REF;
} Dangling;

typedef struct {
    int lengths[3];
    short **rows DC_UNTIL(dc_it == 0) DC_COUNT(lengths[dc_i]);
} OldRows;

typedef struct {
    int **rows DC_UNTIL(dc_it == 0) DC_COUNT(lengths[dc_i]);
    int lengths[3];
} NewRows;

typedef struct {
    int n;
    int *values DC_COUNT(DC_CONTEXT(OldKey)->key);
} OldSettled;

typedef struct {
    long n;
    int *values DC_COUNT(DC_CONTEXT(OldKey)->key);
} NewSettled;

typedef struct {
    int n;
    void *driver DC_HOST;
    int *values DC_ONE DC_WHEN(driver);
} OldDriven;

typedef struct {
    long n;
    void *driver DC_HOST;
    int *values DC_ONE DC_WHEN(driver);
} NewDriven;

/* ---- Many owners of one table of rows, whose count is not in the struct ---- */

typedef struct {
    int n;
    short **rows DC_COUNT(n, DC_CONTEXT(OldKey)->key);
} OldOwner;

typedef struct {
    int n;
    int **rows DC_COUNT(n, DC_CONTEXT(OldKey)->key);
} NewOwner;

/* ---- One address, which means a struct or its first member ---- */

typedef struct {
    char name[4];
    OldKey *key DC_ONE;
    char *label DC_REF;
    void *self DC_REF;
    int *first DC_REF;
} OldAddresses;

typedef struct {
    int other;
} OtherKey;

typedef struct {
    OtherKey *key DC_ONE;
    char name[4];
    char *label DC_REF;
    void *self DC_REF;
    int *first DC_REF;
} NewAddresses;

/* ---- Alternatives are renamed, reordered and added ---- */

typedef struct {
    int kind;
} Head;

typedef struct {
    int kind;
    short radius;
} Circle;

typedef struct {
    int kind;
    long radius;
} Disc;

typedef struct {
    Head *shape DC_ONE DC_AS_IF(dc_it->kind == 1, Circle);
} OldDrawing;

typedef struct {
    Head *shape DC_ONE DC_AS_IF(dc_it->kind == 0, Head) DC_AS_IF(dc_it->kind == 1, Disc);
} NewDrawing;

/* ---- One stored type becomes two, and what is dropped may hold anything ---- */

typedef struct {
    long big;
    int n;
    int *values DC_COUNT(n);
} Item;

typedef struct {
    Item *first DC_ONE, *second DC_ONE, *dropped DC_ONE;
} OldItems;

typedef struct {
    int n;
    double *values DC_COUNT(n);
    short big;
} RealItem;

typedef struct {
    RealItem *first DC_ONE;
    Item *second DC_ONE;
} NewItems;

/* ---- Counts from above and from beside, under new names ---- */

typedef struct OldGrid OldGrid;

typedef struct {
    int *cells DC_COUNT(DC_UP(OldGrid)->size.width);
} OldLine;

struct OldGrid {
    struct {
        int width, height;
    } size;
    OldLine *lines DC_COUNT(size.height);
};

typedef struct NewGrid NewGrid;

typedef struct {
    int width; /* is new, but it is not the one that the count reads */
    int *cells DC_COUNT(DC_UP(NewGrid)->shape.width);
} NewLine;

struct NewGrid {
    NewLine *lines DC_COUNT(shape.height);
    struct {
        int height, width;
    } shape DC_WAS(size);
};

#endif
