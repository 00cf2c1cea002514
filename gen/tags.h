/* DC_TAGGED: which masks are allowed, and which loads in an expression meet a tag. */
#ifndef DCGEN_TAGS_H
#define DCGEN_TAGS_H

#include "model.h"

/* Reports bits of the member's mask that an address may need. */
void check_tag_mask(Member *member, Location where);
/* The mask for the runtime, which is 0 for a pointer that it never translates. */
uint64_t tag_mask_in_table(const Member *member);

typedef struct {
    Map members; /* lists of Members, by declaration; empty if the model has no tag */
} Tags;

Tags find_tags(const Model *model);
/* The bits that are a tag in what this lvalue of the expression holds, or 0. */
uint64_t tag_mask_read(const Tags *tags, const Expression *expression, const Node *lvalue);

#endif
