/* A guide that hands over whole edges, each with the bytes that its counts have read. */
#ifndef DCI_EDGES_H
#define DCI_EDGES_H

#include "inventory.h"

#define DCI_OWNER(pointer, T, member) ((T *)((char *)(pointer)-offsetof(T, member)))

typedef struct dci_edge_reader dci_edge_reader;
struct dci_edge_reader {
    /* The caller sets these, but for the guide's `meet`, `hear` and `disown`, and leaves the rest
     * zeros. */
    dci_guide guide;
    dci_mover mover; /* for its own use */
    /* An edge to a struct with a flexible array comes after the walk, when its size is known. */
    dci_verdict (*take)(dci_edge_reader *reader, dci_edge *edge);
    /* Optional: what the walk is to do at such an edge meanwhile. The default is DCI_ENTER. */
    dci_verdict (*foresee)(dci_edge_reader *reader, const dci_edge *edge);
    /* Optional: hears the size of such a struct in an opening. */
    void (*open_whole)(dci_edge_reader *reader, const dci_edge *whole);
    bool is_deaf; /* it keeps no reads */

    dci_ranges reads;
    dci_range own_reads; /* the indices of those for the edge at hand */
    bool names_pointer;  /* the edge's opening does */
    dci_ranges counts;   /* those beside the pointers in the openings */
    dci_scratches scratch;
    dci_pool pool;

    DCI_ARRAY_OF(struct dci_waiting_edge) waiting;
    dci_table sizes;
};

dc_status dci_read_edges(dci_edge_reader *reader, dci_request request);
/* For a walk of the host: whether the counts of the edge at hand differ from the inventory's. */
bool dci_edge_counts_differ(const dci_edge_reader *reader, const dci_inventory *inventory);
/* The same, but counts that the inventory does not know are taken to be unchanged. */
bool dci_edge_counts_changed(const dci_edge_reader *reader, const dci_inventory *inventory);
void dci_close_edge_reader(dci_edge_reader *reader);
/* A guide's `spares`, for a walk that is to check no extent's memory. */
bool dci_spares_all(dci_guide *guide, const dci_edge *edge);

#endif
