#pragma once
#include <deepcopy/annotate.h>

typedef struct {
    int n, room;
    float *values DC_COUNT(n) DC_RESERVE(room) DC_RESIDENT;
} Buffer;

typedef float *Field DC_COUNT(4) DC_RESIDENT;
typedef int *Queue DC_COUNT(n) DC_RESERVE(room);

typedef struct {
    int n, room;
    Buffer held[2] DC_RESIDENT;
    Buffer left_behind DC_HOST;
    Field from_typedef DC_IN;
    Queue *queues DC_COUNT(3);
    float **rows DC_COUNT(2, n) DC_RESERVE(room + dc_i);
    float (*triples)[3] DC_COUNT(n) DC_RESERVE(room) DC_ALIGN(64);
    void **handles DC_COUNT(n) DC_RESERVE(room) DC_RAW;
    void *typed DC_COUNT(n) DC_RESERVE(room) DC_AS(short);
    int *section DC_SECTION(1, n) DC_RESIDENT;
    union {
        long number;
        int *list DC_COUNT(n) DC_RESERVE(room) DC_WHEN(room > 0) DC_RESIDENT;
    };
} Places;

typedef struct {
    int n, room;
    float *annotated DC_COUNT(n);
    float *named, *other;
} Foreign;

DC_FIELD(Foreign, annotated, DC_RESIDENT);
DC_FIELD(Foreign, named, DC_COUNT(n) DC_RESERVE(room));
DC_DEFAULT(Foreign, DC_COUNT(1) DC_RESERVE(n) DC_RESIDENT);
