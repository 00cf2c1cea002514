/* Runs tasks, so that each element is visited once however many pointers lead to it.
 *
 * A long array is split into short ones first. Then a walker claims the elements by setting their
 * bits among the visited, and visits those whose bits were clear. For structs, the bits belong to
 * the shape. What an array of pointers leads to also depends on its owner's counts, so its bits
 * belong to the form and the values of those counts together. */
#include "walker.h"

enum {
    BATCH = 32,            /* tasks whose cache misses overlap */
    GRAIN = 1024,          /* elements; longer arrays are split */
    FAN_OUT = 32,          /* into this many parts at a time */
    SHARED_ARRAY = 16384,  /* an array this long is worth more threads */
    SHARED_EXTENTS = 4096, /* and so is a walk that has found this many, and still branches */
    SHARED_TASKS = 16,
};

static void keep_run(dci_walker *w, const dci_task *task)
{
    dci_findings *own = &w->own;
    bool has_context = task->ancestors || task->form->leads_on;
    if (has_context)
        DCI_WALK_PUSH(
            w, &own->contexts,
            (dci_context){task->ancestors, task->form->leads_on ? task->path : NULL, task->index});
    assert(task->count <= GRAIN);
    DCI_WALK_PUSH(w, &own->runs,
                  (dci_run){task->at, has_context ? (uint32_t)own->contexts.count : 0,
                            task->form->id, (uint32_t)task->count});
}

/* Runs are cheap if there are few of them, or if the walk is slow in any case. */
static bool is_kept(const dci_request *request, const dci_task *task)
{
    if (!request->runs || task->unfollowed)
        return false;
    const dci_catalog *catalog = request->catalog;
    return request->runs == DCI_ALL_RUNS || task->count > DCI_SHORT_ARRAY ||
           catalog->has_variants || catalog->has_section || catalog->has_scratch;
}

/* The elements are claimed. They are visited now, or once the source has their bytes. */
static void visit_claimed(dci_walker *w, dci_task *task)
{
    dci_source *source = w->source;
    size_t bytes = task->count * task->form->size;
    task->view = (const char *)task->at;
    if (source && source->fetch && bytes) {
        task->view = source->recall(source, task->at, bytes);
        if (!task->view) {
            DCI_WALK_PUSH(w, &w->unfetched, *task);
            return;
        }
    } else if (source && bytes) {
        dci_answer answer = source->see(source, task->at, bytes, &task->view);
        if (!dci_accept(w, task->path, answer, task->at, bytes))
            return;
    }
    if (is_kept(w->request, task))
        keep_run(w, task);
    dci_visit_elements(w, task);
}

static dci_task part_of(const dci_task *task, uint64_t from, uint64_t to)
{
    dci_task part = *task;
    part.at += from * task->form->size;
    part.index += (int64_t)from;
    part.count = to - from;
    return part;
}

static void visit_part(dci_walker *w, const dci_task *task, uint64_t from, uint64_t to)
{
    dci_task part = part_of(task, from, to);
    if (part.count)
        visit_claimed(w, &part);
}

static bool claim(dci_walker *w, const dci_key *key)
{
    bool is_new;
    return dci_number_key(&w->walk->visited, key, &is_new) ? is_new : dci_walk_no_memory(w);
}

/* The bits of the elements from `first` on that share its word. `*count` comes in as the most. */
static inline uint64_t bits_in_word(uintptr_t first, size_t size, uint64_t *count)
{
    const uint64_t bit = dci_bit_of(first), step = size / 8;
    if (*count == 1 || !step || size % 8 || size > DCI_BYTES_PER_WORD) {
        *count = 1;
        return bit;
    }
    const unsigned lowest = first >> 3 & 63;
    *count = dci_min(*count, (63 - lowest) / (unsigned)step + 1);
    return dci_repeat_bits(1, step) << lowest & ((bit << (*count - 1) * step << 1) - 1);
}

