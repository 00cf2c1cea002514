/* One run of libclang over the headers, and small helpers for its cursors. */
#ifndef DCGEN_PARSE_UNIT_H
#define DCGEN_PARSE_UNIT_H

#include "program.h"

#include <clang-c/Index.h>

typedef struct {
    CXIndex index;
    CXTranslationUnit handle;
    const char *source;  /* of the main file */
    unsigned first_line; /* of what follows the headers in it */
    List headers;        /* the CXFiles of the command line */
} Unit;

typedef struct {
    Location where;
    const char *message;
    bool in_main_file, in_system_header;
    unsigned offset;
} ParseError;

/* These report why when they fail. The first parses the headers alone, and comes before the others.
 * Only it is sure to give the errors in the headers. */
bool open_first_unit(Unit *unit, const Program *program);
/* The headers and then `tail`. */
bool open_unit(Unit *unit, const Program *program, const char *tail);
bool open_unit_with_bodies(Unit *unit, const Program *program, const char *tail);
bool open_generated_unit(Unit *unit, const Program *program, const char *header,
                         const char *source);
void close_unit(Unit *unit);
List errors_of(const Unit *unit);
/* Of a source file's first unit. Bodies are skipped, so one that is left open draws no error. */
bool ends_in_function(const Unit *unit);
/* Has the parser reached MAX_PARENTHESES? */
bool is_about_bracket_depth(const ParseError *parse_error);
List files_of(const Unit *unit);
size_t pointer_size(const Unit *unit);

/* Does the source line hold one of these tokens? Spaces separate them. */
bool line_mentions(Location where, const char *words);

const char *take_string(CXString string);
const char *name_of(CXCursor cursor);
Location location_of(CXCursor cursor);
bool is_in_input(const Unit *unit, CXCursor cursor);
/* Lists hold cursors as pointers to copies. */
CXCursor *keep(CXCursor cursor);
List children_of(CXCursor cursor);
List fields_of(CXType record);
bool is_record(CXCursor cursor);
bool has_tag(CXCursor record);
/* The named C++ scopes around a declaration, as "a::b::". Empty in C. */
const char *scope_of(const Program *program, CXCursor cursor);

#endif
