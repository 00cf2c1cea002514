/* The structs of the build that writes the checkpoints. */
#ifndef FIRST_H
#define FIRST_H

#include <deepcopy/annotate.h>

typedef struct {
    int id;
    double position, speed;
    char *label DC_STRING;
    int visits;
    int *cells DC_COUNT(visits); /* each cell that it has been in, oldest first */
} Particle;

typedef struct {
    int step, count;
    Particle *particles DC_COUNT(count);
} Domain;

#endif
