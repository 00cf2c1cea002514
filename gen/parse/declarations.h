/* An index of a unit's declarations, macros and annotations. */
#ifndef DCGEN_PARSE_DECLARATIONS_H
#define DCGEN_PARSE_DECLARATIONS_H

#include "unit.h"

typedef struct {
    const char *text, *scope;
    Location where;
    CXCursor owner;
    CXSourceLocation location;
} Annotation;

typedef struct {
    const Program *program;
    List records, typedefs; /* cursors */
    List annotations;
    List base_answers;               /* cursors of the typedefs that bases.c asked for */
    Map templates;                   /* of classes: lists of cursors, by name without scopes */
    Map typedefs_of;                 /* lists of cursors, by record_key */
    Map names, field_names, methods; /* whole only in the first parse */
    Map annotated_scopes;            /* the names of all that holds an annotation, at any depth */
    Map mentioned;                   /* the names in annotations */
    Map macros;                      /* without parameters */
    Map function_macros;
    Map definitions; /* of every macro: lists of cursors, by name */
    List shadowing_macros, lowercase_macros;
} Declarations;

Declarations index_declarations(const Unit *unit, const Program *program);
/* A hash of the record. Two records may share it, so compare their cursors too. */
const char *record_key(CXCursor record);
/* The declaration that all mentions of a record lead to. */
CXCursor record_of(CXType type);

#endif
