/* The bytes that counts and tests have read, as they last travelled. There is an entry for each
 * aligned word that has any: its key is the word's address, its number the word, and its tie has a
 * bit for each byte that is known. */
#include "inventory.h"

enum { WORD = sizeof(uint64_t) };

static dci_ordered_cursor words_in(const dci_inventory *inventory, dci_range addresses)
{
    return dci_ordered_from(&inventory->counts, addresses.from - addresses.from % WORD, 0);
}

/* A bit for each byte of the word that has one of these addresses. */
static unsigned bits_in(const dci_entry *word, dci_range addresses)
{
    uint64_t from = dci_max(addresses.from, word->key) - word->key;
    return (1u << dci_min(addresses.to - word->key, WORD)) - (1u << from);
}

static char *byte_of(dci_entry *word, unsigned bits)
{
    return (char *)&word->number + __builtin_ctz(bits);
}

static uintptr_t address_of(const dci_entry *word, unsigned bits)
{
    return word->key + (unsigned)__builtin_ctz(bits);
}

/* Gives whether a known byte differs from the host's, and how many are known. */
static bool compare(const dci_inventory *inventory, dci_range addresses, uint64_t *known)
{
    dci_ordered_cursor cursor = words_in(inventory, addresses);
    for (dci_entry *word; (word = dci_ordered_next(&cursor, addresses.to));)
        for (unsigned bits = word->tie & bits_in(word, addresses); bits; bits &= bits - 1, ++*known)
            if (*byte_of(word, bits) != *(const char *)address_of(word, bits))
                return true;
    return false;
}

bool dci_has_changed_tag(const dci_inventory *inventory, const dci_held_slot *slot)
{
    if (!slot->tag_mask)
        return false;
    const uint64_t now = dci_load_address((const void *)slot->at);
    uint64_t travelled = now;
    (void)dci_write_counts(inventory, dci_held_addresses(slot), (char *)&travelled);
    return (now ^ travelled) & slot->tag_mask;
}

/* A slot can hold a count in two ways: the distance between a vector's pointers is its size, and a
 * tag may be read by an expression. A vector's end has minus its size in bytes for a shift. */
static bool has_changed_count(const dci_inventory *inventory, const dci_held_slot *slot)
{
    if (slot->vector_word) {
        const uintptr_t vector = slot->at - dci_vector_offset(slot->vector_word);
        const dci_held_slot *end =
            dci_held_slot_at(inventory, vector + dci_vector_offset(DCI_VECTOR_END));
        return !end || dci_vector_bytes((const void *)vector) != -(uint64_t)end->shift;
    }
    return dci_has_changed_tag(inventory, slot);
}

bool dci_count_differs(const dci_inventory *inventory, dci_range addresses)
{
    /* An expression reads pointers too, and the slots keep those. */
    const dci_held_slot *slot = dci_held_slot_at(inventory, addresses.from);
    if (slot && slot->vector_word)
        return slot->is_new || has_changed_count(inventory, slot);
    if (slot && slot->target_count && addresses.to - addresses.from == sizeof(void *))
        return slot->is_new || slot->value != dci_host_pointer(slot) ||
               has_changed_count(inventory, slot);
    uint64_t known = 0;
    return compare(inventory, addresses, &known) || known < addresses.to - addresses.from;
}

bool dci_has_changed_counts(const dci_inventory *inventory, dci_range addresses)
{
    return compare(inventory, addresses, &(uint64_t){0});
}

bool dci_is_changed_count(const dci_inventory *inventory, dci_range addresses)
{
    const dci_held_slot *slot = dci_held_slot_at(inventory, addresses.from);
    return slot ? has_changed_count(inventory, slot) : dci_has_changed_counts(inventory, addresses);
}

bool dci_has_counts(const dci_inventory *inventory, dci_range addresses)
{
    dci_ordered_cursor cursor = words_in(inventory, addresses);
    return dci_ordered_next(&cursor, addresses.to);
}

uint64_t dci_write_counts(const dci_inventory *inventory, dci_range addresses, char *out)
{
    uint64_t known = 0;
    dci_ordered_cursor cursor = words_in(inventory, addresses);
    for (dci_entry *word; (word = dci_ordered_next(&cursor, addresses.to));)
        for (unsigned bits = word->tie & bits_in(word, addresses); bits; bits &= bits - 1, known++)
            out[address_of(word, bits) - addresses.from] = *byte_of(word, bits);
    return known;
}

