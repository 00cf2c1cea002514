/* libclang knows `#pragma once`, and a guard that encloses the whole file. But a guard does its job
 * with an #include or a #pragma outside it too, so the directives are also read from the text. */
#include "guards.h"

#include "files.h"

#include <string.h>

typedef struct {
    unsigned first, last; /* lines */
} Lines;

/* The name in `#ifndef NAME` or `#if !defined(NAME)`, or NULL. */
static const char *tested_name(Tokens directive)
{
    size_t at = 0;
    if (token_is(directive, 0, "ifndef"))
        at = 1;
    else if (token_is(directive, 1, "!") && token_is(directive, 2, "defined"))
        at = 3 + token_is(directive, 3, "(");
    return at && at < directive.count ? directive.items[at].text : NULL;
}

/* The outermost conditionals that define the name whose absence they test. */
static List guarded_lines(const char *text)
{
    List guarded = {0};
    const char *name = NULL;
    unsigned line = 1, first = 0, depth = 0;
    bool defines_it = false;
    for (; text; text = strchr(text, '\n'), text += text != NULL, line++) {
        text += strspn(text, " \t");
        if (*text != '#')
            continue;
        Tokens directive = tokenize(copy_text(text + 1, strcspn(text + 1, "\r\n")));
        const char *keyword = directive.count ? directive.items[0].text : "";
        if (starts_with(keyword, "if") && depth++ == 0) {
            name = tested_name(directive);
            first = line;
            defines_it = false;
        } else if (equal(keyword, "define")) {
            defines_it |= name && token_is(directive, 1, name);
        } else if (equal(keyword, "endif") && depth && --depth == 0 && defines_it) {
            Lines *lines = NEW(Lines);
            *lines = (Lines){first, line};
            push(&guarded, lines);
        }
    }
    return guarded;
}

static bool is_within(const List *guarded, unsigned line)
{
    foreach (const Lines, lines, *guarded)
        if (lines->first < line && line < lines->last)
            return true;
    return false;
}

static bool is_guarded(const Unit *unit, const char *path)
{
    CXFile header = clang_getFile(unit->handle, path);
    if (!header || clang_isFileMultipleIncludeGuarded(unit->handle, header))
        return true;
    List guarded = guarded_lines(read_file(path));
    foreach (const CXCursor, cursor, children_of(clang_getTranslationUnitCursor(unit->handle))) {
        CXFile file;
        unsigned line;
        clang_getExpansionLocation(clang_getCursorLocation(*cursor), &file, &line, NULL, NULL);
        if (clang_isDeclaration(cursor->kind) && clang_File_isEqual(file, header) &&
            !is_within(&guarded, line))
            return false;
    }
    return true;
}

List unguarded_headers(const Unit *unit, const Options *options)
{
    List unguarded = {0};
    foreach (const char, path, options->headers) {
        const char *extension = strrchr(path, '.');
        bool is_source = extension && among(extension, ".c .cu .cpp .cc .cxx");
        if (!is_source && !is_guarded(unit, path))
            push(&unguarded, path);
    }
    return unguarded;
}
