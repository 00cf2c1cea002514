/* Runs a walk from start to end, and words its failures.
 *
 * The roots become the first tasks, and tasks run until none is left. The walk pauses for two
 * things. If the extents add up to more than max_bytes, it sorts them to count shared bytes once.
 * If all that is left waits for the source, it fetches that in one round.
 *
 * To be quick, a walk keeps no paths. After a failure it is therefore repeated as a *trace*: on one
 * thread and with every path kept, so that it names the member, and the same one every time. */
#include "base/copy.h"
#include "trace.h"
#include "walker.h"

#include <inttypes.h>
#include <stdarg.h>

static void stop(dci_shared_walk *walk, dc_status status, bool has_name, const char *name,
                 const char *cause)
{
    dc_status none = DC_OK;
    if (atomic_compare_exchange_strong(&walk->status, &none, status)) {
        walk->has_name = has_name;
        (void)snprintf(walk->message, DCI_MESSAGE_BYTES, "%s%s%s", name, *name ? ": " : "", cause);
    }
    walk->stop = true;
}

/* Stops the walk for a failure whose message is set already. */
static void stop_unless_ok(dci_shared_walk *walk, dc_status status)
{
    if (status)
        stop(walk, status, true, "", dc_last_error());
}

bool dci_walk_fail(dci_walker *w, const dci_path *path, dc_status status, const char *format, ...)
{
    bool of_data = status != DC_ERR_MEMORY && status != DC_ERR_CUDA;
    if (of_data && w->request->goal != DCI_FIND_ALL && !w->strict)
        return false;
    char name[DCI_NAME_BYTES] = "", cause[DCI_MESSAGE_BYTES - DCI_NAME_BYTES - 2];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (path)
        dci_spell_path(path, name);
    stop(w->walk, status, w->walk->tracing || !of_data, name, cause);
    return false;
}

bool dci_walk_no_memory(dci_walker *w)
{
    return dci_walk_fail(w, NULL, DC_ERR_MEMORY, "out of host memory");
}

bool dci_accept(dci_walker *w, const dci_path *path, dci_answer answer, uintptr_t at, size_t bytes)
{
    w->missed = answer == DCI_LATER;
    if (answer == DCI_NO)
        return dci_walk_fail(w, path, w->source->refusal, "its %zu bytes at %p %s", bytes,
                             (void *)at, w->source->reason);
    return answer == DCI_YES;
}

/* An observer gets a pointer to `seen`. dci_ask_trace casts that back, to find the walker. */
typedef struct {
    dci_observation seen;
    dci_walker *walker;
} traced;

bool dci_ask_trace(const dci_observation *seen, const dci_expression *expression, int64_t *value)
{
    return dci_try_evaluate(((const traced *)seen)->walker, seen->path, expression, value);
}

void dci_observe(dci_walker *w, const dci_observation *seen)
{
    dci_observer *observer = w->request->observer;
    if (!dci_stopped(w))
        stop_unless_ok(w->walk, observer->observe(observer, &(traced){*seen, w}.seen));
}

void dci_flush_extents(dci_walker *w)
{
    dci_shared_walk *walk = w->walk;
    dci_extents *extents = &walk->findings->extents;
    size_t count = w->found_count;
    w->found_count = 0;
    if (!count)
        return;
    size_t at = atomic_fetch_add(&walk->extent_count, count);
    (void)pthread_rwlock_rdlock(&walk->extents_lock);
    bool fits = at + count <= extents->capacity;
    if (!fits) {
        (void)pthread_rwlock_unlock(&walk->extents_lock);
        (void)pthread_rwlock_wrlock(&walk->extents_lock);
        extents->count = dci_min(walk->extent_count, extents->capacity);
        fits = DCI_RESERVE(extents, at + count);
    }
    if (fits)
        memcpy(extents->data + at, w->found, count * sizeof *w->found);
    (void)pthread_rwlock_unlock(&walk->extents_lock);
    if (!fits)
        (void)dci_walk_no_memory(w);
}

