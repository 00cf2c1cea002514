/* Reads the headers into a Program. To libclang an annotation is only a string, so what the string
 * names can't be looked up directly. The headers are therefore parsed several times, each time with
 * some lines after them that ask what is still unknown:
 *
 *  1. Alone, to report syntax errors and find the annotations.
 *  2. To evaluate the macros that annotations use (constants.c).
 *  3. To expand macros that are defined after the annotation that uses them.
 *  4. With a typedef for each type that an annotation names.
 *  5. With a sizeof for each template instance that has no members yet, and with typedefs for
 *     the bases that libclang doesn't show (bases.c). This repeats while it finds more.
 *  6. To find offsets in very large structs (offsets.c).
 *
 * A parse with nothing to ask is skipped. */
#include "bases.h"
#include "classes.h"
#include "constants.h"
#include "guards.h"
#include "library.h"
#include "lines.h"
#include "offsets.h"
#include "parse.h"
#include "records.h"
#include "sources.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Program *program;
    Unit unit;
    Declarations declarations;
    Importer importer;
    Text tail;              /* the lines that name types */
    Map instances, derived; /* that have been asked about */
    size_t derived_count;
} Reader;

/* nvcc declares these types without any #include, so headers often lack one. */
static const char vector_types[] = "dim3 uchar3 uchar4 int2 int3 int4 uint2 uint3 uint4 float2 "
                                   "float3 float4 double2 double3 double4";

/* Advice for a syntax error just before `text`, which starts with DC_. */
static const char *advice_for_word(const char *text)
{
    size_t length = 0;
    while (is_name_character(text[length]))
        length++;
    List words = {0};
    for (WordKind kind = WORD_ONE; kind <= WORD_DEFAULT; kind++)
        push(&words, word_name(kind));
    const char *name = copy_text(text, length), *nearest = nearest_name(name, &words);
    const char *first = copy_text(text, strcspn(text, ",)"));
    if (among(name, "DC_FIELD DC_DEFAULT") && strchr(first, '<') && !strchr(first, '>'))
        return format("; %s can't take a type with a comma, so name its template or a typedef",
                      name);
    if (equal(name, nearest))
        return format("; check the arguments of %s, and that it follows the member's name", name);
    return format("; %s is no annotation%s", name,
                  nearest ? format("; did you mean %s?", nearest) : ", so check its spelling");
}

static const char *advice_for(const ParseError *parse_error, const Declarations *declarations)
{
    bool is_c = declarations->program->options->language == LANGUAGE_C;
    /* Only the headers of C++ libraries have no extension. */
    if (ends_with(parse_error->message, "file not found"))
        return is_c && !strchr(parse_error->message, '.')
                   ? "; this header was read as C, so for C++ pass -std=c++17, or name it .hpp"
                   : "; pass its directory with -I";
    if (strstr(parse_error->message, "requires template arguments") &&
        line_mentions(parse_error->where, "DC_FIELD DC_DEFAULT DC_BITWISE"))
        return "; name the class template itself, with its namespace";
    const char *text = source_at(parse_error->where);
    if (!map_get(&declarations->macros, "DEEPCOPY_ANNOTATE_H") &&
        strstr(copy_text(text, strcspn(text, ";")), "DC_"))
        return "; annotations need #include <deepcopy/annotate.h>";
    text += strspn(text, " \t");
    if (starts_with(text, "DC_"))
        return advice_for_word(text);
    if (is_c && line_mentions(parse_error->where, "__host__ __device__ __global__"))
        return "; a header in CUDA must end in .cuh";
    if (is_c && line_mentions(parse_error->where, "namespace template class constexpr"))
        return "; for a header in C++, pass -std=c++17";
    if (!starts_with(parse_error->message, "unknown type name"))
        return "";
    return line_mentions(parse_error->where, vector_types)
               ? "; CUDA's vector types need #include <vector_types.h>"
               : "; check its spelling, and include the header that declares it";
}

/* The parser is not nvcc, so device code causes errors. They affect no layout, and are ignored. */
static bool is_about_device(const Reader *reader, const ParseError *parse_error)
{
    return reader->program->options->language == LANGUAGE_CUDA &&
           !ends_with(parse_error->message, "file not found") &&
           (parse_error->in_system_header ||
            line_mentions(parse_error->where, "__device__ __global__ cooperative_groups nvcuda"));
}

