/* The first step of the build pass. */
#ifndef DCGEN_DIRECTIVES_H
#define DCGEN_DIRECTIVES_H

#include "program.h"

void attach_directives(const Program *program);

#endif
