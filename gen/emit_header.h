/* The generated header. */
#ifndef DCGEN_EMIT_HEADER_H
#define DCGEN_EMIT_HEADER_H

#include "model.h"

const char *emit_header(const Model *model);
/* Just enough of it for emit_trial's source. */
const char *emit_trial_header(const Model *model);
/* For a source file: the only output, with `tables` in it. */
const char *emit_whole_header(const Model *model, const char *tables);
/* The comment that opens both generated files. */
const char *banner_for(const Model *model);

#endif
