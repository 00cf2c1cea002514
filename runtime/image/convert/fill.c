/* Fills the draft. Elements are taken a few at a time, so that they stay in the cache: first their
 * values, one member after another for them all, and then their slots, in the stored order. */
#include "conversion.h"

#include "base/error.h"
#include "base/parallel.h"

enum { GROUP_ROWS = 1024, CACHED_BYTES = 16 << 10, PART_BYTES = 2 << 20, PARALLEL_BYTES = 1 << 20 };

/* For a pointer whose target is gone. If it is not followed, the walk makes it NULL, and if it is a
 * DC_REF, the walk refuses it by name. A function in an expression would find an empty string. */
static const _Alignas(256) char nowhere[256];

typedef struct {
    const dci_conversion *c;
    dci_fill_notes *notes;
} filler;

/* Elements of one plan, on both sides. */
typedef struct {
    char *from, *to;
    size_t from_stride, to_stride, count;
    const char *name;
} columns;

static bool continues(const dci_misfit *last, const dci_misfit *next)
{
    return last->name == next->name && last->number == next->number &&
           last->new_member == next->new_member && last->stride == next->stride &&
           last->first + last->count * last->stride == next->first;
}

static void add_misfit(const filler *f, dci_misfit misfit)
{
    if (f->notes->misfits.count && continues(DCI_LAST(&f->notes->misfits), &misfit))
        DCI_LAST(&f->notes->misfits)->count++;
    else
        f->notes->has_no_memory |= !DCI_PUSH(&f->notes->misfits, misfit);
}

static inline __attribute__((always_inline)) void copy_each(columns c, size_t bytes)
{
    for (size_t i = 0; i < c.count; i++)
        memcpy(c.to + i * c.to_stride, c.from + i * c.from_stride, bytes);
}

/* With a constant size, memcpy is an instruction or two. */
static void copy_bytes(columns c, size_t bytes)
{
    if (c.from_stride == bytes && c.to_stride == bytes) {
        memcpy(c.to, c.from, bytes * c.count);
        return;
    }
    switch (bytes) {
    case 1:
        copy_each(c, 1);
        break;
    case 2:
        copy_each(c, 2);
        break;
    case 4:
        copy_each(c, 4);
        break;
    case 8:
        copy_each(c, 8);
        break;
    case 12:
        copy_each(c, 12);
        break;
    case 16:
        copy_each(c, 16);
        break;
    default:
        copy_each(c, bytes);
    }
}

static void convert_numbers(const filler *f, const dci_plan *plan, columns c)
{
    const dci_number_format *from = &plan->old_format, *to = &plan->new_format;
    for (size_t lane = 0; lane < to->lanes; lane++, c.from += from->bytes, c.to += to->bytes) {
        for (size_t first = 0; first < c.count; first += DCI_QUICK_NUMBERS) {
            const size_t count = dci_min(c.count - first, DCI_QUICK_NUMBERS);
            char *in = c.from + first * c.from_stride, *out = c.to + first * c.to_stride;
            if (dci_convert_quickly((dci_number_column){from, in, c.from_stride},
                                    (dci_number_column){to, out, c.to_stride}, count))
                continue;
            for (size_t i = 0; i < count; i++, in += c.from_stride, out += c.to_stride) {
                if (dci_write_number(to, out, dci_read_number(from, in)))
                    continue;
                /* It may be a count, whose remains would lead the walk astray. */
                (void)dci_write_number(to, out, (dci_number){0});
                add_misfit(f, (dci_misfit){(uintptr_t)out, 1, c.to_stride, c.name, plan, NULL});
            }
        }
    }
}

static void convert_values(const filler *f, const dci_plan *plan, columns c);

/* An array in each of several elements is a table, which is gone through along its longer side. */
static void convert_member(const filler *f, const dci_match *step, columns c)
{
    const dci_plan *plan = step->plan;
    for (size_t i = 0; i < step->count && step->count <= c.count; i++)
        convert_values(f, plan,
                       (columns){c.from + i * plan->old_size, c.to + i * plan->new_size,
                                 c.from_stride, c.to_stride, c.count, step->name});
    for (size_t i = 0; i < c.count && step->count > c.count; i++)
        convert_values(f, plan,
                       (columns){c.from + i * c.from_stride, c.to + i * c.to_stride, plan->old_size,
                                 plan->new_size, step->count, step->name});
}

