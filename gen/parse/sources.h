/* What differs when the input is a source file (one_file.h), and not a header. */
#ifndef DCGEN_PARSE_SOURCES_H
#define DCGEN_PARSE_SOURCES_H

#include "declarations.h"

/* Makes inputs of the user's headers that hold annotations, as if the command line named them. */
void add_annotated_headers(Unit *unit, const Declarations *declarations);
/* Is the error in a function's declaration, or in a variable's initializer? Then it changes no
 * type, and is often no error at all to the real compiler. */
bool is_in_function_or_variable(const Unit *unit, const ParseError *parse_error);
/* Errors in CUDA's headers and in device code are ignored. This reports the annotated types that
 * such an error has left without a layout. */
void report_unreadable_records(const Unit *unit, const Declarations *declarations);

#endif
