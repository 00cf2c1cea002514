/* Loads an image whose schema is an earlier form of the root's type. */
#ifndef DCI_CONVERT_H
#define DCI_CONVERT_H

#include "image/load.h"

/* The image is of version 2 or later, and its schema and excerpts have been read. Exactly one of
 * `graph` and `mirror` is not NULL. */
dc_status dci_convert(const dci_loading *loading, dc_graph **graph, dc_mirror **mirror);

#endif
