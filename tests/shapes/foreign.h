#ifndef TESTS_SHAPES_FOREIGN_H
#define TESTS_SHAPES_FOREIGN_H

#include "foreign_library.h"

#include <deepcopy/annotate.h>

DC_FIELD(struct lib_buffer, data, DC_COUNT(length));
DC_FIELD(struct lib_model, padded.data, DC_COUNT(length + padding));
DC_FIELD(struct lib_model, borrowed.data, DC_RAW);
DC_DEFAULT(struct lib_settings, DC_HOST);
DC_FIELD(struct lib_settings, title, DC_STRING);
DC_FIELD(struct lib_event, data.scalar, DC_WHEN(type == 1));
DC_FIELD(struct lib_event, data.scalar.value, DC_COUNT(length));

typedef int *Two DC_COUNT(2);
typedef char *Text DC_STRING;
typedef int **TwoByThree DC_COUNT(2, 3);

typedef struct {
    Two by_field DC_COUNT(3);
    Two by_member DC_COUNT(3);
    Two by_typedef;
    int *by_default;
} Precedence;

DC_FIELD(Precedence, by_field, DC_COUNT(4));
DC_DEFAULT(Precedence, DC_ONE);

typedef struct {
    int n;
    Text *words DC_COUNT(n);
    TwoByThree rows DC_COUNT(n);
} Unsaid;

extern int theta_models;
typedef float ***Theta3 DC_COUNT(theta_models, 1, 2);

#endif
