/* A comment is cut into names, numbers and single marks. A size is an expression of the struct's
 * integers that stands where only a size would:
 *
 *     [n + 1]      (nbody x 3)      of length n      array of n ...      n entries      n in size
 *
 * Comments are prose, so anything less clear counts for nothing: a second size that differs, a
 * bound such as "at most n", or a term that is no member. */
#include "comments.h"

#include <string.h>

/* ---- Words ---- */

/* Comment marks, quotes and the commands of Doxygen are left out. */
static List words_in(const char *comment)
{
    List words = {0};
    bool line_start = true;
    for (const char *at = comment; *at;) {
        size_t length = 0;
        while (is_name_character(at[length]))
            length++;
        bool is_mark = strchr(" \t\r\n`'\"#@\\$", *at) || starts_with(at, "*/") ||
                       (line_start && strchr("/*!<:", *at)) ||
                       (at > comment && starts_with(at - 1, "*/"));
        const char *word = copy_text(at, length ? length : 1);
        bool is_command = at > comment && strchr("@\\", at[-1]) && among(word, "a c p e ref brief");
        if (!is_mark && !is_command)
            push(&words, word);
        line_start = *at == '\n' || (line_start && is_mark);
        at += length ? length : 1;
    }
    return words;
}

static const char *word_at(const List *words, size_t at)
{
    return at < words->count ? words->items[at] : "";
}

/* False past either end. */
static bool word_is(const List *words, size_t at, const char *choices)
{
    return at < words->count && among(lower_case(words->items[at]), choices);
}

bool comment_says(const Sibling *sibling, const char *phrases)
{
    Text text = {0};
    append(&text, " ");
    foreach (const char, word, words_in(sibling->comment))
        if (is_name_character(*word))
            append(&text, "%s ", lower_case(word));
    for (const char *end; (end = strchr(phrases, ',')); phrases = end + 1)
        if (strstr(text.bytes, format(" %.*s ", (int)(end - phrases), phrases)))
            return true;
    return false;
}

/* ---- Expressions ---- */

typedef struct {
    const Siblings *siblings;
    List words;
    size_t at;
    const Sibling *member; /* the last that was read */
    size_t terms;
    bool has_constant;
    bool has_unknown; /* a term was neither a member nor a constant */
} Parser;

static bool read_sum(Parser *parser, Text *out);

static bool is_constant(const Parser *parser, const char *word)
{
    const Program *program = parser->siblings->program;
    return (*word && !word[strspn(word, "0123456789")]) ||
           (map_get(&program->macros, word) && !equal(word, lower_case(word)) &&
            !equal(word, "NULL"));
}

static bool read_term(Parser *parser, Text *out)
{
    enum { MOST_TERMS = 32 };
    const char *word = word_at(&parser->words, parser->at++);
    const Sibling *member = map_get(&parser->siblings->by_name, word);
    if (++parser->terms > MOST_TERMS)
        return false;
    append(out, "%s", word);
    if (equal(word, "(")) {
        bool closed = read_sum(parser, out) && word_is(&parser->words, parser->at++, ")");
        append(out, ")");
        return closed;
    }
    if (member && is_integer(member))
        parser->member = member;
    else if (is_constant(parser, word))
        parser->has_constant = true;
    else
        parser->has_unknown = true;
    return is_name_character(*word);
}

static bool read_sum(Parser *parser, Text *out)
{
    while (read_term(parser, out)) {
        if (!word_is(&parser->words, parser->at, "+ - * /") ||
            word_is(&parser->words, parser->at + 1, "by"))
            return true;
        append(out, " %s ", word_at(&parser->words, parser->at++));
    }
    return false;
}

/* Reads "a", "a x b", "a-by-b", or the inside of "shape (a, b)". Gives no dimensions if the words
 * are no expression. */
