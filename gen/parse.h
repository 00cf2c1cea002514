/* The parse pass: all that dcgen asks of libclang. */
#ifndef DCGEN_PARSE_H
#define DCGEN_PARSE_H

#include "nodes.h"

/* Reports syntax errors. NULL if they leave nothing to check. */
Program *parse_headers(const Options *options);
/* Answers each Probe. */
void parse_probes(const Program *program, const List *probes);
/* Reports what would keep generated code from compiling. */
void parse_generated(const Program *program, const char *header, const char *source);

#endif
