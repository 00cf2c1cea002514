/* Makes random graphs of a family's types. */
#ifndef PROPERTY_GROW_H
#define PROPERTY_GROW_H

#include "survey.h"

enum { REGION_BYTES = 16 << 20 };

/* A graph's habits, in percent. */
typedef struct {
    size_t budget; /* roughly, of extents and structs */
    unsigned nulls, sharing, touching, scattering;
    unsigned faults;   /* break an annotation */
    unsigned trespass; /* let scalars run on into whatever follows */
    unsigned misalign; /* give a DC_ALIGN extent an address that it can't keep */
    bool depth_first;
} style;

style choose_style(dice *d, bool big);

static inline bool is_big(const style *s)
{
    return s->budget > 10000;
}

/* Cuts the graph from the regions, each of which has room for REGION_BYTES. */
graph grow_graph(dice *d, const style *how, const family *f, space *memory);
/* Keeps the roots where they are, and replaces some of what they lead to. */
void regrow_graph(dice *d, const style *how, const graph *graph, space *memory);

/* Points each DC_REF at something, and many unfollowed pointers and inactive members too. */
void aim_pointers(dice *d, const style *how, const graph *g, const space *memory);

#endif
