/* Finds the types whose pointers may lead in a circle. Parts need to know, because counting links
 * is not enough to tell when such extents are no longer reached. */
#ifndef DCI_CYCLES_H
#define DCI_CYCLES_H

#include "catalog.h"

/* Sets `is_finite` in each shape and `may_cycle` in each form, once all shapes have their fields.
 */
void dci_find_cycles(dci_catalog *catalog);

#endif
