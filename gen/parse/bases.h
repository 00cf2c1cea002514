/* The base classes of a class. */
#ifndef DCGEN_PARSE_BASES_H
#define DCGEN_PARSE_BASES_H

#include "declarations.h"

typedef struct {
    CXType type;
    Location where;
    bool inaccessible;
    bool has_offset; /* known only of the bases that were asked for */
    size_t offset;
} Base;

typedef struct {
    List known;   /* Bases, in order */
    bool partial; /* others depend on a template's argument, and have not been asked for yet */
} Bases;

Bases bases_of(const Declarations *declarations, CXCursor record);
bool has_dependent_base(CXCursor record);
/* Lines to parse after the headers, from which bases_of then knows all the bases of this record.
 * `number` counts the calls, from 0. */
const char *ask_for_bases(CXCursor record, size_t number);

#endif
