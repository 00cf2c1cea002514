/* Graphs whose memory is the program's: DC_MALLOC_EXTENTS and DC_MALLOC_BLOCKS. */
#ifndef DCI_MALLOC_GRAPH_H
#define DCI_MALLOC_GRAPH_H

#include "graph.h"

/* Copies what the request's one root reaches. `fetch` is for a source that the host can't read, as
 * in dci_make_record; otherwise it is NULL. After a failure nothing is left allocated. */
dc_status dci_make_malloc_graph(dci_request request, dci_layout_hook *fetch, void *state,
                                dc_graph **graph);

#endif
