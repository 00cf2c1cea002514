/* A libFuzzer target for the parser of annotations. */
#include "annotations.h"

#include <assert.h>
#include <string.h>

/* Tokens are joined for the compiler to read, so joining must keep each as it is. */
static void check_tokens(Tokens tokens)
{
    assert(balanced(tokens));
    Tokens again = tokenize(join(tokens));
    assert(again.count == tokens.count);
    for (size_t at = 0; at < tokens.count; at++) {
        assert(equal(again.items[at].text, tokens.items[at].text));
        assert(type_argument(tokens, at).count < tokens.count);
    }
}

static void check_word(const Word *word)
{
    assert(word->kind >= WORD_ONE && word->kind <= WORD_DEFAULT);
    if (word->problem) {
        assert(strstr(word->problem, word_name(word->kind)));
        return;
    }
    const char *name = word_name(word->kind);
    assert(!word->type.count == !among(name, "DC_INSIDE DC_AS DC_AS_IF"));
    assert(!*path_text(&word->path) == !among(name, "DC_INSIDE DC_FIELD"));
    assert(!word->first.count == (word->kind != WORD_SECTION));
    assert(next_comma(word->value, 0) == word->value.count);
    check_tokens(word->value);
    check_tokens(word->first);
    check_tokens(word->type);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    List words = {0};
    const char *text = copy_text((const char *)data, size);
    parse_annotation(text, NOWHERE, "", &words);
    assert(!words.count == !annotation_arguments(text));
    foreach (const Word, word, words)
        check_word(word);
    release_memory();
    return 0;
}
