/* Walks an arena as kernels have left it. */
#include "verify.h"

#include "base/phase.h"

/* The mirror's roots and seeds, at their device addresses. */
typedef struct {
    dci_request request;
    dci_pool pool;
} arena_walk;

static uintptr_t on_device(const dc_mirror *mirror, uintptr_t host)
{
    const dci_piece *piece = dci_piece_of(&mirror->layout.plan, host, NULL);
    return piece ? (uintptr_t)mirror->layout.arena.data + dci_offset_in(piece, host) : 0;
}

static bool move_seed(const dc_mirror *mirror, dci_pool *pool, dci_seed *seed)
{
    seed->at = on_device(mirror, seed->at);
    for (const dci_ancestor **link = &seed->ancestors; *link;) {
        dci_ancestor *moved = dci_pool_copy(pool, *link, sizeof *moved);
        if (!moved)
            return false;
        moved->address = on_device(mirror, moved->address);
        *link = moved;
        link = &moved->next;
    }
    return true;
}

/* A skim also starts from the seeds, since the host may still hold what a kernel has unlinked.
 * Free the pool whatever the result. */
static bool prepare(arena_walk *walk, dci_verdict *verdict, bool skim)
{
    const dc_mirror *mirror = verdict->mirror;
    const dci_vector *seeds = &mirror->layout.plan.seeds;
    *walk = (arena_walk){.request = {.catalog = &mirror->catalog,
                                     .root_count = mirror->root_count,
                                     .options = &mirror->device.options,
                                     .source = &verdict->copy.source,
                                     .seed_count = skim ? seeds->count : 0,
                                     .skim = skim}};
    dc_root *roots = dci_pool_copy(&walk->pool, mirror->roots, mirror->root_count * sizeof *roots);
    dci_seed *moved = dci_pool_take(&walk->pool, walk->request.seed_count * sizeof *moved);
    if (!roots || !moved)
        return false;
    for (size_t i = 0; i < mirror->root_count; i++)
        roots[i].first = (void *)on_device(mirror, (uintptr_t)roots[i].first);
    for (size_t i = 0; i < walk->request.seed_count; i++) {
        moved[i] = ((const dci_seed *)seeds->data)[i];
        if (!move_seed(mirror, &walk->pool, &moved[i]))
            return false;
    }
    walk->request.roots = roots;
    walk->request.seeds = moved;
    return true;
}

/* Whatever is wrong with the data, a kernel made it so. */
static dc_status walk_arena(dci_verdict *verdict, bool skim, dci_survey *survey)
{
    arena_walk walk;
    *survey = (dci_survey){0};
    bool prepared = prepare(&walk, verdict, skim);
    walk.request.note_all = skim;
    dc_status status = prepared ? dci_walk(&walk.request, survey) : DCI_NO_MEMORY();
    dci_pool_free(&walk.pool);
    return status == DC_ERR_DATA || status == DC_ERR_LIMIT ? DC_ERR_SHAPE : status;
}

dc_status dci_check_counts(dci_verdict *verdict)
{
    dci_survey survey;
    dc_status status = walk_arena(verdict, false, &survey);
    dci_survey_free(&survey);
    return status;
}

bool dci_settle_notes(dci_vector *notes, int team)
{
    if (!dci_sort(notes, team))
        return false;
    dci_pair *note = notes->data;
    size_t kept = 0;
    for (size_t i = 0; i < notes->count; i++) {
        if (!kept || note[kept - 1].key != note[i].key)
            note[kept++] = note[i];
        else if (dci_kind_of(note[i]) > dci_kind_of(note[kept - 1]))
            note[kept - 1] = note[i];
    }
    notes->count = kept;
    return true;
}

typedef struct {
    dci_verdict *verdict;
    dci_vector slots;         /* dci_pair: offset and slot */
    size_t first;             /* the index that the first of them will have */
    const dci_vector *unions; /* the survey's, in order */
    size_t unions_passed;
    uintptr_t unions_end; /* of those */
} revision;

/* Whether the skim has read the tag of a union at this offset. Offsets come in order. */
static bool was_decided(revision *r, uint64_t offset)
{
    const dci_pair *unions = r->unions->data;
    uintptr_t at = r->verdict->copy.base + offset;
    for (; r->unions_passed < r->unions->count && unions[r->unions_passed].key <= at;
         r->unions_passed++)
        r->unions_end = dci_max(r->unions_end, unions[r->unions_passed].value);
    return at < r->unions_end;
}

static dc_status keep(revision *r, uint64_t offset, dci_slot slot)
{
    return dci_push_pair(&r->slots, offset, slot) ? DC_OK : DCI_NO_MEMORY();
}

static dc_status read_slot(dci_verdict *verdict, uint64_t offset, uintptr_t *value)
{
    dci_source *source = &verdict->copy.source;
    const char *view;
    *value = 0;
    if (source->see(source, verdict->copy.base + offset, sizeof(void *), &view) != DCI_YES)
        return DCI_FAIL(source->refusal, "a pointer's bytes %s", source->reason);
    *value = dci_load_address(view);
    return DC_OK;
}

/* A union past the count has no tag to go by. It stays a slot while it holds a pointer of ours. */
static dc_status revise_dormant(revision *r, uint64_t offset, dci_slot old)
{
    uintptr_t value = 0;
    DCI_TRY(read_slot(r->verdict, offset, &value));
    bool is_pointer = value == dci_slot_value(old, r->verdict->copy.base) ||
                      dci_translate_back(r->verdict->mirror, value, 0, &(dci_change){0});
    return is_pointer || (old & DCI_SLOT_KIND) ? keep(r, offset, old) : DC_OK;
}

