/* Makes libclang see CUDA as nvcc does, as far as types are concerned. */
#ifndef DCGEN_PARSE_CUDA_H
#define DCGEN_PARSE_CUDA_H

#include "options.h"

/* The flags that choose the language. */
void add_cuda_flags(const Options *options, List *flags);
/* What nvcc declares before it reads a file. */
const char *cuda_prelude(const Options *options);

#endif
