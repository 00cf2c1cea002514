/* With DC_CHECK, notices that the host's pointers or counts have changed under a mirror. */
#include "mirror.h"
#include "source/check.h"

typedef struct {
    dci_observer observer;
    const dci_table *before; /* NULL when recording */
    dci_table seen;
} watcher;

static dc_status sight(dci_observer *observer, const dci_sighting *sighting)
{
    watcher *w = (watcher *)observer;
    /* A pointer that is not followed may hold anything. */
    uintptr_t start = sighting->kind == DCI_NOTE_LIVE ? sighting->start : 0;
    const dci_key key = {{sighting->slot, start, sighting->bytes}};
    if (w->before && !dci_table_get(w->before, &key)) {
        char path[DCI_PATH_BYTES];
        dci_spell_place(sighting->place, path);
        return DCI_FAIL(DC_ERR_SHAPE,
                        "%s: its pointer or count has changed on the host since it last travelled",
                        path);
    }
    uint64_t *entry = dci_table_place(&w->seen, &key);
    if (!entry)
        return DCI_NO_MEMORY();
    *entry = 1;
    return DC_OK;
}

/* The host's data was good when it last travelled, so a fault in it is a change. */
static dc_status watch(const dc_mirror *mirror, dci_observer *observer)
{
    dci_request request = dci_host_request(mirror);
    request.observer = observer;
    request.build_scratch = request.keep_seeds = false;
    dci_checked_host host;
    dci_suspect_host(&request, &host);
    dci_survey survey;
    dc_status status = dci_walk(&request, &survey);
    dci_survey_free(&survey);
    return status == DC_ERR_DATA || status == DC_ERR_LIMIT ? DC_ERR_SHAPE : status;
}

/* The transfer is done by now, so a failure only leaves nothing to compare with. */
void dci_record_host_shape(dc_mirror *mirror)
{
    if (!(mirror->device.options.flags & DC_CHECK))
        return;
    watcher w = {.observer = {sight}};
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
    watcher w = {.observer = {sight}, .before = &mirror->host_shape};
    dc_status status = watch(mirror, &w.observer);
    dci_table_free(&w.seen);
    return status;
}

typedef struct {
    dci_observer observer;
    const dci_plan *plan;
} fitter;

static dc_status fit(dci_observer *observer, const dci_sighting *sighting)
{
    const dci_plan *plan = ((fitter *)observer)->plan;
    const dci_piece *piece = dci_piece_of(plan, sighting->start, NULL);
    if (!sighting->bytes ||
        (piece &&
         dci_in_one_block(plan, piece, dci_offset_in(piece, sighting->start), sighting->bytes)))
        return DC_OK;
    char path[DCI_PATH_BYTES];
    dci_spell_place(sighting->place, path);
    return DCI_FAIL(DC_ERR_SHAPE,
                    "%s: it now reaches outside the mirror; dc_update_device copies that", path);
}

dc_status dci_check_host_fits(const dc_mirror *mirror)
{
    fitter f = {{fit}, &mirror->layout.plan};
    return mirror->device.options.flags & DC_CHECK ? watch(mirror, &f.observer) : DC_OK;
}
