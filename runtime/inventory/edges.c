/* The walk tells a guide of reads and of edges as they come. The reads since the last edge are
 * those of the next one, unless the walk disowns them. An edge to a struct with a flexible array
 * waits until the walk has sized that. */
#include "edges.h"

typedef struct dci_waiting_edge {
    dci_edge edge;
    bool names_pointer, is_last;
} waiting_edge;

static bool hear(dci_guide *guide, dci_range addresses)
{
    dci_edge_reader *reader = (dci_edge_reader *)guide;
    return reader->is_deaf || DCI_PUSH(&reader->reads, addresses);
}

/* They stay among the reads, but move in front of those that wait for the next edge. */
static void disown(dci_guide *guide, size_t count)
{
    dci_edge_reader *reader = (dci_edge_reader *)guide;
    for (; count && reader->own_reads.to < reader->reads.count; count--) {
        dci_range *waiting = &reader->reads.data[reader->own_reads.to++];
        const dci_range last = *DCI_LAST(&reader->reads);
        memmove(waiting + 1, waiting, (reader->reads.count - reader->own_reads.to) * sizeof last);
        *waiting = last;
    }
}

/* The size of a struct with a flexible array, and which reads gave it. */
typedef struct {
    uint64_t bytes;
    dci_range reads;
} whole_size;

static dci_verdict meet_whole(dci_edge_reader *reader, const dci_edge *edge)
{
    if (reader->guide.opening) {
        if (reader->open_whole)
            reader->open_whole(reader, edge);
        return DCI_ENTER;
    }
    whole_size *size =
        dci_pool_copy(&reader->pool, &(whole_size){edge->bytes, reader->own_reads}, sizeof *size);
    uint64_t *entry =
        size ? dci_table_place(&reader->sizes, DCI_KEY(edge->start, edge->form->id)) : NULL;
    if (!entry)
        return DCI_GIVE_UP;
    *entry = (uintptr_t)size;
    return DCI_ENTER;
}

static dci_verdict put_off(dci_edge_reader *reader, const dci_edge *edge)
{
    waiting_edge waiting = {*edge, reader->names_pointer, reader->guide.is_last};
    /* Its ancestors lie in the walk's own pool. */
    for (const dci_ancestor **link = &waiting.edge.context.ancestors; *link;
         link = &((dci_ancestor *)*link)->next)
        if (!(*link = dci_pool_copy(&reader->pool, *link, sizeof **link)))
            return DCI_GIVE_UP;
    if (!DCI_PUSH(&reader->waiting, waiting))
        return DCI_GIVE_UP;
    return reader->foresee ? reader->foresee(reader, edge) : DCI_ENTER;
}

static dci_verdict meet(dci_guide *guide, const dci_edge *edge)
{
    dci_edge_reader *reader = (dci_edge_reader *)guide;
    reader->own_reads = (dci_range){reader->own_reads.to, reader->reads.count};
    reader->names_pointer = dci_names_pointer(guide);
    if (!edge->slot)
        return meet_whole(reader, edge);
    if (guide->opening && !guide->changed && edge->kind != DCI_NOTE_UNKNOWN &&
        !dci_add_counts_beside(&reader->counts, guide->path))
        return DCI_GIVE_UP;
    if (dci_is_followed(edge) && edge->form->flexible && !guide->changed)
        return put_off(reader, edge);
    dci_edge own = *edge;
    return reader->take(reader, &own);
}

dc_status dci_read_edges(dci_edge_reader *reader, dci_request request)
{
    reader->guide.meet = meet;
    reader->guide.hear = hear;
    reader->guide.disown = disown;
    request.guide = &reader->guide;
    request.runs = DCI_NO_RUNS;
    dci_findings findings;
    DCI_TRY(dci_walk(&request, &findings));
    reader->scratch = findings.scratch;
    findings.scratch = (dci_scratches){0};
    dci_findings_free(&findings);
    DCI_EACH (waiting, &reader->waiting) {
        dci_edge *edge = &waiting->edge;
        const whole_size *size = (const whole_size *)dci_table_get(
            &reader->sizes, DCI_KEY(edge->start, edge->form->shape->whole->id));
        edge->bytes = size ? size->bytes : edge->bytes;
        reader->own_reads = size ? size->reads : (dci_range){0};
        reader->names_pointer = waiting->names_pointer;
        reader->guide.is_last = waiting->is_last;
        if (reader->take(reader, edge) == DCI_GIVE_UP)
            return DCI_NO_MEMORY();
    }
    return DC_OK;
}

bool dci_edge_counts_differ(const dci_edge_reader *reader, const dci_inventory *inventory)
{
    for (size_t i = reader->own_reads.from; i < reader->own_reads.to; i++)
        if (dci_count_differs(inventory, reader->reads.data[i]))
            return true;
    return false;
}

bool dci_edge_counts_changed(const dci_edge_reader *reader, const dci_inventory *inventory)
{
    for (size_t i = reader->own_reads.from; i < reader->own_reads.to; i++)
        if (dci_is_changed_count(inventory, reader->reads.data[i]))
            return true;
    return false;
}

bool dci_spares_all(dci_guide *guide, const dci_edge *edge)
{
    (void)guide;
    (void)edge;
    return true;
}

void dci_close_edge_reader(dci_edge_reader *reader)
{
    DCI_FREE(&reader->reads);
    DCI_FREE(&reader->counts);
    DCI_FREE(&reader->scratch);
    DCI_FREE(&reader->waiting);
    dci_table_free(&reader->sizes);
    dci_pool_free(&reader->pool);
}
