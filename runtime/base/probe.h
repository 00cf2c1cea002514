/* Reads host memory that may not be there, without crashing. */
#ifndef DCI_PROBE_H
#define DCI_PROBE_H

#include "arithmetic.h"
#include "gather.h"
#include "sanitizer.h"

/* Makes the moves in order, up to the first whose source is not readable. Gives their number. */
size_t dci_move_safely(const dci_move *moves, size_t count);

/* From page number `first` up to `end`, which is left out. */
typedef struct {
    uintptr_t first, end;
} dci_page_range;

enum { DCI_KNOWN_RANGES = 256 };

/* Remembers what was found readable during one call. Starts as zeros, and needs no freeing. */
typedef struct {
    size_t count;
    dci_page_range known[DCI_KNOWN_RANGES]; /* in order, with gaps between them */
} dci_prober;

/* `bytes` is not 0. */
bool dci_is_readable(dci_prober *prober, uintptr_t at, size_t bytes);

#endif