/* `old` is NULL if these bytes were no slot before. */
static dc_status revise_slot(revision *r, uint64_t offset, const dci_slot *old, dci_pair note)
{
    dci_verdict *verdict = r->verdict;
    const dci_plan *plan = verdict->copy.plan;
    dci_slot slot = dci_slot_for_note(note) | (offset & DCI_SLOT_POSITION);
    dci_note_kind kind = dci_kind_of(note);
    if (old && kind == DCI_NOTE_DORMANT)
        return revise_dormant(r, offset, *old);
    bool same = old && !((*old ^ slot) & DCI_SLOT_STAYS);
    bool shifted =
        same && !(slot & DCI_SLOT_STAYS) && ((*old | slot) & DCI_SLOT_KIND) == DCI_SLOT_SECTION;
    if (same && !shifted)
        return keep(r, offset, *old);
    const dci_piece *piece = dci_piece_from(plan, offset);
    if (!old &&
        !dci_note_is_slot(plan, piece, (dci_pair){dci_source_in(piece, offset), note.value}))
        return DC_OK;
    uintptr_t value = 0;
    DCI_TRY(read_slot(verdict, offset, &value));
    if (same && value == dci_slot_value(*old, verdict->copy.base))
        return keep(r, offset, *old);
    if (kind == DCI_NOTE_SCRATCH)
        return keep(r, offset, slot);
    dci_change change = {offset, r->first + r->slots.count, 0, slot};
    if ((kind == DCI_NOTE_HOST && value) ||
        !dci_translate_back(verdict->mirror, value, dci_shift_of(note), &change)) {
        /* A new pointer that is not followed may be garbage. */
        if (old || kind != DCI_NOTE_IDLE)
            verdict->fault = dci_min(verdict->fault, offset);
        return DC_OK;
    }
    if (!dci_vector_append(verdict->changes, &change, 1, sizeof change))
        return DCI_NO_MEMORY();
    return keep(r, offset, change.slot);
}

/* Goes through the old slots and the new notes together. */
static dc_status revise(revision *r, const dci_vector *notes)
{
    dci_verdict *verdict = r->verdict;
    const dci_plan *plan = verdict->copy.plan;
    uintptr_t base = verdict->copy.base;
    dci_slot_cursor old = dci_slots_from(&plan->table, verdict->from, verdict->to);
    size_t next = dci_lower_bound(notes, base + verdict->from);
    size_t end = dci_lower_bound(notes, base + verdict->to - (sizeof(void *) - 1));
    r->first = old.index;
    for (bool has_old = dci_next_slot(&old); has_old || next < end;) {
        dci_pair note = next < end ? ((dci_pair *)notes->data)[next] : (dci_pair){UINT64_MAX, 0};
        bool is_old = has_old && base + old.offset <= note.key;
        uint64_t offset = is_old ? old.offset : note.key - base;
        bool is_noted = note.key == base + offset, back = dci_comes_back(plan, offset);
        if (is_noted && back)
            DCI_TRY(revise_slot(r, offset, is_old ? old.slot : NULL, note));
        else if (is_old && !(back && *old.slot & DCI_SLOT_IN_UNION && was_decided(r, offset)))
            DCI_TRY(keep(r, offset, *old.slot));
        next += is_noted;
        if (is_old)
            has_old = dci_next_slot(&old);
    }
    bool spliced = dci_slot_table_splice(&verdict->revised, &plan->table, verdict->from,
                                         verdict->to, &r->slots);
    return spliced ? DC_OK : DCI_NO_MEMORY();
}

static dc_status review(revision *r, dci_survey *survey)
{
    DCI_TRY(walk_arena(r->verdict, true, survey));
    dci_vector_free(&survey->extents);
    int team = r->verdict->mirror->device.options.threads;
    if (!dci_settle_notes(&survey->notes, team) || !dci_sort(&survey->unions, team))
        return DCI_NO_MEMORY();
    r->unions = &survey->unions;
    return revise(r, &survey->notes);
}

dc_status dci_review(dci_verdict *verdict)
{
    revision r = {.verdict = verdict};
    dci_survey survey;
    dc_status status;
    DCI_IN_PHASE(DCI_PHASE_VERIFY, status = review(&r, &survey));
    dci_survey_free(&survey);
    dci_vector_free(&r.slots);
    return status;
}

/* The kernel may also have cut the slot off from the root. Then the old pointers lead to it. */
static void name_fault(dci_verdict *verdict, uintptr_t slot, char path[DCI_PATH_BYTES])
{
    arena_walk walk;
    bool named =
        prepare(&walk, verdict, true) && (dci_find_path(walk.request, dci_is_slot, slot, path) ||
                                          (dci_rewind_copy_source(&verdict->copy) &&
                                           dci_find_path(walk.request, dci_is_slot, slot, path)));
    if (!named)
        (void)snprintf(path, DCI_PATH_BYTES, "the pointer at host address %p",
                       (void *)dci_source_at(verdict->copy.plan, verdict->fault));
    dci_pool_free(&walk.pool);
}

dc_status dci_report_fault(dci_verdict *verdict)
{
    const dci_plan *plan = verdict->copy.plan;
    uintptr_t slot = verdict->copy.base + verdict->fault, value = 0;
    DCI_TRY(read_slot(verdict, verdict->fault, &value));
    uint64_t offset = value - verdict->copy.base;
    char path[DCI_PATH_BYTES];
    name_fault(verdict, slot, path);
    return DCI_FAIL(DC_ERR_SHAPE,
                    "%s: a kernel set it to %p, %s, which the host has no address for. To bring "
                    "home memory that kernels made, call dc_from_device on dc_device_ptr",
                    path, (void *)value,
                    offset >= plan->scratch_start && offset < plan->bytes
                        ? "in scratch"
                        : "outside the mirror's blocks");
}
