/* Visits every declaration and macro of a unit once, and indexes those that later steps look up. */
#include "declarations.h"

#include <ctype.h>

typedef struct {
    Declarations *declarations;
    List macros;
} Visit;

CXCursor record_of(CXType type)
{
    return clang_getTypeDeclaration(clang_getCanonicalType(type));
}

const char *record_key(CXCursor record)
{
    return format("%x", clang_hashCursor(clang_getCanonicalCursor(record)));
}

static void add_annotation(Declarations *declarations, CXCursor cursor, CXCursor owner)
{
    const char *text = name_of(cursor);
    if (!annotation_arguments(text))
        return;
    Annotation *annotation = NEW(Annotation);
    *annotation = (Annotation){text, scope_of(declarations->program, owner), location_of(cursor),
                               owner, clang_getCursorLocation(cursor)};
    push(&declarations->annotations, annotation);
    for (; clang_isDeclaration(owner.kind); owner = clang_getCursorSemanticParent(owner))
        first_time(&declarations->annotated_scopes, name_of(owner));
    Tokens tokens = tokenize(annotation_arguments(text));
    for (size_t at = 0; at < tokens.count; at++)
        first_time(&declarations->mentioned, tokens.items[at].text);
}

static bool is_generated_name(const char *name)
{
    return starts_with(name, "dc_line_") || starts_with(name, "dc_asked_type_") ||
           starts_with(name, "dc_element_of_") || starts_with(name, "dc_derived_");
}

static void add_typedef(Declarations *declarations, CXCursor cursor)
{
    if (starts_with(name_of(cursor), "dc_base_answer_")) {
        if (!clang_isInvalidDeclaration(cursor))
            push(&declarations->base_answers, keep(cursor));
        return;
    }
    push(&declarations->typedefs, keep(cursor));
    CXCursor record = record_of(clang_getTypedefDeclUnderlyingType(cursor));
    if (is_record(record) && !is_generated_name(name_of(cursor)))
        push(list_at(&declarations->typedefs_of, record_key(record)),
             last(&declarations->typedefs));
}

static void add_macro(Visit *visit, CXCursor cursor)
{
    const char *name = name_of(cursor);
    List *definitions = list_at(&visit->declarations->definitions, name);
    push(definitions, keep(cursor));
    /* Other macros of system headers stay, since the standard library needs such as errno. */
    if (islower((unsigned char)*name) && definitions->count == 1 &&
        (is_runtime_name(name) ||
         (!clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)) &&
          location_of(cursor).file)))
        push(&visit->declarations->lowercase_macros, name);
    if (clang_Cursor_isMacroFunctionLike(cursor))
        first_time(&visit->declarations->function_macros, name);
    else if (first_time(&visit->declarations->macros, name))
        push(&visit->macros, name);
}

/* Loading the insides of a library's functions and templates would take most of a later parse. The
 * first parse has found their names already, and which of them hold an annotation. */
static bool needs_no_second_look(const Program *program, CXCursor cursor)
{
    const enum CXCursorKind kind = cursor.kind;
    return program->is_indexed &&
           (kind == CXCursor_FunctionDecl || kind == CXCursor_CXXMethod ||
            kind == CXCursor_Constructor || kind == CXCursor_FunctionTemplate ||
            kind == CXCursor_ClassTemplate ||
            kind == CXCursor_ClassTemplatePartialSpecialization) &&
           !map_get(&program->annotated_scopes, name_of(cursor));
}

static enum CXChildVisitResult visit_cursor(CXCursor cursor, CXCursor parent, CXClientData data)
{
    Visit *visit = data;
    Declarations *declarations = visit->declarations;
    if (cursor.kind == CXCursor_AnnotateAttr)
        add_annotation(declarations, cursor, parent);
    else if (cursor.kind == CXCursor_MacroDefinition)
        add_macro(visit, cursor);
    if (!clang_isDeclaration(cursor.kind))
        return CXChildVisit_Continue;
    /* In `struct S { ... } x;` libclang lists S twice: in its scope, and under x. Skip the
     * second. */
    if (is_record(cursor) &&
        (parent.kind == CXCursor_FieldDecl || parent.kind == CXCursor_VarDecl ||
         parent.kind == CXCursor_TypedefDecl))
        return CXChildVisit_Continue;
    if (cursor.kind == CXCursor_FieldDecl)
        first_time(&declarations->field_names, name_of(cursor));
    else if (cursor.kind != CXCursor_ParmDecl && cursor.kind != CXCursor_Constructor)
        first_time(&declarations->names,
                   format("%s%s", scope_of(declarations->program, cursor), name_of(cursor)));
    if (cursor.kind == CXCursor_CXXMethod && !clang_CXXMethod_isStatic(cursor))
        first_time(&declarations->methods,
                   format("%s%s", scope_of(declarations->program, cursor), name_of(cursor)));
    if (is_record(cursor) && clang_isCursorDefinition(cursor))
        push(&declarations->records, keep(cursor));
    if (cursor.kind == CXCursor_ClassTemplate)
        push(list_at(&declarations->templates, name_of(cursor)),
             keep(clang_getCanonicalCursor(cursor)));
    if (cursor.kind == CXCursor_TypedefDecl || cursor.kind == CXCursor_TypeAliasDecl)
        add_typedef(declarations, cursor);
    return needs_no_second_look(declarations->program, cursor) ? CXChildVisit_Continue
                                                               : CXChildVisit_Recurse;
}

Declarations index_declarations(const Unit *unit, const Program *program)
{
    Declarations declarations = {.program = program};
    Visit visit = {.declarations = &declarations};
    clang_visitChildren(clang_getTranslationUnitCursor(unit->handle), visit_cursor, &visit);
    foreach (const char, macro, visit.macros)
        if (map_get(&declarations.field_names, macro))
            push(&declarations.shadowing_macros, macro);
    return declarations;
}
