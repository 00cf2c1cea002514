/* The fields that stand for a standard container's real ones. */
#ifndef DCGEN_PARSE_CONTAINER_FIELDS_H
#define DCGEN_PARSE_CONTAINER_FIELDS_H

#include "types.h"

/* Gives a container its `elements` and its `described` fields. */
void describe_container(Importer *importer, CXCursor cursor, Record *record);

#endif
