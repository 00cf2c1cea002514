/* The structs in graph.svg. */
#ifndef GRAPH_H
#define GRAPH_H

#include <deepcopy/annotate.h>

typedef struct {
    int rows, cols;
    float *weights DC_COUNT(rows *cols);
} Layer;

typedef struct {
    const char *name DC_STRING;
    int depth, batch;
    Layer *layers DC_COUNT(depth);
    float **inputs DC_COUNT(batch, layers[0].cols) DC_IN;
    float *losses DC_COUNT(batch) DC_OUT;
    float *work DC_COUNT(batch *layers[0].rows) DC_SCRATCH;
} Net;

#endif
