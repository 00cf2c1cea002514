/* What only C++ classes have. */
#ifndef DCGEN_PARSE_CLASSES_H
#define DCGEN_PARSE_CLASSES_H

#include "declarations.h"

/* Sets what keeps the class's own declaration from being copied: `refusal`, `special` and more. */
void examine_class(CXCursor cursor, Record *record);
/* Would examine_class find nothing? */
bool is_ordinary_class(CXCursor cursor);
/* Does the class start with a member, which shows that its bases are empty? */
bool starts_with_member(Map *measured, CXCursor record);
/* The children of a record, or of its template if it is an instance. */
List declarations_of(CXCursor record);
/* The primary template of an instance, as its first declaration. Else a null cursor. */
CXCursor template_of(CXCursor record);
Map template_arguments_of(CXCursor record, const Map *mentioned);
bool is_instance(CXCursor record); /* of a template */
bool is_template_parameter(CXCursor cursor);
bool is_inaccessible(CXCursor declaration);

/* The name with its scopes, as "::a::b", but for the scopes that a program may leave out. */
const char *short_name_of(CXCursor declaration);
/* The type with all its scopes and arguments, and without typedefs. */
const char *full_name_of(CXType type);
/* May generated code use that name? */
bool can_be_named(CXType type);

#endif
