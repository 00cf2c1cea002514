/* A member's type as a list of pointers and arrays, and the words that have been placed on them. */
#ifndef DCGEN_DIMENSIONS_H
#define DCGEN_DIMENSIONS_H

#include "model.h"

typedef struct {
    const Type *type;    /* a pointer or an array, or else what is innermost */
    bool declared;       /* no DC_AS has replaced it */
    bool constant;       /* a typedef's DC_IN applies to it */
    const Type *integer; /* what was declared, if annotations made an integer this pointer */
    ScopedWord extent;
    ScopedWord capacity; /* a DC_CAPACITY or a DC_RESERVE */
} Dimension;

typedef struct {
    Member *member;
    bool is_cxx;     /* there DC_HOST may stand on any member */
    List dimensions; /* outermost first; the last is what is innermost */
    ScopedWord when, as, align, direction, resident, raw_if, tagged;
    List choices;    /* the DC_AS_IFs, as ScopedWords */
    Embedding inner; /* for a struct that it holds by value */
} Resolved;

Dimension *dimension_at(const Resolved *resolved, size_t index);
size_t innermost(const Resolved *resolved);
/* The index of the first pointer from there on, or else that of the innermost dimension. */
size_t next_pointer(const Resolved *resolved, size_t from);
size_t pointers_after(const Resolved *resolved, size_t from);
/* The index of the dimension from which the list's words apply. */
size_t start_of(const Resolved *resolved, const WordList *list);
/* May the first DC_COUNT be the length of a flexible array? */
bool takes_length(const Resolved *resolved);
/* No extent word may follow this one, which may be NULL. */
bool ends_levels(const Word *word);

#endif
