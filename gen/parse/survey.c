#include "survey.h"

typedef struct {
    Survey *survey;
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

static void note_annotation(Survey *survey, CXCursor cursor, CXCursor owner)
{
    const char *text = name_of(cursor);
    if (!annotation_arguments(text))
        return;
    Annotation *annotation = NEW(Annotation);
    *annotation = (Annotation){text, space_of(survey->program, owner), location_of(cursor), owner};
    push(&survey->annotations, annotation);
    Tokens tokens = tokenize(annotation_arguments(text));
    for (size_t at = 0; at < tokens.count; at++)
        first_time(&survey->mentioned, tokens.items[at].text);
}

static bool is_own(const char *name)
{
    return starts_with(name, "dc_line_") || starts_with(name, "dc_named_") ||
           starts_with(name, "dc_element_of_");
}

static void note_typedef(Survey *survey, CXCursor cursor)
{
    push(&survey->typedefs, keep(cursor));
    CXCursor record = record_of(clang_getTypedefDeclUnderlyingType(cursor));
    if (is_record(record) && !is_own(name_of(cursor)))
        push(list_at(&survey->typedefs_of, record_key(record)), last(&survey->typedefs));
}

static void note_macro(Visit *visit, CXCursor cursor)
{
    const char *name = name_of(cursor);
    if (clang_Cursor_isMacroFunctionLike(cursor))
        first_time(&visit->survey->function_macros, name);
    else if (first_time(&visit->survey->macros, name))
        push(&visit->macros, name);
}

static enum CXChildVisitResult visit_cursor(CXCursor cursor, CXCursor parent, CXClientData data)
{
    Visit *visit = data;
    Survey *survey = visit->survey;
    if (cursor.kind == CXCursor_AnnotateAttr)
        note_annotation(survey, cursor, parent);
    else if (cursor.kind == CXCursor_MacroDefinition)
        note_macro(visit, cursor);
    if (!clang_isDeclaration(cursor.kind))
        return CXChildVisit_Continue;
    /* A record that a declaration defines is that one's child as well as its scope's. */
    if (is_record(cursor) &&
        (parent.kind == CXCursor_FieldDecl || parent.kind == CXCursor_VarDecl ||
         parent.kind == CXCursor_TypedefDecl))
        return CXChildVisit_Continue;
    if (cursor.kind == CXCursor_FieldDecl)
        first_time(&survey->field_names, name_of(cursor));
    else if (cursor.kind != CXCursor_ParmDecl && cursor.kind != CXCursor_Constructor)
        first_time(&survey->names,
                   format("%s%s", space_of(survey->program, cursor), name_of(cursor)));
    if (cursor.kind == CXCursor_CXXMethod && !clang_CXXMethod_isStatic(cursor))
        first_time(&survey->methods,
                   format("%s%s", space_of(survey->program, cursor), name_of(cursor)));
    if (is_record(cursor) && clang_isCursorDefinition(cursor))
        push(&survey->records, keep(cursor));
    if (cursor.kind == CXCursor_TypedefDecl || cursor.kind == CXCursor_TypeAliasDecl)
        note_typedef(survey, cursor);
    return CXChildVisit_Recurse;
}

Survey survey_unit(const Unit *unit, const Program *program)
{
    Survey survey = {.program = program};
    Visit visit = {.survey = &survey};
    clang_visitChildren(clang_getTranslationUnitCursor(unit->handle), visit_cursor, &visit);
    foreach (const char, macro, visit.macros)
        if (lookup(&survey.field_names, macro))
            push(&survey.hiding_macros, macro);
    return survey;
}
