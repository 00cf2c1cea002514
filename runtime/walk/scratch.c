/* Builds DC_SCRATCH members from their counts: extents that have no source. */
#include "walker.h"

#include <inttypes.h>

typedef struct {
    dci_walker *w;
    dci_place *place;
    uintptr_t owner;
    uint64_t total;
} builder;

static void build_level(builder *b, unsigned level, size_t parent, uint64_t position,
                        uint64_t path);

static void build_elements(builder *b, unsigned level, size_t parent, uint64_t position,
                           uint64_t path, int64_t first, int64_t count)
{
    size_t size = b->place->step->member->levels[level].size;
    for (int64_t i = 0; i < count && !dci_stopped(b->w); i++) {
        dci_set_index(b->place, level, first + i);
        build_level(b, level + 1, parent, position + (uint64_t)i * size,
                    dci_key_hash(DCI_KEY(path, (uint64_t)(first + i))));
    }
}

static void build_level(builder *b, unsigned level, size_t parent, uint64_t position, uint64_t path)
{
    dci_walker *w = b->w;
    dci_place *place = b->place;
    const dc_level *l = &place->step->member->levels[level];
    if (l->word == DC_WORD_ARRAY) {
        build_elements(b, level, parent, position, path, 0, (int64_t)l->length);
        return;
    }
    place->depth = level;
    dci_target t = {.form = place->step->forms[level]};
    if (!t.form || !dci_count(w, place, &t) || !dci_size(w, place, &t) || !t.bytes)
        return;
    b->total += t.bytes;
    if (b->total > w->max_bytes) {
        (void)dci_walk_fail(w, place, DC_ERR_LIMIT, "scratch exceeds max_bytes, %" PRIu64,
                            w->max_bytes);
        return;
    }
    dci_vector *all = &w->walk->survey->scratch;
    dci_scratch extent = {.owner = b->owner,
                          .path = path,
                          .bytes = t.bytes,
                          .align = dci_max(t.form->align, t.form->forced_align),
                          .shift = t.shift,
                          .parent = parent,
                          .position = position,
                          .leaf = !t.form->leads_on};
    if (!dci_vector_append(all, &extent, 1, sizeof extent)) {
        (void)dci_walk_no_memory(w);
        return;
    }
    if (w->walk->request->observer)
        dci_sight(w, &(dci_sighting){place, DCI_NOTE_SCRATCH, 0, 0, t.bytes, t.form});
    if (!extent.leaf)
        build_elements(b, level, all->count - 1, 0, path, t.first, t.capacity);
}

static uint32_t form_id(const dci_place *place)
{
    return place->step->forms[place->depth]->id;
}

/* In the order of their slots, and each slot once, so that threads make no difference. */
void dci_build_scratch(dci_walker *w)
{
    if (!dci_sort(&w->scratch_slots, w->walk->request->options->threads)) {
        (void)dci_walk_no_memory(w);
        return;
    }
    const dci_pair *slots = w->scratch_slots.data;
    builder b = {.w = w};
    for (size_t i = 0; i < w->scratch_slots.count && !dci_stopped(w);) {
        b.owner = slots[i].key;
        b.place = (dci_place *)slots[i].value;
        while (++i < w->scratch_slots.count && slots[i].key == b.owner)
            if (form_id((dci_place *)slots[i].value) < form_id(b.place))
                b.place = (dci_place *)slots[i].value;
        build_level(&b, b.place->depth, SIZE_MAX, 0, 0);
    }
}