/* Claims the elements under this id, and visits the new ones in stretches as long as can be. */
static void visit_unvisited(dci_walker *w, const dci_task *task, uint32_t id)
{
    size_t size = task->form->size;
    uint64_t fresh = 0;
    for (uint64_t from = 0, count; from < task->count; from += count) {
        uintptr_t first = task->at + from * size;
        dci_bits *word = dci_word_of(&w->walk->visited, id, first);
        if (!word) {
            (void)dci_walk_no_memory(w);
            return;
        }
        count = task->count - from;
        uint64_t bits = bits_in_word(first, size, &count);
        uint64_t seen = dci_set_bits(word, bits, w->walk->shared);
        if (seen == bits) {
            visit_part(w, task, fresh, from);
            fresh = from + count;
            continue;
        }
        for (uint64_t i = from; seen && i < from + count; i++) {
            if (seen & dci_bit_of(task->at + i * size)) {
                visit_part(w, task, fresh, i);
                fresh = i + 1;
            }
        }
    }
    visit_part(w, task, fresh, task->count);
}

/* A struct that uses DC_UP is visited once for each set of ancestors. */
static void visit_by_ancestors(dci_walker *w, const dci_task *task)
{
    uint64_t fresh = 0;
    for (uint64_t i = 0; w->walk->every_path && i < task->count; i++) {
        uintptr_t at = task->at + i * task->form->size;
        if (!claim(w, DCI_KEY(at, 0, task->form->shape->id, (uintptr_t)task->ancestors))) {
            visit_part(w, task, fresh, i);
            fresh = i + 1;
        }
    }
    visit_part(w, task, fresh, task->count);
}

/* Whether the visit is sure to evaluate this level's counts, so that it is safe to do so now. */
static bool will_evaluate(const dci_walker *w, const dci_task *task, unsigned level)
{
    if (level != task->form->level + 1)
        return false;
    /* A concurrent source answers at once, and is none the worse for a refusal. */
    dci_source *source = w->source;
    const char *first = (const char *)task->at;
    bool is_seen = !source || (source->concurrent &&
                               source->see(source, task->at, sizeof(void *), &first) == DCI_YES);
    return is_seen && dci_load_address(first);
}

/* Adds to the key all that decides what an array of pointers leads to. False if it can't say. */
static bool describe_rows(dci_walker *w, const dci_task *task, dci_key *key)
{
    const dci_field *field = task->form->field;
    const dci_member *member = field->member;
    const dci_form *innermost = field->forms[field->last];
    if (member->choice_count || !innermost || dci_needs_ancestors(innermost->shape))
        return false;
    size_t used = 1;
    for (unsigned level = task->form->level + 1; level < member->level_count; level++) {
        const dci_level *l = &member->levels[level];
        const dci_expression *expressions[] = {l->count, l->first, l->capacity, l->reserve};
        for (size_t i = 0; i < sizeof expressions / sizeof *expressions; i++) {
            const dci_expression *e = expressions[i];
            if (!e)
                continue;
            bool safe = e->traits & DC_TRAIT_LOCAL || will_evaluate(w, task, level);
            if (!safe || e->traits & DC_TRAIT_INDEXED ||
                used == sizeof key->word / sizeof *key->word ||
                !dci_try_evaluate(w, task->path, e, (int64_t *)&key->word[used++]))
                return false;
        }
    }
    return true;
}

/* The id under which the task's elements are claimed. False if there is none that says all. */
static bool find_id(dci_walker *w, const dci_task *task, uint32_t *id)
{
    const dci_form *form = task->form;
    if (!form->leads_on && !task->unfollowed) {
        *id = form->shape->id;
        return !dci_needs_ancestors(form->shape);
    }
    /* No address has these high bits, so that such a key is none of those that `claim` gets. */
    dci_key key = {{~((uint64_t)form->id << 1 | task->unfollowed)}};
    if (task->count <= DCI_SHORT_ARRAY || (!task->unfollowed && !describe_rows(w, task, &key)))
        return false;
    bool is_new;
    uint64_t number = dci_number_key(&w->walk->visited, &key, &is_new);
    *id = (uint32_t)(DCI_KEY_IDS + number);
    return number ? number <= UINT32_MAX - DCI_KEY_IDS : dci_walk_no_memory(w);
}