static List read_dimensions(Parser *parser)
{
    List dimensions = {0};
    bool is_tuple = word_is(&parser->words, parser->at - 1, "(") &&
                    (parser->at == 1 ||
                     word_is(&parser->words, parser->at - 2, "shape size dim dims dimensions"));
    for (;;) {
        Text text = {0};
        if (!read_sum(parser, &text))
            return (List){0};
        push(&dimensions, text.bytes);
        const List *words = &parser->words;
        parser->at += word_is(words, parser->at, ",") && word_is(words, parser->at + 1, ")");
        if (word_is(words, parser->at, "-") && word_is(words, parser->at + 2, "-"))
            parser->at += 3;
        else if (word_is(words, parser->at, "]") && word_is(words, parser->at + 1, "["))
            parser->at += 2;
        else if (word_is(words, parser->at, "x by times") ||
                 (is_tuple && word_is(words, parser->at, ",") &&
                  !word_is(words, parser->at + 1, "y j")))
            parser->at++;
        else
            return dimensions;
    }
}

/* Reads "[0..n-1]" from its bracket on, and gives the n. */
static const char *read_subscripts(const Siblings *siblings, const List *words, size_t at,
                                   const Sibling *pointer)
{
    const char *before = word_at(words, at - 1);
    if (!word_is(words, at, "[") || !word_is(words, at + 1, "0") || !word_is(words, at + 2, ".") ||
        (at && !equal(before, pointer->field->name)))
        return NULL;
    for (at += 2; word_is(words, at, ".");)
        at++;
    const Sibling *count = map_get(&siblings->by_name, word_at(words, at));
    return count && is_integer(count) && word_is(words, at + 1, "-") &&
                   word_is(words, at + 2, "1") && word_is(words, at + 3, "]") &&
                   !word_is(words, at + 4, "[")
               ? count->field->name
               : NULL;
}

/* ---- Where a size may stand ---- */

static const char size_words[] = "size length len dimension dimensions dim shape count";
static const char element_words[] = "elements entries items values bytes ints integers floats "
                                    "doubles pointers structs structures";

/* "size n", "length is n", "size: n", "size is given by n". */
static bool follows_size_word(const List *words, size_t at)
{
    while (word_is(words, at - 1, "is = : by in given specified stored defined"))
        at--;
    return word_is(words, at - 1, size_words) ||
           (word_is(words, at - 1, "of") && word_is(words, at - 2, "size length") &&
            word_is(words, at - 3, "a"));
}

/* In "x[n]" or "x [n]", n is a size only if x is the pointer. */
static bool is_in_brackets(const Parser *parser, size_t first, const Sibling *pointer)
{
    const List *words = &parser->words;
    const Sibling *before = map_get(&parser->siblings->by_name, word_at(words, first - 2));
    return word_is(words, first - 1, "[") && word_is(words, parser->at, "]") &&
           (!before || before == pointer) && !word_is(words, parser->at + 1, "= is");
}

/* Is the expression that the parser has just read, from `first` on, marked as a size? */
static bool is_size(const Parser *parser, size_t first, size_t dimensions, const Sibling *pointer)
{
    const List *words = &parser->words;
    size_t end = parser->at;
    if (follows_size_word(words, first) || is_in_brackets(parser, first, pointer))
        return true;
    /* The other forms are also ordinary English, as in "array of type names". */
    if (parser->terms == 1 && (!parser->member || !parser->member->sounds_like_count))
        return false;
    bool is_product = dimensions > 1 || word_is(words, first + 1, "*");
    bool starts = !first || word_is(words, first - 1, "( , : ; ."),
         ends = end == words->count || word_is(words, end, ") ; .");
    return (starts && ends &&
            (is_product || (word_is(words, first - 1, "(") && end + 1 == words->count))) ||
           (dimensions > 1 && word_is(words, end, "array matrix")) ||
           (word_is(words, first - 1, "of") &&
            word_is(words, first - 2, "array list vector table")) ||
           (word_is(words, end, element_words) &&
            !word_is(words, first - 1, "of the first last")) ||
           (word_is(words, end, "in") && word_is(words, end + 1, "size length")) ||
           word_is(words, end, "long");
}

static bool is_hedged(const List *words, size_t first, size_t end)
{
    static const char bounds[] = "least most to max maximum min minimum < > each per every than";
    for (size_t back = 1; back <= 4 && !word_is(words, first - back, "( [ ; ."); back++)
        if (word_is(words, first - back, bounds) &&
            (back == 1 || !word_is(words, first - back, "to")))
            return true;
    end += word_is(words, end, element_words);
    return word_is(words, end, "or per each plus minus ^ [ < >") ||
           (word_is(words, end, ",") && word_is(words, end + 1, "or"));
}

