/* The host can't read device memory, and asking for one struct at a time would be slow. So this
 * source answers DCI_LATER and keeps the request. When the walk has nothing else left to do, one
 * round fetches all that was asked for, with one kernel and one copy. A tree then takes a round for
 * each level. A list would take one for each node, so a kernel follows its links ahead of the walk.
 */
#include "device_source.h"

#include "base/error.h"
#include "base/parallel.h"

enum { ASKED = 1, FIRST_LENGTH }; /* values in `known`, beside views */
enum { KEY_BYTES, KEY_STRING };
enum {
    TRUSTED_BYTES = 64 << 10, /* larger extents are checked before a kernel reads them */
    CHASE_STARTS = 64, /* with more nodes than this, a round for each level is quick enough */
    CHASE_NODE_BYTES = 4096,
    CHASE_ARRAY = 8,
    PARALLEL_TASKS = 4096,
};

/* Gives the key's value in `*value`. `*is_new` says that the caller must add the request. */
static dci_answer look_up(dci_device_source *s, const dci_key *key, uint64_t *value, bool *is_new)
{
    uint64_t *entry = dci_table_place(&s->known, key);
    *is_new = entry && !*entry;
    if (!entry)
        return dci_refuse_for_memory(&s->source);
    *value = *entry = dci_max(*entry, ASKED);
    return *value == ASKED ? DCI_LATER : DCI_YES;
}

static dci_answer admit(dci_source *source, uintptr_t at, size_t bytes)
{
    const dci_backend *backend = ((dci_device_source *)source)->fetcher.device.backend;
    if (at >= DCI_FIRST_PAGE && (bytes <= TRUSTED_BYTES || backend->may_hold(at, bytes)))
        return DCI_YES;
    return dci_refuse(source, DC_ERR_DATA,
                      "are not all device memory: the pointer or its count is garbage");
}

static dci_answer see(dci_source *source, uintptr_t at, size_t bytes, const char **view)
{
    dci_device_source *s = (dci_device_source *)source;
    uint64_t value = 0;
    bool is_new = false;
    dci_answer answer = admit(source, at, bytes);
    if (answer == DCI_YES)
        answer = look_up(s, DCI_KEY(at, bytes, KEY_BYTES), &value, &is_new);
    *view = (const char *)value;
    return is_new && !DCI_PUSH(&s->wanted, (dci_move){at, 0, bytes})
               ? dci_refuse_for_memory(&s->source)
               : answer;
}

static dci_answer measure(dci_source *source, uintptr_t at, size_t size, uint64_t *count)
{
    dci_device_source *s = (dci_device_source *)source;
    dci_string string = {at, size,
                         dci_min(s->fetcher.device.options.max_bytes, DCI_MAX_BYTES) / size};
    bool is_new = false;
    dci_answer answer = admit(source, at, size);
    if (answer == DCI_YES)
        answer = look_up(s, DCI_KEY(at, size, KEY_STRING), count, &is_new);
    *count -= FIRST_LENGTH;
    return is_new && !DCI_PUSH(&s->strings, string) ? dci_refuse_for_memory(&s->source) : answer;
}

static dci_answer pass(dci_source *source, uintptr_t at, const char **view)
{
    (void)at;
    *view = NULL;
    return dci_refuse(source, DC_ERR_ARGUMENT,
                      "a device address, which dc_from_device can't let it read: spell the "
                      "expression out without the call");
}

static const char *recall(dci_source *source, uintptr_t at, size_t bytes)
{
    return (const char *)dci_table_get(&((dci_device_source *)source)->ahead,
                                       DCI_KEY(at, bytes, KEY_BYTES));
}

/* Lists the pointers in a struct at `at` that lead to one struct whatever the data says. The walk
 * is sure to follow them, so reading ahead along them never leaves an extent. Gives their
 * number, and writes them unless `links` is NULL. */
