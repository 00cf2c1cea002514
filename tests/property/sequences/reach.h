/* What the root reaches, by the pointers and counts of one side. */
#ifndef PROPERTY_SEQUENCES_REACH_H
#define PROPERTY_SEQUENCES_REACH_H

#include "model.h"

/* Marks of a word. */
enum {
    COUNTED = 1,  /* it is in an element below the count, so not merely within the capacity */
    FOLLOWED = 2, /* it is a pointer that is followed */
};

/* How a part names a word. */
enum {
    NAMED = 1,
    EXACTLY = 2, /* by itself */
    PERHAPS = 4, /* the manual does not say whether a DC_EVERY includes it */
};

/* Beside the directions in `part`: the part reaches the word without passing a resident pointer,
 * other than one that it names exactly; and it does so by a member that is sent. */
enum { OPEN = 8, OPEN_TO_SEND = 16 };

/* Faults of the whole. */
enum {
    BROKEN = 1,  /* a wild pointer, or a count that exceeds its object */
    OUTSIDE = 2, /* an extent is not all in the mirror */
    FREED = 4,   /* an extent is freed on the host */
};

typedef struct {
    unsigned faults;
    uint64_t shape; /* a hash of the counts, tags, references and followed pointers */
    usage objects[MAX_OBJECTS];
    uint8_t directions[MAX_WORDS]; /* of the extents that cover the word; 0 if none does */
    uint8_t marks[MAX_WORDS];
    uint8_t part[MAX_WORDS];     /* the directions of those extents that the named pointers reach */
    uint8_t walked[MAX_WORDS];   /* a bit for each kind of path to the struct that starts here */
    uint16_t extents[MAX_WORDS]; /* in words, of each followed pointer */
} reach;

/* The part is the root, with all that it reaches. */
void find_reach(reach *r, const model *m, side where);
/* `named` says of each word how the part names it. */
void find_part(reach *r, const model *m, side where, const uint8_t *named);

/* Whether the part reaches the struct that holds word `w` as an element below a count. */
bool is_counted_in_part(const reach *r, const model *m, size_t w);

/* Whether the host's word `w` is a DC_REF that nothing covers, which is an error, or a pointer that
 * would split an object into several blocks, which the model can't describe. */
bool hinders_layout(const model *m, const reach *host, size_t w);

#endif
