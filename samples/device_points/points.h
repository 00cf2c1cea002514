#ifndef POINTS_H
#define POINTS_H

#include <deepcopy/annotate.h>
#include <vector_types.h>

enum { POINTS_PER_BLOCK = 16 };

typedef struct Point {
    int2 pt;
} Point;

typedef Point *BlockPoints DC_COUNT(POINTS_PER_BLOCK);

#endif