static size_t list_links(const dci_shape *shape, size_t at, dci_link *links)
{
    size_t count = 0;
    bool chased = shape->type->kind != DC_KIND_UNION && shape->type->size <= CHASE_NODE_BYTES;
    for (const dci_field *field = shape->fields;
         chased && field < shape->fields + shape->field_count; field++) {
        const dci_member *member = field->member;
        if (member->when || member->raw_if || member->tag_mask || member->choice_count ||
            field->fixed_count > CHASE_ARRAY)
            continue;
        const dci_form *form = field->inner ? NULL : field->forms[field->last];
        bool leads = form && field->last == member->leading && !form->array && form->shape &&
                     !form->flexible && form->size <= CHASE_NODE_BYTES;
        for (size_t element = 0; element < field->fixed_count; element++) {
            size_t offset = at + field->offset + element * (member->size / field->fixed_count);
            if (field->inner)
                count += list_links(field->inner, offset, links ? links + count : NULL);
            if (leads && links)
                links[count] =
                    (dci_link){offset, member->levels[field->last].length, form->shape->id};
            count += leads;
        }
    }
    return count;
}

static bool list_all_links(dci_device_source *s)
{
    size_t shapes = s->catalog->shapes.count, count = 0;
    DCI_EACH (shape, &s->catalog->shapes)
        count += list_links(*shape, 0, NULL);
    size_t bytes = (shapes + 1) * sizeof(uint64_t) + count * sizeof(dci_link);
    uint64_t *first = dci_allocate_zeroed(bytes);
    s->links = (dci_links){first, shapes, bytes};
    for (size_t id = 0; first && id < shapes; id++)
        first[id + 1] = first[id] + list_links(s->catalog->shapes.data[id], 0,
                                               (dci_link *)(first + shapes + 1) + first[id]);
    return first;
}

/* False if there are no nodes to chase from, or so many that it is not worth it. */
static bool find_starts(const dci_device_source *s, const dci_task *tasks, size_t count,
                        dci_trail *trail)
{
    const uint64_t *first_link = s->links.first;
    trail->count = 0;
    for (const dci_task *task = tasks; task < tasks + count; task++) {
        const dci_shape *shape = task->form->shape;
        if (!shape || task->unfollowed || task->count != 1 ||
            first_link[shape->id] == first_link[shape->id + 1])
            continue;
        if (trail->count == CHASE_STARTS)
            return false;
        trail->at[trail->count] = task->at;
        trail->shape[trail->count++] = shape->id;
    }
    return trail->count;
}

static dc_status look_ahead(dci_device_source *s, const dci_task *tasks, size_t count)
{
    if (!s->links.first && !list_all_links(s))
        return DCI_NO_MEMORY();
    dci_trail trail;
    if (!find_starts(s, tasks, count, &trail))
        return DC_OK;
    size_t starts = trail.count;
    DCI_TRY(dci_fetch_trail(&s->fetcher, &trail, &s->links));
    for (size_t i = starts; i < trail.count; i++) {
        dci_move node = {trail.at[i], 0, s->catalog->shapes.data[trail.shape[i]]->type->size};
        if (!DCI_PUSH(&s->wanted, node))
            return DCI_NO_MEMORY();
    }
    return DC_OK;
}

/* Each move keeps its address modulo 16, so that the kernel can copy whole words. Gives where the
 * next may start. */
static size_t place_move(dci_move *move, size_t start)
{
    move->to = start + (move->from - start) % 16;
    return move->to + move->bytes;
}

/* The tasks of a round, in shares for the threads. Each share's bytes lie together in the views. */
typedef struct {
    dci_task *tasks;
    dci_move *moves; /* one for each task */
    size_t count, shares;
    size_t *starts; /* of each share's bytes; at first, their size */
    char *views;
} round_plan;

/* Places the share's moves as if it came first. */
static void size_share(void *state, size_t share, int thread)
{
    (void)thread;
    const round_plan *r = state;
    const size_t end = dci_part_start(r->count, r->shares, share + 1);
    size_t bytes = 0;
    for (size_t i = dci_part_start(r->count, r->shares, share); i < end; i++) {
        r->moves[i] = (dci_move){r->tasks[i].at, 0, r->tasks[i].count * r->tasks[i].form->size};
        bytes = place_move(&r->moves[i], bytes);
    }
    r->starts[share] = bytes;
}

static void shift_share(void *state, size_t share, int thread)
{
    (void)thread;
    const round_plan *r = state;
    const size_t end = dci_part_start(r->count, r->shares, share + 1);
    for (size_t i = dci_part_start(r->count, r->shares, share); i < end; i++) {
        r->moves[i].to += r->starts[share];
        r->tasks[i].view = r->views + r->moves[i].to;
    }
}

