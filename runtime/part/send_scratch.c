/* A scratch pointer keeps whichever buffer the device has for it, as long as its counts ask for the
 * same as before. Otherwise it gets new buffers. */
#include "send.h"

#include <inttypes.h>

/* The pointers that keep their buffers, and the index of what each needs. */
typedef struct {
    dci_held_slots slots;
    DCI_ARRAY_OF(size_t) needs;
    bool has_idle; /* some scratch pointer needs no buffer, so a NULL may have changed places too */
} keepers;

static const dci_scratch *buffer_of(const dci_space *space, const dci_held_slot *slot)
{
    return slot->word & DCI_SLOT_POINTS
               ? dci_buffer_at(&space->scratch,
                               (uint64_t)(dci_slot_target(slot->word) + slot->shift))
               : NULL;
}

/* A vector's ends follow its data. */
static bool aim_ends(dci_inventory *inventory, const dci_held_slot *data)
{
    for (dci_vector_word word = DCI_VECTOR_END; data->vector_word && word <= DCI_VECTOR_CAPACITY;
         word++) {
        dci_held_slot *end = dci_held_slot_at(inventory, data->at + dci_vector_offset(word));
        const dci_slot target = data->word & DCI_SLOT_POINTS
                                    ? dci_slot_to(dci_slot_target(data->word) - end->shift)
                                    : 0;
        end->stays = false;
        if (!dci_set_word(inventory, end, dci_retarget(end->word, target)))
            return false;
    }
    return true;
}

static bool give_buffers(dci_sending *s, dci_held_slot *slot, dci_range needs, uint64_t need)
{
    dci_inventory *inventory = s->site->inventory;
    dci_slot word = 0;
    slot->stays = false;
    s->new_buffers += needs.to - needs.from;
    s->reshapes = true;
    if (inventory->options->flags & DC_FIXED_SHAPE)
        dci_note_fault(&s->fault, (dci_fault){DCI_FIXED_SHAPE_REASON, slot->at, slot->field, 0});
    return (needs.from == needs.to ||
            dci_add_scratch(inventory, &s->reader.scratch, needs.from, needs.to, &word)) &&
           dci_set_word(inventory, slot, dci_retarget(slot->word, word)) &&
           aim_ends(inventory, slot) &&
           dci_set_need(inventory, slot, need, need ? s->reader.scratch.data[needs.from].total : 0);
}

static bool resize(dci_sending *s, keepers *kept)
{
    dci_inventory *inventory = s->site->inventory;
    const dci_scratches *needs = &s->reader.scratch;
    bool is_fixed = inventory->options->flags & DC_FIXED_SHAPE;
    for (size_t from = 0, to = 0; from < needs->count; from = to) {
        const dci_scratch *top = &needs->data[from];
        uint64_t need = dci_need_of(needs, &to);
        dci_held_slot *slot = dci_held_slot_at(inventory, top->slot);
        if (!slot || !dci_is_scratch_slot(slot->word))
            continue;
        /* A count that came back lower, and is raised again, finds its old buffer. */
        const dci_scratch *buffer = buffer_of(&inventory->space, slot);
        bool is_as_built = buffer && buffer->shift == top->shift &&
                           (is_fixed || buffer->total == top->total) &&
                           dci_scratch_fits(&inventory->space, slot->word, needs, top);
        bool done = slot->stays && (slot->need == need || is_as_built)
                        ? DCI_PUSH(&kept->slots, slot) && DCI_PUSH(&kept->needs, from) &&
                              dci_set_need(inventory, slot, need, top->total)
                        : give_buffers(s, slot, (dci_range){from, to}, need);
        if (!done)
            return false;
        slot->has_need = true;
    }
    DCI_EACH (unaimed, &s->unaimed) {
        dci_held_slot *slot = unaimed->slot;
        bool is_vector_end = slot->vector_word > DCI_VECTOR_DATA; /* which aim_ends sets */
        bool is_spare =
            !slot->is_gone && dci_is_scratch_slot(slot->word) && !slot->has_need && !is_vector_end;
        kept->has_idle |= is_spare;
        if (is_spare && (slot->need || !slot->stays) && !is_fixed &&
            !give_buffers(s, slot, (dci_range){0}, 0))
            return false;
    }
    return true;
}

