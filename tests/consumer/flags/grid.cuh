#pragma once
#include <deepcopy/annotate.h>

#if !defined ONE || !defined TWO || !defined THREE || !defined FOUR
#error "these are not the flags of CUDA"
#endif

#define SCALE(n) ((n) << 1)

struct Grid {
    int rows;
    float *cells DC_COUNT(SCALE(rows) * WIDTH);
};
