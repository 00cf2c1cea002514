/* The host sees none of a direct transfer's bytes, so kernels do what packing and comparing do for
 * a staged one.
 *
 *   To the device   The runs are moved as they are. Then a kernel writes each slot.
 *   To the host     A kernel checks the *guards*: each slot and count, against the value that it
 *                   last travelled with. If one differs, it closes a gate, and the runs, which
 *                   leave out the slots, are not moved. The caller then stages the transfer.
 *
 * A slot's DC_TAGGED bits are data. A send's runs bring them along, and the slot is written around
 * them. On the way back, a last kernel writes them into the host's pointers.
 *
 * All that kernels need is in one table, so a transfer can run again with no work on the host. */
#include "direct.h"

#include "base/error.h"
#include "base/log.h"
#include "base/phase.h"
#include "route.h"

#include <xxhash.h>

/* A larger table that is used often is worth device memory, since reading it takes the bus. */
enum { LARGE_TABLE = 256 << 10, REPORT_ROOM = 128 };

dci_direct *dci_new_direct(dci_direct model)
{
    dci_direct *d = dci_allocate(sizeof *d);
    if (!d)
        return NULL;
    *d = model;
    d->limited = d->stripes;
    d->own_staging.keep = true;
    d->tables = d->tables ? d->tables : &d->own_tables;
    d->staged.device = d->device;
    d->staged.staging = d->staged.staging ? d->staged.staging : &d->own_staging;
    return d;
}

static void free_lists(dci_direct *d)
{
    DCI_FREE(&d->stripes.all);
    DCI_FREE(&d->limited.all);
    DCI_FREE(&d->limits);
    DCI_FREE(&d->guards);
    DCI_FREE(&d->writes);
}

void dci_free_direct(dci_direct *d)
{
    if (!d)
        return;
    if (d->own_pinned.claim.ranges.count)
        dci_device_drain(d->device);
    dci_unpin(&d->own_pinned, d->device);
    if (d->room)
        d->device->backend->release(d->room);
    dci_free_staging(&d->own_tables, d->device);
    dci_free_staging(&d->own_staging, d->device);
    dci_scattered_free(&d->staged);
    DCI_FREE(&d->copies);
    free_lists(d);
    dci_free(d);
}

/* ---- Listing ---- */

bool dci_is_pinned(dci_direct *d, dci_range addresses)
{
    if (d->latest.from <= addresses.from && addresses.to <= d->latest.to)
        return true;
    const dci_ranges *set = &dci_pinned_of(d)->addresses;
    if (!dci_set_covers(set, addresses))
        return false;
    d->latest = set->data[dci_range_from(set, addresses.from)];
    return true;
}

/* A copy must not leave the range that was pinned together with its first byte. */
static bool suits_a_copy(const dci_direct *d, const dci_segment *s)
{
    const dci_backend *backend = d->device->backend;
    return d->may_copy && s->count == 1 && s->run >= DCI_WORTH_A_COPY &&
           (!backend->pinned_around || backend->pinned_around(s->host).to >= s->host + s->run);
}

bool dci_route_segment(dci_direct *d, const dci_segment *s)
{
    /* Only with DC_PIN is pinned memory known to be writable. */
    if (!dci_is_pinned(d, (dci_range){s->host, s->host + (s->count - 1) * s->stride + s->run}) ||
        (s->if_changed && !d->pinned))
        return DCI_PUSH(&d->staged.segments, *s);
    d->bytes += s->run * s->count;
    if (suits_a_copy(d, s)) {
        d->copied_bytes += s->run;
        return DCI_PUSH(&d->copies, (dci_move){s->host, s->device, s->run});
    }
    dci_stripe first = {s->device, s->stride, s->host, s->stride, 0, 0, 0};
    return dci_add_stripes(&d->stripes, first, 0, s->run, s->count);
}

bool dci_route_room(dci_direct *d, const dci_segment *room, dci_limit limit)
{
    if (!dci_is_pinned(d, (dci_range){room->host, room->host + room->run}))
        return DCI_PUSH(&d->staged.segments, *room);
    for (uint64_t bytes; limit.skipped < room->run; limit.skipped += bytes) {
        const uintptr_t at = room->device + limit.skipped;
        bytes = dci_min(room->run - limit.skipped, d->limited.stripe_bytes - at % DCI_WIDEST_WORD);
        if (!DCI_PUSH(&d->limits, limit) ||
            !DCI_PUSH(&d->limited.all,
                      (dci_stripe){at, 0, room->host + limit.skipped, 0, 0, (uint32_t)bytes, 1}))
            return false;
    }
    return true;
}

bool dci_add_words(dci_words *words, uintptr_t at, const void *value, uint64_t bytes, unsigned kind)
{
    for (uint64_t done = 0; done < bytes; done += sizeof(uint64_t)) {
        dci_word word = {.at = at + done,
                         .bytes = (uint32_t)dci_min(bytes - done, sizeof word.value),
                         .kind = kind};
        memcpy(&word.value, (const char *)value + done, word.bytes);
        if (!DCI_PUSH(words, word))
            return false;
    }
    return true;
}

