/* The tables of a DC_NESTED root, which no dcgen has written. */
#ifndef DCI_NESTED_H
#define DCI_NESTED_H

#include "base/array.h"

#include <deepcopy/schema.h>

static inline bool dci_is_nested(const dc_root *root)
{
    return !root->type && root->reserved[1];
}

/* The size of one of the `count` elements of a resolved root. */
static inline size_t dci_root_element_size(const dc_root *root)
{
    return dci_is_nested(root) ? sizeof(void *) : root->size;
}

/* Refuses counts that the root had no room for. */
dc_status dci_check_nested(const dc_root *root);
/* The type of the pointers that `root->first` leads to. NULL if there is no memory. */
const dc_type *dci_make_nested_type(dci_pool *pool, const dc_root *root);

#endif
