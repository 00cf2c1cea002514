#include "fetch.h"

#include "error.h"

enum { ALIGN = 256, LEAST_ROOM = 1 << 20 };

size_t dci_gather_room(const dci_vector *moves)
{
    size_t count = 0;
    for (size_t i = 0; i < moves->count; i++)
        count += dci_divide_up(((const dci_move *)moves->data)[i].bytes, DCI_MOVE_BYTES);
    return count * sizeof(dci_move);
}

dc_status dci_gather(dci_device *device, const dci_vector *moves, uintptr_t from, uintptr_t to,
                     char *room)
{
    size_t bytes = dci_gather_room(moves), count = 0;
    dci_move *table = dci_allocate(bytes);
    if (!table)
        return DCI_NO_MEMORY();
    for (size_t i = 0; i < moves->count; i++) {
        dci_move move = ((const dci_move *)moves->data)[i];
        for (uint64_t at = 0; at < move.bytes; at += DCI_MOVE_BYTES)
            table[count++] = (dci_move){from + move.from + at, to + move.to + at,
                                        dci_min(DCI_MOVE_BYTES, move.bytes - at)};
    }
    /* A copy from pageable memory has read its source when it returns. */
    dc_status status = dci_device_copy(device, room, table, bytes, DCI_TO_DEVICE);
    dci_free(table);
    DCI_TRY(status);
    device->totals.kernel_launches++;
    return device->backend->gather(device, (const dci_move *)room, count);
}

void dci_close_fetcher(dci_fetcher *fetcher)
{
    if (fetcher->room)
        dci_device_drain(&fetcher->device);
    dci_device_release(&fetcher->device, fetcher->room, fetcher->room_bytes);
    fetcher->room = NULL;
    fetcher->room_bytes = 0;
}

static dc_status make_room(dci_fetcher *fetcher, size_t bytes)
{
    enum { GENEROUS = 64 << 20 };
    if (bytes <= fetcher->room_bytes)
        return DC_OK;
    dci_close_fetcher(fetcher);
    /* Rounds tend to double in size, and an allocation costs more than most of them. */
    bytes = dci_max(dci_max(bytes, dci_min(8 * bytes, GENEROUS)), LEAST_ROOM);
    DCI_TRY(dci_device_allocate(&fetcher->device, bytes, &fetcher->room));
    fetcher->room_bytes = bytes;
    return DC_OK;
}

static dc_status bring(dci_fetcher *fetcher, void *out, const char *from, size_t bytes)
{
    DCI_TRY(dci_device_copy(&fetcher->device, out, from, bytes, DCI_TO_HOST));
    return dci_device_wait(&fetcher->device);
}

dc_status dci_fetch(dci_fetcher *fetcher, const dci_vector *moves, char *out, size_t bytes)
{
    dci_device *device = &fetcher->device;
    size_t table = dci_round_up(dci_gather_room(moves), ALIGN);
    if (!table)
        return DC_OK;
    DCI_TRY(make_room(fetcher, table + bytes));
    char *result = fetcher->room + table;
    DCI_TRY(device->backend->zero(device, result, bytes));
    DCI_TRY(dci_gather(device, moves, 0, (uintptr_t)result, fetcher->room));
    return bring(fetcher, out, result, bytes);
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

dc_status dci_fetch_trail(dci_fetcher *fetcher, dci_trail *trail, const dci_vector *links,
                          size_t shapes)
{
    dci_device *device = &fetcher->device;
    size_t link_bytes = links->count * sizeof(uint64_t);
    DCI_TRY(make_room(fetcher, sizeof *trail + link_bytes));
    uint64_t *words = (uint64_t *)(fetcher->room + sizeof *trail);
    DCI_TRY(dci_device_copy(device, fetcher->room, trail, sizeof *trail, DCI_TO_DEVICE));
    DCI_TRY(dci_device_copy(device, words, links->data, link_bytes, DCI_TO_DEVICE));
    dci_chase chase = {(dci_trail *)fetcher->room, words, (const dci_link *)(words + shapes + 1)};
    DCI_TRY(device->backend->chase(device, chase));
    return bring(fetcher, trail, fetcher->room, sizeof *trail);
}
