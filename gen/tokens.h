/* The tokens of an annotation's arguments, which the preprocessor has already been through. */
#ifndef DCGEN_TOKENS_H
#define DCGEN_TOKENS_H

#include "util.h"

typedef struct {
    const char *text;
    bool is_name;
    bool spaced; /* white space comes before it */
} Token;

typedef struct {
    const Token *items;
    size_t count;
} Tokens;

bool is_name_character(char c);
Tokens tokenize(const char *text);
Tokens slice(Tokens tokens, size_t begin, size_t end);
/* False past either end. */
bool token_is(Tokens tokens, size_t at, const char *text);
/* A name that is looked up in scope: not one after `.`, `->` or `::`. */
bool is_free_name(Tokens tokens, size_t at);
/* The bracket that closes the one at `open`, or tokens.count. */
size_t closing_bracket(Tokens tokens, size_t open);
/* The first comma outside brackets from `from` on, or tokens.count. */
size_t next_comma(Tokens tokens, size_t from);
/* Likewise, but a C++ type may hold commas between its angle brackets. */
size_t end_of_type(Tokens tokens, size_t from);
bool balanced(Tokens tokens);
const char *join(Tokens tokens);

#endif