/* Gives each task its move, behind the first `*bytes`, and its view. Gives the views, of `*bytes`
 * in all, or NULL if there is no memory. */
static char *place_tasks(dci_device_source *s, dci_task *tasks, dci_move *moves, size_t count,
                         size_t *bytes)
{
    const int threads = dci_threads_for(s->fetcher.device.options.threads, count, PARALLEL_TASKS);
    size_t starts[DCI_MAX_THREADS];
    round_plan r = {tasks, moves, count, count ? (size_t)threads : 0, starts, NULL};
    dci_parallel(threads, r.shares, size_share, &r);
    for (size_t share = 0; share < r.shares; share++) {
        const size_t size = starts[share];
        starts[share] = dci_round_up(*bytes, 16);
        *bytes = starts[share] + size;
    }
    r.views = dci_pool_take(&s->views, *bytes);
    if (r.views)
        dci_parallel(threads, r.shares, shift_share, &r);
    return r.views;
}

static dc_status remember(dci_table *table, const dci_key *key, uint64_t value)
{
    uint64_t *entry = dci_table_place(table, key);
    if (!entry)
        return DCI_NO_MEMORY();
    *entry = value;
    return DC_OK;
}

static dc_status fetch_bytes(dci_device_source *s, dci_task *tasks, size_t count)
{
    size_t asked = s->wanted.count;
    dci_table_free(&s->ahead);
    if (count)
        DCI_TRY(look_ahead(s, tasks, count));
    size_t reads = s->wanted.count;
    if (!reads && !count)
        return DC_OK;
    if (!DCI_RESERVE(&s->wanted, reads + count))
        return DCI_NO_MEMORY();
    dci_move *moves = s->wanted.data;
    size_t bytes = 0;
    for (size_t i = 0; i < reads; i++)
        bytes = place_move(&moves[i], bytes);
    s->wanted.count = reads + count;
    char *views = place_tasks(s, tasks, moves + reads, count, &bytes);
    if (!views)
        return DCI_NO_MEMORY();
    DCI_TRY(dci_fetch(&s->fetcher, &s->wanted, views, bytes));
    for (size_t i = 0; i < reads; i++)
        DCI_TRY(remember(i < asked ? &s->known : &s->ahead,
                         DCI_KEY(moves[i].from, moves[i].bytes, KEY_BYTES),
                         (uintptr_t)views + moves[i].to));
    s->wanted.count = 0;
    return DC_OK;
}

static dc_status fetch(dci_source *source, dci_task *tasks, size_t count)
{
    dci_device_source *s = (dci_device_source *)source;
    DCI_TRY(fetch_bytes(s, tasks, count));
    dci_string *strings = s->strings.data;
    DCI_TRY(dci_fetch_lengths(&s->fetcher, strings, s->strings.count));
    for (size_t i = 0; i < s->strings.count; i++)
        DCI_TRY(remember(&s->known, DCI_KEY(strings[i].at, strings[i].size, KEY_STRING),
                         strings[i].count + FIRST_LENGTH));
    s->strings.count = 0;
    return DC_OK;
}

dc_status dci_open_device_source(dci_device_source *source, const dc_options *options,
                                 const void *root)
{
    *source = (dci_device_source){.source = {.see = see,
                                             .pass = pass,
                                             .admit = admit,
                                             .trusted_bytes = TRUSTED_BYTES,
                                             .measure = measure,
                                             .recall = recall,
                                             .fetch = fetch}};
    dci_options resolved;
    DCI_TRY(dci_resolve_options(options, &resolved));
    DCI_TRY(dci_open_device_at(&source->fetcher.device, &resolved, root));
    /* A fault in the caller's own kernels is not to be taken for a wild pointer. */
    return dci_device_wait(&source->fetcher.device);
}

void dci_close_device_source(dci_device_source *source)
{
    dci_close_fetcher(&source->fetcher);
    dci_close_device(&source->fetcher.device);
    dci_table_free(&source->known);
    dci_table_free(&source->ahead);
    dci_pool_free(&source->views);
    DCI_FREE(&source->wanted);
    DCI_FREE(&source->strings);
    dci_free(source->links.first);
}