/* After an error the parser skips to the next semicolon. The names up to there are remembered, so
 * that their absence isn't reported as well. */
static void remember_skipped_names(Program *program, Location where)
{
    const char *line = source_at((Location){where.file, where.line, 1}), *at = source_at(where);
    if (*at)
        line = copy_text(line, (size_t)(at - line) + strcspn(at, ";"));
    Tokens tokens = tokenize(line);
    for (size_t i = 0; i < tokens.count; i++)
        first_time(&program->skipped_names, tokens.items[i].text);
    program->has_syntax_errors = true;
    silence_line(where);
}

/* Gives true, for report_errors. */
static bool refuse_include(const OneFile *one_file)
{
    error(one_file->include, "the generated header must be included outside of any function, "
                             "namespace or other declaration");
    return true;
}

/* Reports syntax errors, and says whether they make it pointless to go on. If not, the annotations
 * are still checked, so that one run reports all errors. */
static bool report_errors(const Reader *reader)
{
    bool fatal = false;
    List recoverable = {0};
    const OneFile *one_file = reader->program->options->one_file;
    foreach (const ParseError, parse_error, errors_of(&reader->unit)) {
        if (is_about_device(reader, parse_error) ||
            is_about_template_line(&reader->declarations, parse_error) ||
            (one_file && is_in_function_or_variable(&reader->unit, parse_error)))
            continue;
        if (one_file && parse_error->in_main_file)
            return refuse_include(one_file);
        /* The main file only includes the headers, so an error in it means that the last header
         * ended too early. */
        const List *headers = &reader->program->options->headers;
        Location where =
            parse_error->in_main_file ? (Location){last(headers), 1, 1} : parse_error->where;
        if (!where.file || !source_at((Location){where.file, 1, 1})[0])
            where = NOWHERE;
        error(where, "%s%s", parse_error->message, advice_for(parse_error, &reader->declarations));
        /* Later errors would only be about what the missing file declares. */
        if (ends_with(parse_error->message, "file not found"))
            return true;
        fatal |= !where.file || parse_error->in_main_file || parse_error->in_system_header ||
                 !map_get(&reader->declarations.macros, "DEEPCOPY_ANNOTATE_H");
        push(&recoverable, parse_error);
    }
    if (one_file && !recoverable.count) {
        if (ends_in_function(&reader->unit))
            return refuse_include(one_file);
        size_t before = error_count();
        report_unreadable_records(&reader->unit, &reader->declarations);
        return error_count() > before;
    }
    foreach (const ParseError, parse_error, recoverable)
        remember_skipped_names(reader->program, parse_error->where);
    return fatal;
}

static void index_unit(Reader *reader)
{
    reader->declarations = index_declarations(&reader->unit, reader->program);
    if (reader->program->options->suggest)
        add_library_headers(&reader->unit, &reader->declarations);
    if (reader->program->options->one_file)
        add_annotated_headers(&reader->unit, &reader->declarations);
}

static bool read_with(Reader *reader, const char *tail)
{
    if (reader->unit.handle)
        close_unit(&reader->unit);
    if (!open_unit(&reader->unit, reader->program, tail))
        return false;
    index_unit(reader);
    return true;
}

static bool names_macro(const Declarations *declarations, Tokens tokens)
{
    for (size_t at = 0; at < tokens.count; at++)
        if (map_get(&declarations->macros, tokens.items[at].text) ||
            (map_get(&declarations->function_macros, tokens.items[at].text) &&
             token_is(tokens, at + 1, "(")))
            return true;
    return false;
}

/* A macro that is defined after an annotation is not expanded in the annotation's string. Writing
 * the arguments again after the headers expands it. */
