/* libclang shows only the template of an instance, where a base such as Storage<T> is no class yet.
 * So the parser is made to put the arguments in. For `template <class T> class Grid : Storage<T>`,
 * these lines follow the headers, in Grid's namespace:
 *
 *     template <class> struct question;
 *     template <class T> struct question<Grid<T>> : dc_bases_<Grid<float>, Storage<T>> {};
 *     typedef question<Grid<float>>::dc_answer answer;
 *
 * The answer is a function type, since libclang shows the parameters of those. The first points to
 * the class. Each other one points to a function of a base and of an array, whose length is the
 * base's offset plus one. The static_cast that gives the offset also proves that it is a base. */
#include "bases.h"

#include "classes.h"

#include <string.h>

/* A cast leaves a null pointer as it is, so the object is put at 4096. */
static const char preamble[] =
    "template <class dc_D, class dc_B> struct dc_base_at_ { "
    "enum { dc_length = (long)static_cast<dc_B *>((dc_D *)4096) - 4096 + 1 }; "
    "typedef void dc_pair(dc_B *, char (*)[dc_length]); }; "
    "template <class dc_D, class... dc_B> struct dc_bases_ { "
    "typedef void dc_answer(dc_D *, typename dc_base_at_<dc_D, dc_B>::dc_pair *...); }; ";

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

static CXType target_of_parameter(CXType function, int index)
{
    return clang_getPointeeType(clang_getArgType(function, (unsigned)index));
}

static Bases read_answer(CXType answer, CXCursor record)
{
    /* A pack of bases has one specifier for all, so their access is not told apart. */
    bool any_inaccessible = false;
    foreach (const CXCursor, child, declarations_of(record))
        any_inaccessible |= child->kind == CXCursor_CXXBaseSpecifier && is_inaccessible(*child);
    Bases bases = {0};
    for (int i = 1; i < clang_getNumArgTypes(answer); i++) {
        CXType pair = target_of_parameter(answer, i);
        long long length = clang_getArraySize(target_of_parameter(pair, 1));
        Base *base = NEW(Base);
        *base = (Base){target_of_parameter(pair, 0), location_of(record), any_inaccessible, true,
                       (size_t)length - 1};
        push(&bases.known, base);
        bases.partial |= length < 1;
    }
    return bases;
}

static Bases answered_bases(const Declarations *declarations, CXCursor record)
{
    foreach (const CXCursor, cursor, declarations->base_answers) {
        CXType answer = clang_getCanonicalType(clang_getTypedefDeclUnderlyingType(*cursor));
        if (clang_equalCursors(record_of(target_of_parameter(answer, 0)), record))
            return read_answer(answer, record);
    }
    return (Bases){.partial = true};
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

/* The declaration as source text, without its body. */
static Tokens print_declaration(CXCursor cursor)
{
    CXPrintingPolicy policy = clang_getCursorPrintingPolicy(cursor);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, 1);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_PolishForDeclaration, 1);
    const char *text = take_string(clang_getCursorPrettyPrinted(cursor, policy));
    clang_PrintingPolicy_dispose(policy);
    return tokenize(without_unnamed_namespaces(text));
}

/* The first such token outside brackets of any kind, or tokens.count. */
static size_t find_outermost(Tokens tokens, const char *text)
{
    int depth = 0;
    size_t at = 0;
    for (; at < tokens.count && (depth || !token_is(tokens, at, text));
         at = closing_bracket(tokens, at) + 1)
        depth += token_is(tokens, at, "<") - token_is(tokens, at, ">");
    return at < tokens.count ? at : tokens.count;
}

/* The bases in a printed class, as template arguments that each follow a comma. */
static const char *bases_in(Tokens tokens)
{
    tokens = slice(tokens, find_outermost(tokens, ":") + 1, find_outermost(tokens, "{"));
    Text text = {0};
    for (size_t end, start = 0; start < tokens.count; start = end + 1) {
        end = end_of_type(tokens, start);
        start += among(tokens.items[start].text, "public protected private");
        Tokens base = slice(tokens, start, end);
        bool needs_keyword =
            find_outermost(base, "::") < base.count && !token_is(base, 0, "typename");
        append(&text, ", %s%s", needs_keyword ? "typename " : "", join(base));
    }
    return text_of(&text);
}

/* The first line of a partial specialization of `question` that matches the template's instances,
 * and so gives its parameters their values. */
static const char *match_template(CXCursor pattern, const char *question)
{
    Text parameters = {0}, arguments = {0};
    foreach (const CXCursor, child, children_of(pattern)) {
        if (!is_template_parameter(*child))
            continue;
        Tokens tokens = print_declaration(*child);
        tokens = slice(tokens, 0, find_outermost(tokens, "="));
        const char *comma = parameters.length ? ", " : "", *name = name_of(*child),
                   *added = *name ? "" : format("dc_unnamed_%zu", parameters.length);
        append(&parameters, "%s%s %s", comma, join(tokens), added);
        append(&arguments, "%s%s%s%s", comma, name, added,
               find_outermost(tokens, ".") < tokens.count ? "..." : "");
    }
    const char *instance = pattern.kind == CXCursor_ClassTemplate
                               ? format("%s<%s>", name_of(pattern), text_of(&arguments))
                               : NULL;
    if (!instance) {
        Tokens tokens = print_declaration(pattern);
        size_t end = find_outermost(tokens, ":");
        instance = join(slice(tokens, find_outermost(tokens, name_of(pattern)),
                              end - token_is(tokens, end - 1, "final")));
    }
    return format("template <%s> struct %s<%s >", text_of(&parameters), question, instance);
}

/* Wraps the lines in the namespaces around a declaration, so that names mean what they do there. */
static const char *in_namespace_of(CXCursor declaration, const char *lines)
{
    CXCursor parent = clang_getCursorSemanticParent(declaration);
    if (parent.kind == CXCursor_Namespace)
        lines =
            format("%snamespace %s { %s }", clang_Cursor_isInlineNamespace(parent) ? "inline " : "",
                   name_of(parent), lines);
    return clang_isDeclaration(parent.kind) ? in_namespace_of(parent, lines) : lines;
}

const char *ask_for_bases(CXCursor record, size_t number)
{
    const char *derived = format("dc_derived_%zu", number),
               *question = format("dc_question_on_bases_%zu", number), *lines;
    CXCursor parent = clang_getCursorSemanticParent(record),
             pattern = clang_getCursorDefinition(clang_getSpecializedCursorTemplate(record));
    if (has_dependent_base(record) && !is_record(parent)) {
        lines = format("template <class> struct %s; %s : ::dc_bases_< ::%s%s > {}; "
                       "typedef %s< ::%s>::dc_answer dc_base_answer_%zu;",
                       question, match_template(pattern, question), derived,
                       bases_in(print_declaration(pattern)), question, derived, number);
    } else {
        /* The class's own text has no parameters left. It may name members of the class around. */
        lines = format(
            "struct %s%s%s { typedef ::dc_bases_< ::%s%s >::dc_answer dc_base_answer_%zu; };",
            question, is_record(parent) ? " : " : "",
            is_record(parent) ? full_name_of(clang_getCursorType(parent)) : "", derived,
            bases_in(print_declaration(record)), number);
    }
    return format("%stypedef %s %s; %s\n", number ? "" : preamble,
                  full_name_of(clang_getCursorType(record)), derived,
                  in_namespace_of(record, lines));
}
