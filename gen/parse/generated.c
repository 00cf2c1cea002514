/* Parses the generated expressions before they are written, this time with function bodies. That
 * finds code that would not compile. It then follows each call into the header's functions, and
 * reports any that reads a static variable. Code for a source file becomes part of that file, and
 * may read them. */
#include "files.h"
#include "parse.h"
#include "size_limits.h"
#include "unit.h"

#include <string.h>

typedef struct {
    const char *function;
    const Program *program;
    Map visited;
} Search;

static void search_function(Search *search, CXCursor function);

/* The generated code includes the headers by other paths than the user gave. Messages should show
 * the user's. */
static Location as_user_spelled_it(const Program *program, Location where)
{
    foreach (const char, file, program->files)
        if (same_file(file, where.file))
            return (Location){file, where.line, where.column};
    return where;
}

/* Each source file has its own copy of a header's static variable. The program would never set the
 * copy that generated code reads. */
static enum CXChildVisitResult find_statics(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    Search *search = data;
    if (cursor.kind != CXCursor_DeclRefExpr && cursor.kind != CXCursor_MemberRefExpr)
        return CXChildVisit_Recurse;
    CXCursor target = clang_getCursorReferenced(cursor);
    if (clang_Location_isInSystemHeader(clang_getCursorLocation(target)))
        return CXChildVisit_Recurse;
    if (target.kind == CXCursor_FunctionDecl || target.kind == CXCursor_CXXMethod)
        search_function(search, clang_getCursorDefinition(target));
    else if (target.kind == CXCursor_VarDecl &&
             clang_getCursorLinkage(target) == CXLinkage_Internal &&
             !clang_isConstQualifiedType(clang_getCanonicalType(clang_getCursorType(target))))
        error(as_user_spelled_it(search->program, location_of(cursor)),
              "an annotation calls '%s', but '%s' is static, so generated code would see a copy of "
              "its own; declare it extern, or const",
              search->function, name_of(target));
    return CXChildVisit_Recurse;
}

static void search_function(Search *search, CXCursor function)
{
    if (clang_Cursor_isNull(function) ||
        !first_time(&search->visited, take_string(clang_getCursorUSR(function))))
        return;
    const char *caller = search->function;
    search->function = name_of(function);
    clang_visitChildren(function, find_statics, search);
    search->function = caller;
}

static enum CXChildVisitResult find_evaluators(CXCursor cursor, CXCursor parent,
                                               CXClientData search)
{
    (void)parent;
    if (cursor.kind == CXCursor_FunctionDecl && starts_with(name_of(cursor), "dc") &&
        ends_with(name_of(cursor), "_evaluate"))
        search_function(search, cursor);
    return CXChildVisit_Continue;
}

/* The member and the word that the code at `offset` belongs to, from the comment on its case. */
static const char *subject_at(const char *source, size_t offset)
{
    static const char opening[] = ": { /* ";
    while (offset && !starts_with(source + offset, opening))
        offset--;
    if (!offset)
        return "an annotation";
    const char *subject = source + offset + strlen(opening);
    return copy_text(subject, (size_t)(strstr(subject, ": ") - subject));
}

void parse_generated(const Program *program, const char *header, const char *source)
{
    Unit unit;
    const bool is_apart = !program->options->one_file;
    if (is_apart ? !open_generated_unit(&unit, program, header, source)
                 : !open_unit_with_bodies(&unit, program, source))
        return;
    /* Errors in the headers' own function bodies are left to the real compiler. */
    foreach (const ParseError, parse_error, errors_of(&unit)) {
        if (!parse_error->in_main_file)
            continue;
        if (is_about_bracket_depth(parse_error)) {
            error((Location){program->options->headers.items[0], 1, 1}, "%s: %s",
                  subject_at(unit.source, parse_error->offset), TOO_MANY_PARENTHESES);
            break;
        }
        const char *line = unit.source + parse_error->offset + 1 - parse_error->where.column;
        line += strspn(line, " ");
        error((Location){program->options->headers.items[0], 1, 1},
              "the code for this header would not compile: %s", parse_error->message);
        note(NOWHERE, "in the line: %.*s", (int)strcspn(line, "\n"), line);
    }
    if (is_apart)
        clang_visitChildren(clang_getTranslationUnitCursor(unit.handle), find_evaluators,
                            &(Search){.program = program});
    close_unit(&unit);
}
