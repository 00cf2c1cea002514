/* One look at every declaration of a unit. */
#ifndef DCGEN_PARSE_SURVEY_H
#define DCGEN_PARSE_SURVEY_H

#include "unit.h"

typedef struct {
    const char *text, *space;
    Location where;
    CXCursor owner;
} Annotation;

typedef struct {
    const Program *program;
    List records, typedefs; /* cursors */
    List annotations;
    Map typedefs_of; /* lists of cursors, by record_key */
    Map names, field_names, methods;
    Map mentioned; /* the names in annotations */
    Map macros;    /* without parameters */
    Map function_macros;
    List hiding_macros;
} Survey;

Survey survey_unit(const Unit *unit, const Program *program);
/* Seldom the same for two records, but it may be. */
const char *record_key(CXCursor record);
/* The declaration that all mentions of a record lead to. */
CXCursor record_of(CXType type);

#endif
