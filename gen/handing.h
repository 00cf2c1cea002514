/* Passes the words on a standard container to the pointers in it. */
#ifndef DCGEN_HANDING_H
#define DCGEN_HANDING_H

#include "dimensions.h"

/* If the member leads to a container, hands it the words that are meant for the pointers in it.
 * Gives the other words. */
List hand_to_container(Resolved *resolved, const WordList *list);
/* In a std::vector<Row>, hands in the words of Row's typedef as if they stood on the member. */
void hand_element_typedefs(Resolved *resolved, unsigned outer_frames);
/* For a member of a container: the WordLists handed to it, with the words that it has a use for. */
List handed_to(const Resolved *resolved);

#endif
