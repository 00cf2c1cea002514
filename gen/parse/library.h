/* Which headers --suggest looks through. */
#ifndef DCGEN_PARSE_LIBRARY_H
#define DCGEN_PARSE_LIBRARY_H

#include "declarations.h"

/* Adds to unit->headers those that they include from their own library. */
void add_library_headers(Unit *unit, const Declarations *declarations);

#endif
