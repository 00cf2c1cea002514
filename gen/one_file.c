/* Finds the #include by reading the text. The preprocessor can't be asked, since it would go on
 * into the rest of the file, which needs the header that is yet to be written. So this knows only
 * comments, literals, how conditionals nest, and `#if 0`. */
#include "one_file.h"

#include "annotations.h"
#include "files.h"

#include <ctype.h>
#include <string.h>

/* R"delimiter( ... )delimiter", from its first quote. */
static const char *end_of_raw_string(const char *quote)
{
    const char *closing = format(")%.*s\"", (int)strcspn(quote + 1, "(\n"), quote + 1);
    const char *end = strstr(quote, closing);
    return end ? end + strlen(closing) : quote + 1;
}

/* A literal or a // comment ends with its line at the latest, unless a backslash continues that. */
static const char *find_in_line(const char *at, char wanted)
{
    for (; *at && *at != '\n' && *at != wanted; at++)
        if (*at == '\\' && at[1] && (wanted != '\n' || strchr("\r\n", at[1])))
            at += starts_with(at, "\\\r\n") ? 2 : 1;
    return at;
}

/* The end of the comment, literal, name or number at `at`, or else of that one character. */
static const char *end_of_token(const char *at)
{
    const char *end = at + 1;
    if (starts_with(at, "/*"))
        return (end = strstr(at + 2, "*/")) ? end + 2 : at + strlen(at);
    if (starts_with(at, "//"))
        return find_in_line(at, '\n');
    if (*at == '"' || *at == '\'') {
        end = find_in_line(end, *at);
        return end + (*end == *at);
    }
    if (!is_name_character(*at))
        return end;
    while (is_name_character(*end) || (*end == '\'' && isdigit((unsigned char)*at)))
        end++;
    bool is_raw = *end == '"' && among(copy_text(at, (size_t)(end - at)), "R u8R uR UR LR");
    return is_raw ? end_of_raw_string(end) : end;
}

/* The text with spaces for its comments and for literals that span lines. Nothing else moves. */
static const char *without_comments(const char *text)
{
    char *code = copy_text(text, strlen(text));
    if (starts_with(code, "\xEF\xBB\xBF"))
        memset(code, ' ', 3);
    for (char *at = code; *at;) {
        size_t length = (size_t)(end_of_token(at) - at);
        bool is_blanked = length > 1 && (*at == '/' || memchr(at, '\n', length));
        for (; length--; at++)
            if (is_blanked && *at != '\n')
                *at = ' ';
    }
    return code;
}

static bool includes(const char *directive, const char *header_name)
{
    const char *open = strpbrk(directive, "\"<");
    return open && equal(file_name_of(copy_text(open + 1, strcspn(open + 1, "\">"))), header_name);
}

static Location locate(const char *path, const char *code, const char *place)
{
    Location where = {path, 1, 1};
    for (; code < place; code++)
        where = *code == '\n' ? (Location){path, where.line + 1, 1}
                              : (Location){path, where.line, where.column + 1};
    return where;
}

static const char *find_annotation(const char *code)
{
    for (const char *end; *code; code = end) {
        end = end_of_token(code);
        for (WordKind kind = WORD_ONE; starts_with(code, "DC_") && kind <= WORD_DEFAULT; kind++)
            if (equal(word_name(kind), copy_text(code, (size_t)(end - code))))
                return code;
    }
    return NULL;
}

static const OneFile *cut(const char *path, const char *text, const char *code, const char *include,
                          size_t open_conditionals)
{
    OneFile *file = NEW(OneFile);
    Text leading = {0};
    append(&leading, "%.*s\n", (int)(include - code), text);
    while (open_conditionals--)
        append(&leading, "#endif\n");
    const char *late = find_annotation(include);
    *file = (OneFile){leading.bytes, locate(path, code, include),
                      late ? locate(path, code, late) : NOWHERE};
    return file;
}

const OneFile *read_one_file(const char *path, const char *header_name)
{
    const char *text = read_file(path), *code = text ? without_comments(text) : NULL;
    size_t depth = 0, disabled_depth = 0; /* of conditionals, and of the outermost `#if 0` */
    for (const char *at = code; at; at = strchr(at, '\n'), at += at != NULL) {
        at += strspn(at, " \t");
        if (*at != '#')
            continue;
        const char *directive = copy_text(at + 1, strcspn(at + 1, "\r\n"));
        Tokens tokens = tokenize(directive);
        const char *keyword = tokens.count ? tokens.items[0].text : "";
        if (among(keyword, "if ifdef ifndef")) {
            depth++;
            if (!disabled_depth && tokens.count == 2 && token_is(tokens, 1, "0"))
                disabled_depth = depth;
        } else if (among(keyword, "else elif endif") && depth) {
            disabled_depth = disabled_depth == depth ? 0 : disabled_depth;
            depth -= equal(keyword, "endif");
        } else if (equal(keyword, "include") && !disabled_depth &&
                   includes(directive, header_name)) {
            return cut(path, text, code, at, depth);
        }
    }
    return NULL;
}
