/* This process's threads, cores and memory, as Linux tells them. */
#ifndef BENCH_PROCESS_H
#define BENCH_PROCESS_H

#include <stddef.h>

int count_threads(void);
/* Holds for the threads that start later too. Returns how many cores it got. */
int confine_to_cores(int cores);
/* By how much resident memory rose, at most, while `work` ran. Sampled every half millisecond. */
size_t peak_growth(void (*work)(void *), void *argument);

#endif