static bool expand_late_macros(Reader *reader)
{
    List texts = {0};
    Text tail = {0};
    foreach (const Annotation, annotation, reader->declarations.annotations) {
        const char *arguments = annotation_arguments(annotation->text);
        if (!names_macro(&reader->declarations, tokenize(arguments)))
            continue;
        append(&tail, "typedef int dc_text_%zu DC_COUNT(%s);\n", texts.count, arguments);
        push(&texts, arguments);
    }
    if (!texts.count)
        return true;
    if (!read_with(reader, tail.bytes))
        return false;
    foreach (const Annotation, annotation, reader->declarations.annotations) {
        const char *name = name_of(annotation->owner);
        if (starts_with(name, "dc_text_"))
            map_put(&reader->importer.expansions, texts.items[atol(name + strlen("dc_text_"))],
                    annotation_arguments(annotation->text));
    }
    return true;
}

static void ask_for_type(Reader *reader, const Word *word, Tokens type)
{
    const char *text = qualify_type(reader->program, word->scope, type);
    if (!type.count || map_get(&reader->program->named_types, text))
        return;
    NamedType *named = NEW(NamedType);
    named->text = text;
    map_put(&reader->program->named_types, text, named);
    push(&reader->program->named_list, named);
}

static void ask_for_types_in(Reader *reader, const Word *word, Tokens tokens)
{
    for (size_t at = 0; at < tokens.count; at++)
        ask_for_type(reader, word, type_argument(tokens, at));
}

static bool probe_named_types(Reader *reader)
{
    List words = {0};
    foreach (const Annotation, annotation, reader->declarations.annotations)
        import_annotation(&reader->importer, annotation, &words);
    foreach (const Word, word, words) {
        ask_for_type(reader, word, word->type);
        ask_for_types_in(reader, word, word->value);
        ask_for_types_in(reader, word, word->first);
    }

    for (size_t i = 0; i < reader->program->named_list.count; i++) {
        const NamedType *named = reader->program->named_list.items[i];
        bool abstract = strpbrk(named->text, "[(");
        append(&reader->tail, "typedef %s%s%s dc_asked_type_%zu;\n", abstract ? "__typeof__(" : "",
               named->text, abstract ? ")" : "", i);
    }
    if (!reader->tail.length)
        return true;
    if (!read_with(reader, reader->tail.bytes))
        return false;
    foreach (const ParseError, parse_error, errors_of(&reader->unit)) {
        size_t index = parse_error->where.line - reader->unit.first_line;
        NamedType *named = parse_error->in_main_file && index < reader->program->named_list.count
                               ? reader->program->named_list.items[index]
                               : NULL;
        if (named && !named->problem)
            named->problem = parse_error->message;
    }
    return true;
}

static bool is_requested(const Reader *reader, CXCursor cursor)
{
    foreach (const char, name, reader->program->options->types)
        if (equal(name, name_of(cursor)) ||
            equal(name, format("%s%s", scope_of(reader->program, cursor), name_of(cursor))))
            return true;
    return is_in_input(&reader->unit, cursor);
}

static void import_typedefs(Reader *reader)
{
    foreach (const CXCursor, cursor, reader->declarations.typedefs) {
        const char *name = name_of(*cursor);
        if (starts_with(name, "dc_line_"))
            continue;
        if (starts_with(name, "dc_asked_type_")) {
            NamedType *named =
                reader->program->named_list.items[atol(name + strlen("dc_asked_type_"))];
            named->type = import_type(&reader->importer, clang_getCursorType(*cursor),
                                      format("(*(__typeof__(%s) *)0)", named->text));
        } else if (is_requested(reader, *cursor) && !is_inaccessible(*cursor)) {
            push(&reader->program->typedefs, import_typedef(&reader->importer, *cursor));
        }
    }
}

static void report_misplaced(const Reader *reader)
{
    foreach (const Annotation, annotation, reader->declarations.annotations) {
        CXCursor owner = annotation->owner;
        if (owner.kind == CXCursor_FieldDecl || owner.kind == CXCursor_TypedefDecl ||
            owner.kind == CXCursor_TypeAliasDecl || starts_with(annotation->text, "counted_by"))
            continue;
        if (is_record(owner) && !has_tag(owner) &&
            !map_get(&reader->declarations.typedefs_of, record_key(owner)))
            continue;
        error(annotation->where,
              "%.*s means nothing here; put it after the name of a member or of a typedef%s",
              (int)strcspn(annotation->text, "\n"), annotation->text,
              owner.kind == CXCursor_VarDecl ? format(", and give '%s' that type", name_of(owner))
                                             : "");
    }
}

