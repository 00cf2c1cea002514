/* annotate.h leaves a string of three lines for each word: its name, its arguments as written, and
 * its arguments with macros expanded. This file splits the last line at its commas, as the table
 * below says for that word. Expressions stay tokens here, and libclang parses them later. */
#include "annotations.h"

#include "size_limits.h"

#include <ctype.h>
#include <string.h>

/* A form has one letter for each argument: v for a value, f for a first index, t for a type, p
 * for a path and n for a name. */
static const struct {
    const char *name, *form, *example;
} grammar[] = {
    [WORD_ARRAY] = {"DC_ARRAY", "", ""},
    [WORD_FLEXIBLE] = {"DC_FLEXIBLE", "", ""},
    [WORD_ONE] = {"DC_ONE", "", ""},
    [WORD_COUNT] = {"DC_COUNT", "v", "(n)"},
    [WORD_BYTES] = {"DC_BYTES", "v", "(n)"},
    [WORD_SECTION] = {"DC_SECTION", "fv", "(first, n)"},
    [WORD_STRING] = {"DC_STRING", "", ""},
    [WORD_UNTIL] = {"DC_UNTIL", "v", "(test)"},
    [WORD_INSIDE] = {"DC_INSIDE", "tp", "(T, member)"},
    [WORD_REF] = {"DC_REF", "", ""},
    [WORD_HOST] = {"DC_HOST", "", ""},
    [WORD_RAW] = {"DC_RAW", "", ""},
    [WORD_WHEN] = {"DC_WHEN", "v", "(test)"},
    [WORD_AS] = {"DC_AS", "t", "(T)"},
    [WORD_AS_IF] = {"DC_AS_IF", "vt", "(test, T)"},
    [WORD_CAPACITY] = {"DC_CAPACITY", "v", "(n)"},
    [WORD_RESERVE] = {"DC_RESERVE", "v", "(n)"},
    [WORD_ALIGN] = {"DC_ALIGN", "v", "(bytes)"},
    [WORD_IN] = {"DC_IN", "", ""},
    [WORD_OUT] = {"DC_OUT", "", ""},
    [WORD_SCRATCH] = {"DC_SCRATCH", "", ""},
    [WORD_RESIDENT] = {"DC_RESIDENT", "", ""},
    [WORD_RAW_IF] = {"DC_RAW_IF", "v", "(test)"},
    [WORD_TAGGED] = {"DC_TAGGED", "v", "(mask)"},
    [WORD_WAS] = {"DC_WAS", "n", "(name)"},
    [WORD_FIELD] = {"DC_FIELD", "p", "(T, member, words)"},
    [WORD_GENERATE] = {"DC_GENERATE", "", "(T)"},
    [WORD_BITWISE] = {"DC_BITWISE", "", "(T)"},
    [WORD_DEFAULT] = {"DC_DEFAULT", "", "(T, words)"},
};

const char *word_name(WordKind kind)
{
    return grammar[kind].name;
}

bool is_extent(WordKind kind)
{
    return kind >= WORD_ONE && kind <= WORD_RAW;
}

bool has_extent(const List *words)
{
    foreach (const Word, word, *words)
        if (is_extent(word->kind))
            return true;
    return false;
}

bool is_unfollowed(WordKind kind)
{
    return kind >= WORD_REF && kind <= WORD_RAW;
}

const char *path_text(const List *path)
{
    Text text = {0};
    foreach (const char, step, *path)
        append(&text, "%s%s", text.length && *step != '[' ? "." : "", step);
    return text_of(&text);
}

Tokens type_argument(Tokens tokens, size_t at)
{
    if (!among(tokens.items[at].text, "DC_UP DC_CONTEXT") || !token_is(tokens, at + 1, "("))
        return (Tokens){0};
    return slice(tokens, at + 2, closing_bracket(tokens, at + 1));
}