static bool same_dimensions(const List *a, const List *b)
{
    for (size_t i = 0; i < a->count && a->count == b->count; i++)
        if (!equal(a->items[i], b->items[i]))
            return false;
    return a->count == b->count;
}

StatedSize size_in_comment(const Siblings *siblings, const Sibling *pointer)
{
    StatedSize size = {0};
    List words = words_in(pointer->comment);
    for (size_t first = 0; first < words.count; first++) {
        const char *subscripts = read_subscripts(siblings, &words, first, pointer);
        if (subscripts && !size.dimensions.count)
            push(&size.dimensions, subscripts);
        Parser parser = {.siblings = siblings, .words = words, .at = first};
        List dimensions = read_dimensions(&parser);
        if (!dimensions.count || !is_size(&parser, first, dimensions.count, pointer))
            continue;
        if (parser.has_unknown || !parser.member) {
            size.is_unclear |= parser.terms > 1 &&
                               (parser.member || (parser.has_constant && dimensions.count > 1));
        } else if (is_hedged(&words, first, parser.at) ||
                   (size.dimensions.count && !same_dimensions(&size.dimensions, &dimensions))) {
            size.is_unclear = true;
        } else {
            size.dimensions = dimensions;
            size.in_bytes |= word_is(&words, parser.at + word_is(&words, parser.at, "in"), "bytes");
        }
        first = parser.at - 1;
    }
    const Type *element = pointer->field->type->element;
    bool of_numbers = element->kind == TYPE_INTEGER || element->kind == TYPE_FLOAT;
    if (of_numbers && (size.dimensions.count == 0 || !strchr(size.dimensions.items[0], '*')) &&
        size.dimensions.count < 2)
        size.is_unclear |=
            comment_says(pointer, "pairs,triples,triplets,interleaved,xyz,x y z,components "
                                  "per,values per,floats per,2 per,3 per,4 per,two per,three per,");
    if (size.is_unclear)
        size.dimensions = (List){0};
    return size;
}

/* ---- An integer's comment ---- */

/* Does the pointer's name stand at `at`, as the end of a phrase? "Length of name table" is not
 * about `name`. */
static bool names_pointer(const List *words, size_t at, const Sibling *pointer)
{
    at += word_is(words, at, "the");
    at += word_is(words, at, "*");
    at += word_is(words, at, "array buffer") && !equal(word_at(words, at), pointer->field->name);
    if (!equal(word_at(words, at++), pointer->field->name))
        return false;
    at += word_is(words, at, "array buffer list field member");
    return at == words->count || word_is(words, at, ". , ; ( [") ||
           (word_is(words, at, "in") && word_is(words, at + 1, "bytes"));
}

bool comment_measures(const Sibling *integer, const Sibling *pointer, Measure *measure)
{
    if (!strstr(integer->comment, pointer->field->name))
        return false;
    List words = words_in(integer->comment);
    size_t at = word_is(&words, 0, "the");
    at += word_is(&words, at, "total");
    bool is_number = word_is(&words, at, "number count");
    if (!is_number && !word_is(&words, at, "length size"))
        return false;
    *measure = is_number                       ? MEASURE_COUNT
               : word_is(&words, at, "length") ? MEASURE_LENGTH
                                               : MEASURE_SIZE;
    at += 1 + 2 * (word_is(&words, at + 1, "in") && word_is(&words, at + 2, "bytes"));
    if (!word_is(&words, at++, "of"))
        return false;
    if (is_number && word_is(&words, at, element_words) && word_is(&words, at + 1, "in of")) {
        *measure = word_is(&words, at, "bytes") ? MEASURE_BYTES : MEASURE_COUNT;
        at += 2;
    }
    /* "... the buffer at data", or "... the array pointed to by data". */
    for (size_t later = at; later < at + 5 && !word_is(&words, later, ". , ; ("); later++)
        if (word_is(&words, later, "at by") && names_pointer(&words, later + 1, pointer))
            return true;
    return names_pointer(&words, at, pointer);
}
