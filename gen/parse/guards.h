/* Include guards. */
#ifndef DCGEN_PARSE_GUARDS_H
#define DCGEN_PARSE_GUARDS_H

#include "unit.h"

/* The paths of the command line's headers that declare something outside any include guard. */
List unguarded_headers(const Unit *unit, const Options *options);

#endif
