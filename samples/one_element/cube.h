#ifndef CUBE_H
#define CUBE_H

#include <deepcopy/annotate.h>

enum { PLANES = 10, ROWS = 4, COLUMNS = 5 };

typedef float ***Cube DC_COUNT(PLANES, ROWS, COLUMNS);

#endif
