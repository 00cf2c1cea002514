/* A load needs no walk, since the image says where its pointers are. Two kinds of flag ask for one
 * all the same, over the finished graph: DC_CHECK and the malloc flags. */
#ifndef DCI_LOADED_H
#define DCI_LOADED_H

#include "graph.h"

#define DCI_FEWER_ELEMENTS_REASON                                                                  \
    "now reaches less than the image holds for it, since a global, the context or a pointer "      \
    "that its annotation reads is not as it was"

static inline bool dci_walks_loaded_graph(const dci_options *options)
{
    return options->flags & DC_CHECK || dci_mallocs(options);
}

/* Does what the flags ask for. With a malloc flag, it frees `*graph` and puts the new one in its
 * place. After a failure, `*graph` is as it was.
 *
 * No extent may reach beyond a piece of `spans`. Those are in order, have their addresses in the
 * graph as their source, and are DCI_JOINED where they touched in the program that saved them. The
 * layout needs only them and its size. The request needs a catalog, options, and a root's type. */
dc_status dci_walk_loaded_graph(dc_graph **graph, const dci_layout *spans, dci_request request);

#endif
