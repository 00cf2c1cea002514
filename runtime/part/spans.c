/* Turns the five ways to name a part into spans of host addresses. */
#include "names.h"
#include "types/every.h"

enum { DEEPEST_LIST = 32 };

/* ---- DC_EVERY ---- */

typedef struct {
    dci_spans *spans;
    const dc_part *part;
    dci_table known; /* by type: what relation_to gave */
    uintptr_t end;   /* of the extent at hand */
    bool failed;
} finder;

typedef enum { LACKS_IT = 1, HOLDS_IT, IS_IT } relation;

static bool holds_structs(const dci_member *member)
{
    return dci_is_by_value(member) && member->type && member->type->member_count;
}

static relation relation_to(finder *f, const dci_type *type)
{
    relation found = dci_table_get(&f->known, DCI_KEY((uintptr_t)type));
    if (found || f->failed)
        return found ? found : LACKS_IT;
    found = dci_every_matches(f->part, type) ? IS_IT : LACKS_IT;
    for (size_t i = 0; found == LACKS_IT && i < type->member_count; i++)
        if (holds_structs(&type->members[i]) && relation_to(f, type->members[i].type) != LACKS_IT)
            found = HOLDS_IT;
    uint64_t *entry = dci_table_place(&f->known, DCI_KEY((uintptr_t)type));
    f->failed |= !entry;
    if (entry)
        *entry = found;
    return found;
}

/* `count` structs, which start `stride` apart. */
typedef struct {
    uintptr_t first;
    uint64_t count, stride;
} structs;

static void find_in(finder *f, const dci_type *type, structs s);

/* A span has one stride. Of arrays within an array, the longer way is kept as that. */
static void find_in_member(finder *f, const dci_member *member, structs outer)
{
    uint64_t size = member->type->size;
    outer.first += member->offset;
    uint64_t bytes = dci_is_flexible(member) ? f->end - dci_min(outer.first, f->end) : member->size;
    structs inner = {outer.first, size ? bytes / size : 0, size};
    if (bytes == outer.stride) {
        inner.count *= outer.count;
        outer.count = 1;
    }
    structs kept = inner.count > outer.count ? inner : outer;
    structs looped = inner.count > outer.count ? outer : inner;
    for (uint64_t i = 0; i < looped.count; i++, kept.first += looped.stride)
        find_in(f, member->type, kept);
}

static void find_in(finder *f, const dci_type *type, structs s)
{
    const dc_part *part = f->part;
    if (relation_to(f, type) == IS_IT) {
        f->failed |=
            s.count && part->size &&
            !DCI_PUSH(f->spans, (dci_span){s.first + part->member_offset, part->size, s.count,
                                           s.stride, part->size, true, part->source_text, 0});
        return;
    }
    for (const dci_member *m = type->members; m < type->members + type->member_count; m++)
        if (holds_structs(m) && relation_to(f, m->type) != LACKS_IT)
            find_in_member(f, m, s);
}

static void find_in_form(finder *f, const dci_inventory *inventory, const dci_form *form)
{
    dci_ordered_cursor cursor = dci_ordered_from(&inventory->structs, form->id, 0);
    uintptr_t done = 0;
    for (const dci_entry *entry; (entry = dci_ordered_next(&cursor, form->id + 1));) {
        const dci_held_extent *extent = entry->object;
        if (!extent->links)
            continue;
        f->end = extent->start + (form->reserved ? extent->used : extent->bytes);
        if (form->flexible) {
            find_in(f, form->type, (structs){extent->start, 1, 0});
            continue;
        }
        /* Extents come in order of address, so of those that overlap each adds only its rest. */
        uintptr_t first =
            done > extent->start && (done - extent->start) % form->size == 0 ? done : extent->start;
        if (first < f->end)
            find_in(f, form->type, (structs){first, (f->end - first) / form->size, form->size});
        done = dci_max(first, f->end);
    }
}

static dc_status list_every(dci_spans *spans, const dci_inventory *inventory, const dc_part *part)
{
    finder f = {.spans = spans, .part = part};
    bool is_reached = false;
    DCI_EACH (listed, &inventory->catalog->forms) {
        const dci_form *form = *listed;
        if (!form->type || !form->type->member_count || relation_to(&f, form->type) == LACKS_IT)
            continue;
        is_reached = true;
        find_in_form(&f, inventory, form);
    }
    dci_table_free(&f.known);
    if (f.failed)
        return DCI_NO_MEMORY();
    return is_reached ? DC_OK : dci_refuse_every(part);
}

/* ---- The others ---- */

static dc_status list_runs(dci_spans *spans, const dc_part *part)
{
    dci_span span = {
        .first = (uintptr_t)part->first, .count = part->count, .text = part->source_text};
    if (!part->count || !part->run_length || !part->size)
        return DC_OK;
    uint64_t end;
    if (__builtin_mul_overflow(part->run_length, part->size, &span.run) ||
        __builtin_mul_overflow(part->count > 1 ? part->run_stride : 0, part->size, &span.stride) ||
        __builtin_mul_overflow(span.count - 1, span.stride, &end) ||
        __builtin_add_overflow(end, span.run, &end) || end > DCI_MAX_BYTES ||
        __builtin_add_overflow(end, span.first, &end))
        return DCI_FAIL(DC_ERR_ARGUMENT,
                        "%s: the part runs past the end of memory: is a count or stride negative?",
                        span.text);
    span.named_bytes = span.run;
    return DCI_PUSH(spans, span) ? DC_OK : DCI_NO_MEMORY();
}

static dc_status list(dci_spans *spans, const dci_inventory *inventory, const dc_part *part,
                      unsigned depth)
{
    if (part->named_by < DC_NAMED_BY_PART || part->named_by > DC_NAMED_BY_PARTS ||
        !part->source_text)
        return DCI_FAIL(DC_ERR_ARGUMENT, "the part was not made by DC_PART or one of its kin");
    if (part->named_by == DC_NAMED_BY_EVERY)
        return list_every(spans, inventory, part);
    if (part->named_by != DC_NAMED_BY_PARTS)
        return list_runs(spans, part);
    if (part->count && !part->first)
        return DCI_FAIL(DC_ERR_ARGUMENT, "DC_PARTS: the array of %zu parts is NULL", part->count);
    if (depth == DEEPEST_LIST)
        return DCI_FAIL(DC_ERR_ARGUMENT,
                        "DC_PARTS: lists are nested more than %d deep, or hold themselves",
                        DEEPEST_LIST);
    for (size_t i = 0; i < part->count; i++)
        DCI_TRY(list(spans, inventory, (const dc_part *)part->first + i, depth + 1));
    return DC_OK;
}

static bool names_every(const dc_part *part, unsigned depth)
{
    bool is_list = part->named_by == DC_NAMED_BY_PARTS && part->first && depth < DEEPEST_LIST;
    for (size_t i = 0; is_list && i < part->count; i++)
        if (names_every((const dc_part *)part->first + i, depth + 1))
            return true;
    /* A list that is too deep is refused later, and must not be searched to its end. */
    return part->named_by == DC_NAMED_BY_EVERY || depth == DEEPEST_LIST;
}

bool dci_names_every(const dc_part *part)
{
    return names_every(part, 0);
}

dc_status dci_list_spans(dci_spans *spans, const dci_inventory *inventory, const dc_part *part)
{
    return list(spans, inventory, part, 0);
}
