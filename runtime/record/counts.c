/* A count or a tag decides what is reached just as a pointer does. So the walk keeps the bytes that
 * its expressions read, and the record holds them as they last travelled. As long as they and the
 * slots are unchanged, the mirror reaches what it did, and no walk is needed. */
#include "contents.h"

static uint64_t length_of(const dci_read *read)
{
    return (uint64_t)(read->count - 1) * read->stride + read->bytes;
}

static bool place_read(dci_contents *contents, const dci_layout *layout, dci_read *read,
                       const dci_piece **hint)
{
    uint64_t offset;
    *hint = dci_locate((dci_side){layout, contents->base, NULL}, read->at, *hint, &offset);
    if (!*hint)
        return true;
    contents->longest_read = dci_max(contents->longest_read, length_of(read));
    /* Reads that were joined because they touch may lie in two blocks. */
    uint16_t bytes = (uint16_t)dci_bytes_in_block(layout, *hint, offset, read->bytes);
    if (bytes == read->bytes)
        return DCI_PUSH(&contents->placed_reads, (dci_placed_read){offset, read});
    const dci_read halves[] = {{read->at, read->values, 0, 1, bytes},
                               {read->at + bytes, read->values + bytes, 0, 1, read->bytes - bytes}};
    dci_read *kept = dci_pool_copy(&contents->found.values, halves, sizeof halves);
    return kept && place_read(contents, layout, kept, hint) &&
           place_read(contents, layout, kept + 1, hint);
}

bool dci_index_reads(dci_contents *contents, const dci_layout *layout, const dci_options *options)
{
    if (contents->reads_are_indexed)
        return true;
    const dci_piece *hint = NULL;
    contents->placed_reads.count = 0;
    DCI_EACH (read, &contents->found.reads)
        if (!place_read(contents, layout, read, &hint))
            return false;
    return contents->reads_are_indexed = DCI_SORT(&contents->placed_reads, options);
}

/* The first read that ends after this offset, or one past the last. */
static size_t first_read(const dci_contents *contents, const dci_layout *layout, uint64_t offset)
{
    __auto_type reads = &contents->placed_reads;
    size_t i =
        reads->count
            ? DCI_LOWER_BOUND(reads, dci_back_in_block(layout, offset, contents->longest_read))
            : 0;
    while (i < reads->count && reads->data[i].offset + length_of(reads->data[i].read) <= offset)
        i++;
    return i;
}

uint64_t dci_next_read(const dci_contents *contents, const dci_layout *layout, uint64_t offset)
{
    size_t i = first_read(contents, layout, offset);
    return i < contents->placed_reads.count ? dci_max(contents->placed_reads.data[i].offset, offset)
                                            : UINT64_MAX;
}

/* The number of the read's first value that ends after `from`. */
static uint64_t first_value(dci_placed_read placed, uint64_t from)
{
    const dci_read *read = placed.read;
    if (placed.offset + read->bytes > from)
        return 0;
    return read->count > 1 ? (from - placed.offset - read->bytes) / read->stride + 1 : 1;
}

bool dci_holds_counts(const dci_contents *contents, const dci_layout *layout, dci_range range)
{
    __auto_type reads = &contents->placed_reads;
    for (size_t i = first_read(contents, layout, range.from);
         i < reads->count && reads->data[i].offset < range.to; i++) {
        uint64_t value = first_value(reads->data[i], range.from);
        if (value < reads->data[i].read->count &&
            reads->data[i].offset + value * reads->data[i].read->stride < range.to)
            return true;
    }
    return false;
}

bool dci_has_new_reads(const dci_contents *contents, const dci_contents *old, dci_side side,
                       const dci_slot_table *slots)
{
    DCI_EACH (read, &contents->found.reads) {
        for (uint64_t i = 0, at = read->at - side.base; i < read->count; i++, at += read->stride)
            if (at < side.layout->bytes && !dci_slot_at(slots, at) &&
                !dci_holds_counts(old, side.layout, (dci_range){at, at + read->bytes}))
                return true;
    }
    return false;
}

