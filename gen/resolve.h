/* Decides which annotation applies to each dimension of a member. */
#ifndef DCGEN_RESOLVE_H
#define DCGEN_RESOLVE_H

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

Resolved resolve_member(const Model *model, Member *member);
Dimension *dimension_at(const Resolved *resolved, size_t index);
/* The complete type that a word names. NULL after an error. */
const Type *type_named_by(const Model *model, Member *member, const Word *word);

#endif
