/* Transfers in CUDA graphs. A launch runs without the host, so it can only repeat the direct
 * transfer that was captured. Guards on both sides check that this is still the right one. If it is
 * not, the transfer moves nothing, and leaves a report for dc_wait.
 *
 * A count is data, and may come back changed, as long as no value of it could make the call reach
 * other bytes. The next call then reads such counts from the host. */
#include "pinned.h"
#include "record/revision.h"
#include "source/check.h"

#define LAUNCH_MARK 1

static bool holds(const dci_observation *seen, uintptr_t address)
{
    return address - seen->start < seen->bytes;
}

static const char *reason_to_stage(const dc_mirror *mirror)
{
    if (mirror->catalog.has_reserve)
        return "a kernel can go by the count of a DC_RESERVE only if that is a plain member beside "
               "it";
    if (mirror->record.has_variants && mirror->catalog.has_remote_tests)
        return "only the host can ask a DC_WHEN or DC_RAW_IF that follows a pointer or calls a "
               "function";
    return "nothing could be pinned for it, or it has not run outside a capture since a pointer "
           "changed";
}

static dc_status refuse_staged(const dc_mirror *mirror, const dci_direct *direct)
{
    if (!direct)
        return DCI_FAIL(DC_ERR_ARGUMENT,
                        "%s: a CUDA graph can't capture this call, which is staged: %s",
                        dci_root_name(mirror->roots), reason_to_stage(mirror));
    char name[DCI_NAME_BYTES] = "the source";
    dci_find_host_name(dci_host_request(mirror), holds, direct->staged.segments.data->host, name);
    return DCI_FAIL(DC_ERR_ARGUMENT,
                    "%s: its memory could not be pinned, and a CUDA graph can't capture what is "
                    "staged. Keep it on the heap or the stack, not in a static variable, a mapped "
                    "file or read-only memory",
                    name);
}

static bool are_counts_data(const dc_mirror *mirror)
{
    const dci_catalog *catalog = &mirror->catalog;
    return !catalog->has_variants && !catalog->has_scratch && !catalog->has_locked_sizes &&
           !mirror->record.layout.counts_can_redirect && !(mirror->device.options.flags & DC_CHECK);
}

/* A program may capture the same call again and again. Gives its number among the captured. */
static dc_status keep(dc_mirror *mirror, dci_direct **direct, size_t *number)
{
    dci_pin_state *pin = mirror->pin;
    for (*number = 0; *number < pin->captured.count; ++*number) {
        dci_direct *twin = pin->captured.data[*number];
        if (twin->table_hash != (*direct)->table_hash || twin->way != (*direct)->way ||
            twin->staged.segments.count)
            continue;
        dci_drop_direct(mirror, *direct);
        *direct = twin;
        return DC_OK;
    }
    return dci_keep_until_release(mirror, *direct);
}

dc_status dci_capture(dc_mirror *mirror, dci_direct *direct, bool reaches_all)
{
    size_t number = 0;
    dc_status status = !direct || direct->staged.segments.count ? refuse_staged(mirror, direct)
                                                                : keep(mirror, &direct, &number);
    if (status) {
        dci_drop_direct(mirror, direct);
        return status;
    }
    dci_pin_state *pin = mirror->pin;
    const bool ignores_counts = reaches_all && are_counts_data(mirror);
    pin->counts_return_unchecked |=
        ((ignores_counts && direct->has_counts) || direct->limit_count) &&
        direct->way == DCI_TO_HOST;
    /* Graphs that run at the same time should not share a gate. */
    uint64_t *gate = (uint64_t *)mirror->arena.memory + 1 + number % (DCI_GATES - 1);
    const dci_check check = {.gate = {gate, LAUNCH_MARK},
                             .report = pin->of_launches,
                             .ignored = DCI_WORD_SCRATCH | (ignores_counts ? DCI_WORD_COUNT : 0)};
    return dci_queue_direct(direct, check, DCI_ASYNC);
}

dc_status dci_report_launches(dc_mirror *mirror)
{
    dci_check_report *report = mirror->pin ? mirror->pin->of_launches : NULL;
    if (!report || report->mark != LAUNCH_MARK)
        return DC_OK;
    report->mark = 0;
    const uintptr_t on_host = dci_host_address(mirror, report->at);
    const uintptr_t at = on_host ? on_host : report->at;
    char name[DCI_NAME_BYTES] = "";
    dci_find_host_name(dci_host_request(mirror), dci_is_slot, at, name);
    const char *what = *name ? "this pointer" : "a pointer, count or tag in it";
    if (!*name)
        dci_find_host_name(dci_host_request(mirror), holds, at, name);
    return DCI_FAIL(DC_ERR_SHAPE,
                    "%s: %s changed %s since the CUDA graph was captured, so that transfer "
                    "moved nothing. %s",
                    *name ? name : dci_root_name(mirror->roots),
                    on_host ? "a kernel has" : "the host, or a way back, has", what,
                    on_host ? "Call dc_to_host or dc_fetch outside the graph, and capture it again"
                            : "Capture it again");
}

typedef struct {
    const dci_layout *layout;
    bool differs;
} count_reader;

static bool read_count(void *state, dci_range offsets, char *values)
{
    count_reader *r = state;
    const void *host = (const void *)dci_source_at(r->layout, offsets.from);
    r->differs |= memcmp(values, host, offsets.to - offsets.from) != 0;
    memcpy(values, host, offsets.to - offsets.from);
    return true;
}

static dc_status read_returned_counts(dc_mirror *mirror)
{
    dci_record *record = &mirror->record;
    if (!mirror->device.is_capturing)
        DCI_TRY(dci_device_wait(&mirror->device));
    DCI_TRY(dci_need_record(mirror));
    if (!dci_index_reads(&record->contents, &record->layout, &mirror->device.options))
        return DCI_NO_MEMORY();
    /* A graph goes on writing what a count has unlinked meanwhile. */
    const dci_counts counts = dci_counts_of(record, DCI_NAMED_RETURNS, DCI_KEEP_COUNTS);
    count_reader reader = {&record->layout, false};
    (void)dci_visit_counts(&counts, (dci_range){0, record->layout.scratch_start}, read_count,
                           &reader);
    if (!reader.differs)
        return DC_OK;
    dci_outdate_inventory(mirror);
    dci_commit(&(dci_revision){.record = record, .counts_may_differ = true});
    return DC_OK;
}

/* A capture can't wait for a launch that may still be writing, so the next call looks again. */
dc_status dci_catch_up(dc_mirror *mirror)
{
    if (!dci_has_launched(mirror) || mirror->fetches.count)
        return DC_OK;
    if (mirror->pin->counts_return_unchecked)
        DCI_TRY(read_returned_counts(mirror));
    mirror->pin->of_launches->has_run = mirror->device.is_capturing;
    dci_note_return(mirror);
    /* Under DC_CHECK, only a terminator can have come back in another place. */
    if (mirror->catalog.has_terminated)
        dci_keep_host_shape(mirror);
    return DC_OK;
}
