/* What AddressSanitizer knows of the host's memory, in a program that has it: built in, or
 * preloaded by dccheck. In any other, all memory passes and none is in an allocation. */
#ifndef DCI_SANITIZER_H
#define DCI_SANITIZER_H

#include "ranges.h"

/* How many of the bytes come before the first that is known not to be allocated. */
size_t dci_unpoisoned_bytes(uintptr_t at, size_t bytes);

static inline bool dci_is_poisoned(uintptr_t at, size_t bytes)
{
    return dci_unpoisoned_bytes(at, bytes) < bytes;
}

bool dci_has_sanitized_malloc(void);
/* The bytes that the program asked of malloc or new, if they hold this readable address. Otherwise
 * the range is empty. */
dci_range dci_allocation_around(uintptr_t at);

#endif
