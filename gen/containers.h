/* What the model needs to know of the standard containers. */
#ifndef DCGEN_CONTAINERS_H
#define DCGEN_CONTAINERS_H

#include "model.h"

/* The container that the type is, or is an array of. */
Container container_of(const Type *type);
/* "VECTOR" and so on, as in the names that generated code uses. */
const char *container_word(Container container);
/* Does it keep its elements behind a pointer, itself or in a container that it holds? */
bool holds_indirect_container(const Type *type);
/* Likewise, but a span doesn't count: these would free their elements. */
bool holds_owning_container(const Type *type);
/* How many extent words it needs: one for each raw pointer level in its elements, and one for a
 * smart pointer to an array. */
size_t words_needed_by(const Type *type);
/* May this word, written on a member that leads to `type`, be meant for something in `type`? */
bool has_use_for(const Type *type, WordKind kind);

/* The extent word that a container's own pointer has without being written, or NULL. */
const Word *implied_extent(const Member *member);
/* The DC_WHEN of an optional's value, or NULL for any other member. */
const Word *implied_when(const Member *member);
/* The second or third pointer of a vector. It has the level of a DC_REF until it is emitted. */
bool is_vector_end(const Member *member);
/* Code for the size of the container at `address`. NULL if it doesn't know its size. */
const char *size_code(const Record *container, const char *address);
/* Gives the expression of an implied word its text, its traits and its code. */
void write_implied(Expression *expression);

#endif
