/* A guide steers a walk pointer by pointer. Parts use one to start in the middle of a mirror, to
 * stop at what is resident, and to learn where each pointer leads. */
#ifndef DCI_GUIDE_H
#define DCI_GUIDE_H

#include "findings.h"

/* What stands for the slot of the first root. Those of the others follow it. */
#define DCI_ROOT_SLOT ((uintptr_t)1 << 63)

/* An edge is one slot, and the extent that its pointer leads to. */
typedef struct {
    uintptr_t slot;         /* 0 for the whole of a struct with a flexible array */
    uintptr_t value, start; /* without the bits of `tag_mask` */
    uint64_t tag_mask;
    uint64_t bytes, used; /* of all elements, and of the counted ones */
    int64_t shift;
    const dci_form *form;   /* NULL if the pointer is NULL, DC_HOST or scratch */
    const dci_field *field; /* NULL for a root */
    dci_note_kind kind;
    bool in_union, section;
    bool says_resident; /* the member says DC_RESIDENT of this very pointer */
    bool is_locked;     /* see dci_is_locked */
    dci_raw_answer raw_answer;
    dci_vector_word vector_word;
    /* With `shows_sizes`, if the edge stands for the size of a container: a view of its `bytes`. */
    const char *size_view;
    /* What a visit of the elements needs. It is good only until the guide returns. */
    dci_context context;
} dci_edge;

typedef enum {
    DCI_ENTER,
    DCI_ENTER_LAST, /* when all else has been visited */
    DCI_PASS,
    DCI_GIVE_UP, /* for lack of memory */
} dci_verdict;

/* Elements whose members are visited only as far as they lie in a window of addresses. */
typedef struct {
    uintptr_t at;
    uint64_t count;
    const dci_form *form;
    dci_context context;
    dci_range window;
    bool unfollowed;
    uint64_t named_bytes; /* of each member or run in the window that the part names; or 0 */
} dci_opening;
typedef DCI_ARRAY_OF(dci_opening) dci_openings;

typedef struct dci_guide dci_guide;
struct dci_guide {
    /* Optional: true if the extent's memory is not to be read or checked. A terminated array then
     * has one element. */
    bool (*spares)(dci_guide *guide, const dci_edge *edge);
    dci_verdict (*meet)(dci_guide *guide, const dci_edge *edge);
    /* Hears what the next edge's counts and tests read. False if there is no memory. */
    bool (*hear)(dci_guide *guide, dci_range addresses);
    /* Learns that the latest `count` reads have led to no edge, so they are not the next one's. */
    void (*disown)(dci_guide *guide, size_t count);

    const dci_openings *openings; /* optional */
    /* Optional: the members whose expressions may read these addresses are visited too. */
    const dci_ranges *changed;

    /* The walk sets these. */
    const dci_opening *opening; /* under visit, or NULL */
    const dci_path *path;       /* of the edge at hand */
    size_t pending_reads;       /* those heard since the last edge, and not disowned */
    bool is_last;               /* it has come to what was put off with DCI_ENTER_LAST */
};

/* Whether the part names exactly the pointer at hand, or the container whose pointer that is. */
bool dci_names_pointer(const dci_guide *guide);
/* Whether the text of an expression has this name in it. */
bool dci_mentions(const char *text, const char *name);
/* Whether these bytes of an element may hold a slot, or be read by an expression beside them. */
bool dci_needs_visit(const dci_form *form, dci_range within);
/* Adds the addresses that a visit of these elements may read in them. `shape` is NULL if they are
 * pointers. False if there is no memory. */
bool dci_add_visited_bytes(dci_ranges *addresses, const dci_shape *shape, dci_range elements);
/* Whether a count of the path's member, below the pointer at hand, may read these addresses. */
bool dci_rows_may_read(const dci_path *path, const dci_ranges *addresses);
/* Adds the counts that are plain members beside the path's pointer. False if out of memory. */
bool dci_add_counts_beside(dci_ranges *addresses, const dci_path *path);

#endif
