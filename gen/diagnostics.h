/* Errors and warnings. They are collected, then printed in the order of the user's files. */
#ifndef DCGEN_DIAGNOSTICS_H
#define DCGEN_DIAGNOSTICS_H

#include "util.h"

typedef struct {
    const char *file; /* NULL for the run as a whole */
    unsigned line, column;
} Location;

#define NOWHERE ((Location){0})

void error(Location where, const char *pattern, ...) PRINTF(2);
void warning(Location where, const char *pattern, ...) PRINTF(2);
/* Adds to the latest error or warning. */
void note(Location where, const char *pattern, ...) PRINTF(2);
/* After a syntax error, drops further errors on its line, which would only follow from it. */
void silence_line(Location where);
size_t error_count(void);
void print_diagnostics(void);

/* The user's text from a location to the end of the file. Empty if it can't be read. */
const char *source_at(Location where);
/* Where `name` stands within the parentheses of the macro at `where`, or else `where`. */
Location locate_name(Location where, const char *name);

/* The candidate that `name` is probably a misspelling of, or NULL. */
const char *nearest_name(const char *name, const List *candidates);

#endif
