/* Checks a copy against the survey of its source. */
#ifndef PROPERTY_COMPARE_H
#define PROPERTY_COMPARE_H

#include "survey.h"

typedef struct {
    const space *arena; /* a snapshot; NULL for a graph, which is read where it lies */
    uintptr_t roots[MAX_ROOTS];
    bool keeps_host;   /* DC_HOST pointers keep their values */
    bool mallocs;      /* each block of the survey is allocated apart, unless it is a row */
    bool omits_output; /* DC_OUT extents were not sent */
    bool in_place;     /* all lies where it was last found, reachable or not */
    bool piecemeal;    /* sends have placed it, so blocks that touch may have been parted */
    bool sends_output; /* a path that the send has cut may have made inputs of DC_OUT bytes */
    /* For an update: what the arena held before it. */
    const survey *old_survey;
    const space *old_arena;
} copy;

/* Also notes in the survey where each extent and block lies in this copy. */
void compare_copy(survey *s, const copy *c);

/* Where an address that some block holds lies in the copy that was last compared. */
uintptr_t copy_address(const survey *s, uintptr_t address);

#endif