dci_walker *dci_new_walker(dci_shared_walk *walk)
{
    dci_walker *w = dci_allocate(sizeof *w);
    if (!w)
        return NULL;
    memset(w, 0, offsetof(dci_walker, found));
    w->walk = walk;
    const dci_request *request = w->request = walk->request;
    unsigned fast_paths = request->options->fast_paths;
    w->source = request->source;
    w->fast = fast_paths & DCI_FAST_ROWS && (!w->source || w->source->trusted_bytes) &&
              !walk->tracing && !request->note_all && !request->guide &&
              request->arrows != DCI_ALL_ARROWS;
    w->window = request->window;
    w->lists_nodes = fast_paths & DCI_FAST_NODES && w->fast && !w->source;
    w->finds_series = fast_paths & DCI_FAST_SERIES && request->takes_series && !w->source;
    w->keeps_reads = request->runs != DCI_NO_RUNS || request->guide;
    w->max_bytes = dci_min(request->options->max_bytes, DCI_MAX_BYTES);
    return w;
}

static void free_walker(dci_walker *w)
{
    DCI_FREE(&w->tasks);
    DCI_FREE(&w->unfetched);
    DCI_FREE(&w->round);
    DCI_FREE(&w->last_tasks);
    DCI_FREE(&w->retries);
    DCI_FREE(&w->scratch_members);
    dci_table_free(&w->string_ends);
    dci_findings_free(&w->own);
    dci_free(w);
}

/* Gives `w` all that the other walker has found. */
static void merge(dci_walker *w, dci_walker *other)
{
    dci_findings *to = &w->own, *from = &other->own;
    DCI_EACH (run, &from->runs)
        run->context += run->context ? (uint32_t)to->contexts.count : 0;
    if (!DCI_APPEND(&to->notes, from->notes.data, from->notes.count) ||
        !DCI_APPEND(&to->series, from->series.data, from->series.count) ||
        !DCI_APPEND(&to->arrows, from->arrows.data, from->arrows.count) ||
        !DCI_APPEND(&to->counted, from->counted.data, from->counted.count) ||
        !DCI_APPEND(&to->unions, from->unions.data, from->unions.count) ||
        !DCI_APPEND(&to->runs, from->runs.data, from->runs.count) ||
        !DCI_APPEND(&to->contexts, from->contexts.data, from->contexts.count) ||
        !DCI_APPEND(&to->reads, from->reads.data, from->reads.count) ||
        !DCI_APPEND(&w->scratch_members, other->scratch_members.data, other->scratch_members.count))
        (void)dci_walk_no_memory(w);
    dci_pool_adopt(&to->pool, &from->pool);
    dci_pool_adopt(&to->values, &from->values);
    to->saw_unfollowed |= from->saw_unfollowed;
    free_walker(other);
}

/* An opening claims no element, so one that a pointer leads back to is still visited whole. */
static void visit_openings(dci_walker *w, dci_guide *guide)
{
    DCI_EACH (opening, guide->openings) {
        dci_task task = {opening->at,
                         opening->count,
                         opening->form,
                         opening->context.ancestors,
                         opening->context.path,
                         opening->context.index,
                         (const char *)opening->at,
                         opening->unfollowed};
        size_t bytes = task.count * task.form->size;
        dci_answer answer =
            !w->source || !bytes
                ? DCI_YES
                : dci_see_for_visit(w->source, &w->own.pool, task.form->shape,
                                    (dci_range){task.at, task.at + bytes}, &task.view);
        if (dci_stopped(w) || !dci_accept(w, NULL, answer, task.at, bytes))
            continue;
        guide->opening = opening;
        w->window = opening->window;
        dci_visit_elements(w, &task);
    }
    guide->opening = NULL;
    w->window = (dci_range){0};
}

static void start(dci_walker *w)
{
    const dci_request *request = w->request;
    if (request->starts && !DCI_APPEND(&w->tasks, request->starts->data, request->starts->count))
        (void)dci_walk_no_memory(w);
    for (size_t i = 0; i < request->root_count; i++) {
        const dc_root *root = &request->roots[i];
        dci_path path = {.root = root};
        dci_target t = {.start = (uintptr_t)root->first,
                        .count = (int64_t)root->count,
                        .capacity = (int64_t)root->count,
                        .form = request->catalog->root_forms[i]};
        if (!root->count || !dci_size(w, &path, &t) || !dci_admit(w, &path, t.start, t.bytes))
            continue;
        if (request->observer)
            dci_observe(w,
                        &(dci_observation){&path, DCI_NOTE_FOLLOWED, 0, t.start, t.bytes, t.form});
        if (request->guide)
            dci_ask_guide(w, &path,
                          (dci_edge){.slot = DCI_ROOT_SLOT + i * sizeof(void *),
                                     .value = t.start,
                                     .kind = DCI_NOTE_FOLLOWED},
                          &t);
        dci_reach(w, &path, &t);
    }
    if (request->guide && request->guide->openings)
        visit_openings(w, request->guide);
}