/* ---- The table ---- */

static const dci_stripe *stripes_of(const dci_direct *d)
{
    return (const dci_stripe *)(d->table + REPORT_ROOM);
}

static const dci_limit *limits_of(const dci_direct *d)
{
    return (const dci_limit *)(stripes_of(d) + d->stripe_count + d->limit_count);
}

static const dci_word *guards_of(const dci_direct *d)
{
    return (const dci_word *)(limits_of(d) + d->limit_count);
}

static char *append(char *out, const void *from, size_t bytes)
{
    return bytes ? (char *)memcpy(out, from, bytes) + bytes : out;
}

static bool make_room(dci_direct *d, size_t bytes)
{
    const dci_backend *backend = d->device->backend;
    if (bytes <= d->room_bytes)
        return true;
    if (d->room)
        backend->release(d->room);
    void *memory;
    dc_status status;
    bytes += bytes / 8;
    DCI_QUIETLY(status = backend->allocate(bytes, &memory));
    d->room = status ? NULL : memory;
    d->room_bytes = status ? 0 : bytes;
    d->device->totals.device_allocations += !status;
    return !status;
}

/* Without device memory the table stays where it is, and the transfer is only slower. */
static dc_status move_table_to_device(dci_direct *d, size_t bytes)
{
    dci_device *device = d->device;
    if (!make_room(d, bytes))
        return DC_OK;
    dc_status status = dci_device_copy(device, d->room, d->table, bytes, DCI_TO_DEVICE);
    d->table = d->room;
    d->table_buffer = NULL;
    DCI_TRY(status);
    DCI_TRY(dci_device_wait(device));
    dci_idle_staging(d->tables);
    return DC_OK;
}

dc_status dci_write_table(dci_direct *d, dci_table_use use, bool *is_ready)
{
    d->short_stripes = d->stripes.sealed = d->stripes.all.count;
    bool may_be_gated = use == DCI_USED_OFTEN || (use == DCI_USED_LATER && d->way == DCI_TO_HOST);
    DCI_EACH (copy, &d->copies)
        if (may_be_gated &&
            !dci_add_stripes(&d->stripes, (dci_stripe){.at = copy->to, .twin = copy->from}, 0,
                             copy->bytes, 1))
            return DCI_NO_MEMORY();
    d->stripe_count = d->stripes.all.count;
    d->limit_count = d->limits.count;
    d->guard_count = d->guards.count;
    d->write_count = d->writes.count;
    DCI_EACH (guard, &d->guards)
        d->has_counts |= guard->kind & DCI_WORD_COUNT;
    const size_t bytes = REPORT_ROOM + d->stripe_count * sizeof(dci_stripe) +
                         d->limit_count * (sizeof(dci_stripe) + sizeof(dci_limit)) +
                         (d->guard_count + d->write_count) * sizeof(dci_word);
    *is_ready = bytes == REPORT_ROOM;
    if (*is_ready)
        return DC_OK;
    DCI_TRY(dci_take_buffer(d->tables, d->device, bytes, DCI_HOST_WRITES, &d->table_buffer));
    if (!(*is_ready = dci_is_in_kernels_reach(d->table_buffer, d->device)))
        return DC_OK;
    d->table = memset(d->table_buffer->mapping.memory, 0, REPORT_ROOM);
    char *out =
        append(d->table + REPORT_ROOM, d->stripes.all.data, d->stripe_count * sizeof(dci_stripe));
    out = append(out, d->limited.all.data, d->limit_count * sizeof(dci_stripe));
    out = append(out, d->limits.data, d->limit_count * sizeof(dci_limit));
    out = append(out, d->guards.data, d->guard_count * sizeof(dci_word));
    (void)append(out, d->writes.data, d->write_count * sizeof(dci_word));
    free_lists(d);
    if (use != DCI_USED_OFTEN)
        return DC_OK;
    d->table_hash = XXH3_64bits(d->table, bytes);
    return bytes > LARGE_TABLE && !d->device->is_capturing ? move_table_to_device(d, bytes) : DC_OK;
}

/* ---- Running ---- */

static dci_check_report *report_of(const dci_direct *d, dci_check check)
{
    return check.report ? check.report : (dci_check_report *)d->table;
}

static bool is_held_back(const dci_direct *d, dci_check check)
{
    return d->guard_count && report_of(d, check)->mark == check.gate.mark;
}

static dc_status launch_words(dci_direct *d, dci_word_job job)
{
    DCI_TRY(d->device->backend->words(d->device, job));
    d->device->totals.kernel_launches++;
    return DC_OK;
}

/* Each launch of a graph has the same mark, so it must open the gate itself. */
dc_status dci_queue_check(dci_direct *d, dci_check check)
{
    if (!d->guard_count)
        return DC_OK;
    if (d->device->is_capturing)
        DCI_TRY(d->device->backend->zero(d->device, check.gate.word, sizeof *check.gate.word));
    return launch_words(d, (dci_word_job){guards_of(d), d->guard_count, check.gate,
                                          report_of(d, check), check.ignored});
}