static void convert_members(const filler *f, const dci_plan *plan, columns c)
{
    DCI_EACH (step, &plan->steps) {
        columns member = c;
        member.from += step->old_at;
        member.to += step->new_at;
        if (step->plan)
            convert_member(f, step, member);
        else
            copy_bytes(member, step->count);
    }
}

/* One that is not engaged stays zeros, since its bytes are no value and need not fit. */
static void convert_optionals(const filler *f, const dci_plan *plan, columns c)
{
    const dci_match *engaged = &plan->matches.data[1];
    columns one = c;
    one.count = 1;
    for (size_t i = 0; i < c.count; i++, one.from += c.from_stride, one.to += c.to_stride)
        if (engaged->plan->old_size && one.from[engaged->old_at])
            convert_members(f, plan, one);
}

static void convert_values(const filler *f, const dci_plan *plan, columns c)
{
    if (plan->is_verbatim)
        copy_bytes(c, plan->old_size);
    else if (plan->kind == DCI_PLAN_NUMBER)
        convert_numbers(f, plan, c);
    else if (plan->to && plan->to->container == DC_CONTAINER_OPTIONAL && plan->matches.count == 2)
        convert_optionals(f, plan, c);
    else
        convert_members(f, plan, c);
}

/* A slot, or something that holds slots, and what the members around it say. */
typedef struct {
    uint64_t from;
    char *to;
    const dci_match *member; /* the nearest, or NULL in an array of pointers */
    const dci_match *tested; /* the nearest whose test may have changed, or NULL */
    bool in_union;
} site;

static uintptr_t start_of(const filler *f, const dci_branch *branch, const dci_image_row *row)
{
    dci_place place = *dci_place_of(f->c, (size_t)(row - f->c->stored.extents), branch->variant);
    return place ? (uintptr_t)dci_address_of(f->c, place) : 0;
}

/* The first of the slot's branches by which the pointer has an extent, or NULL. */
static const dci_branch *find_branch(const filler *f, const dci_plan *slot,
                                     const dci_stored_pointer *pointer, const dci_image_row **row)
{
    DCI_EACH (branch, &slot->branches) {
        *row = dci_find_extent(&f->c->stored, pointer, branch->old_inside, branch->form, false);
        if (*row && start_of(f, branch, *row))
            return branch;
    }
    return NULL;
}

/* Where a pointer without an extent goes, or 0. */
static uintptr_t find_target(const filler *f, const dci_plan *slot, site s, uint64_t target)
{
    const dci_match *begin = s.member ? s.member->begin : NULL;
    dci_stored_cursor cursor = f->notes->cursor;
    dci_stored_pointer first;
    if (!begin || !dci_find_pointer(&f->c->stored, &cursor,
                                    s.from - s.member->old_at + begin->old_at, &first))
        return dci_converted_address(f->c, target, slot->pointee);
    const dci_image_row *row;
    const dci_branch *branch = find_branch(f, begin->plan, &first, &row);
    uint64_t at = branch ? target - dci_row_offset(*row) : 0;
    if (branch && at <= dci_row_bytes(*row) && branch->plan->old_size &&
        at % branch->plan->old_size == 0)
        return start_of(f, branch, row) + at / branch->plan->old_size * branch->plan->new_size;
    return dci_converted_address(f->c, target, begin->plan->pointee);
}

/* A count whose text is the same can give less only for want of what the image doesn't hold, such
 * as a global's value. Nobody has asked for fewer elements then. */
static bool must_be_exact(dci_drift count)
{
    return count.may_differ && !count.is_rewritten;
}

static void promise(const filler *f, const dci_plan *slot, site s, const dci_branch *branch,
                    const dci_stored_pointer *pointer, const dci_image_row *row)
{
    const dci_image_row *used =
        slot->was_reserved ? dci_find_extent(&f->c->stored, pointer, 0, branch->form, true) : row;
    dci_promise made = {.slot = (uintptr_t)s.to,
                        .start = start_of(f, branch, row),
                        .bytes = used ? dci_converted_bytes(branch->plan, dci_row_bytes(*used)) : 0,
                        .room = dci_converted_bytes(branch->plan, dci_row_bytes(*row)),
                        .type = branch->plan->to,
                        .name_if_tested = s.tested ? s.tested->name : NULL};
    if (must_be_exact(slot->count) && !branch->plan->is_flexible)
        made.name_if_exact = slot->name;
    f->notes->has_no_memory |= !DCI_PUSH(&f->notes->promises, made);
}

