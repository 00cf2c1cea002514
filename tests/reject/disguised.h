#pragma once
#include <deepcopy/annotate.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    short first, second;
    double *values DC_ONE;
} Pair;
typedef int Renamed DC_WAS(old);
typedef float *Maybe DC_ONE DC_RAW_IF(1);
typedef double *Marked DC_ONE DC_TAGGED(1);

typedef struct {
    int n;
    int *variable DC_ONE DC_TAGGED(n);
    int *low DC_ONE DC_TAGGED(7);
    int *middle DC_ONE DC_TAGGED(1ULL << 47);
    char *text DC_STRING DC_TAGGED(1);
    char *aligned_is_fine DC_STRING DC_ALIGN(2) DC_TAGGED(1);
    char *cursor DC_REF DC_TAGGED(1);
    char *typed_is_fine DC_REF DC_AS(Pair) DC_TAGGED(7);
    short *inside DC_INSIDE(Pair, second) DC_TAGGED(3);
    void *chosen DC_ONE DC_AS_IF(n, short) DC_AS(double) DC_TAGGED(3);
    int *twice DC_ONE DC_TAGGED(1) DC_TAGGED(2);
    int *scratch DC_ONE DC_SCRATCH DC_TAGGED(1);
    int *raw DC_RAW DC_TAGGED(1) DC_RAW_IF(n);
    uintptr_t no_extent DC_TAGGED(1);
    uintptr_t no_element DC_COUNT(n);
    uintptr_t only_element DC_AS(Pair);
    uint32_t narrow DC_REF;
    size_t *numbers DC_COUNT(n, n);
    Pair whole DC_RAW_IF(n);
    int *no_test DC_ONE DC_RAW_IF(whole);
    Maybe *behind DC_ONE;
    Marked (*rows)[2] DC_ONE;
    int own DC_WAS(own);
    int taken DC_WAS(n);
    int one DC_WAS(both), other DC_WAS(both);
    int path DC_WAS(a.b);
    Renamed by_typedef;
    size_t tail[1] DC_BYTES(n);
} Disguised;
