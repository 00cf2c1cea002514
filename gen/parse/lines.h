/* The annotations that are lines of their own: DC_FIELD, DC_DEFAULT, DC_BITWISE and DC_GENERATE. */
#ifndef DCGEN_PARSE_LINES_H
#define DCGEN_PARSE_LINES_H

#include "types.h"

/* Fills the importer's `lines`. This comes before any record gets its fields. */
void find_lines(Importer *importer);
/* Is there a line of this kind on the record, or on its template? */
bool has_line(const Importer *importer, CXCursor record, WordKind kind);
/* Imports the types that the lines name. */
void import_lines(Importer *importer, Program *program);
/* Repeats each line on a template for the instances that have been imported. */
void import_template_lines(Importer *importer, Program *program);
/* Is this the error that a line on a template always draws? */
bool is_about_template_line(const Declarations *declarations, const ParseError *parse_error);

#endif