static void note_list(const filler *f, const dci_plan *slot, const dci_branch *branch,
                      const dci_image_row *row)
{
    const uint64_t count = dci_elements_in(branch->plan, dci_row_bytes(*row));
    if (count > 1 && branch->plan->new_size &&
        !(branch->plan->to && branch->plan->to->kind == DC_KIND_SCALAR))
        f->notes->has_no_memory |= !DCI_PUSH(
            &f->notes->lists, (dci_terminated_list){slot->terminated, start_of(f, branch, row),
                                                    dci_bytes_of(branch->plan, count - 1)});
}

/* The slot has its stored bytes by now: zeros, or the bits of a DC_TAGGED. */
static void aim_slot(const filler *f, const dci_plan *slot, site s)
{
    const dci_conversion *c = f->c;
    dci_stored_pointer pointer;
    if (!dci_find_pointer(&c->stored, &f->notes->cursor, s.from, &pointer))
        return;
    const dci_image_row *row;
    const dci_branch *branch = find_branch(f, slot, &pointer, &row);
    const char *new_member =
        slot->count.new_member || !s.tested ? slot->count.new_member : s.tested->test.new_member;
    if (new_member && (branch || !s.in_union || !slot->branches.count)) {
        add_misfit(f, (dci_misfit){(uintptr_t)s.to, 1, 0, slot->name, NULL, new_member});
        return;
    }
    const uintptr_t tag = dci_load_address(c->stored.data + s.from), now = dci_load_address(s.to);
    uintptr_t value;
    if (branch) {
        value = start_of(f, branch, row) + branch->new_inside;
        if (slot->is_section && branch->plan->old_size)
            value -= (uint64_t)((int64_t)(dci_row_offset(*row) - pointer.target) /
                                (int64_t)branch->plan->old_size) *
                     branch->plan->new_size;
        if (slot->terminated && !slot->count.may_differ)
            note_list(f, slot, branch, row);
        if (c->keeps_promises)
            promise(f, slot, s, branch, &pointer, row);
    } else if (now == tag || now == ((uintptr_t)nowhere | tag)) {
        /* Otherwise another member of a union, or another plan, has found its extent. */
        value = find_target(f, slot, s, pointer.target);
        f->notes->has_loose_pointers |= slot->branches.data || s.tested ||
                                        (s.member && s.member->to->when) || s.in_union || !value;
    } else {
        return;
    }
    value = (value ? value : (uintptr_t)nowhere) | tag;
    memcpy(s.to, &value, sizeof value);
}

static void aim_slots(const filler *f, const dci_plan *plan, site s, uint64_t count)
{
    s.in_union |= plan->to && plan->to->kind == DC_KIND_UNION;
    for (; count--; s.from += plan->old_size, s.to += plan->new_size) {
        if (plan->kind == DCI_PLAN_SLOT)
            aim_slot(f, plan, s);
        DCI_EACH (m, &plan->matches) {
            if (!m->plan->has_slots)
                continue;
            const bool is_tested = m->test.may_differ && (!s.tested || !s.tested->test.new_member);
            aim_slots(f, m->plan,
                      (site){s.from + m->old_at, s.to + m->new_at, m, is_tested ? m : s.tested,
                             s.in_union},
                      m->count);
        }
    }
}

static void note_head(const filler *f, const dci_fill_task *task, char *to)
{
    const dci_plan *plan = task->plan;
    const uint64_t bytes = dci_converted_bytes(plan, task->bytes);
    if (dci_tail_elements_in(plan, task->bytes) && plan->tail->length.new_member)
        add_misfit(f, (dci_misfit){(uintptr_t)to, 1, 0, plan->tail->name, NULL,
                                   plan->tail->length.new_member});
    if (!f->c->keeps_promises)
        return;
    dci_promise made = {(uintptr_t)to | DCI_WHOLE_STRUCT, (uintptr_t)to, bytes, .room = bytes};
    if (plan->tail && must_be_exact(plan->tail->length))
        made.name_if_exact = plan->tail->name;
    f->notes->has_no_memory |= !DCI_PUSH(&f->notes->promises, made);
}

