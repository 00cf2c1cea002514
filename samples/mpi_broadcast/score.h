/* What score.cu offers to C. */
#ifndef SCORE_H
#define SCORE_H

#include "model.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Spreads the ranks of one machine over its GPUs. Returns the one that it chose. */
int choose_gpu(int local_rank);
/* Sums every `ranks`th polynomial at x, starting from number `rank`. `model` is on the GPU. */
long score_share(const Model *model, long x, int rank, int ranks);

#ifdef __cplusplus
}
#endif

#endif