bool dci_visit_held_counts(const dci_inventory *inventory, dci_range addresses,
                           dci_count_visitor *visit, void *state)
{
    dci_ordered_cursor cursor = words_in(inventory, addresses);
    for (dci_entry *word; (word = dci_ordered_next(&cursor, addresses.to));) {
        unsigned bits = word->tie & bits_in(word, addresses);
        dci_ordered_cursor slots =
            dci_slots_touching(inventory, (dci_range){word->key, word->key + WORD});
        for (const dci_held_slot *slot; (slot = dci_next_held_slot(&slots, word->key + WORD));)
            bits &= ~bits_in(word, dci_held_addresses(slot));
        while (bits) {
            const unsigned bytes = (unsigned)__builtin_ctz(~(bits >> __builtin_ctz(bits)));
            const dci_range count = {address_of(word, bits), address_of(word, bits) + bytes};
            if (!visit(state, count, byte_of(word, bits)))
                return false;
            bits &= ~bits_in(word, count);
        }
    }
    return true;
}

bool dci_expect_count(dci_inventory *inventory, dci_range addresses)
{
    for (uintptr_t at = addresses.from - addresses.from % WORD; at < addresses.to; at += WORD)
        if (!dci_ordered_find(&inventory->counts, at) &&
            !dci_ordered_add(&inventory->counts, (dci_entry){.key = at}))
            return false;
    return true;
}

void dci_keep_counts(dci_inventory *inventory, dci_range addresses, const char *values,
                     bool is_read)
{
    dci_ordered_cursor cursor = words_in(inventory, addresses);
    for (dci_entry *word; (word = dci_ordered_next(&cursor, addresses.to));) {
        unsigned bits = bits_in(word, addresses);
        inventory->is_ahead |= is_read && bits & ~word->tie;
        word->tie |= is_read ? bits : 0;
        for (bits &= word->tie; bits; bits &= bits - 1) {
            char value = values[address_of(word, bits) - addresses.from];
            inventory->is_ahead |= *byte_of(word, bits) != value;
            inventory->has_risen_counts |= !is_read && value && !*byte_of(word, bits);
            *byte_of(word, bits) = value;
        }
    }
}

bool dci_expect_travelled_counts(dci_inventory *inventory, const dci_ranges *reads,
                                 const dci_ranges *travelled)
{
    DCI_EACH (read, reads)
        if (dci_set_covers(travelled, *read) && !dci_expect_count(inventory, *read))
            return false;
    return true;
}

/* The count of a pointer that was NULL has never been read, so it may change unseen. */
static bool is_unwatched(const dci_inventory *inventory, dci_range read)
{
    uint64_t known = 0;
    dci_ordered_cursor cursor = words_in(inventory, read);
    for (const dci_entry *word; (word = dci_ordered_next(&cursor, read.to));)
        known += (unsigned)__builtin_popcount(word->tie & bits_in(word, read));
    return known < read.to - read.from && !dci_held_slot_at(inventory, read.from);
}

void dci_keep_travelled_counts(dci_inventory *inventory, const dci_ranges *reads,
                               const dci_ranges *travelled)
{
    DCI_EACH (read, reads) {
        if (dci_set_covers(travelled, *read))
            dci_keep_counts(inventory, *read, (const char *)read->from, true);
        else if (inventory->has_empty_pointers && is_unwatched(inventory, *read))
            inventory->has_risen_counts = true;
    }
    /* What still differs has travelled alone. */
    DCI_EACH (range, travelled)
        dci_keep_counts(inventory, *range, (const char *)range->from, false);
}

void dci_note_lone_count(dci_inventory *inventory, const dci_held_slot *slot, const dci_edge *edge)
{
    const dci_held_extent *target = slot->target_count ? slot->targets[0] : NULL;
    const dci_form *form = target ? target->form : edge->form;
    uint64_t bytes = dci_is_followed(edge) ? edge->bytes : 0;
    if (slot->visit == inventory->visit || !form ||
        (target && bytes && (form->terminated || form->flexible)))
        return;
    /* Only DC_EVERY goes by the extents, and it looks for structs. */
    bool may_lead_to_structs = form->leads_on || (form->type && form->type->member_count);
    inventory->has_lone_counts |= may_lead_to_structs && bytes != (target ? target->bytes : 0);
}

void dci_forget_counts(dci_inventory *inventory, dci_range addresses)
{
    while (addresses.from < addresses.to) {
        dci_ordered_cursor cursor = words_in(inventory, addresses);
        dci_entry *word = dci_ordered_next(&cursor, addresses.to);
        if (!word)
            return;
        addresses.from = dci_max(addresses.from, word->key);
        const dci_held_extent *keeper = dci_extent_at(inventory, dci_is_current, addresses.from);
        if (keeper) {
            addresses.from = dci_addresses_of(keeper).to;
            continue;
        }
        const dci_range whole = {word->key, word->key + WORD};
        if (!dci_extent_over(inventory, dci_is_current, whole))
            dci_ordered_remove(&inventory->counts, *word);
        addresses.from = whole.to;
    }
}
