/* A call's options and roots, checked, with every default filled in. */
#ifndef DCI_OPTIONS_H
#define DCI_OPTIONS_H

#include <deepcopy/schema.h>

/* `given` may be NULL. Afterwards backend, max_bytes and threads are not 0. */
dc_status dci_resolve_options(const dc_options *given, dc_options *options);
/* Afterwards size and align are set. */
dc_status dci_resolve_root(dc_root *root);
dc_status dci_check_type(const dc_type *type);
/* Explains a DC_SYMBOL that failed. */
dc_status dci_check_lookup(dc_status lookup);
/* What messages call the root. */
const char *dci_root_name(const dc_root *root);

#endif
