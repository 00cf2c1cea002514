/* The search for a pointer's count. */
#ifndef DCGEN_SUGGEST_COUNTS_H
#define DCGEN_SUGGEST_COUNTS_H

#include "siblings.h"

typedef struct {
    List dimensions; /* as C, outermost first; none if no count was found */
    bool in_bytes;
    /* Why this is the count. Without one: why the pointer is an array all the same, or NULL. */
    const char *evidence;
} Count;

/* Fills in `uncounted`, which the others need. */
void find_uncounted(Siblings *siblings);
Count find_count(const Siblings *siblings, const Sibling *pointer);
/* Is there an integer that counts nothing else, and may well count this? */
bool may_be_counted(const Siblings *siblings, const Sibling *pointer);
/* The names of the integers that may be its count, the likeliest first. */
List candidates_for(const Siblings *siblings, const Sibling *pointer, size_t most);

#endif
