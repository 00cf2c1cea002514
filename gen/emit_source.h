/* The generated source file. */
#ifndef DCGEN_EMIT_SOURCE_H
#define DCGEN_EMIT_SOURCE_H

#include "model.h"

/* Gives each table its stem and symbol. Call it before the other two. */
void name_tables(const Model *model);
const char *emit_source(const Model *model);
/* The same tables, all hidden from the linker, for the header of a source file. */
const char *emit_local_tables(const Model *model);
/* Only the parts of the source that hold the user's own C, for the parser to try out. */
const char *emit_trial(const Model *model);

#endif
