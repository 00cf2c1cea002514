#include "fetch.h"

#include "base/copy.h"
#include "base/error.h"
#include "base/log.h"
#include "base/parallel.h"

enum { ALIGN = 256, LEAST_ROOM = 1 << 20, GENEROUS = 64 << 20 };

size_t dci_gather_room(const dci_moves *moves)
{
    size_t count = 0;
    DCI_EACH (move, moves)
        count += dci_divide_up(move->bytes, DCI_MOVE_BYTES);
    return count * sizeof(dci_move);
}

size_t dci_split_moves(const dci_moves *moves, uintptr_t from, uintptr_t to, dci_move *table)
{
    size_t count = 0;
    DCI_EACH (move, moves)
        for (uint64_t at = 0; at < move->bytes; at += DCI_MOVE_BYTES)
            table[count++] = (dci_move){from + move->from + at, to + move->to + at,
                                        dci_min(DCI_MOVE_BYTES, move->bytes - at)};
    return count;
}

static dc_status launch_gather(dci_device *device, const dci_move *table, size_t count, char *room)
{
    DCI_TRY(dci_device_copy(device, room, table, count * sizeof *table, DCI_TO_DEVICE));
    device->totals.kernel_launches++;
    return device->backend->gather(device, (const dci_move *)room, count);
}

dc_status dci_gather(dci_device *device, const dci_moves *moves, uintptr_t from, uintptr_t to,
                     dci_move *table, char *room)
{
    return launch_gather(device, table, dci_split_moves(moves, from, to, table), room);
}

static void free_room(dci_fetcher *fetcher)
{
    if (fetcher->room)
        dci_device_drain(&fetcher->device);
    dci_device_release(&fetcher->device, fetcher->room, fetcher->room_bytes);
    fetcher->room = NULL;
    fetcher->room_bytes = 0;
}

void dci_close_fetcher(dci_fetcher *fetcher)
{
    free_room(fetcher);
    dci_free_staging(&fetcher->staging, &fetcher->device);
}

static dc_status make_room(dci_fetcher *fetcher, size_t bytes)
{
    if (bytes <= fetcher->room_bytes)
        return DC_OK;
    free_room(fetcher);
    /* Rounds tend to double in size, and an allocation costs more than most of them. */
    bytes = dci_max(dci_max(bytes, dci_min(8 * bytes, GENEROUS)), LEAST_ROOM);
    DCI_TRY(dci_device_allocate(&fetcher->device, bytes, &fetcher->room));
    fetcher->room_bytes = bytes;
    return DC_OK;
}

/* Pinning a buffer costs more than a small round too, so small ones grow eightfold at a time. */
static size_t staging_size(size_t bytes)
{
    size_t size = 64 << 10;
    while (size < bytes && size < 4 * LEAST_ROOM)
        size *= 8;
    return dci_max(size, bytes);
}

static dc_status bring(dci_fetcher *fetcher, void *out, const char *from, size_t bytes)
{
    DCI_TRY(dci_device_copy(&fetcher->device, out, from, bytes, DCI_TO_HOST));
    return dci_device_wait(&fetcher->device);
}

/* Many moves are split in shares, a thread for each. */
typedef struct {
    const dci_moves *moves;
    size_t shares;
    size_t starts[DCI_MAX_THREADS + 1]; /* in the table, in bytes */
    uintptr_t to;
    char *table;
} splitting;

static dci_moves share_of(const splitting *s, size_t share)
{
    size_t from = dci_part_start(s->moves->count, s->shares, share);
    return (dci_moves){s->moves->data + from,
                       dci_part_start(s->moves->count, s->shares, share + 1) - from, 0};
}

static void size_share(void *state, size_t share, int thread)
{
    (void)thread;
    splitting *s = state;
    const dci_moves moves = share_of(s, share);
    s->starts[share + 1] = dci_gather_room(&moves);
}

static void split_share(void *state, size_t share, int thread)
{
    (void)thread;
    const splitting *s = state;
    const dci_moves moves = share_of(s, share);
    (void)dci_split_moves(&moves, 0, s->to, (dci_move *)(s->table + s->starts[share]));
}

dc_status dci_fetch(dci_fetcher *fetcher, const dci_moves *moves, char *out, size_t bytes)
{
    enum { PARALLEL_MOVES = 16384 };
    dci_device *device = &fetcher->device;
    const int threads = dci_threads_for(device->options.threads, moves->count, PARALLEL_MOVES);
    splitting s = {.moves = moves, .shares = moves->count ? (size_t)threads : 0};
    dci_parallel(threads, s.shares, size_share, &s);
    for (size_t share = 0; share < s.shares; share++)
        s.starts[share + 1] += s.starts[share];
    size_t table = dci_round_up(s.starts[s.shares], ALIGN), chunk = dci_min(bytes, GENEROUS);
    if (!table)
        return DC_OK;
    dci_buffer *buffer;
    dci_log_route(DCI_LOG_GATHERED);
    DCI_TRY(make_room(fetcher, table + bytes));
    DCI_TRY(dci_take_buffer(&fetcher->staging, device, staging_size(dci_max(table, chunk)),
                            DCI_HOST_WRITES, &buffer));
    char *result = fetcher->room + table, *staged = buffer->mapping.memory;
    DCI_TRY(device->backend->zero(device, result, bytes));
    s.to = (uintptr_t)result;
    s.table = staged;
    dci_parallel(threads, s.shares, split_share, &s);
    DCI_TRY(launch_gather(device, (const dci_move *)staged, s.starts[s.shares] / sizeof(dci_move),
                          fetcher->room));
    for (size_t at = 0; at < bytes; at += chunk) {
        chunk = dci_min(chunk, bytes - at);
        DCI_TRY(bring(fetcher, staged, result + at, chunk));
        dci_copy_in_parallel(out + at, staged, chunk, device->options.threads);
    }
    return DC_OK;
}

dc_status dci_fetch_lengths(dci_fetcher *fetcher, dci_string *strings, size_t count)
{
    dci_device *device = &fetcher->device;
    size_t bytes = count * sizeof *strings;
    if (!count)
        return DC_OK;
    DCI_TRY(make_room(fetcher, bytes));
    DCI_TRY(dci_device_copy(device, fetcher->room, strings, bytes, DCI_TO_DEVICE));
    DCI_TRY(device->backend->measure(device, (dci_string *)fetcher->room, count));
    return bring(fetcher, strings, fetcher->room, bytes);
}

dc_status dci_fetch_trail(dci_fetcher *fetcher, dci_trail *trail, const dci_links *links)
{
    dci_device *device = &fetcher->device;
    DCI_TRY(make_room(fetcher, sizeof *trail + links->bytes));
    uint64_t *first = (uint64_t *)(fetcher->room + sizeof *trail);
    DCI_TRY(dci_device_copy(device, fetcher->room, trail, sizeof *trail, DCI_TO_DEVICE));
    DCI_TRY(dci_device_copy(device, first, links->first, links->bytes, DCI_TO_DEVICE));
    dci_chase chase = {(dci_trail *)fetcher->room, first, (dci_link *)(first + links->shapes + 1)};
    DCI_TRY(device->backend->chase(device, chase));
    return bring(fetcher, trail, fetcher->room, sizeof *trail);
}
