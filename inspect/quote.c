#include "quote.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

enum { REPLACEMENT = 0xfffd, LAST_CHARACTER = 0x10ffff, FIRST_PAIRED = 0x10000 };
enum { HIGH_SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00, LAST_SURROGATE = 0xdfff };

/* All but plain ASCII is escaped, so that no string can steer the terminal that shows it. */
void print_character(uint32_t code_point)
{
    if (code_point > LAST_CHARACTER ||
        (code_point >= HIGH_SURROGATE && code_point <= LAST_SURROGATE))
        code_point = REPLACEMENT;
    if (code_point >= FIRST_PAIRED)
        printf("\\u%04x\\u%04x", HIGH_SURROGATE + ((code_point - FIRST_PAIRED) >> 10),
               LOW_SURROGATE + (code_point & 0x3ff));
    else if (code_point < ' ' || code_point > '~')
        printf("\\u%04x", code_point);
    else
        printf("%s%c", code_point == '"' || code_point == '\\' ? "\\" : "", (char)code_point);
}

void print_quoted(const char *text, size_t bytes)
{
    static const char *locale;
    locale = locale ? locale : setlocale(LC_CTYPE, "C.UTF-8");
    putchar('"');
    for (size_t at = 0; at < bytes;) {
        wchar_t character = 0;
        int length = mbtowc(&character, text + at, bytes - at);
        if (length < 0)
            (void)!mbtowc(NULL, NULL, 0);
        print_character(length < 0 ? REPLACEMENT : (uint32_t)character);
        at += length > 0 ? (size_t)length : 1;
    }
    putchar('"');
}
