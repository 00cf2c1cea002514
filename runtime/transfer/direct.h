/* A direct transfer: the GPU reads or writes the source's own pinned pages. */
#ifndef DCI_DIRECT_H
#define DCI_DIRECT_H

#include "pinning.h"
#include "segments.h"
#include "stripes.h"

typedef DCI_ARRAY_OF(dci_word) dci_words;

typedef struct {
    /* The maker sets these. */
    dci_device *device;
    dci_way way;
    const dci_pinned *pinned; /* NULL for `own_pinned` */
    dci_staging *tables;      /* NULL for its own, which it then must outlive the work for */
    dci_scattered staged;     /* the runs that are not pinned; likewise for its staging */
    bool may_copy;            /* long runs may go to the copy engine */
    dci_stripe_list stripes;

    dci_pinned own_pinned;
    dci_words guards;        /* what must be unchanged for the transfer to be right */
    dci_words writes;        /* the slots of a send, or the tags of a way back */
    dci_moves copies;        /* from the host's addresses to the device's, whichever way they go */
    dci_stripe_list limited; /* in the rooms of DC_RESERVEs */
    DCI_ARRAY_OF(dci_limit) limits;
    dci_range latest; /* the pinned range that the last run lay in */
    uint64_t bytes, copied_bytes;
    bool has_counts;    /* among the guards */
    bool has_tags;      /* some guards hold tags, as the host had them when they were listed */
    bool has_read_tags; /* those include some that the record keeps */
    bool is_captured;   /* by a CUDA graph, so it lasts as long as its mirror */

    /* All the lists but the copies, where kernels find them. The stripes for the copies, which
     * serve when a gate must decide, come after the first `short_stripes`. */
    char *table;
    dci_buffer *table_buffer; /* NULL if the table is in device memory, or empty */
    size_t short_stripes, stripe_count, limit_count, guard_count, write_count;
    uint64_t table_hash;
    char *room; /* device memory for a large table, or NULL */
    size_t room_bytes;
    dci_staging own_tables, own_staging;
} dci_direct;

/* A copy of the model on the heap, or NULL. */
dci_direct *dci_new_direct(dci_direct model);
/* NULL is fine. */
void dci_free_direct(dci_direct *direct);

static inline const dci_pinned *dci_pinned_of(const dci_direct *direct)
{
    return direct->pinned ? direct->pinned : &direct->own_pinned;
}

bool dci_is_pinned(dci_direct *direct, dci_range addresses);

/* These give false if there is no memory. */
/* Gives the segment its route. */
bool dci_route_segment(dci_direct *direct, const dci_segment *segment);
/* The same for the room of a DC_RESERVE, which moves as far as its count says when all else has.
 * The limit's `skipped` is 0. Only a transfer that a graph captures may have such rooms. */
bool dci_route_room(dci_direct *direct, const dci_segment *room, dci_limit limit);
/* Adds the bytes at `value` as words, for the addresses from `at` on. */
bool dci_add_words(dci_words *words, uintptr_t at, const void *value, uint64_t bytes,
                   unsigned kind);

typedef enum {
    DCI_USED_NOW,   /* by one call that waits */
    DCI_USED_LATER, /* by one that does not */
    DCI_USED_OFTEN
} dci_table_use;

/* Ends the listing. `*is_ready` is false if no memory can be pinned for the table. */
dc_status dci_write_table(dci_direct *direct, dci_table_use use, bool *is_ready);

/* How one run of a transfer is checked. */
typedef struct {
    dci_gate gate; /* its mark is not 0. Without its word, the host waits for the check */
    dci_check_report *report; /* NULL for one beside the table */
    unsigned ignored;         /* kinds of guard */
    bool shares_gate;         /* with earlier transfers, so it may be closed already */
} dci_check;

/* Queues the transfer. If a guard has changed, it moves nothing: it is *held back*. */
dc_status dci_queue_direct(dci_direct *direct, dci_check check, dci_timing timing);
/* The same in two halves, so that a standby can come between: a staged transfer that runs only if
 * the gate is closed. */
dc_status dci_queue_check(dci_direct *direct, dci_check check);
dc_status dci_queue_checked(dci_direct *direct, dci_gate gate, dci_timing timing);
/* The standby for a transfer with one buffer in kernels' reach. Its table comes from `tables`. */
dc_status dci_queue_standby(const dci_transfer *transfer, dci_gate gate, dci_staging *tables);
/* Whether a queued way back leaves nothing to the host, as far as is known. NULL does not. */
bool dci_writes_all(const dci_direct *direct, dci_check check);
/* After a way back has been waited for: unpacks what was staged, or gives false if its own guards
 * held it back. */
bool dci_finish_direct(dci_direct *direct, dci_check check);

#endif
