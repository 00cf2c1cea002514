/* The oracle for DC_MALLOC_EXTENTS and DC_MALLOC_BLOCKS: which extents share an allocation. */
#ifndef PROPERTY_ALLOCATIONS_H
#define PROPERTY_ALLOCATIONS_H

#include "compare.h"

/* The survey with a block for each set of extents that overlap, and a refusal if one can't be
 * aligned. It shares all but its blocks with `s`, so free only those. */
survey survey_allocations(const survey *s);

/* After compare_copy on such a survey: checks which blocks share an allocation, and frees each
 * allocation as a program would. Gives the number of rows that were joined to the one before. */
size_t free_allocations(const survey *s, bool joins_rows);

#endif
