#ifndef PLAN_H
#define PLAN_H

#include <deepcopy/annotate.h>

enum { PARTIAL_SUMS = 32 };

/* One GPU's share of a sum. The data only goes there, and the partial sums only come back. */
typedef struct {
    int device;
    int dataN;
    float *h_Data DC_COUNT(dataN) DC_IN;
    float *h_Sum DC_COUNT(PARTIAL_SUMS) DC_OUT;
} Plan;

#endif
