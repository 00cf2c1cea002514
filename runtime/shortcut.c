/* Tight loops for the commonest elements: structs whose every pointer has its count at hand, and
 * arrays of pointers to equally long rows. They decide nothing: at the first pointer that is
 * unusual in any way they stop, and visit.c takes over. */
#include "walker.h"

/* The extent's size, or 0 if it is empty, too large or wraps around. */
static inline uint64_t usual_bytes(uintptr_t start, uint64_t count, size_t size, uint64_t most)
{
    uint64_t bytes;
    bool unusual =
        __builtin_mul_overflow(count, size, &bytes) || bytes > most || start + bytes < start;
    return unusual ? 0 : bytes;
}

/* The number of elements, up to `count`, whose `each` extents the walker has room for. */
static inline uint64_t make_room(dci_walker *w, uint64_t count, size_t each)
{
    if (w->found_count + each >= DCI_FOUND_EXTENTS)
        dci_flush_extents(w);
    return dci_min(count, (DCI_FOUND_EXTENTS - 1 - w->found_count) / each);
}

/* One pointer in each of `count` elements, `stride` apart. `length` is the count of what each
 * leads to, unless `member` gives it. Gives the number that were followed. */
static inline __attribute__((always_inline)) uint64_t
follow_column(dci_walker *w, const char *view, size_t stride, uint64_t count, size_t offset,
              const dc_expression *member, uint64_t length, const dci_form *form)
{
    const size_t size = form->size;
    const uint64_t most = w->max_bytes;
    const uint32_t id = form->id;
    const bool leads_to_structs = form->shape;
    for (uint64_t done = 0; done < count;) {
        uint64_t end = done + make_room(w, count - done, 1), total = 0;
        dci_pair *found = w->found + w->found_count;
        for (; done < end; done++, view += stride) {
            uintptr_t value = dci_load_address(view + offset);
            if (!value)
                continue;
            if (member)
                length = (uint64_t)dci_read_member(view, member);
            uint64_t bytes = usual_bytes(value, length, size, most);
            if (!bytes)
                break;
            *found++ = dci_extent(value, bytes, id);
            total += bytes;
            if (leads_to_structs)
                dci_add_task(w, &w->tasks, (dci_task){.at = value, .count = length, .form = form});
        }
        w->found_count = (size_t)(found - w->found);
        w->bytes += total;
        if (done < end)
            return done;
    }
    return count;
}

uint64_t dci_follow_rows(dci_walker *w, const char *view, uint64_t count, uint64_t length,
                         const dci_form *form)
{
    return follow_column(w, view, sizeof(void *), count, 0, NULL, length, form);
}

uint64_t dci_follow_member(dci_walker *w, const dci_step *step, const char *view, size_t stride,
                           uint64_t count)
{
    if (!step->direct_count)
        return follow_column(w, view, stride, count, step->offset, NULL, 1, step->direct);
    const dc_expression member = *step->direct_count;
    return follow_column(w, view, stride, count, step->offset, &member, 0, step->direct);
}

enum { RING = 32, NODES_AT_A_TIME = 512 };

/* Nodes whose cache misses are under way, oldest first. */
typedef struct {
    uintptr_t at[RING];
    const dci_form *form[RING];
    dci_marks *marks[RING];
} ring;

static inline bool enqueue(dci_walker *w, ring *r, size_t *tail, uintptr_t at, const dci_form *form)
{
    dci_marks *marks = dci_marks_of(&w->walk->visited, form->shape->id, at);
    if (!marks)
        return false;
    __builtin_prefetch((const void *)at);
    __builtin_prefetch((const void *)marks, 1);
    size_t place = (*tail)++ % RING;
    r->at[place] = at;
    r->form[place] = form;
    r->marks[place] = marks;
    return true;
}

static inline void visit_node(dci_walker *w, ring *r, size_t head, size_t *tail, uintptr_t at,
                              const dci_form *form)
{
    const dci_step *step = form->shape->steps, *end = step + form->shape->step_count;
    for (; step < end; step++) {
        uintptr_t value = dci_load_address((const char *)at + step->offset);
        if (!value)
            continue;
        const dci_form *next = step->direct;
        uint64_t count = step->direct_count
                             ? (uint64_t)dci_read_member((const char *)at, step->direct_count)
                             : 1;
        uint64_t bytes = usual_bytes(value, count, next->size, w->max_bytes);
        if (!bytes) {
            dci_visit_step(w, &(dci_task){.at = at, .count = 1, .form = form, .view = (char *)at},
                           0, step);
            continue;
        }
        dci_add_extent(w, value, bytes, next->id);
        if (next->shape && !(count == 1 && next->shape->all_direct && *tail - head < RING &&
                             enqueue(w, r, tail, value, next)))
            dci_add_task(w, &w->tasks, (dci_task){.at = value, .count = count, .form = next});
    }
}

bool dci_follow_nodes(dci_walker *w)
{
    ring r;
    size_t head = 0, tail = 0;
    const bool shared = w->walk->shared;
    for (; head < NODES_AT_A_TIME; head++) {
        while (w->tasks.count && tail - head < RING / 2) {
            const dci_task *task = (const dci_task *)w->tasks.data + w->tasks.count - 1;
            if (!dci_is_node(task) || !task->form->shape->all_direct ||
                !enqueue(w, &r, &tail, task->at, task->form))
                break;
            w->tasks.count--;
        }
        if (head == tail)
            break;
        uintptr_t at = r.at[head % RING];
        if (!dci_set_marks(r.marks[head % RING], dci_mark_bit(at), shared))
            visit_node(w, &r, head + 1, &tail, at, r.form[head % RING]);
    }
    for (size_t i = head; i < tail; i++)
        dci_add_task(w, &w->tasks,
                     (dci_task){.at = r.at[i % RING], .count = 1, .form = r.form[i % RING]});
    return head;
}
