/* The walk: from roots to the extents that they reach. There is one, for every source. */
#ifndef DCI_WALK_H
#define DCI_WALK_H

#include "gather.h"
#include "guide.h"

/* Elements that wait for their visit. */
typedef struct {
    uintptr_t at;
    uint64_t count;
    const dci_form *form;
    const dci_ancestor *ancestors;
    const dci_path *path; /* the pointer to them; kept if they are pointers, or in a trace */
    int64_t index;        /* the first one's subscript */
    const char *view;     /* where their bytes can be read */
    bool unfollowed;      /* their pointers are not followed */
} dci_task;
typedef DCI_ARRAY_OF(dci_task) dci_tasks;

typedef enum {
    DCI_YES,
    DCI_LATER, /* after the next fetch */
    DCI_NO     /* the source's `refusal` and `reason` say why */
} dci_answer;

/* Memory that can't simply be read: a device's, a copy's, or host memory that may not be there. */
typedef struct dci_source dci_source;
struct dci_source {
    /* Gives a view: a host address at which the bytes can be read, as long as the source lasts. */
    dci_answer (*see)(dci_source *source, uintptr_t at, size_t bytes, const char **view);
    /* The pointer to hand to a user's function in place of `at`. */
    dci_answer (*pass)(dci_source *source, uintptr_t at, const char **view);
    /* Optional: whether there can be such an extent. */
    dci_answer (*admit)(dci_source *source, uintptr_t at, size_t bytes);
    /* Optional, and asked first by expressions: a view of what stayed on the host, or NULL. */
    const char *(*see_behind)(dci_source *source, uintptr_t at, size_t bytes);
    /* Optional: a view of the host's pointer, if the one at `at` travelled as NULL and still is. */
    const char *(*see_nulled)(dci_source *source, uintptr_t at);
    /* Optional: how many bytes at `at` are known not to end the member's DC_UNTIL. */
    uint64_t (*known_bytes)(dci_source *source, const dci_member *member, uintptr_t at);
    /* For DCI_FIND_REACH: how many of `bytes` from `at` lie in one block. */
    uint64_t (*room)(dci_source *source, uintptr_t at, uint64_t bytes);

    size_t trusted_bytes; /* an extent up to this size, and past the first page, needs no asking */
    bool concurrent;      /* several threads may ask at once, and get no reason for a refusal */

    /* These three are for a source that answers DCI_LATER. */
    /* A string's characters, its zero included. */
    dci_answer (*measure)(dci_source *source, uintptr_t at, size_t size, uint64_t *count);
    /* A view of bytes that were fetched ahead, or NULL. */
    const char *(*recall)(dci_source *source, uintptr_t at, size_t bytes);
    /* Gives each task its view, and gets all that was put off. */
    dc_status (*fetch)(dci_source *source, dci_task *tasks, size_t count);

    dc_status refusal;
    const char *reason; /* follows "its 40 bytes at 0x1000 " */
};

static inline dci_answer dci_refuse(dci_source *source, dc_status refusal, const char *reason)
{
    if (!source->concurrent) {
        source->refusal = refusal;
        source->reason = reason;
    }
    return DCI_NO;
}

static inline dci_answer dci_refuse_for_memory(dci_source *source)
{
    return dci_refuse(source, DC_ERR_MEMORY, "can't be read: out of host memory");
}

/* A large struct mostly holds a large array of numbers, which its visit has no use for. */
static inline bool dci_is_seen_in_part(const dci_shape *shape)
{
    enum { LARGE_STRUCT = 256 };
    return shape && shape->type->head_bytes > LARGE_STRUCT;
}

/* Gives a view of the elements, for a walk with a guide. If they are seen in part, it has only the
 * members that hold pointers, and those that their expressions name. */
dci_answer dci_see_for_visit(dci_source *source, dci_pool *pool, const dci_shape *shape,
                             dci_range elements, const char **view);

