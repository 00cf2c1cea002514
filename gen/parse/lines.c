/* annotate.h turns each line into a typedef of the type that it names, so libclang looks that type
 * up where the line stands. A typedef can't name a template. Such a line draws an error, which is
 * ignored, and its template is then found by the text of its name. */
#include "lines.h"

#include "classes.h"

#include <string.h>

typedef struct {
    CXCursor cursor;
    CXCursor subject; /* the template or the record that it names, if it names one */
    Directive *directive;
} Line;

static bool is_line(CXCursor cursor)
{
    return starts_with(name_of(cursor), "dc_line_");
}

/* The template that `text` names on this line, or NULL. The scopes around the line come first. A
 * name that is in none of them came from a `using`, and must then be the only one of its kind. */
static const CXCursor *template_named(const Declarations *declarations, CXCursor line,
                                      const char *text)
{
    Tokens tokens = tokenize(text);
    const List *candidates =
        tokens.count ? map_get(&declarations->templates, tokens.items[tokens.count - 1].text)
                     : NULL;
    Text wanted = {0};
    for (size_t at = 0; at < tokens.count; at++)
        if (tokens.items[at].is_name)
            append(&wanted, "::%s", tokens.items[at].text);
    const char *place = token_is(tokens, 0, "::") ? "" : short_name_of(line);
    const CXCursor *nearest = NULL, *distant = NULL;
    bool ambiguous = false;
    foreach (const CXCursor, candidate, candidates ? *candidates : (List){0}) {
        const char *name = short_name_of(*candidate);
        if (!ends_with(name, wanted.bytes))
            continue;
        const char *scope = copy_text(name, strlen(name) - wanted.length);
        if (!*scope || starts_with(place, format("%s::", scope))) {
            if (!nearest || strlen(name) > strlen(short_name_of(*nearest)))
                nearest = candidate;
        } else {
            ambiguous |= distant && !clang_equalCursors(*distant, *candidate);
            distant = candidate;
        }
    }
    return nearest ? nearest : ambiguous ? NULL : distant;
}

/* The template that a line names, or NULL. */
static const CXCursor *template_of_line(const Declarations *declarations, CXCursor line)
{
    if (!clang_isInvalidDeclaration(line))
        return NULL;
    foreach (const CXCursor, child, children_of(line)) {
        List words = {0};
        if (child->kind == CXCursor_AnnotateAttr)
            parse_annotation(name_of(*child), NOWHERE, "", &words);
        foreach (const Word, word, words)
            if (word->kind >= WORD_FIELD && word->kind != WORD_GENERATE)
                return template_named(declarations, line, word->written);
    }
    return NULL;
}

static unsigned line_number_of(CXSourceLocation location)
{
    unsigned line;
    clang_getExpansionLocation(location, NULL, &line, NULL, NULL);
    return line;
}

bool is_about_template_line(const Declarations *declarations, const ParseError *parse_error)
{
    if (!strstr(parse_error->message, "requires template arguments"))
        return false;
    foreach (const CXCursor, cursor, declarations->typedefs) {
        if (!clang_isInvalidDeclaration(*cursor) || !is_line(*cursor))
            continue;
        Location where = location_of(*cursor);
        if (equal(where.file, parse_error->where.file) && where.line <= parse_error->where.line &&
            parse_error->where.line <=
                line_number_of(clang_getRangeEnd(clang_getCursorExtent(*cursor))) &&
            template_of_line(declarations, *cursor))
            return true;
    }
    return false;
}

static Directive *read_directive(const Importer *importer, CXCursor cursor)
{
    Directive *directive = NEW(Directive);
    directive->in_input = is_in_input(importer->unit, cursor);
    foreach (const Word, word, import_words(importer, cursor)) {
        if (!directive->head && word->kind >= WORD_FIELD)
            directive->head = word;
        else
            push(&directive->words, word);
    }
    return directive;
}

static const char *line_key(CXCursor subject, WordKind kind)
{
    return format("%s %d", record_key(subject), (int)kind);
}