/* Kernels may have moved buffers along with their owners, as by a sort, and the send puts the old
 * counts back. That can do harm only if sizes differ: for a part, among the buffers of one member.
 */
static bool may_be_mixed_up(const dci_sending *s, const keepers *kept, bool *failed)
{
    dci_table needs = {0};
    bool differs = kept->has_idle && kept->slots.count;
    DCI_EACH (slot, &kept->slots) {
        uint64_t *need =
            dci_table_place(&needs, DCI_KEY(s->spans ? (uintptr_t)(*slot)->field->member : 0));
        *failed |= !need;
        differs |= need && *need && *need != (*slot)->need;
        if (need)
            *need = (*slot)->need;
    }
    dci_table_free(&needs);
    return differs;
}

static dc_status check_on_device(dci_sending *s, const keepers *kept, dci_scattered *transfer)
{
    const dci_site *site = s->site;
    const dci_placement *p = &site->placement;
    DCI_TRY(dci_gather_slots(transfer, site, &kept->slots));
    for (size_t i = 0; i < kept->slots.count; i++) {
        const dci_held_slot *slot = kept->slots.data[i];
        const dci_scratch *need = &s->reader.scratch.data[kept->needs.data[i]];
        uintptr_t value = dci_gathered_slot(transfer, i);
        dci_slot word = value ? dci_slot_to((int64_t)(value - p->base)) : 0;
        if ((value || kept->has_idle) && value != dci_slot_value(slot->word, p->base) &&
            !dci_scratch_fits(&site->inventory->space, word, &s->reader.scratch, need))
            dci_note_fault(
                &s->fault,
                (dci_fault){"its count needs %" PRIu64 " bytes of scratch, but a kernel "
                            "has pointed it to a smaller buffer. If kernels move scratch "
                            "along with its counts, bring those back before a send",
                            slot->at, slot->field, need->total});
    }
    return DC_OK;
}

dc_status dci_resize_scratch(dci_sending *s, dci_timing timing)
{
    if (!s->site->inventory->catalog->has_scratch)
        return DC_OK;
    keepers kept = {0};
    dci_scattered transfer = dci_scattered_at(s->site);
    bool failed = !resize(s, &kept);
    DCI_EACH (unaimed, &s->unaimed)
        unaimed->slot->has_need = false;
    bool must_look = !failed && timing == DCI_WAIT && may_be_mixed_up(s, &kept, &failed);
    dc_status status = failed      ? DCI_NO_MEMORY()
                       : must_look ? check_on_device(s, &kept, &transfer)
                                   : DC_OK;
    DCI_FREE(&kept.slots);
    DCI_FREE(&kept.needs);
    dci_scattered_free(&transfer);
    return status ? status : dci_refuse_fault(s->site, DC_ERR_SHAPE, s->fault);
}

static bool fill_table(dci_sending *s, const dci_scratch *buffer)
{
    const dci_space *space = &s->site->inventory->space;
    uintptr_t base = s->site->placement.base;
    char *table = dci_pool_take_zeroed(&s->reader.pool, buffer->bytes);
    for (size_t i = DCI_LOWER_BOUND(&space->rows, buffer->offset);
         table && i < space->rows.count &&
         space->rows.data[i].offset < buffer->offset + buffer->bytes;
         i++) {
        uint64_t value = dci_slot_value(space->rows.data[i].word, base);
        memcpy(table + (space->rows.data[i].offset - buffer->offset), &value, sizeof value);
    }
    return table && DCI_PUSH(&s->transfer.segments, (dci_segment){.device = base + buffer->offset,
                                                                  .host = (uintptr_t)table,
                                                                  .run = buffer->bytes,
                                                                  .count = 1,
                                                                  .is_plain = true});
}

bool dci_fill_new_scratch(dci_sending *s)
{
    const dci_scratches *all = &s->site->inventory->space.scratch;
    for (size_t i = all->count - s->new_buffers; i < all->count; i++) {
        const dci_scratch *buffer = &all->data[i];
        dci_move zeros = {0, s->site->placement.base + buffer->offset, buffer->bytes};
        if (!(buffer->leaf ? DCI_PUSH(&s->transfer.moves, zeros) : fill_table(s, buffer)))
            return false;
    }
    return true;
}
