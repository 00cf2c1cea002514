#pragma once
#include <deepcopy/annotate.h>

static int width;
static const int margins[] = {1, 2};

static inline int padded_width(void)
{
    return width + margins[1];
}

typedef struct {
    float *cells DC_COUNT(padded_width());
} Row;
