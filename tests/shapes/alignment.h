#ifndef TESTS_SHAPES_ALIGNMENT_H
#define TESTS_SHAPES_ALIGNMENT_H

#include "specimens.h"

typedef struct {
    int n;
    char *bytes DC_COUNT(n);
} Bytes;

typedef struct {
    _Alignas(128) int value;
    int *more DC_ONE;
} Wide;

typedef struct {
    _Alignas(1024) int value;
} Huge;

typedef struct {
    char *odd DC_STRING;
    Wide *wide DC_COUNT(2);
    Huge *huge DC_ONE;
    long double *real DC_ONE;
} OverAligned;

typedef struct __attribute__((packed)) Packed {
    char tag;
    struct Packed *next DC_ONE;
    short n;
    int *values DC_COUNT(n);
} Packed;

typedef struct {
    char *line DC_COUNT(5) DC_ALIGN(64);
    char *page DC_COUNT(5) DC_ALIGN(4096);
    char **rows DC_COUNT(3, 10) DC_ALIGN(128);
    char *seam DC_REF;
} Aligned;

typedef struct {
    char *whole DC_COUNT(100);
    char *part DC_COUNT(10) DC_ALIGN(64);
    char *other_part DC_COUNT(10) DC_ALIGN(32);
} AlignedParts;

#endif
