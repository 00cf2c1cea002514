/* Copies in host memory. */
#ifndef DCI_GRAPH_H
#define DCI_GRAPH_H

#include "record/record.h"

#include <stdlib.h>

struct dc_graph {
    char *data; /* offset 0; dci_free frees it */
    void *root;
    size_t count;
    /* With a malloc flag, in place of `data`: the allocations, which the program is to free. */
    DCI_ARRAY_OF(char *) given;
};

/* Frees all of a graph that the program will never get. It is inline for libdeepcopy-mpi, which can
 * call only public functions. NULL is fine. */
static inline void dci_discard_graph(dc_graph *graph)
{
    for (size_t i = 0; graph && i < graph->given.count; i++)
        free(graph->given.data[i]);
    dc_graph_free(graph);
}

/* A graph with room for `bytes`, not filled, and no root yet. */
dc_status dci_new_graph(uint64_t bytes, uint64_t align, dc_graph **graph);
/* Makes the graph for a record of the request, and frees the record. The request has one root, and
 * a source must show memory that the host can read. */
dc_status dci_pack_graph(dci_record *record, dci_request request, dc_graph **graph);

#endif