/* A graph keeps what CUDA knew of a copy's pinned range, which another mirror's release may renew.
 * So it gets only kernels. */
static dc_status move_runs(dci_direct *d, dci_gate gate)
{
    dci_device *device = d->device;
    const bool to_host = d->way == DCI_TO_HOST, copies = !gate.word && !device->is_capturing;
    if (dci_pinned_of(d)->claim.is_lost)
        return DCI_FAIL(DC_ERR_MEMORY, "the source could not be kept pinned: call again");
    dci_log_route(device->is_capturing ? DCI_LOG_CAPTURED : DCI_LOG_DIRECT);
    for (size_t i = 0; copies && i < d->copies.count; i++) {
        char *host = (char *)d->copies.data[i].from, *arena = (char *)d->copies.data[i].to;
        DCI_TRY(dci_device_copy(device, to_host ? host : arena, to_host ? arena : host,
                                d->copies.data[i].bytes, d->way));
    }
    const size_t count = copies ? d->short_stripes : d->stripe_count;
    if (count) {
        DCI_TRY(device->backend->stripes(
            device, (dci_striping){stripes_of(d), count, to_host, .gate = gate}));
        device->totals.kernel_launches++;
        *(to_host ? &device->totals.bytes_to_host : &device->totals.bytes_to_device) +=
            d->bytes - (copies ? d->copied_bytes : 0);
    }
    if (d->limit_count) {
        DCI_TRY(device->backend->stripes(
            device, (dci_striping){stripes_of(d) + d->stripe_count, d->limit_count, to_host,
                                   .gate = gate, .limits = limits_of(d)}));
        device->totals.kernel_launches++;
    }
    if (!d->write_count)
        return DC_OK;
    return launch_words(
        d, (dci_word_job){guards_of(d) + d->guard_count, d->write_count, .gate = gate});
}

/* What may run out of memory comes first, so that such a failure changes nothing. */
dc_status dci_queue_checked(dci_direct *d, dci_gate gate, dci_timing timing)
{
    DCI_TRY(d->way == DCI_TO_HOST ? dci_gather_segments(&d->staged)
                                  : dci_scatter(&d->staged, timing));
    dc_status status;
    dci_hold_claims();
    DCI_IN_PHASE(DCI_PHASE_COPY, status = move_runs(d, gate));
    dci_let_go_of_claims();
    if (!d->table_buffer || d->tables == &d->own_tables)
        return status;
    d->table_buffer->state = DCI_BUFFER_QUEUED;
    return status || timing == DCI_WAIT ? status : dci_record_buffer(d->table_buffer, d->device);
}

dc_status dci_queue_direct(dci_direct *d, dci_check check, dci_timing timing)
{
    if (!d->guard_count || (d->way == DCI_TO_DEVICE && !d->device->is_capturing))
        return dci_queue_checked(d, (dci_gate){0}, timing);
    DCI_TRY(dci_queue_check(d, check));
    if (timing == DCI_ASYNC || (check.gate.word && !d->copies.count))
        return dci_queue_checked(d, check.gate, timing);
    /* The copy engine knows no gate, and is worth a short wait. */
    DCI_TRY(dci_device_wait(d->device));
    return is_held_back(d, check) ? DC_OK : dci_queue_checked(d, (dci_gate){0}, timing);
}

dc_status dci_queue_standby(const dci_transfer *t, dci_gate gate, dci_staging *tables)
{
    const uint64_t bytes = t->range.to - t->range.from;
    dci_direct d = {.device = t->device, .tables = tables, .stripes = dci_stripes_for(bytes)};
    const dci_stripe all = {.at = (uintptr_t)t->start + t->range.from,
                            .twin = (uintptr_t)t->whole->mapping.memory};
    bool is_ready = false;
    dc_status status = dci_add_stripes(&d.stripes, all, 0, bytes, 1)
                           ? dci_write_table(&d, DCI_USED_LATER, &is_ready)
                           : DCI_NO_MEMORY();
    free_lists(&d);
    DCI_TRY(status);
    t->whole->state = DCI_BUFFER_QUEUED;
    /* A copy needs no table. It is wasted if the gate stays open, but does no harm. */
    if (!is_ready)
        return dci_device_copy(t->device, (char *)all.twin, (char *)all.at, bytes, DCI_TO_HOST);
    d.table_buffer->state = DCI_BUFFER_QUEUED;
    DCI_TRY(
        t->device->backend->stripes(t->device, (dci_striping){stripes_of(&d), d.stripe_count, true,
                                                              .gate = gate, .if_closed = true}));
    t->device->totals.kernel_launches++;
    return dci_record_buffer(d.table_buffer, t->device);
}

bool dci_writes_all(const dci_direct *d, dci_check check)
{
    return d && !d->staged.segments.count && !is_held_back(d, check);
}

bool dci_finish_direct(dci_direct *d, dci_check check)
{
    const bool has_moved = !is_held_back(d, check);
    if (has_moved)
        dci_unpack_segments(&d->staged, d->staged.segments.count);
    dci_idle_staging(&d->own_staging);
    return has_moved;
}
