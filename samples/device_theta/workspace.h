#ifndef WORKSPACE_H
#define WORKSPACE_H

#include <deepcopy/annotate.h>

enum { MODELS = 10, LETTERS = 4, WIDTH = 5 };

/* Scratch exists on the device only: every level is built there, from the counts. */
typedef float ***Workspace DC_COUNT(MODELS, LETTERS, WIDTH) DC_SCRATCH;

#endif
