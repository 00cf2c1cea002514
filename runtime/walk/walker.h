/* What the files of the walk share.
 *
 * Each thread has a walker, with a stack of tasks. It takes a task, claims those of its elements
 * that nobody has visited (tasks.c), and goes through their members down to each slot (visit.c). It
 * works out where the pointer leads (follow.c, evaluate.c, terminator.c), reports the slot to
 * whoever listens (slot.c), and records the extent. If its elements hold pointers, they become a
 * new task. The files in fast/ do the same in tight
 * loops, for the commonest structs. walk.c runs it all from start to end. */
#ifndef DCI_WALKER_H
#define DCI_WALKER_H

#include "base/error.h"
#include "series.h"
#include "visited.h"
#include "walk.h"

#include <assert.h>
#include <pthread.h>

/* What is known on the way to a slot. */
enum {
    DCI_UNFOLLOWED = 1,  /* it is not followed */
    DCI_IN_UNION = 2,    /* so it needs a note */
    DCI_UNDECIDED = 4,   /* in a union's member that no DC_WHEN has made active yet */
    DCI_TAG_UNKNOWN = 8, /* in a union's member whose DC_WHEN can't be asked */
    DCI_NOT_RAW = 16,    /* its DC_RAW_IF was asked, and does not hold */
};

/* Shorter arrays of pointers are visited on the spot, and not looked up among the visited. */
enum { DCI_SHORT_ARRAY = 32, DCI_FOUND_EXTENTS = 2048 };
/* The ids among the visited: shapes come first, then the forms of nodes, then numbered keys. */
enum { DCI_NODE_IDS = DCI_MAX_FORMS, DCI_KEY_IDS = 2 * DCI_MAX_FORMS };

/* A part of a member that waits for the source. */
typedef struct {
    dci_path *path;
    uintptr_t at;
    const char *view;
    unsigned state;
    uint64_t tested; /* elements that its DC_UNTIL is past */
} dci_retry;

/* A DC_SCRATCH member, whose buffers are built when the walk is over. */
typedef struct {
    uintptr_t slot;
    dci_path *path;
} dci_scratch_member;

typedef struct dci_walker dci_walker;

/* One walk, as all its threads see it. */
typedef struct {
    const dci_request *request;
    dci_findings *findings;
    bool tracing;
    /* A struct that uses DC_UP must be visited once for each path to it. That takes one thread and
     * a hash table, so a walk starts without, and starts again if it meets such a struct twice. */
    bool every_path;
    dci_table ups; /* with every_path: lists of ancestors, and what each DC_UP gave */
    dci_visited visited;
    /* What threads write is kept off the cache lines that they all read. */
    _Alignas(64) pthread_rwlock_t extents_lock; /* taken to write only when the vector moves */
    atomic_size_t extent_count;

    _Alignas(64) atomic_bool stop;
    bool restart; /* with every_path */
    _Atomic dc_status status;
    bool has_name; /* the message is as good as it gets */
    char *message;

    uint64_t pause_at; /* when `bytes` passes it, the walk pauses to check its size */
    bool shared;       /* several threads are at work */
    dci_walker **walkers;

    _Atomic uint64_t bytes; /* in the extents so far, with shared bytes counted each time */

    _Alignas(64) dci_spinlock pool_lock;
    dci_tasks pool; /* for whoever has none */
    atomic_size_t pooled;
    atomic_int busy, hungry;
} dci_shared_walk;

struct dci_walker {
    dci_shared_walk *walk;
    const dci_request *request;
    dci_source *source;
    bool fast;         /* fast/rows.c may follow pointers */
    bool lists_nodes;  /* and so may fast/nodes.c */
    bool finds_series; /* see series.h */
    bool missed;       /* the source said DCI_LATER */
    bool strict;       /* a fault in the data counts just now, whatever the goal */
    bool seeks_end;    /* the expression at hand is a DC_UNTIL */
    bool keeps_reads;
    size_t nodes; /* visited so far */
    uint64_t max_bytes, bytes;
    uint64_t tested;      /* see dci_retry */
    uint64_t last_count;  /* of the latest pointer followed */
    const dci_task *task; /* the elements under visit */
    const dci_ancestor *last_ancestors;
    dci_tasks tasks, unfetched;
    dci_tasks round;      /* those of the latest fetch that wait for their visit */
    dci_tasks last_tasks; /* see DCI_ENTER_LAST */
    dci_range window;     /* if it is not empty, arrays are visited only as far as they lie in it */
    DCI_ARRAY_OF(dci_retry) retries;
    DCI_ARRAY_OF(dci_scratch_member) scratch_members;
    dci_table string_ends; /* see terminator.c */
    dci_findings own;      /* all but the extents, which go through `found` */
    size_t found_count;
    dci_extent found[DCI_FOUND_EXTENTS];
};