/* What comes back once more is left out, since its counts are about to change unseen. */
static bool is_unlinked_struct(const dci_piece *piece)
{
    return (dci_piece_flags(piece) & (DCI_HOLDS_SLOTS | DCI_TRAVEL | DCI_BACK_ONCE)) ==
           DCI_HOLDS_SLOTS;
}

static bool has_unlinked_structs(const dci_layout *layout)
{
    for (const dci_piece *piece = layout->pieces; piece < dci_pieces_end(layout); piece++)
        if (is_unlinked_struct(piece))
            return true;
    return false;
}

static bool inherit(dci_reads *inherited, dci_contents *contents, dci_read read, uintptr_t at)
{
    read.at = at;
    read.values =
        dci_pool_copy(&contents->found.values, read.values, (size_t)read.count * read.bytes);
    return read.values && DCI_PUSH(inherited, read);
}

/* A range may link a struct in again, after the host has changed its counts without sending them.
 */
static bool inherit_unlinked(dci_reads *inherited, dci_contents *contents, dci_placed_read placed,
                             dci_side side)
{
    const dci_read *read = placed.read;
    const dci_piece *piece = dci_piece_from(side.layout, placed.offset);
    for (uint64_t first = 0, end; first < read->count && piece < dci_pieces_end(side.layout);
         first = end, piece++) {
        const uint64_t at = placed.offset + first * read->stride;
        end = dci_min(first_value(placed, dci_piece_end(piece)), read->count);
        if (first == end || at < piece->offset || !is_unlinked_struct(piece))
            continue;
        dci_read part = *read;
        part.values += first * read->bytes;
        part.count = (__typeof__(part.count))(end - first);
        if (!inherit(inherited, contents, part, dci_address_on(side, at)))
            return false;
    }
    return true;
}

bool dci_inherit_reads(dci_contents *contents, const dci_contents *old, dci_side side,
                       bool skipped_inputs, const dci_options *options)
{
    if (!skipped_inputs && !(old->placed_reads.count && has_unlinked_structs(side.layout)))
        return true;
    dci_reads inherited = {0};
    bool done = !skipped_inputs || dci_index_reads(contents, side.layout, options);
    for (size_t i = 0; done && i < old->placed_reads.count; i++) {
        const dci_placed_read placed = old->placed_reads.data[i];
        const bool is_skipped =
            skipped_inputs &&
            !(dci_piece_flags(dci_piece_from(side.layout, placed.offset)) & DCI_ANY_BACK) &&
            !dci_holds_counts(contents, side.layout,
                              (dci_range){placed.offset, placed.offset + placed.read->bytes});
        done = is_skipped ? inherit(&inherited, contents, *placed.read,
                                    dci_address_on(side, placed.offset))
                          : inherit_unlinked(&inherited, contents, placed, side);
    }
    /* The index points into the array that grows here. */
    contents->reads_are_indexed = false;
    done = done && DCI_APPEND(&contents->found.reads, inherited.data, inherited.count);
    DCI_FREE(&inherited);
    return done;
}

/* Does the action on the bytes of one value that differ, and says whether any do. An expression may
 * have read a pointer. The slots keep those, so only its tag counts here. `kept` and `given` are
 * the addresses that offset 0 would have among the record's values and among the given bytes. */
static bool match_value(const dci_counts *c, dci_range value, uintptr_t kept, uintptr_t given)
{
    bool differs = false;
    dci_slot_cursor slots = dci_slots_over(c->slots, value.from, value.to);
    bool has_slot = dci_next_slot(&slots);
    for (uint64_t at = value.from; at < value.to; at++) {
        while (has_slot && dci_slot_end(&slots) <= at)
            has_slot = dci_next_slot(&slots);
        unsigned char *ours = (unsigned char *)(kept + at), *theirs = (unsigned char *)(given + at);
        unsigned char bits = *ours ^ *theirs;
        if (has_slot && slots.offset <= at)
            bits &=
                (unsigned char)(dci_tag_mask_at(c->slots, slots.offset) >> 8 * (at - slots.offset));
        if (!bits || !(dci_piece_flags(dci_piece_from(c->layout, at)) & c->moving))
            continue;
        differs = true;
        if (c->action != DCI_COMPARE_COUNTS)
            *(c->action == DCI_KEEP_COUNTS ? ours : theirs) ^= bits;
    }
    return differs;
}

