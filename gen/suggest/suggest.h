/* The output of --suggest. */
#ifndef DCGEN_SUGGEST_SUGGEST_H
#define DCGEN_SUGGEST_SUGGEST_H

#include "model.h"

const char *emit_suggestions(const Model *model);

#endif
