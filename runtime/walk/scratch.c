/* Builds the buffers of DC_SCRATCH members from their counts alone, depth first. That waits until
 * the walk is over and goes in the order of the members' addresses, so that threads make no
 * difference to the result. */
#include "walker.h"

#include <inttypes.h>

typedef struct {
    dci_walker *w;
    dci_path *path;
    uint64_t total;
} builder;

static void build_level(builder *b, unsigned level, size_t parent, uint64_t slot);

static void build_elements(builder *b, unsigned level, size_t parent, uint64_t slot, int64_t first,
                           int64_t count)
{
    size_t size = b->path->field->member->levels[level].size;
    for (int64_t i = 0; i < count && !dci_stopped(b->w); i++) {
        dci_set_index(b->path, level, first + i);
        build_level(b, level + 1, parent, slot + (uint64_t)i * size);
    }
}

static void build_level(builder *b, unsigned level, size_t parent, uint64_t slot)
{
    dci_walker *w = b->w;
    dci_path *path = b->path;
    const dci_level *l = &path->field->member->levels[level];
    if (l->word == DC_WORD_ARRAY) {
        build_elements(b, level, parent, slot, 0, (int64_t)l->length);
        return;
    }
    path->depth = level;
    dci_target t = {.form = path->field->forms[level]};
    if (!t.form || !dci_count(w, path, &t) || !dci_size(w, path, &t) || !t.bytes)
        return;
    uint64_t before = b->total;
    b->total += t.bytes;
    if (b->total > w->max_bytes) {
        (void)dci_walk_fail(w, path, DC_ERR_LIMIT, "scratch exceeds max_bytes, %" PRIu64,
                            w->max_bytes);
        return;
    }
    dci_scratches *all = &w->own.scratch;
    size_t index = all->count;
    dci_scratch buffer = {.parent = parent,
                          .slot = slot,
                          .bytes = t.bytes,
                          .align = dci_max(t.form->align, t.form->forced_align),
                          .shift = t.shift,
                          .leaf = !t.form->leads_on,
                          .is_vector = path->field->member->is_vector_data && !level};
    if (!DCI_PUSH(all, buffer)) {
        (void)dci_walk_no_memory(w);
        return;
    }
    if (w->request->observer)
        dci_observe(w, &(dci_observation){path, DCI_NOTE_SCRATCH, 0, 0, t.bytes, t.form});
    if (!buffer.leaf && buffer.bytes <= w->request->scratch_limit)
        build_elements(b, level, index, 0, t.first, t.capacity);
    all->data[index].total = b->total - before;
}

static uint32_t form_id(const dci_path *path)
{
    return path->field->forms[path->depth]->id;
}

void dci_build_scratch(dci_walker *w)
{
    if (!DCI_SORT(&w->scratch_members, w->request->options)) {
        (void)dci_walk_no_memory(w);
        return;
    }
    const dci_scratch_member *members = w->scratch_members.data;
    builder b = {.w = w};
    for (size_t i = 0; i < w->scratch_members.count && !dci_stopped(w);) {
        uintptr_t slot = members[i].slot;
        b.path = members[i].path;
        /* A member that is reached in several ways is built once, and always in the same way. */
        while (++i < w->scratch_members.count && members[i].slot == slot)
            if (form_id(members[i].path) < form_id(b.path))
                b.path = members[i].path;
        build_level(&b, b.path->depth, SIZE_MAX, slot);
    }
}
