#ifndef POLYGON_H
#define POLYGON_H

#include <deepcopy/annotate.h>
#include <vector_types.h>

struct Point {
    int2 pt;
};

struct Polygon {
    int corners;
    struct Point *points DC_COUNT(corners);
};

#endif
