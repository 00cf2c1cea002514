/* Which classes can be copied, and what to tell the user about those that can't. */
#ifndef DCGEN_REFUSALS_H
#define DCGEN_REFUSALS_H

#include "model.h"

/* Is one of the class's members annotated, in place or by a line? An inherited one counts. */
bool has_annotated_member(const Record *record);
/* Why the class can't be copied where it is embedded so, and what would help. NULL if it can be.
 * `embedding` may be NULL. `may_stay` offers DC_HOST too. */
const char *explain_refusal(const Type *type, const Embedding *embedding, bool may_stay);
/* What to do about a member whose type has pointers that are private to a system header. */
const char *advice_for_system_pointers(const Member *member, const Table *target);

#endif
