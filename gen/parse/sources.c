#include "sources.h"

void add_annotated_headers(Unit *unit, const Declarations *declarations)
{
    foreach (const Annotation, annotation, declarations->annotations) {
        if (clang_Location_isInSystemHeader(clang_getCursorLocation(annotation->owner)) ||
            clang_Location_isFromMainFile(clang_getCursorLocation(annotation->owner)) ||
            is_in_input(unit, annotation->owner))
            continue;
        CXFile file;
        clang_getExpansionLocation(clang_getCursorLocation(annotation->owner), &file, NULL, NULL,
                                   NULL);
        if (file)
            push(&unit->headers, file);
    }
}

typedef struct {
    const ParseError *parse_error;
    bool found;
} Search;

static unsigned offset_of(CXSourceLocation location)
{
    unsigned offset;
    clang_getFileLocation(location, NULL, NULL, NULL, &offset);
    return offset;
}

static enum CXChildVisitResult search_declarations(CXCursor cursor, CXCursor parent,
                                                   CXClientData data)
{
    (void)parent;
    Search *search = data;
    const enum CXCursorKind kind = cursor.kind;
    if (!clang_isDeclaration(kind) ||
        clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)))
        return CXChildVisit_Continue;
    if (kind != CXCursor_FunctionDecl && kind != CXCursor_FunctionTemplate &&
        kind != CXCursor_VarDecl && kind != CXCursor_CXXMethod && kind != CXCursor_Constructor)
        return CXChildVisit_Recurse;
    /* What stands before the name may define a struct. */
    const unsigned at = search->parse_error->offset;
    search->found = offset_of(clang_getCursorLocation(cursor)) <= at &&
                    at <= offset_of(clang_getRangeEnd(clang_getCursorExtent(cursor))) &&
                    equal(location_of(cursor).file, search->parse_error->where.file);
    return search->found ? CXChildVisit_Break : CXChildVisit_Continue;
}

bool is_in_function_or_variable(const Unit *unit, const ParseError *parse_error)
{
    Search search = {parse_error, false};
    clang_visitChildren(clang_getTranslationUnitCursor(unit->handle), search_declarations, &search);
    return search.found;
}

void report_unreadable_records(const Unit *unit, const Declarations *declarations)
{
    foreach (const CXCursor, record, declarations->records) {
        if (!clang_isInvalidDeclaration(*record) || !is_in_input(unit, *record) ||
            !map_get(&declarations->annotated_scopes, name_of(*record)))
            continue;
        CXCursor culprit = *record;
        foreach (const CXCursor, child, children_of(*record))
            if (child->kind == CXCursor_FieldDecl && clang_isInvalidDeclaration(*child))
                culprit = *child;
        error(location_of(culprit),
              "libclang can't read the type of '%s'; if nvcc can, keep it out of the struct, or "
              "behind a void * with DC_HOST or DC_RAW",
              name_of(culprit));
    }
}
