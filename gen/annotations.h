/* Parses annotations. A word is one of them, such as DC_COUNT(n) or DC_IN. */
#ifndef DCGEN_ANNOTATIONS_H
#define DCGEN_ANNOTATIONS_H

#include "diagnostics.h"
#include "tokens.h"

typedef enum {
    /* Array dimensions, which have no annotation of their own. */
    WORD_ARRAY,
    WORD_FLEXIBLE,
    /* Extent words. */
    WORD_ONE,
    WORD_COUNT,
    WORD_BYTES,
    WORD_SECTION,
    WORD_STRING,
    WORD_UNTIL,
    WORD_INSIDE,
    WORD_REF,
    WORD_HOST,
    WORD_RAW,
    /* Modifiers. */
    WORD_WHEN,
    WORD_AS,
    WORD_AS_IF,
    WORD_CAPACITY,
    WORD_RESERVE,
    WORD_ALIGN,
    WORD_IN,
    WORD_OUT,
    WORD_SCRATCH,
    WORD_RESIDENT,
    WORD_RAW_IF,
    WORD_TAGGED,
    WORD_WAS,
    /* The first word of a directive. */
    WORD_FIELD,
    WORD_GENERATE,
    WORD_BITWISE,
    WORD_DEFAULT
} WordKind;

typedef struct {
    WordKind kind;
    Location where;
    const char *scope;   /* the C++ scope that it stands in, as "a::b::" */
    const char *written; /* all arguments, before macros were expanded; of a line, its type */
    Tokens value;        /* the count, test, alignment or mask */
    Tokens first;        /* of a DC_SECTION */
    Tokens type;
    List path;           /* of DC_INSIDE and DC_FIELD: names, and subscripts as "[2]" */
    const char *name;    /* of a DC_WAS */
    bool counted_by;     /* it comes from a counted_by attribute */
    bool implied;        /* nobody wrote it: it describes a standard container */
    const char *problem; /* it is malformed, and this says how */
} Word;

/* `text` is the word's name, its written arguments and its expanded arguments, a line each. Adds
 * nothing for another tool's annotation, and one word for each count of a DC_COUNT. */
void parse_annotation(const char *text, Location where, const char *scope, List *words);
/* The last line of `text`, or NULL for another tool's annotation. */
const char *annotation_arguments(const char *text);

/* If DC_UP(T) or DC_CONTEXT(T) starts at `at`, T. Otherwise no tokens. */
Tokens type_argument(Tokens tokens, size_t at);

const char *word_name(WordKind kind);
const char *path_text(const List *path);
bool is_extent(WordKind kind);
bool has_extent(const List *words);
/* DC_REF, DC_HOST and DC_RAW. */
bool is_unfollowed(WordKind kind);

#endif
