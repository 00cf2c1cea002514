/* Writes out the model: as code, as an explanation or as suggestions. */
#ifndef DCGEN_EMIT_H
#define DCGEN_EMIT_H

#include "model.h"

/* Gives each table its stem and symbol, which the code needs. */
void name_tables(const Model *model);
const char *emit_header(const Model *model);
const char *emit_source(const Model *model);
/* The part of the source that holds the user's own C, for the parser to try. */
const char *emit_trial(const Model *model);
const char *emit_explanation(const Model *model);
const char *emit_suggestions(const Model *model);

/* The parts of emit_source. */
const char *banner_for(const Model *model);
/* Static assertions that the compiler sees a table's type as dcgen did. `done` spares repeats. */
void emit_checks(Text *out, const Table *table, Map *done);
void emit_record_check(Text *out, const Record *record, Map *done);
void emit_program_checks(Text *out, const Model *model);
/* As a C string literal. */
const char *quoted(const char *text);

#endif
