/* What a member's name says: of an integer, what it measures; of a pointer, what it leads to. */
#ifndef DCGEN_SUGGEST_NAMES_H
#define DCGEN_SUGGEST_NAMES_H

#include "util.h"

/* Better evidence for the elements in use comes first. */
typedef enum {
    MEASURE_COUNT,  /* n_items */
    MEASURE_LENGTH, /* items_len */
    MEASURE_BYTES,  /* items_bytes */
    MEASURE_SIZE,   /* items_size: elements or bytes */
    MEASURE_ROOM    /* max_items */
} Measure;

typedef struct {
    List words;        /* in lower case, without a prefix such as the m of mFaces */
    const char *plain; /* those words, joined */
    const char *whole; /* likewise, with the prefix */
} Name;

/* One way to read an integer's name. */
typedef struct {
    Measure measure;
    const char *subject; /* what it measures, in the form of Name.plain; "" for `count` alone */
} Reading;

Name split_name(const char *name);
/* The words from `first` up to `end`, joined. */
const char *join_words(const Name *name, size_t first, size_t end);
bool ends_in_word(const Name *name, const char *words);
bool has_word(const Name *name, const char *words);
List readings_of(const Name *integer);
bool is_plural(const Name *name);
/* The same for a noun's singular and its plural. */
const char *stem_of(const char *noun);
char *lower_case(const char *text);

#endif
