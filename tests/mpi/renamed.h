/* A Net, as a later build of the program might have it. */
#ifndef TESTS_MPI_RENAMED_H
#define TESTS_MPI_RENAMED_H

#include <deepcopy/annotate.h>

typedef struct {
    double *values DC_COUNT(n) DC_WAS(weights);
    long n;
} Tier;

typedef struct {
    int epoch, depth;
    Tier *layers DC_COUNT(depth);
} Network;

#endif
