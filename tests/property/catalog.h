/* What the test is told about the header that it was compiled with. */
#ifndef PROPERTY_CATALOG_H
#define PROPERTY_CATALOG_H

#include <deepcopy/deepcopy.h>

extern const uint64_t catalog_seed;
extern const int catalog_families;

/* DC_ROOT or DC_ROOT_IN of a struct that holds pointers. */
dc_root catalog_root(int family, int key, void *first, size_t count, int input);

#endif
