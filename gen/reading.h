/* Gathers what is said about a member, and settles which word wins: a DC_FIELD, then its own
 * annotation, then its typedef's, then a DC_DEFAULT. */
#ifndef DCGEN_READING_H
#define DCGEN_READING_H

#include "model.h"

typedef struct {
    const Type *type; /* a pointer or an array, or else what is innermost */
    bool declared;    /* no DC_AS has replaced it */
    bool constant;    /* a typedef's DC_IN covers it */
    Said extent, capacity;
} Dimension;

typedef struct {
    Member *member;
    List dimensions; /* outermost first; the last is what is innermost */
    Said when, as, align, direction;
    List choices;    /* of Said */
    Embedding inner; /* for a struct that it holds by value */
} Reading;

Reading read_member(const Model *model, Member *member);
Dimension *dimension_at(const Reading *reading, size_t index);
/* The complete type that a word names. NULL after an error. */
const Type *type_named_by(const Model *model, Member *member, const Word *word);

#endif
