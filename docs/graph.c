/* Draws graph.svg:
 *
 *   dcgen graph.h
 *   cc graph.c graph.dc.c $(pkg-config --cflags --libs deepcopy) -o graph
 *   ./graph | dot -Tsvg >graph.svg */
#include "graph.dc.h"

#include <stdlib.h>

enum { BATCH = 1000, PIXELS = 784, HIDDEN = 64 };

int main(void)
{
    float *tied = calloc(HIDDEN * PIXELS, sizeof(float)), *inputs[BATCH];
    float *middle = calloc(HIDDEN * HIDDEN, sizeof(float)), *losses = calloc(BATCH, sizeof(float));
    for (int i = 0; i < BATCH; i++)
        inputs[i] = calloc(PIXELS, sizeof(float));
    Layer layers[] = {{HIDDEN, PIXELS, tied}, {HIDDEN, HIDDEN, middle}, {PIXELS, HIDDEN, tied}};
    Net net = {"autoencoder", 3, BATCH, layers, inputs, losses, NULL};

    dc_status status = dc_dump(DC_ROOT(Net, &net, 1), NULL, DC_DUMP_DOT, stdout);
    if (status)
        fprintf(stderr, "%s\n", dc_last_error());
    for (int i = 0; i < BATCH; i++)
        free(inputs[i]);
    free(tied);
    free(middle);
    free(losses);
    return status ? EXIT_FAILURE : EXIT_SUCCESS;
}
