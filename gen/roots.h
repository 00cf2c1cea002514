/* The types that a program may hand to the library. */
#ifndef DCGEN_ROOTS_H
#define DCGEN_ROOTS_H

#include "model.h"

void choose_roots(Model *model);

#endif