static void run_task(const filler *f, const dci_fill_task *task, bool has_values)
{
    const dci_plan *plan = task->plan;
    const uint64_t count = dci_elements_in(plan, task->bytes);
    const uint64_t step =
        task->bytes <= CACHED_BYTES ? count : CACHED_BYTES / dci_max(plan->old_size, 1) + 1;
    site s = {.from = task->from, .to = dci_address_of(f->c, task->place)};
    if (plan->is_flexible || (plan->to && plan->to->flexible))
        note_head(f, task, s.to);
    for (uint64_t done = 0; done < count;
         done += step, s.from += step * plan->old_size, s.to += step * plan->new_size) {
        const uint64_t some = dci_min(step, count - done);
        if (!has_values)
            convert_values(f, plan,
                           (columns){f->c->stored.data + s.from, s.to, plan->old_size,
                                     plan->new_size, some, NULL});
        if (plan->has_slots)
            aim_slots(f, plan, s, some);
    }
}

static void fill_rows(void *state, size_t group, int thread)
{
    const dci_conversion *c = state;
    const filler f = {c, &c->notes[thread]};
    const size_t end = dci_min((group + 1) * GROUP_ROWS, c->stored.extent_count);
    for (size_t i = group * GROUP_ROWS; i < end; i++) {
        const dci_image_row row = c->stored.extents[i];
        const dci_place place = *dci_place_of(c, i, 0);
        const dci_plan *plan =
            place >> DCI_AREA_SHIFT >= DCI_FIRST_BATCH_AREA ? dci_lone_plan(c, i) : NULL;
        if (plan && dci_row_bytes(row) <= DCI_SMALL_EXTENT)
            run_task(&f, &(dci_fill_task){plan, dci_row_offset(row), dci_row_bytes(row), place},
                     false);
    }
}

typedef struct {
    const dci_conversion *c;
    const dci_fill_tasks *tasks;
    size_t group_size;
} task_list;

static void fill_tasks(void *state, size_t group, int thread)
{
    const task_list *l = state;
    const size_t end = dci_min((group + 1) * l->group_size, l->tasks->count);
    for (size_t i = group * l->group_size; i < end; i++)
        run_task(&(filler){l->c, &l->c->notes[thread]}, &l->tasks->data[i], false);
}

static void zero_part(void *state, size_t part, int thread)
{
    (void)thread;
    const dci_conversion *c = state;
    memset(c->draft + part * PART_BYTES, 0,
           dci_min(PART_BYTES, c->draft_bytes - part * PART_BYTES));
}

dc_status dci_fill_draft(dci_conversion *c)
{
    enum { GROUPS = 4096 };
    const int team = c->options->threads,
              threads = dci_threads_for(team, c->draft_bytes, PARALLEL_BYTES);
    c->notes = dci_allocate_aligned((size_t)team * sizeof *c->notes, _Alignof(dci_fill_notes));
    if (!c->notes)
        return DCI_NO_MEMORY();
    memset(c->notes, 0, (size_t)team * sizeof *c->notes);
    dci_parallel(threads, dci_divide_up(c->draft_bytes, PART_BYTES), zero_part, c);
    dci_parallel(threads, dci_divide_up(c->stored.extent_count, GROUP_ROWS), fill_rows, c);
    for (const dci_batch *b = c->batches; b < c->batches + c->batch_count; b++) {
        task_list list = {c, &b->tasks, b->tasks.count / GROUPS + 1};
        dci_parallel(threads, dci_divide_up(b->tasks.count, list.group_size), fill_tasks, &list);
    }
    for (const dci_batch *b = c->batches; b < c->batches + c->batch_count; b++)
        DCI_EACH (task, &b->guests)
            run_task(&(filler){c, c->notes}, task, true);
    for (int i = 0; i < team; i++)
        if (c->notes[i].has_no_memory)
            return DCI_NO_MEMORY();
    return DC_OK;
}
