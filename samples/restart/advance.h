/* One step of the second build, for the GPU and the CPU alike. */
#ifndef ADVANCE_H
#define ADVANCE_H

#include "second.h"

#ifdef __CUDACC__
#define ANYWHERE __host__ __device__
#else
#define ANYWHERE
#endif

/* Does the share of one of several threads. */
ANYWHERE static inline void advance(Domain *domain, int thread, int threads)
{
    for (int i = thread; i < domain->count; i += threads) {
        Particle *particle = &domain->particles[i];
        particle->position += particle->velocity;
        particle->distance += particle->velocity;
    }
    if (thread == 0)
        domain->step++;
}

#ifdef __cplusplus
extern "C" {
#endif

/* `domain` is on the GPU. */
void advance_on_gpu(Domain *domain);

#ifdef __cplusplus
}
#endif

#endif
