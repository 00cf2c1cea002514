/* From an image to a graph or a mirror. */
#ifndef DCI_IMAGE_LOAD_H
#define DCI_IMAGE_LOAD_H

#include "graph/graph.h"
#include "reader.h"

/* An image whose schema is that of the root's type, or is to be converted to that. */
typedef struct {
    dci_image image;
    dci_options options;
    dc_root root; /* with no address */
    dci_catalog catalog;
    bool converts;
} dci_loading;

/* A scan that keeps nothing, as yet. */
static inline dci_scan dci_scan_for(const dci_loading *loading)
{
    return (dci_scan){.team = loading->options.threads,
                      .refuse_shifts = !loading->catalog.has_section};
}

/* load_graph.c */
dc_status dci_load_graph(const dci_loading *loading, dc_graph **graph);
/* load_mirror.c */
dc_status dci_load_mirror(const dci_loading *loading, dc_mirror **mirror);

#endif
