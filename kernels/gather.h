/* What the gather kernels are asked for: shared by them and the host. */
#ifndef DCI_GATHER_H
#define DCI_GATHER_H

#include <stdint.h>

/* Nothing lies below this address, so a pointer there is refused without being read. */
enum { DCI_FIRST_PAGE = 4096 };

/* Long moves are cut into these, so that each suits one warp. */
enum { DCI_MOVE_BYTES = 32 << 10 };

typedef struct {
    uint64_t from, to, bytes;
} dci_move;

typedef struct {
    uint64_t at, size; /* of a character */
    uint64_t count;    /* going in, the most to read; coming out, all with the zero, or one more */
} dci_string;

/* A chase follows the pointers that lead to one struct whatever the data says, to list the nodes
 * that the walk will ask for next. */
enum { DCI_CHASE_NODES = 1536 };

typedef struct {
    uint64_t offset; /* of the pointer in its struct */
    uint64_t inside; /* how far into the next struct it points */
    uint64_t shape;  /* of that struct */
} dci_link;

typedef struct {
    uint64_t count; /* going in, the nodes to start from; coming out, with all that were found */
    uint64_t at[DCI_CHASE_NODES];
    uint32_t shape[DCI_CHASE_NODES];
} dci_trail;

typedef struct {
    dci_trail *trail;
    const uint64_t *first_link; /* by shape, then the number of links */
    const dci_link *links;
} dci_chase;

#endif
