#ifndef TESTS_SHAPES_SEAMS_H
#define TESTS_SHAPES_SEAMS_H

#include <deepcopy/annotate.h>

typedef struct {
    char *first DC_COUNT(16) DC_ALIGN(64);
    char *second DC_COUNT(16);
    char *third DC_COUNT(16) DC_ALIGN(64);
    char *cursor DC_REF;
} Abutting;

#endif
