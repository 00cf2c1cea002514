/* The shortcut for lists, trees and graphs: structs that are pointed to one at a time, and whose
 * every pointer has its count at hand. Their marks among the visited are all the record that is
 * kept of them, since those give their extents once each and in address order. */
#include "walker.h"

enum { RING = 32, NODES_AT_A_TIME = 1024, PARALLEL_REGIONS = 16 };
enum { REGION_WORDS = (1 << DCI_REGION_BITS) / 512 };

typedef struct {
    uintptr_t at;
    const dci_form *form;
    dci_marks *marks;
} node;

/* Nodes whose cache misses are under way, oldest first. */
typedef struct {
    node *nodes;
    size_t head, tail;
} ring;

/* The region that the latest node was in. */
typedef struct {
    uint64_t key;
    dci_marks *marks;
} region;

static inline bool find_marks(dci_walker *w, region *latest, node *n)
{
    uint64_t key = dci_region_key(n->form->id + DCI_NODE_IDS, n->at);
    if (key != latest->key)
        *latest = (region){key, dci_region_marks(&w->walk->visited, key)};
    if (!latest->marks)
        return dci_walk_no_memory(w);
    n->marks = latest->marks + dci_mark_word_of(n->at);
    return true;
}

static inline void enqueue(ring *r, node n)
{
    __builtin_prefetch((const void *)n.at);
    dci_prefetch_to_write(n.marks);
    r->nodes[r->tail++ % RING] = n;
}

static inline void put_back(dci_walker *w, node n)
{
    dci_add_task(w, &w->tasks, (dci_task){.at = n.at, .count = 1, .form = n.form});
}

/* Gives the last node that `n` points to. The others go to the ring. */
static inline node visit_node(dci_walker *w, ring *r, region *latest, node n)
{
    node next = {0};
    const dci_step *step = n.form->shape->steps, *end = step + n.form->shape->step_count;
    for (; step < end; step++) {
        uintptr_t value = dci_load_address((const char *)n.at + step->offset);
        if (!value)
            continue;
        const dci_form *form = step->direct->node;
        if (!form || value + form->size < value) {
            if (!dci_follow_member(w, step, (const char *)n.at, 0, 1))
                dci_visit_step(w, &(dci_task){n.at, 1, n.form, .view = (const char *)n.at}, 0,
                               step);
            continue;
        }
        if (next.at && r->tail - r->head < RING - 1 && find_marks(w, latest, &next))
            enqueue(r, next);
        else if (next.at)
            put_back(w, next);
        next = (node){value, form, NULL};
    }
    return next;
}

void dci_follow_nodes(dci_walker *w)
{
    node nodes[RING], n = {0};
    ring r = {nodes, 0, 0};
    region latest = {0};
    const bool shared = w->walk->shared;
    size_t visits = 0;
    for (; visits < NODES_AT_A_TIME; visits++) {
        while (w->tasks.count && r.tail - r.head < RING / 2) {
            const dci_task *task = (const dci_task *)w->tasks.data + w->tasks.count - 1;
            node taken = {task->at, task->form->node, NULL};
            if (!dci_is_node(w, task) || !find_marks(w, &latest, &taken))
                break;
            enqueue(&r, taken);
            w->tasks.count--;
        }
        /* With nothing else to do, as in a list, the next node never leaves the registers. */
        if (r.head != r.tail) {
            if (n.at)
                enqueue(&r, n);
            n = r.nodes[r.head++ % RING];
        }
        if (!n.at)
            break;
        bool seen = dci_set_marks(n.marks, dci_mark_bit(n.at), shared);
        n = seen ? (node){0} : visit_node(w, &r, &latest, n);
        if (n.at && !find_marks(w, &latest, &n))
            return;
    }
    for (; r.head < r.tail; r.head++)
        put_back(w, r.nodes[r.head % RING]);
    if (n.at)
        put_back(w, n);
    w->nodes += visits;
}

typedef struct {
    const dci_catalog *catalog;
    const dci_pair *regions; /* a key and its marks */
    size_t *starts;
    dci_pair *extents;
} listing;

static uint64_t marks_at(dci_pair region, size_t word)
{
    return atomic_load_explicit((dci_marks *)region.value + word, memory_order_relaxed);
}

static void count_region(void *state, size_t index, int thread)
{
    (void)thread;
    const listing *l = state;
    size_t count = 0;
    for (size_t word = 0; word < REGION_WORDS; word++)
        count += dci_count_bits(marks_at(l->regions[index], word));
    l->starts[index + 1] = count;
}

static void list_region(void *state, size_t index, int thread)
{
    (void)thread;
    const listing *l = state;
    dci_pair region = l->regions[index], *extent = l->extents + l->starts[index];
    const dci_form *form = l->catalog->forms[dci_region_id(region.key) - DCI_NODE_IDS];
    const dci_pair first = dci_extent(dci_region_start(region.key), form->size, form->id);
    for (size_t word = 0; word < REGION_WORDS; word++)
        for (uint64_t bits = marks_at(region, word); bits; bits &= bits - 1)
            *extent++ =
                (dci_pair){first.key + word * 512 + (size_t)__builtin_ctzll(bits) * 8, first.value};
}

static bool list_regions(dci_shared_walk *walk, const dci_vector *regions)
{
    dci_vector *extents = &walk->survey->extents;
    int threads =
        dci_threads_for(walk->request->options->threads, regions->count, PARALLEL_REGIONS);
    listing l = {walk->request->catalog, regions->data,
                 dci_allocate((regions->count + 1) * sizeof *l.starts), NULL};
    if (!l.starts)
        return false;
    dci_parallel(threads, regions->count, count_region, &l);
    l.starts[0] = extents->count;
    for (size_t i = 0; i < regions->count; i++)
        l.starts[i + 1] += l.starts[i];
    bool fits = dci_vector_reserve(extents, l.starts[regions->count], sizeof(dci_pair));
    if (fits) {
        l.extents = extents->data;
        dci_parallel(threads, regions->count, list_region, &l);
        extents->count = l.starts[regions->count];
    }
    dci_free(l.starts);
    return fits;
}

void dci_list_nodes(dci_walker *w)
{
    const dci_directory *directory = w->walk->visited.directory;
    dci_vector regions = {0};
    bool listed = true;
    for (size_t i = 0; directory && i <= directory->mask && listed; i++) {
        const dci_region *r = &directory->regions[i];
        if (r->key && dci_region_id(r->key) >= DCI_NODE_IDS)
            listed = dci_push_pair(&regions, r->key, (uintptr_t)r->marks);
    }
    if (!listed || (regions.count && !(dci_sort(&regions, 1) && list_regions(w->walk, &regions))))
        (void)dci_walk_no_memory(w);
    dci_vector_free(&regions);
}
