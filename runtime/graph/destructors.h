/* A class with a destructor frees its memory in its own way, so a malloc flag can't serve it. */
#ifndef DCI_DESTRUCTORS_H
#define DCI_DESTRUCTORS_H

#include "types/tables.h"

/* DC_ERR_ARGUMENT if `root` is or reaches such a class, whatever the data. NULL is fine. */
dc_status dci_refuse_destructors(const dci_type *root);

#endif
