/* What a pointer's name, type and comment say of its target, apart from any count. */
#ifndef DCGEN_SUGGEST_TARGETS_H
#define DCGEN_SUGGEST_TARGETS_H

#include "siblings.h"

/* The struct has a pointer such as `next` to its own type, so it comes in lists. */
bool is_list_node(const Type *type);
/* As `next` and `parent` are. */
bool is_named_as_link(const Sibling *pointer);
/* As `name` and `path` are. */
bool is_named_as_string(const Sibling *pointer);
/* As `data` and `table` are: words for storage, which say nothing of what is stored. */
bool is_named_as_storage(const Sibling *pointer);
/* As `end` and `cursor` are. */
bool is_named_as_position(const Sibling *pointer);
/* As `user_data` is. */
bool is_named_as_opaque(const Sibling *pointer);
/* As in `Options *options` and `HashTable *table`: the name is that of the struct that it points
 * to, so a plural or a word for storage does not mean an array. */
bool is_named_for_its_type(const Sibling *pointer);
bool is_said_to_be_array(const Sibling *pointer);
/* Does its name, type or comment speak of more than one element? */
bool suggests_array(const Sibling *pointer);
/* Does its comment say that a zero or a NULL ends it? */
bool is_said_to_be_terminated(const Sibling *pointer);
/* False if its name or type shows that it is no array. */
bool may_be_array(const Sibling *pointer);

#endif