static inline bool are_equal(const void *a, const void *b, size_t bytes)
{
    return bytes == 4   ? memcmp(a, b, 4) == 0
           : bytes == 8 ? memcmp(a, b, 8) == 0
                        : memcmp(a, b, bytes) == 0;
}

/* The number of the first value that differs, from `number` on, or else `end`. */
static inline uint64_t skip_equal(const dci_read *read, const char *first, uint64_t number,
                                  uint64_t end)
{
    while (number < end && read->bytes == 4 &&
           memcmp(read->values + number * 4, first + number * read->stride, 4) == 0)
        number++;
    return number;
}

bool dci_match_counts(const dci_counts *c, dci_range range, const char *bytes)
{
    __auto_type reads = &c->contents->placed_reads;
    const uintptr_t given = (uintptr_t)bytes - range.from;
    bool differs = false;
    for (size_t i = first_read(c->contents, c->layout, range.from);
         i < reads->count && reads->data[i].offset < range.to; i++) {
        const dci_read read = *reads->data[i].read;
        uint64_t number = first_value(reads->data[i], range.from);
        /* The values of most reads lie wholly in the range, and have not changed. */
        uint64_t offset = reads->data[i].offset;
        if (offset >= range.from && offset + length_of(&read) <= range.to)
            number = skip_equal(&read, (const char *)(given + offset), number, read.count);
        for (uint64_t at = offset + number * read.stride; number < read.count && at < range.to;
             number++, at += read.stride) {
            dci_range value = {dci_max(at, range.from), dci_min(at + read.bytes, range.to)};
            uintptr_t kept = (uintptr_t)read.values + number * read.bytes - at;
            if (are_equal((const void *)(kept + value.from), (const void *)(given + value.from),
                          value.to - value.from))
                continue;
            differs |= match_value(c, value, kept, given);
            if (differs && c->action == DCI_COMPARE_COUNTS)
                return true;
        }
    }
    return differs;
}

/* Visits the bytes of one value that lie in no slot. `kept` is as in match_value. */
static bool visit_value(const dci_counts *c, dci_range value, uintptr_t kept,
                        dci_count_visitor *visit, void *state)
{
    dci_slot_cursor slots = dci_slots_over(c->slots, value.from, value.to);
    for (uint64_t at = value.from; at < value.to;) {
        const bool has_slot = dci_next_slot(&slots);
        const uint64_t plain_end = has_slot ? slots.offset : value.to;
        for (uint64_t end; at < plain_end; at = end) {
            const dci_piece *piece = dci_piece_from(c->layout, at);
            end = dci_min(dci_piece_end(piece), plain_end);
            if (dci_piece_flags(piece) & c->moving &&
                !visit(state, (dci_range){at, end}, (char *)(kept + at)))
                return false;
        }
        at = has_slot ? dci_slot_end(&slots) : value.to;
    }
    return true;
}

bool dci_visit_counts(const dci_counts *c, dci_range range, dci_count_visitor *visit, void *state)
{
    __auto_type reads = &c->contents->placed_reads;
    for (size_t i = first_read(c->contents, c->layout, range.from);
         i < reads->count && reads->data[i].offset < range.to; i++) {
        const dci_read *read = reads->data[i].read;
        uint64_t number = first_value(reads->data[i], range.from);
        for (uint64_t at = reads->data[i].offset + number * read->stride;
             number < read->count && at < range.to; number++, at += read->stride) {
            dci_range value = {dci_max(at, range.from), dci_min(at + read->bytes, range.to)};
            if (!visit_value(c, value, (uintptr_t)read->values + number * read->bytes - at, visit,
                             state))
                return false;
        }
    }
    return true;
}
