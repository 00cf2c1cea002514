/* The files that dcgen writes. */
#ifndef DCGEN_OUTPUT_H
#define DCGEN_OUTPUT_H

#include "options.h"

/* Reports an output that has no directory, or that would replace one of `inputs`. */
void check_outputs(const Options *options, const List *inputs);
void write_outputs(const Options *options, const List *inputs, const char *header,
                   const char *source);
/* So that a build can't go on with the code of an earlier run. */
void remove_outputs(const Options *options, const List *inputs);

#endif
