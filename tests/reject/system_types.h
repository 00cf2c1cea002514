#include <deepcopy/annotate.h>
#include <pthread.h>
#include <stdio.h>

typedef struct {
    pthread_mutex_t unsaid;
    pthread_mutex_t left_behind DC_HOST;
    FILE *followed DC_ONE;
    float *one_or_many[1] DC_COUNT(3);
} Log;