static void import_all(Reader *reader)
{
    Program *program = reader->program;
    program->records = program->typedefs = program->directives = (List){0};
    reader->importer =
        (Importer){&reader->unit, &reader->declarations, .expansions = reader->importer.expansions};
    find_lines(&reader->importer);
    import_typedefs(reader);
    import_lines(&reader->importer, program);
    foreach (const CXCursor, cursor, reader->declarations.records) {
        if (!is_requested(reader, *cursor) || is_inaccessible(*cursor) || !has_tag(*cursor))
            continue;
        reader->importer.where = location_of(*cursor);
        import_type(&reader->importer, clang_getCursorType(*cursor), NULL);
    }
    finish_imports(&reader->importer);
    import_template_lines(&reader->importer, program);
    foreach (const Imported, imported, reader->importer.records)
        push(&program->records, imported->record);
}

/* An instance of a template that is only pointed to has no members until its size is asked for. */
static bool ask_for_instances(Reader *reader)
{
    size_t before = reader->tail.length;
    foreach (const Imported, imported, reader->importer.records) {
        CXCursor pattern = clang_getSpecializedCursorTemplate(imported->cursor);
        if (imported->record->complete || imported->record->refusal || clang_Cursor_isNull(pattern))
            continue;
        /* The full name of nested instances can be exponentially long, so a typedef's is better. */
        const char *type = imported->record->names.count && imported->record->spelling
                               ? imported->record->spelling
                               : full_name_of(clang_getCursorType(imported->cursor));
        if (first_time(&reader->instances, type))
            append(&reader->tail, "static_assert(sizeof(%s), \"\");\n", type);
    }
    return reader->tail.length > before;
}

static bool ask_for_hidden_bases(Reader *reader)
{
    size_t before = reader->tail.length;
    foreach (const Imported, imported, reader->importer.records)
        if (imported->lacks_bases &&
            first_time(&reader->derived, full_name_of(clang_getCursorType(imported->cursor))))
            append(&reader->tail, "%s", ask_for_bases(imported->cursor, reader->derived_count++));
    return reader->tail.length > before;
}

static bool import_with_instances(Reader *reader)
{
    /* A template may point to ever new instances of itself, but every line of bases ends. */
    enum { MOST_ROUNDS_OF_INSTANCES = 8, MOST_ROUNDS = 64 };
    import_all(reader);
    for (int round = 0, of_instances = 0; round < MOST_ROUNDS && !reader->importer.over_limit;
         round++) {
        bool instances = of_instances < MOST_ROUNDS_OF_INSTANCES && ask_for_instances(reader);
        if (!ask_for_hidden_bases(reader) && !instances)
            break;
        of_instances += instances;
        if (!read_with(reader, reader->tail.bytes))
            return false;
        import_all(reader);
    }
    return true;
}

Program *parse_headers(const Options *options)
{
    Program *program = NEW(Program);
    program->options = options;
    Reader reader = {.program = program};
    reader.importer = (Importer){.unit = &reader.unit, .declarations = &reader.declarations};
    if (!open_first_unit(&reader.unit, program))
        return NULL;
    index_unit(&reader);
    if (report_errors(&reader)) {
        close_unit(&reader.unit);
        return NULL;
    }
    program->files = files_of(&reader.unit);
    program->unguarded_headers = unguarded_headers(&reader.unit, options);
    program->methods = reader.declarations.methods;
    program->names = reader.declarations.names;
    program->field_names = reader.declarations.field_names;
    program->annotated_scopes = reader.declarations.annotated_scopes;
    program->is_indexed = true;
    program->macros = reader.declarations.macros;
    program->lowercase_macros = reader.declarations.lowercase_macros;
    program->shadowing_macros = reader.declarations.shadowing_macros;
    report_misplaced(&reader);
    find_constants(program, &reader.unit, &reader.declarations);
    if (!expand_late_macros(&reader) || !probe_named_types(&reader))
        return NULL;
    if (!import_with_instances(&reader))
        return NULL;
    find_offsets(&reader.importer, &reader.importer.fields);
    close_unit(&reader.unit);
    return reader.importer.over_limit ? NULL : program;
}
