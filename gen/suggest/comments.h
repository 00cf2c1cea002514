/* What a member's comment says of sizes. */
#ifndef DCGEN_SUGGEST_COMMENTS_H
#define DCGEN_SUGGEST_COMMENTS_H

#include "siblings.h"

typedef struct {
    List dimensions; /* as C, outermost first: two for "rows x columns", and none without a size */
    bool in_bytes;
    /* It speaks of a size that can't be told from it, such as "3 per vertex". Then a matching name
     * is not to be trusted either. */
    bool is_unclear;
} StatedSize;

/* The size that a pointer's own comment states. */
StatedSize size_in_comment(const Siblings *siblings, const Sibling *pointer);
/* Does the integer's comment say that it measures the pointer, as "length of text" does? If so,
 * sets *measure. */
bool comment_measures(const Sibling *integer, const Sibling *pointer, Measure *measure);
/* Does the comment hold one of these phrases, as whole words? A comma follows each. Case and
 * punctuation don't count. */
bool comment_says(const Sibling *sibling, const char *phrases);

#endif
