/* The same structs in a later build. A particle has lost `label`, gained `distance`, and calls its
 * `speed` by another name. */
#ifndef SECOND_H
#define SECOND_H

#include <deepcopy/annotate.h>

typedef struct {
    int id, visits;
    int *cells DC_COUNT(visits);
    double position;
    double velocity DC_WAS(speed);
    double distance; /* since the restart: a new member loads as zero */
} Particle;

typedef struct {
    int step, count;
    Particle *particles DC_COUNT(count);
} Domain;

#endif
