/* The standard library's containers and smart pointers. */
#ifndef DCGEN_PARSE_CONTAINERS_H
#define DCGEN_PARSE_CONTAINERS_H

#include "types.h"

/* Sets the record's `container`, or else its `refusal` if it is a container that can't be copied.
 * Most containers have one size whatever they hold, which it sets too. */
void recognize_container(const Importer *importer, CXCursor cursor, Record *record);

#endif