void find_lines(Importer *importer)
{
    foreach (const CXCursor, cursor, importer->declarations->typedefs) {
        if (!is_line(*cursor))
            continue;
        const CXCursor *template = template_of_line(importer->declarations, *cursor);
        Line *line = NEW(Line);
        *line = (Line){*cursor, template ? *template : record_of(clang_getCursorType(*cursor)),
                       read_directive(importer, *cursor)};
        if (!line->directive->head || (!template && clang_isInvalidDeclaration(*cursor)))
            continue;
        line->directive->on_template = template;
        push(&importer->lines, line);
        push(list_at(&importer->lines_on, line_key(line->subject, line->directive->head->kind)),
             line);
    }
}

static bool is_on(const Line *line, CXCursor record)
{
    return clang_equalCursors(line->subject,
                              line->directive->on_template ? template_of(record) : record);
}

bool has_line(const Importer *importer, CXCursor record, WordKind kind)
{
    const CXCursor subjects[] = {record, template_of(record)};
    for (size_t i = 0; i < COUNT_OF(subjects); i++) {
        const List *lines = map_get(&importer->lines_on, line_key(subjects[i], kind));
        foreach (const Line, line, lines ? *lines : (List){0})
            if (is_on(line, record))
                return true;
    }
    return false;
}

/* A name for linker symbols, the same in every program: the type's own if that is one word. */
static const char *identifier_for(const char *type)
{
    enum { LONGEST = 80 };
    Tokens tokens = tokenize(type);
    if (tokens.count == 1)
        return type;
    Text name = {0};
    uint32_t hash = 2166136261u; /* FNV-1a, so that the punctuation counts too */
    for (size_t at = 0; at < tokens.count; at++) {
        const char *token = tokens.items[at].text;
        if ((tokens.items[at].is_name || !token[strspn(token, "0123456789")]) &&
            name.length < LONGEST)
            append(&name, "%s_", token);
        for (; *token; token++)
            hash = (hash ^ (unsigned char)*token) * 16777619u;
    }
    return format("%s%08x", text_of(&name), (unsigned)hash);
}

static void import_generated(Importer *importer, const Program *program, const Line *line)
{
    Directive *directive = line->directive;
    CXType type = clang_getTypedefDeclUnderlyingType(line->cursor);
    CXCursor written = clang_getTypeDeclaration(type);
    if ((written.kind == CXCursor_TypedefDecl || written.kind == CXCursor_TypeAliasDecl) &&
        !is_inaccessible(written) &&
        !clang_Location_isInSystemHeader(clang_getCursorLocation(written)))
        directive->written_name = import_typedef(importer, written);
    const char *text =
        program->options->language != LANGUAGE_C && can_be_named(type)
            ? full_name_of(type)
            : qualify_type(program, directive->head->scope, tokenize(directive->head->written));
    Typedef *name = directive->full_name = NEW(Typedef);
    *name = (Typedef){.name = identifier_for(text),
                      .spelling = format("__typeof__(%s)", text),
                      .where = directive->head->where};
    name->type = directive->type =
        import_type(importer, type, format("(*(%s *)0)", name->spelling));
}

void import_lines(Importer *importer, Program *program)
{
    foreach (const Line, line, importer->lines) {
        Directive *directive = line->directive;
        if (directive->on_template)
            continue;
        importer->where = directive->head->where;
        if (directive->head->kind == WORD_GENERATE)
            import_generated(importer, program, line);
        else
            directive->type =
                import_type(importer, clang_getTypedefDeclUnderlyingType(line->cursor), NULL);
        push(&program->directives, directive);
    }
}

void import_template_lines(Importer *importer, Program *program)
{
    foreach (const Line, line, importer->lines) {
        if (!line->directive->on_template)
            continue;
        foreach (const Imported, imported, importer->records) {
            if (!imported->record->complete || !is_on(line, imported->cursor))
                continue;
            Directive *directive = memcpy(NEW(Directive), line->directive, sizeof *directive);
            directive->words = (List){0};
            foreach (const Word, word, line->directive->words)
                push(&directive->words, word);
            directive->type = import_type(importer, clang_getCursorType(imported->cursor), NULL);
            push(&program->directives, directive);
        }
    }
}
