/* From a dc_part to the bytes that it names, and to where a walk for their pointers starts. */
#ifndef DCI_NAMES_H
#define DCI_NAMES_H

#include "site.h"

/* `count` runs of `run` bytes on the host, which start `stride` apart. */
typedef struct {
    uintptr_t first;
    uint64_t run, count, stride;
    uint64_t named_bytes; /* as in dci_opening */
    bool is_apart;        /* it is unlikely to overlap another */
    const char *text;     /* as the program wrote it */
    uint64_t offset;      /* of the first, once it is known to be plain */
} dci_span;
typedef DCI_ARRAY_OF(dci_span) dci_spans;

/* ---- spans.c ---- */

/* Whether it is or holds a DC_EVERY. */
bool dci_names_every(const dc_part *part);
dc_status dci_list_spans(dci_spans *spans, const dci_inventory *inventory, const dc_part *part);

/* ---- names.c ---- */

/* Addresses that travel one way, as sets. */
typedef struct {
    dci_ranges always;
    dci_ranges if_changed; /* on the way back, for host memory that may be read-only */
} dci_travellers;

typedef struct {
    dci_spans plain; /* those that hold no pointer or count, and travel whole */
    dci_travellers others;
    dci_openings openings;
} dci_named;

/* DC_ERR_ARGUMENT if its one run lies outside the mirror, or cuts a pointer. */
dc_status dci_check_span(const dci_site *site, const dci_span *run);
bool dci_is_plain_span(const dci_inventory *inventory, const dci_span *span, unsigned way);
/* `way` is DCI_SEND or DCI_BACK. Free the result whatever the status. */
dc_status dci_resolve_spans(dci_named *named, const dci_site *site, const dci_spans *spans,
                            unsigned way);
void dci_named_free(dci_named *named);

/* These give false if there is no memory. */
/* Adds those of the addresses that go this way. */
bool dci_add_travellers(dci_travellers *travellers, const dci_inventory *inventory,
                        dci_range addresses, unsigned way);
bool dci_join_travellers(dci_travellers *travellers, const dci_options *options);
/* Adds the segment for a plain span. `*is_whole` is false, and none is added, if it is none now. */
bool dci_add_span(dci_segments *segments, const dci_site *site, const dci_span *span, unsigned way,
                  bool *is_whole);
/* Adds the slots at these addresses that the latest walk has not met. */
bool dci_add_unmet(dci_held_slots *unmet, const dci_inventory *inventory, dci_range addresses);

/* Begins a walk of the inventory, and stamps the extents and slots that it starts in. */
void dci_begin_visit(dci_inventory *inventory, const dci_openings *openings);

#endif
