/* Every annotation that version 0.2 added for C. Frozen, as api_0_2.c is. */
#ifndef TESTS_COMPAT_API_0_2_H
#define TESTS_COMPAT_API_0_2_H

#include <deepcopy/annotate.h>
#include <stdint.h>

typedef struct {
    int x, y;
} Spot;
DC_GENERATE(Spot);

typedef struct {
    int step, n, hits, elsewhere;
    int *state DC_COUNT(n) DC_RESIDENT;
    int *found DC_COUNT(hits) DC_RESERVE(4);
    int *placed DC_COUNT(n) DC_RAW_IF(elsewhere);
    uintptr_t link DC_ONE DC_AS(int) DC_TAGGED(3);
    Spot *spots DC_COUNT(n);
} Loop;

typedef struct {
    short width;
    int dropped;
    int *values DC_COUNT(width);
} Before;

typedef struct {
    int added;
    long length DC_WAS(width);
    int *values DC_COUNT(length);
} After;

#endif