dc_status dci_check_limit(const dci_request *request, const dci_extents *extents, uint64_t bytes)
{
    uint64_t limit = dci_min(request->options->max_bytes, DCI_MAX_BYTES);
    if (bytes <= limit)
        return DC_OK;
    dci_extent largest = {0};
    DCI_EACH (extent, extents)
        if (extent->bytes_and_form > largest.bytes_and_form)
            largest = *extent;
    char member[DCI_NAME_BYTES];
    dci_spell_form(request->catalog->forms.data[dci_extent_form(largest)], member);
    return DCI_FAIL(DC_ERR_LIMIT,
                    "the copy reaches %" PRIu64 " bytes, which exceeds max_bytes, %" PRIu64
                    "; the largest extent is %s, with %" PRIu64,
                    bytes, limit, member, dci_extent_bytes(largest));
}

/* Counts the bytes found so far, shared ones once, and says when to do so again. Nodes are left
 * out: each is found only once, so it is enough to count them when the walk is over. So are the
 * rows of a series, which take no memory and are few for each byte that is counted. */
static dc_status check_size(dci_walker *w)
{
    dci_shared_walk *walk = w->walk;
    dci_extents *extents = &walk->findings->extents;
    extents->count = walk->extent_count;
    if (!DCI_SORT(extents, w->request->options))
        return DCI_NO_MEMORY();
    uint64_t bytes = 0, reach = 0;
    DCI_EACH (extent, extents) {
        uint64_t end = dci_max(reach, dci_extent_end(*extent));
        bytes += end - dci_max(reach, extent->start);
        reach = end;
    }
    DCI_TRY(dci_check_limit(w->request, extents, bytes));
    /* Many extents are sorted again only after a good many more. */
    uint64_t slack = extents->count > 4096 ? walk->bytes / 4 : 0;
    if (__builtin_add_overflow(walk->bytes, dci_max(w->max_bytes - bytes, slack), &walk->pause_at))
        walk->pause_at = UINT64_MAX;
    return DC_OK;
}

/* One round trip to the source serves what was put aside. It takes only the newest tasks if there
 * are very many, so that its lists stay in the cache and serve the next round too. */
static void resume(dci_walker *w)
{
    enum { MOST_TASKS = 1 << 16 };
    const size_t count = dci_min(w->unfetched.count, MOST_TASKS);
    if (!DCI_RESERVE(&w->round, count)) {
        (void)dci_walk_no_memory(w);
        return;
    }
    w->round.count = count;
    w->unfetched.count -= count;
    if (count)
        dci_copy_in_parallel(w->round.data, w->unfetched.data + w->unfetched.count,
                             count * sizeof(dci_task), w->request->options->threads);
    __auto_type retries = w->retries;
    memset(&w->retries, 0, sizeof w->retries);
    stop_unless_ok(w->walk, w->source->fetch(w->source, w->round.data, count));
    if (!dci_stopped(w))
        dci_visit_round(w);
    for (size_t i = 0; i < w->round.count && !dci_stopped(w); i++)
        dci_visit_elements(w, &w->round.data[i]);
    for (size_t i = 0; i < retries.count && !dci_stopped(w); i++) {
        const dci_retry *r = &retries.data[i];
        w->tested = r->tested;
        dci_visit_level(w, r->path, r->path->depth, r->at, r->view, r->state);
    }
    DCI_FREE(&retries);
}

static void start_last_tasks(dci_walker *w)
{
    DCI_FREE(&w->tasks);
    w->tasks = w->last_tasks;
    w->last_tasks = (dci_tasks){0};
    w->request->guide->is_last = true;
}

static void run(dci_walker *w)
{
    start(w);
    for (;;) {
        dci_run_tasks(w);
        dci_flush_extents(w);
        if (dci_stopped(w))
            return;
        if (w->tasks.count || !dci_may_continue(w))
            stop_unless_ok(w->walk, check_size(w));
        else if (w->unfetched.count || w->retries.count)
            resume(w);
        else if (w->last_tasks.count)
            start_last_tasks(w);
        else
            return;
    }
}

static void finish(dci_walker *w)
{
    dci_findings *findings = w->walk->findings;
    findings->extents.count = w->walk->extent_count;
    if (!dci_stopped(w)) {
        dci_list_nodes(w);
        dci_build_scratch(w);
    }
    if (!w->own.contexts.count)
        dci_pool_free(&w->own.pool);
    w->own.extents = findings->extents;
    *findings = w->own;
    w->own = (dci_findings){0};
    free_walker(w);
}

