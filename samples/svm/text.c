#include "text.h"
#include "sample.h"
#include <errno.h>
#include <iconv.h>
#include <stdbool.h>
#include <string.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

/* All of these strings have a zero after their last byte. */
static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static char *read_bytes(FILE *file, size_t *size, const char **why)
{
    char *bytes = NULL, chunk[BUFSIZ];
    FILE *memory = open_memstream(&bytes, size);
    EXPECT(memory != NULL);
    while (!feof(file) && !ferror(file)) {
        size_t got = fread(chunk, 1, sizeof chunk, file);
        *why = ferror(file) ? strerror(errno) : NULL;
        EXPECT(fwrite(chunk, 1, got, memory) == got);
    }
    EXPECT(fclose(memory) == 0);
    return bytes;
}

static bool is_compressed(const char *bytes)
{
    static const char *const signatures[] = {"\037\213", "BZh", "\3757zXZ", "PK\3\4", "(\265/\375"};
    for (size_t i = 0; i < LENGTH(signatures); i++)
        if (starts_with(bytes, signatures[i]))
            return true;
    return false;
}

/* Replaces `*bytes` with UTF-8. */
static bool decode_utf16(char **bytes, size_t *size)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if (converter == (iconv_t)-1)
        return false;
    size_t room = 2 * *size;
    char *text = allocate(room + 1, 1), *from = *bytes, *to = text;
    bool decoded = iconv(converter, &from, size, &to, &room) != (size_t)-1;
    iconv_close(converter);
    free(*bytes);
    *bytes = text;
    *size = to - text;
    return decoded;
}

static void make_plain(char *text)
{
    static const struct {
        const char *saved;
        char plain;
    } forms[] = {
        {"\r\r\n", '\n'},                                /* CRLF, converted twice */
        {"\r\n", '\n'},   {"\r", '\n'}, {"\u00a0", ' '}, /* no-break space */
        {"\ufeff", ' '}, /* a byte-order mark; files that were joined have several */
        {"\032", ' '},   /* Ctrl-Z, the end of a DOS file */
        {"\u2212", '-'}, /* the typographer's minus */
    };
    char *to = text;
    while (*text) {
        size_t i = 0;
        while (i < LENGTH(forms) &&
               (*text != *forms[i].saved || !starts_with(text, forms[i].saved)))
            i++;
        *to++ = i < LENGTH(forms) ? forms[i].plain : *text;
        text += i < LENGTH(forms) ? strlen(forms[i].saved) : 1;
    }
    *to = '\0';
}

static const char *decode(char **bytes, size_t size)
{
    if (is_compressed(*bytes))
        return "this file is compressed; unpack it first";
    bool is_utf16 = starts_with(*bytes, "\xff\xfe") || starts_with(*bytes, "\xfe\xff");
    if (is_utf16 && !decode_utf16(bytes, &size))
        return "this file starts as UTF-16 but can't be decoded; save it as UTF-8";
    if (strlen(*bytes) != size)
        return "this file holds zero bytes, so it is not plain text; save it as UTF-8";
    make_plain(*bytes);
    return NULL;
}

char *read_text(FILE *file, const char **why)
{
    size_t size;
    *why = NULL;
    char *text = read_bytes(file, &size, why);
    if (!*why)
        *why = decode(&text, size);
    if (!*why)
        return text;
    free(text);
    return NULL;
}
