/* The members that an annotation in one struct can name, indexed for the search for a count. */
#ifndef DCGEN_SUGGEST_SIBLINGS_H
#define DCGEN_SUGGEST_SIBLINGS_H

#include "model.h"
#include "names.h"

typedef struct Sibling {
    const Field *field;
    Name name;
    const char *comment;                 /* "" if it has none */
    bool is_own;                         /* not of a struct around this one */
    const struct Sibling *neighbours[2]; /* declared just before and after it, or NULL */
    /* Of an integer. */
    List readings;
    List named_pointers;    /* the Siblings that it is named after */
    bool sounds_like_count; /* or like a dimension, of anything */
    /* Of a pointer. */
    bool has_named_count; /* some integer is named after it */
} Sibling;

typedef struct {
    const Program *program;
    const Record *record;
    List integers, pointers; /* a flexible array counts as a pointer */
    Map by_name;
    List uncounted;    /* its own pointers that may be arrays, and have no named count */
    List row_lengths;  /* Fields such as `lengths`, which may count the rows of another */
    Map by_plain_name; /* lists of pointers */
    Map by_subject;    /* lists of integers, by the stem of what they measure */
} Siblings;

Siblings *siblings_in(const Program *program, const Table *table);
bool is_integer(const Sibling *sibling);
bool are_neighbours(const Sibling *a, const Sibling *b);
/* Its reading that has no subject, as `count` has, or NULL. */
const Reading *bare_reading(const Sibling *integer);
/* Its best reading whose subject is the pointer, or NULL. */
const Reading *reading_for(const Sibling *integer, const Sibling *pointer);
/* The struct's own pointer of the same type whose plain name is `prefix` and then one of `words`,
 * or NULL. Without any words it is just `prefix`. */
const Sibling *pointer_like(const Siblings *siblings, const Sibling *pointer, const char *prefix,
                            const char *words);

#endif
