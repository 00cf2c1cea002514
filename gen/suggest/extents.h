/* Chooses the extent words that --suggest prints for one member. */
#ifndef DCGEN_SUGGEST_EXTENTS_H
#define DCGEN_SUGGEST_EXTENTS_H

#include "siblings.h"

typedef struct {
    Text words;    /* each with a space before it */
    Text evidence; /* likewise, with "; " */
    bool is_open;  /* a word holds the blank */
} Suggestion;

/* The name that stands for an unknown count. Nothing in the headers has it, so it doesn't compile.
 */
const char *blank_name(const Program *program, const char *name);
/* Adds a word for each level of the member that has none. */
void suggest_extents(const Siblings *siblings, const Member *member, Suggestion *suggestion);

#endif
