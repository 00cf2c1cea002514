/* What a walk finds. Most findings are two words, of which the first is an address, so that
 * DCI_SORT puts them in address order. */
#ifndef DCI_FINDINGS_H
#define DCI_FINDINGS_H

#include "base/ranges.h"
#include "path.h"

/* 16 TiB: what leaves room for a form beside a size, and for a position beside an offset. */
#define DCI_MAX_BYTES ((uint64_t)1 << 44)

typedef struct {
    uintptr_t start;
    uint64_t bytes_and_form;
} dci_extent;
typedef DCI_ARRAY_OF(dci_extent) dci_extents;

static inline dci_extent dci_make_extent(uintptr_t start, uint64_t bytes, uint32_t form)
{
    return (dci_extent){start, bytes << DCI_FORM_BITS | form};
}

static inline uint64_t dci_extent_bytes(dci_extent extent)
{
    return extent.bytes_and_form >> DCI_FORM_BITS;
}

static inline uintptr_t dci_extent_end(dci_extent extent)
{
    return extent.start + dci_extent_bytes(extent);
}

static inline uint32_t dci_extent_form(dci_extent extent)
{
    return extent.bytes_and_form & (DCI_MAX_FORMS - 1);
}

/* Where a slot is reached in several ways, the later of these kinds wins. */
typedef enum {
    DCI_NOTE_UNKNOWN, /* no slot, or in a union where nothing says which member is active */
    DCI_NOTE_HOST,
    DCI_NOTE_UNFOLLOWED,
    DCI_NOTE_SCRATCH,
    DCI_NOTE_FOLLOWED,
} dci_note_kind;

/* The result of a slot's DC_RAW_IF. The way back refuses a copy in which a kernel changed it. */
typedef enum {
    DCI_UNASKED,
    DCI_SAID_POINTER,
    DCI_SAID_RAW,
    DCI_SAID_RAW_IF_SET, /* by a test that is not asked of a NULL pointer */
} dci_raw_answer;

/* A note says how one slot reads, where the form of its extent can't: in a union, for one. */
typedef struct {
    uintptr_t at;
    uint64_t kind : 3;
    uint64_t in_union : 1; /* a kernel can make it plain bytes, by changing a tag */
    uint64_t section : 1;
    uint64_t raw_answer : 2;
    uint64_t vector_word : 2;
    uint64_t tag_number : 8; /* as in dci_field */
    /* How many bytes before its extent the pointer points. With DCI_NOTE_HOST, it is instead the
     * size of this slot of a member that is left behind, or 0 for a DC_HOST pointer. */
    int64_t shift : 47;
} dci_note;
typedef DCI_ARRAY_OF(dci_note) dci_notes;

static inline uint64_t dci_noted_tag_mask(const dci_catalog *catalog, const dci_note *note)
{
    return note->tag_number ? catalog->tag_masks.data[note->tag_number - 1] : 0;
}

/* An arrow says which extent one slot leads to. An extent of no bytes has a role as its form, and
 * means that the pointer is not NULL but not followed. A DC_RESERVE has a second arrow, to its
 * counted elements. */
typedef struct {
    uintptr_t slot; /* 0 for the whole of a struct with a flexible array */
    int64_t shift;  /* of a DC_SECTION */
    dci_extent extent;
} dci_arrow;
typedef DCI_ARRAY_OF(dci_arrow) dci_arrows;

/* Elements that were visited together, and can be visited again without a walk from the roots. */
typedef struct {
    uintptr_t at;
    uint32_t context; /* its index plus one, or 0 if the visit needs none */
    uint32_t form : DCI_FORM_BITS;
    uint32_t count : 32 - DCI_FORM_BITS;
} dci_run;
typedef DCI_ARRAY_OF(dci_run) dci_runs;

/* What a run's expressions read above its elements. */
typedef struct {
    const dci_ancestor *ancestors;
    const dci_path *path; /* if the elements are pointers: the member that leads to them */
    int64_t index;        /* the first one's subscript */
} dci_context;

/* Takes contexts from one side of a mirror to the other. */
typedef struct dci_mover dci_mover;
struct dci_mover {
    /* Gives the new address. `view` is NULL, or gets where such a struct can be read there. */
    bool (*move)(dci_mover *mover, uintptr_t *address, const dci_shape *shape, const char **view);
};

/* Makes the context a copy in the pool, with addresses moved. False if either step fails.
 * Without a mover they stay, and are the host's. */
bool dci_move_context(dci_context *context, dci_pool *pool, dci_mover *mover);
/* What that takes of the pool. */
size_t dci_context_bytes(const dci_context *context);

/* Bytes that a count or a test has read: `count` values of `bytes` each, `stride` apart. */
typedef struct {
    uintptr_t at;
    char *values; /* what they were, one after another */
    uint32_t stride;
    uint16_t count, bytes;
} dci_read;
typedef DCI_ARRAY_OF(dci_read) dci_reads;

/* One buffer of device-only memory. Unlike the other findings, it has no address in the source. */
typedef struct {
    size_t parent; /* the buffer that points to it, or SIZE_MAX if a DC_SCRATCH member does */
    uint64_t slot; /* that pointer's position in the parent, or else its address */
    uint64_t bytes, align;
    uint64_t total; /* its bytes, and those of all buffers below it */
    int64_t shift;
    bool leaf;
    bool is_vector;  /* two more slots behind that pointer lead to its end */
    uint64_t offset; /* in the copy; the layout sets it */
} dci_scratch;
typedef DCI_ARRAY_OF(dci_scratch) dci_scratches;

/* The number of slots in a row that point to the buffer. */
static inline size_t dci_slots_to(const dci_scratch *buffer)
{
    return buffer->is_vector ? 3 : 1;
}

typedef struct dci_series dci_series; /* see series.h */

typedef struct {
    uint64_t at; /* once the findings are sorted: the index of its first row among the extents */
    const dci_series *series;
} dci_series_place;
typedef DCI_ARRAY_OF(dci_series_place) dci_series_places;

/* In no order, but for the scratch. */
typedef struct {
    dci_extents extents;
    DCI_ARRAY_OF(dci_series) series;
    dci_series_places series_order;
    dci_extents counted; /* the elements in use of each DC_RESERVE, with the form of its room */
    dci_notes notes;
    dci_arrows arrows;
    dci_scratches scratch; /* by the address of the member; a parent comes before its children */
    dci_ranges unions;     /* with `note_all`, in an existing copy: those whose tag was read */
    dci_runs runs;
    DCI_ARRAY_OF(dci_context) contexts;
    dci_reads reads;
    dci_pool pool;       /* what the contexts point to */
    dci_pool values;     /* and the reads */
    bool saw_unfollowed; /* some slot was not followed */
} dci_findings;

void dci_findings_free(dci_findings *findings);

#endif
