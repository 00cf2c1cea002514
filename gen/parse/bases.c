/* libclang shows only the template of an instance, where a base such as Storage<T> is no class yet.
 * But it can print the instance's first line, with the arguments put in:
 *
 *     template<> class Grid<float> : public Storage<float>
 *
 * So each base is cut from that text and parsed again, in the template's namespace, as a parameter
 * of a typedef. A static_cast there proves that the text still means a base, and gives its
 * offset. */
#include "bases.h"

#include "classes.h"

#include <string.h>

/* The parameters of the typedef. The last two hold their numbers as the lengths of arrays. */
enum { DERIVED, BASE, OFFSET_PLUS_ONE, BASE_COUNT };

static bool is_known(CXCursor base)
{
    return clang_getCanonicalType(clang_getCursorType(base)).kind == CXType_Record;
}

bool has_dependent_base(CXCursor record)
{
    foreach (const CXCursor, child, declarations_of(record))
        if (child->kind == CXCursor_CXXBaseSpecifier && !is_known(*child))
            return true;
    return false;
}

static CXType parameter_of(CXCursor answer, unsigned index)
{
    CXType function = clang_getCanonicalType(clang_getTypedefDeclUnderlyingType(answer));
    return clang_getPointeeType(clang_getArgType(function, index));
}

static Bases answered_bases(const Declarations *declarations, CXCursor record)
{
    Bases bases = {.partial = true};
    if (!declarations->base_answers.count)
        return bases;
    /* A pack of bases has one specifier for all, so their access is not told apart. */
    bool any_inaccessible = false;
    foreach (const CXCursor, child, declarations_of(record))
        any_inaccessible |= child->kind == CXCursor_CXXBaseSpecifier && is_inaccessible(*child);
    foreach (const CXCursor, answer, declarations->base_answers) {
        if (!clang_equalCursors(record_of(parameter_of(*answer, DERIVED)), record))
            continue;
        long long offset = clang_getArraySize(parameter_of(*answer, OFFSET_PLUS_ONE)) - 1;
        if (offset < 0)
            continue;
        Base *base = NEW(Base);
        *base = (Base){parameter_of(*answer, BASE), location_of(record), any_inaccessible, true,
                       (size_t)offset};
        push(&bases.known, base);
        bases.partial =
            (long long)bases.known.count != clang_getArraySize(parameter_of(*answer, BASE_COUNT));
    }
    return bases;
}

Bases bases_of(const Declarations *declarations, CXCursor record)
{
    Bases bases = {.partial = has_dependent_base(record)};
    Bases answered = answered_bases(declarations, record);
    if (!answered.partial)
        return answered;
    foreach (const CXCursor, child, declarations_of(record)) {
        if (child->kind != CXCursor_CXXBaseSpecifier || !is_known(*child))
            continue;
        Base *base = NEW(Base);
        *base = (Base){.type = clang_getCanonicalType(clang_getCursorType(*child)),
                       .where = location_of(*child),
                       .inaccessible = is_inaccessible(*child)};
        push(&bases.known, base);
    }
    return bases;
}

static const char *first_line_of(CXCursor record)
{
    CXPrintingPolicy policy = clang_getCursorPrintingPolicy(record);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, 1);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_PolishForDeclaration, 1);
    const char *line = take_string(clang_getCursorPrettyPrinted(record, policy));
    clang_PrintingPolicy_dispose(policy);
    return without_unnamed_namespaces(line);
}

/* The texts between the colon and the brace, without their access. */
static List printed_bases(CXCursor record)
{
    Tokens tokens = tokenize(first_line_of(record));
    List bases = {0};
    size_t at = 0;
    while (at < tokens.count && !token_is(tokens, at, ":"))
        at = closing_bracket(tokens, at) + 1;
    size_t brace = at;
    while (brace < tokens.count && !token_is(tokens, brace, "{"))
        brace++;
    tokens = slice(tokens, at + 1, brace);
    for (size_t end, start = 0; start < tokens.count; start = end + 1) {
        end = end_of_type(tokens, start);
        start += among(tokens.items[start].text, "public protected private");
        push(&bases, join(slice(tokens, start, end)));
    }
    return bases;
}

/* Wraps the lines in the scopes around a declaration, so that names mean what they mean there. */
static const char *in_scope_of(CXCursor declaration, const char *lines, size_t number)
{
    CXCursor parent = clang_getCursorSemanticParent(declaration);
    if (!clang_isDeclaration(parent.kind))
        return lines;
    if (parent.kind == CXCursor_Namespace)
        lines =
            format("%snamespace %s { %s}", clang_Cursor_isInlineNamespace(parent) ? "inline " : "",
                   name_of(parent), lines);
    else if (is_record(parent) && !starts_with(lines, "struct"))
        lines = format("struct dc_within_%zu : %s { %s};", number,
                       full_name_of(clang_getCursorType(parent)), lines);
    return in_scope_of(parent, lines, number);
}

const char *ask_for_bases(CXCursor record, size_t number)
{
    const char *derived = format("dc_derived_%zu", number);
    List bases = printed_bases(record);
    Text lines = {0};
    for (size_t i = 0; i < bases.count; i++) {
        const char *base = bases.items[i];
        /* A cast leaves a null pointer as it is, so the object is put at 4096. */
        const char *offset = format("dc_offset_%zu_%zu", number, i);
        append(&lines, "enum { %s = (long)static_cast<%s *>((::%s *)4096) - 4096 + 1 }; ", offset,
               base, derived);
        append(&lines, "typedef void dc_base_%zu_%zu(::%s *, %s *, char (*)[%s], char (*)[%zu]); ",
               number, i, derived, base, offset, bases.count);
    }
    return format("typedef %s %s; %s\n", full_name_of(clang_getCursorType(record)), derived,
                  in_scope_of(record, text_of(&lines), number));
}
