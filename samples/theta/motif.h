#ifndef MOTIF_H
#define MOTIF_H

#include <deepcopy/annotate.h>

typedef struct {
    int models, letters, width;
    float ***theta DC_COUNT(models, letters, width);
} Motif;

#endif
