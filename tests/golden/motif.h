#pragma once
#include <deepcopy/annotate.h>

typedef struct {
    int models, letters, width;
    float ***theta DC_COUNT(models, letters, width);
    const char *name DC_STRING;
} Motif;