/* Cuts at places that depend on the address alone, so that arrays which overlap share parts. */
static void split(dci_walker *w, const dci_task *task)
{
    uint64_t grain = GRAIN;
    while (grain * FAN_OUT < task->count)
        grain *= FAN_OUT;
    uint64_t skew = task->at / task->form->size % grain;
    for (uint64_t to = task->count, from; to; to = from) {
        uint64_t past_cut = (skew + to - 1) % grain + 1;
        from = to > past_cut ? to - past_cut : 0;
        DCI_WALK_PUSH(w, &w->tasks, part_of(task, from, to));
    }
}

static void run_task(dci_walker *w, dci_task *task)
{
    const dci_form *form = task->form;
    if (w->request->goal == DCI_FIND_REACH && task->count > 1 && form->size)
        task->count = w->source->room(w->source, task->at, task->count * form->size) / form->size;
    uint32_t id;
    bool has_id = find_id(w, task, &id);
    /* Many pointers to one long array cost one pass over it. */
    if (!task->count ||
        (has_id && task->count > DCI_SHORT_ARRAY && !claim(w, DCI_KEY(task->at, task->count, id))))
        return;
    if (task->count > GRAIN)
        split(w, task);
    else if (has_id)
        visit_unvisited(w, task, id);
    else if (form->leads_on || task->unfollowed)
        visit_claimed(w, task);
    else
        visit_by_ancestors(w, task);
}

/* Takes the newest tasks, which keeps the stack short, and asks memory for them all at once. */
void dci_run_batch(dci_walker *w)
{
    dci_shared_walk *walk = w->walk;
    dci_task batch[BATCH];
    dci_bits *words[BATCH];
    size_t count = 0;
    while (count < BATCH && w->tasks.count) {
        const dci_task *task = DCI_LAST(&w->tasks);
        if (dci_is_node(w, task))
            break;
        w->tasks.count--;
        if (!w->source)
            __builtin_prefetch((const void *)task->at);
        words[count] = dci_is_lone_struct(task)
                           ? dci_word_of(&walk->visited, task->form->shape->id, task->at)
                           : NULL;
        dci_prefetch_to_write(words[count]);
        batch[count++] = *task;
        if (task->count > DCI_SHORT_ARRAY)
            break;
    }
    if (!count)
        dci_follow_nodes(w);
    for (size_t i = 0; i < count; i++) {
        if (!words[i])
            run_task(w, &batch[i]);
        else if (!dci_set_bits(words[i], dci_bit_of(batch[i].at), walk->shared))
            visit_claimed(w, &batch[i]);
    }
}

bool dci_may_continue(dci_walker *w)
{
    dci_shared_walk *walk = w->walk;
    /* The shared total is slow to change, so each walker adds to it only now and then. */
    if (w->bytes > w->max_bytes / 1024) {
        walk->bytes += w->bytes;
        w->bytes = 0;
    }
    return atomic_load_explicit(&walk->bytes, memory_order_relaxed) <= walk->pause_at &&
           !dci_stopped(w);
}

static bool is_worth_sharing(const dci_walker *w)
{
    return DCI_LAST(&w->tasks)->count >= SHARED_ARRAY ||
           (w->tasks.count >= SHARED_TASKS && w->walk->extent_count + w->nodes >= SHARED_EXTENTS);
}

void dci_run_tasks(dci_walker *w)
{
    bool may_share = w->request->options->threads > 1 && !w->walk->every_path;
    while (w->tasks.count && dci_may_continue(w)) {
        if (may_share && is_worth_sharing(w))
            dci_share_tasks(w);
        else
            dci_run_batch(w);
    }
}