static bool parse_path(Tokens tokens, List *path)
{
    for (size_t at = 0; at < tokens.count && tokens.items[at].is_name; at++) {
        push(path, tokens.items[at++].text);
        for (; token_is(tokens, at, "[") && token_is(tokens, at + 2, "]"); at += 3) {
            if (!isdigit((unsigned char)*tokens.items[at + 1].text))
                return false;
            push(path, format("[%s]", tokens.items[at + 1].text));
        }
        if (!token_is(tokens, at, "."))
            return at == tokens.count;
    }
    return false;
}

static bool parse_arguments(Word *word, Tokens tokens)
{
    size_t at = 0;
    for (const char *form = grammar[word->kind].form; *form; form++) {
        size_t end = *form == 't' ? end_of_type(tokens, at) : next_comma(tokens, at);
        Tokens argument = slice(tokens, at, end);
        if (!argument.count || (*form == 'p' && !parse_path(argument, &word->path)))
            return false;
        if (*form == 'n' && (argument.count > 1 || !argument.items[0].is_name))
            return false;
        if (*form == 'n')
            word->name = argument.items[0].text;
        else if (*form != 'p')
            *(*form == 'v' ? &word->value : *form == 'f' ? &word->first : &word->type) = argument;
        at = end + 1;
    }
    return at == 0 ? tokens.count == 0 : at == tokens.count + 1;
}

/* Statements and lone brackets must not reach libclang, which would then misread the annotations
 * after this one. */
static const char *syntax_problem(Tokens tokens, const char *name)
{
    if (!balanced(tokens))
        return format("the brackets in %s don't match", name);
    for (size_t at = 0; at < tokens.count; at++)
        if (among(tokens.items[at].text, "; # \\") ||
            (token_is(tokens, at, "{") && (!at || token_is(tokens, at - 1, "("))))
            return format("%s takes expressions, and '%s' has no place in one; move statements "
                          "into an inline function",
                          name, tokens.items[at].text);
    return NULL;
}

static void add_word(const Word *pattern, Tokens arguments, List *words)
{
    Word *word = NEW(Word);
    *word = *pattern;
    const char *name = word_name(word->kind);
    word->problem = syntax_problem(arguments, name);
    if (!word->problem && !parse_arguments(word, arguments))
        word->problem = format("malformed %s; write %s%s", name, name, grammar[word->kind].example);
    push(words, word);
}

static bool find_word(const char *text, Word *word)
{
    word->counted_by = starts_with(text, "counted_by\n");
    word->kind = WORD_COUNT;
    for (WordKind kind = WORD_ONE; kind <= WORD_DEFAULT; kind++) {
        if (starts_with(text, word_name(kind)) && text[strlen(word_name(kind))] == '\n') {
            word->kind = kind;
            return true;
        }
    }
    return word->counted_by;
}

const char *annotation_arguments(const char *text)
{
    const char *end = find_word(text, &(Word){0}) ? strchr(strchr(text, '\n') + 1, '\n') : NULL;
    return end ? end + 1 : NULL;
}

void parse_annotation(const char *text, Location where, const char *scope, List *words)
{
    const char *arguments = annotation_arguments(text);
    if (!arguments)
        return;
    const char *written = strchr(text, '\n') + 1;
    Word word = {.where = where, .scope = scope};
    word.written = copy_text(written, (size_t)(arguments - 1 - written));
    find_word(text, &word);
    if (strlen(arguments) > MAX_EXPRESSION_LENGTH) {
        word.problem = format("%s is longer than %d characters with its macros expanded; move the "
                              "expression into an inline function",
                              word_name(word.kind), MAX_EXPRESSION_LENGTH);
        push(words, memcpy(NEW(Word), &word, sizeof word));
        return;
    }
    /* A former name is taken as written, since a macro may now map it to the new one. */
    Tokens tokens = tokenize(word.kind == WORD_WAS ? word.written : arguments);
    for (size_t at = 0, end; at <= tokens.count; at = end + 1) {
        end = word.kind == WORD_COUNT ? next_comma(tokens, at) : tokens.count;
        add_word(&word, slice(tokens, at, end), words);
    }
}