typedef struct {
    bool tracing, every_path; /* going in */
    bool restart, has_name;   /* coming out */
} attempt;

static dc_status walk_once(const dci_request *request, dci_findings *findings, attempt *a)
{
    char message[DCI_MESSAGE_BYTES];
    dci_walker *walkers[DCI_MAX_THREADS];
    memset(walkers, 0, (size_t)request->options->threads * sizeof(dci_walker *));
    bool needs_one_thread =
        a->tracing || request->guide || (request->source && !request->source->concurrent);
    dci_shared_walk walk = {.request = request,
                            .findings = findings,
                            .tracing = a->tracing,
                            .every_path = a->every_path || needs_one_thread,
                            .extents_lock = PTHREAD_RWLOCK_INITIALIZER,
                            .message = message,
                            .pause_at = request->goal == DCI_FIND_ALL ? request->options->max_bytes
                                                                      : UINT64_MAX,
                            .walkers = walkers};
    *findings = (dci_findings){0};
    a->restart = false;
    a->has_name = true;
    walkers[0] = dci_new_walker(&walk);
    if (!walkers[0])
        return DCI_NO_MEMORY();
    run(walkers[0]);
    for (int i = 1; i < request->options->threads && walkers[i]; i++)
        merge(walkers[0], walkers[i]);
    finish(walkers[0]);
    DCI_FREE(&walk.pool);
    dci_table_free(&walk.ups);
    dci_visited_free(&walk.visited);
    a->restart = walk.restart;
    a->has_name = walk.has_name;
    if (walk.stop)
        dci_findings_free(findings);
    dc_status status = walk.status;
    return status && !a->restart ? DCI_FAIL(status, "%s", message) : DC_OK;
}

static dc_status retrace(const dci_request *request, dc_status status)
{
    char first[DCI_MESSAGE_BYTES];
    (void)snprintf(first, sizeof first, "%s", dc_last_error());
    dci_findings findings;
    dc_status traced = walk_once(request, &findings, &(attempt){.tracing = true});
    dci_findings_free(&findings);
    bool other_cause = traced == DC_OK || traced == DC_ERR_MEMORY || traced == DC_ERR_CUDA;
    return other_cause ? DCI_FAIL(status, "%s", first) : traced;
}

dc_status dci_walk(const dci_request *request, dci_findings *findings)
{
    assert(request->goal != DCI_FIND_REACH || request->source->room);
    attempt a = {.tracing = request->observer != NULL};
    dc_status status = walk_once(request, findings, &a);
    if (a.restart) {
        a.every_path = true;
        status = walk_once(request, findings, &a);
    }
    return status && !a.has_name ? retrace(request, status) : status;
}

void dci_findings_free(dci_findings *findings)
{
    DCI_FREE(&findings->extents);
    DCI_FREE(&findings->series);
    DCI_FREE(&findings->series_order);
    DCI_FREE(&findings->counted);
    DCI_FREE(&findings->notes);
    DCI_FREE(&findings->arrows);
    DCI_FREE(&findings->scratch);
    DCI_FREE(&findings->unions);
    DCI_FREE(&findings->runs);
    DCI_FREE(&findings->contexts);
    DCI_FREE(&findings->reads);
    dci_pool_free(&findings->pool);
    dci_pool_free(&findings->values);
}

typedef struct {
    dci_observer observer;
    dci_matcher *matches;
    uintptr_t sought;
    char *name;
    bool found;
} search;

static dc_status look(dci_observer *observer, const dci_observation *seen)
{
    search *s = (search *)observer;
    s->found = s->matches(seen, s->sought);
    if (s->found)
        dci_spell_path(seen->path, s->name);
    return s->found ? DC_ERR_DATA : DC_OK;
}

bool dci_find_name(dci_request request, dci_matcher *matches, uintptr_t sought,
                   char name[DCI_NAME_BYTES])
{
    search s = {{look}, matches, sought, name, false};
    dci_findings findings;
    request.observer = &s.observer;
    request.shows_sizes = true;
    (void)dci_walk(&request, &findings);
    dci_findings_free(&findings);
    return s.found;
}

bool dci_is_slot(const dci_observation *seen, uintptr_t slot)
{
    const dci_field *field = seen->path->field;
    const bool is_vector = seen->slot && field->member->is_vector_data && !seen->path->depth;
    return is_vector ? slot - seen->slot < field->owner->type->size : seen->slot == slot;
}
