/* With DC_CHECK, notices that the host's pointers or counts have changed under a mirror. After each
 * transfer a trace keeps every pointer and the size of its extent, and the next one looks them up.
 */
#include "mirror.h"
#include "record/revision.h"
#include "source/check.h"

typedef struct {
    dci_observer observer;
    const dci_table *before; /* NULL when recording */
    dci_table seen;
} watcher;

static dc_status observe(dci_observer *observer, const dci_observation *seen)
{
    watcher *w = (watcher *)observer;
    /* A pointer that is not followed may hold anything. */
    uintptr_t start = seen->kind == DCI_NOTE_FOLLOWED ? seen->start : 0;
    const dci_key key = {{seen->slot, start, seen->bytes}};
    if (w->before && !dci_table_get(w->before, &key)) {
        char name[DCI_NAME_BYTES];
        dci_spell_path(seen->path, name);
        return DCI_FAIL(DC_ERR_SHAPE,
                        "%s: its pointer or count has changed on the host since it last travelled",
                        name);
    }
    uint64_t *entry = dci_table_place(&w->seen, &key);
    if (!entry)
        return DCI_NO_MEMORY();
    *entry = 1;
    return DC_OK;
}

static dc_status watch(const dc_mirror *mirror, dci_observer *observer)
{
    dci_request request = dci_host_request(mirror);
    request.observer = observer;
    request.scratch_limit = 0;
    request.runs = DCI_NO_RUNS;
    dci_checked_host host;
    dci_check_host(&request, &host);
    dci_findings findings;
    dc_status status = dci_walk(&request, &findings);
    dci_findings_free(&findings);
    return dci_blame_change(status);
}

/* The transfer is done by now, so a failure only leaves nothing to compare with. */
void dci_keep_host_shape(dc_mirror *mirror)
{
    if (!(mirror->device.options.flags & DC_CHECK))
        return;
    watcher w = {.observer = {observe}};
    dc_status status;
    DCI_QUIETLY(status = watch(mirror, &w.observer));
    if (status)
        dci_table_free(&w.seen);
    dci_table_free(&mirror->host_shape);
    mirror->host_shape = w.seen;
}

dc_status dci_check_host_shape(const dc_mirror *mirror)
{
    if (!mirror->host_shape.count)
        return DC_OK;
    watcher w = {.observer = {observe}, .before = &mirror->host_shape};
    dc_status status = watch(mirror, &w.observer);
    dci_table_free(&w.seen);
    return status;
}

dc_status dci_check_not_freed(const dc_mirror *mirror, uintptr_t first, const char *text)
{
    const dci_options *options = &mirror->device.options;
    if (!options->is_audited || !dci_device_address(mirror, first) ||
        dci_check_elements(options, text, (dci_range){first, first + 1}) == DC_OK)
        return DC_OK;
    /* If the roots still lead to freed memory, this replaces the message with one that names the
     * first such member. */
    (void)watch(mirror, NULL);
    return DC_ERR_SHAPE;
}

typedef struct {
    dci_observer observer;
    const dci_layout *layout;
} fitter;

static dc_status fit(dci_observer *observer, const dci_observation *seen)
{
    const dci_layout *layout = ((fitter *)observer)->layout;
    const dci_piece *piece = dci_piece_of(layout, seen->start, NULL);
    if (!seen->bytes ||
        (piece && dci_bytes_in_block(layout, piece, dci_offset_in(piece, seen->start),
                                     seen->bytes) == seen->bytes))
        return DC_OK;
    char name[DCI_NAME_BYTES];
    dci_spell_path(seen->path, name);
    return DCI_FAIL(DC_ERR_SHAPE, "%s: it now reaches outside the mirror. " DCI_SEND_THE_POINTER,
                    name);
}

dc_status dci_check_host_fits(const dc_mirror *mirror)
{
    fitter f = {{fit}, &mirror->record.layout};
    return mirror->device.options.flags & DC_CHECK ? watch(mirror, &f.observer) : DC_OK;
}