/* Where a pointer, a root or a flexible array leads. */
typedef struct {
    uintptr_t start;
    int64_t shift;    /* of a DC_SECTION, in bytes */
    int64_t first;    /* the first subscript */
    int64_t count;    /* elements whose pointers are followed */
    int64_t capacity; /* elements that are copied */
    uint64_t bytes;
    const dci_form *form;
    dci_verdict verdict;
} dci_target;

/* walk.c */
/* These give false, for the caller to return. `path` may be NULL. */
bool dci_walk_fail(dci_walker *w, const dci_path *path, dc_status status, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
bool dci_walk_no_memory(dci_walker *w);
bool dci_accept(dci_walker *w, const dci_path *path, dci_answer answer, uintptr_t at, size_t bytes);
void dci_observe(dci_walker *w, const dci_observation *seen);
void dci_flush_extents(dci_walker *w);
dci_walker *dci_new_walker(dci_shared_walk *walk);

/* tasks.c */
/* Returns when no task is left, or the walk stops or pauses. */
void dci_run_tasks(dci_walker *w);
/* Runs a few of the newest. */
void dci_run_batch(dci_walker *w);
/* False once the walk stops or pauses. */
bool dci_may_continue(dci_walker *w);

/* share.c */
/* Sees that each thread has a walker. False after a failure. */
bool dci_hire_walkers(dci_walker *w);
/* Like dci_run_tasks, on all threads. */
void dci_share_tasks(dci_walker *w);

/* visit.c */
void dci_visit_elements(dci_walker *w, const dci_task *task);
/* Visits what `level` of the path's member indexes, which lies at `at`. */
void dci_visit_level(dci_walker *w, dci_path *path, unsigned level, uintptr_t at, const char *view,
                     unsigned state);

/* Visits one member of one of the task's structs. */
void dci_visit_field(dci_walker *w, const dci_task *task, uint64_t element, const dci_field *field);

/* slot.c: tells all who listen what the bytes at `slot` are. */
void dci_record_slot(dci_walker *w, const dci_path *path, dci_note slot, unsigned state,
                     dci_target *target, const char *view);
/* For a request that asks for arrows. */
void dci_keep_arrow(dci_walker *w, uintptr_t slot, const dci_target *target);
/* As dci_record_slot, for the bytes that give the size of a container. */
void dci_record_size(dci_walker *w, const dci_frame *frame);

/* guide.c: the addresses in a field of the opening under visit that the guide cares for. */
dci_range dci_window_on(const dci_guide *guide, const dci_frame *frame, const dci_field *field);

/* fast/rows.c. Both give how many pointers they followed. */
uint64_t dci_follow_rows(dci_walker *w, const char *view, uint64_t count, uint64_t length,
                         const dci_form *form);
uint64_t dci_follow_member(dci_walker *w, const dci_field *field, uintptr_t at, const char *view,
                           size_t stride, uint64_t count);

/* fast/measure.c: the same, for the first pointers of the column as far as they make series. */
uint64_t dci_follow_series(dci_walker *w, dci_column column);

/* fast/nodes.c */
/* Claims and visits the newest tasks, while they are nodes, and some of the nodes that they lead
 * to. */
void dci_follow_nodes(dci_walker *w);
/* Adds their extents to the findings, once the walk is over. */
void dci_list_nodes(dci_walker *w);

/* fast/rounds.c: visits some of the round's tasks, and leaves the others there. */
void dci_visit_round(dci_walker *w);

/* follow.c. A function that gives false has failed the walk, or set `missed`. */
/* The counts of the level at the path's depth, and their size in the target's form. */
bool dci_count(dci_walker *w, const dci_path *path, dci_target *target);
bool dci_size(dci_walker *w, const dci_path *path, dci_target *target);
bool dci_admit(dci_walker *w, const dci_path *path, uintptr_t start, uint64_t bytes);
/* `target->start` comes in as the pointer's value. Its form is NULL if it leads to nothing. */
bool dci_aim(dci_walker *w, const dci_path *path, uintptr_t slot, dci_target *target);
/* Shows the guide an edge, whose slot, value and kind are set, and notes its verdict. */
void dci_ask_guide(dci_walker *w, const dci_path *path, dci_edge edge, dci_target *target);
/* Records the target's extent, and sees to it that its elements are visited. */
void dci_reach(dci_walker *w, dci_path *path, const dci_target *target);

/* terminator.c: sets the counts of a DC_STRING or DC_UNTIL. */
bool dci_measure(dci_walker *w, const dci_path *path, dci_target *target);

/* evaluate.c */
/* Keeps a read, if the request asks for them. */
void dci_keep_read(dci_walker *w, uintptr_t at, const char *view, size_t bytes, size_t count,
                   size_t stride);
bool dci_evaluate(dci_walker *w, const dci_path *path, const dci_expression *expression,
                  int64_t *value);
bool dci_test(dci_walker *w, const dci_path *path, const dci_expression *test, uintptr_t it,
              bool *holds);
/* False after any fault, which is not reported. */
bool dci_try_evaluate(dci_walker *w, const dci_path *path, const dci_expression *expression,
                      int64_t *value);
bool dci_see(dci_walker *w, const dci_path *path, uintptr_t at, size_t bytes, const char **view);
/* The ancestors of an element of `shape` that `frame` points to. */
bool dci_ancestors_for(dci_walker *w, const dci_frame *frame, const dci_shape *shape,
                       const dci_ancestor **ancestors);

/* scratch.c */
void dci_build_scratch(dci_walker *w);

static inline bool dci_stopped(const dci_walker *w)
{
    return atomic_load_explicit(&w->walk->stop, memory_order_relaxed);
}

/* No sum overflows for such an address, or for a size up to DCI_MAX_BYTES. */
static inline bool dci_is_usual_address(uintptr_t start)
{
    return start - DCI_FIRST_PAGE < -DCI_MAX_BYTES - DCI_FIRST_PAGE;
}

static inline bool dci_is_node(const dci_walker *w, const dci_task *task)
{
    return task->form->node && w->lists_nodes;
}

static inline bool dci_is_lone_struct(const dci_task *task)
{
    const dci_shape *shape = task->form->shape;
    return task->count == 1 && shape && !task->unfollowed && !dci_needs_ancestors(shape);
}

static inline void dci_add_extent(dci_walker *w, uintptr_t start, uint64_t bytes, uint32_t form)
{
    if (w->request->guide)
        return;
    w->found[w->found_count++] = dci_make_extent(start, bytes, form);
    w->bytes += bytes;
    if (w->found_count == DCI_FOUND_EXTENTS)
        dci_flush_extents(w);
}

/* Adds to one of the walker's arrays, or fails the walk. */
#define DCI_WALK_PUSH(w, array, ...) ((void)(DCI_PUSH(array, __VA_ARGS__) || dci_walk_no_memory(w)))

static inline void dci_add_structs(dci_walker *w, uintptr_t at, uint64_t count,
                                   const dci_form *form)
{
    DCI_WALK_PUSH(w, &w->tasks, (dci_task){.at = at, .count = count, .form = form});
}

/* An unsigned value above INT64_MAX comes out negative. */
static inline int64_t dci_read_member(const char *view, const dci_expression *member)
{
    union {
        int8_t i8;
        int16_t i16;
        int32_t i32;
        int64_t i64;
    } as;
    const char *at = view + member->offset;
    bool is_signed = member->traits & DC_TRAIT_SIGNED;
    switch (member->size) {
    case 1:
        memcpy(&as, at, 1);
        return is_signed ? (int64_t)as.i8 : (uint8_t)as.i8;
    case 2:
        memcpy(&as, at, 2);
        return is_signed ? (int64_t)as.i16 : (uint16_t)as.i16;
    case 4:
        memcpy(&as, at, 4);
        return is_signed ? (int64_t)as.i32 : (uint32_t)as.i32;
    default:
        memcpy(&as, at, 8);
        return as.i64;
    }
}

#endif