/* A root, a slot, a flexible array or a scratch buffer, as a trace meets it. */
typedef struct {
    const dci_path *path;
    dci_note_kind kind;
    uintptr_t slot;       /* 0 for the other three */
    uintptr_t start;      /* where it points, DC_SECTION and DC_INSIDE applied; 0 for scratch */
    uint64_t bytes;       /* 0 unless it is followed */
    const dci_form *form; /* NULL if it points nowhere */
} dci_observation;

typedef struct dci_observer dci_observer;
struct dci_observer {
    /* Anything but DC_OK ends the walk, with the message that the observer set. */
    dc_status (*observe)(dci_observer *observer, const dci_observation *seen);
};

typedef enum {
    /* Every extent, for a new copy. Data that contradicts its annotations is an error. */
    DCI_FIND_ALL,
    /* What the pointers of an existing copy still reach. Kernels may leave any count, so one that
     * makes no sense is taken to reach as far as its block goes. */
    DCI_FIND_REACH,
    /* Only which bytes of an existing copy are slots. What can't be followed is passed over. */
    DCI_FIND_SLOTS,
} dci_goal;

/* DCI_FIND_REACH gives only the first element of such an extent, since the bytes that say where it
 * ends did not come back from the device. */
static inline bool dci_goes_unmeasured(const dci_form *form)
{
    return form->terminated && form->plain && !(form->travel & DCI_ANY_BACK);
}

typedef enum { DCI_NO_RUNS, DCI_CHEAP_RUNS, DCI_ALL_RUNS } dci_run_keeping;

typedef enum {
    DCI_NO_ARROWS,
    DCI_UNUSUAL_ARROWS, /* of the pointers that are shifted or not followed */
    DCI_ALL_ARROWS,     /* which turns the fast paths off */
} dci_arrow_keeping;

typedef struct dci_vetter dci_vetter; /* see record.h */

typedef struct {
    const dci_catalog *catalog;
    const dc_root *roots; /* the catalog's, or the same at other addresses */
    size_t root_count;
    const dci_tasks *starts; /* optional: visited besides the roots */
    const dci_options *options;
    dci_source *source;     /* NULL for the host's memory */
    dci_observer *observer; /* makes the walk a trace: one thread, and every path known */
    dci_guide *guide;       /* optional; the walk then has one thread, and finds only scratch */
    dci_vetter *vetter;     /* optional, for dci_make_record */
    dci_arrow_keeping arrows;
    dci_goal goal;
    dci_run_keeping runs; /* unless it is DCI_NO_RUNS, the reads are kept too */
    /* If it is not empty: visit the starts as far as they lie at these addresses, and nothing that
     * they point to. */
    dci_range window;
    bool skip_inputs; /* visit nothing below a DC_IN */
    /* 0 builds no scratch. Rows are not built for a table that is larger than this. */
    uint64_t scratch_limit;
    bool takes_series; /* the caller will use dci_sort_findings */
    bool note_all;     /* leave a note for every slot */
    /* The observer or the guide also meets the bytes that give each container's size, as a slot of
     * DCI_NOTE_UNKNOWN that has `bytes`. An observer also gets, for a locked pointer that is NULL,
     * the `bytes` that its count asks for. */
    bool shows_sizes;
} dci_request;

/* After a failure the findings are empty, and the message has the member's path. */
dc_status dci_walk(const dci_request *request, dci_findings *findings);

/* DC_ERR_LIMIT if `bytes`, the size of a copy of these extents, is too many. */
dc_status dci_check_limit(const dci_request *request, const dci_extents *extents, uint64_t bytes);

typedef bool dci_matcher(const dci_observation *seen, uintptr_t sought);
/* Traces the request, and spells the path of the first observation that `matches`. */
bool dci_find_name(dci_request request, dci_matcher *matches, uintptr_t sought,
                   char name[DCI_NAME_BYTES]);
bool dci_is_slot(const dci_observation *seen, uintptr_t slot);

#endif
