/* A mirror is known in two ways: by its record, and once a part has needed it, by its inventory.
 * Parts change the inventory alone, and the other calls the record alone. So each call first asks
 * for the one that it needs to be up to date. */
#include "mirror.h"

/* Pending fetches still use the inventory, so it stays until they are complete. */
static dc_status drop_stale_inventory(dc_mirror *mirror)
{
    if (mirror->inventory->has_stale_links && !mirror->fetches.count)
        return dci_renew_inventory(mirror);
    /* A count that the record has ceased to watch may have travelled unseen. */
    if (mirror->inventory->revisions != mirror->record.revisions &&
        !dci_take_counts(mirror->inventory, &mirror->record))
        dci_outdate_inventory(mirror);
    return DC_OK;
}

dc_status dci_open_site(dc_mirror *mirror, dci_site *site)
{
    dci_request host = dci_host_request(mirror);
    if (mirror->inventory)
        DCI_TRY(drop_stale_inventory(mirror));
    if (!mirror->inventory)
        DCI_TRY(
            dci_take_inventory(&mirror->inventory, &mirror->record, host, mirror->has_returned));
    mirror->inventory->peak = dci_max(mirror->inventory->peak, mirror->peak);
    *site = (dci_site){mirror->inventory,        host,
                       &mirror->device,          &mirror->staging,
                       dci_placement_of(mirror), dci_history_of(mirror)};
    return DC_OK;
}

dc_status dci_need_record(dc_mirror *mirror)
{
    if (!dci_is_record_behind(mirror))
        return DC_OK;
    mirror->record_changes++;
    uintptr_t root = (uintptr_t)mirror->roots->first;
    return dci_settle(&mirror->record, mirror->inventory,
                      (dci_range){root, root + dci_root_bytes(mirror)});
}

dc_status dci_renew_inventory(dc_mirror *mirror)
{
    DCI_TRY(dci_need_record(mirror));
    dci_outdate_inventory(mirror);
    return DC_OK;
}

void dci_outdate_inventory(dc_mirror *mirror)
{
    mirror->peak = mirror->inventory ? mirror->inventory->peak : mirror->peak;
    dci_inventory_free(mirror->inventory);
    mirror->inventory = NULL;
    mirror->record_changes++;
}

void dci_note_return(dc_mirror *mirror)
{
    mirror->has_returned = true;
    if (mirror->inventory)
        mirror->inventory->returns++;
}

dc_stats dc_get_stats(const dc_mirror *mirror)
{
    if (!mirror)
        return (dc_stats){0};
    dc_stats stats = mirror->device.totals;
    stats.arena_bytes = mirror->arena.bytes;
    const dci_inventory *inventory = dci_is_record_behind(mirror) ? mirror->inventory : NULL;
    stats.payload_bytes = inventory ? inventory->payload : mirror->record.layout.payload;
    stats.blocks = inventory ? inventory->space.cells.count : mirror->record.layout.blocks;
    stats.pointers = inventory ? inventory->pointers : mirror->record.slots.pointers;
    return stats;
}

char *dci_device_address(const dc_mirror *mirror, uintptr_t host)
{
    if (dci_is_record_behind(mirror)) {
        const dci_held_extent *extent = dci_extent_for(mirror->inventory, host, false);
        return extent ? mirror->arena.data + dci_held_offset(extent, host) : NULL;
    }
    const dci_piece *piece = dci_piece_of(&mirror->record.layout, host, NULL);
    return piece ? mirror->arena.data + dci_offset_in(piece, host) : NULL;
}

uintptr_t dci_host_address(const dc_mirror *mirror, uintptr_t device)
{
    uint64_t offset = device - (uintptr_t)mirror->arena.data;
    if (dci_is_record_behind(mirror))
        return dci_held_address(mirror->inventory, dci_is_current, offset, false);
    const dci_piece *piece = dci_piece_at(&mirror->record.layout, offset);
    return piece ? dci_source_in(piece, offset) : 0;
}
