/* The oracle's reading of a graph: its extents, slots and blocks, and what each byte is. It is the
 * slow and obvious way, and shares nothing with the library. */
#ifndef PROPERTY_SURVEY_H
#define PROPERTY_SURVEY_H

#include "evaluate.h"

#define NO_EXTENT SIZE_MAX

enum { MAX_ROOTS = 3 };

typedef struct {
    const type *type; /* NULL for plain bytes */
    uintptr_t address;
    size_t count;
    bool in;
} root;

typedef struct {
    const family *family;
    root roots[MAX_ROOTS];
    size_t root_count;
} graph;

/* What is known of a byte. */
enum {
    SENT = 1,
    RETURNS = 2,
    TRAVELS = SENT | RETURNS,
    CONTROL = 4, /* the shape depends on it */
    TEXT = 8,    /* a string's character, which must not become 0 */
    IN_SLOT = 16,
    IN_PLAIN = 32, /* an extent without pointers holds it */
    UNSURE = 64,   /* a union's, where nothing says which member is active */
    CONSTANT = 128 /* some pointer leads to it as const */
};

typedef struct {
    uintptr_t address; /* 0 for scratch */
    size_t size;
    size_t align, asked_align; /* its type's, and DC_ALIGN's or 0 */
    uint8_t marks;
    bool array;
    /* The pointer that leads here lies in extent `parent`, and points `bias` bytes before it. */
    size_t parent, offset;
    uintptr_t bias;
    const member *member;
    const level *level;
    const type *type;
    int64_t count;
    uintptr_t owner, holder;
    uintptr_t copy; /* where it was last found in a copy */
} extent;

/* Of several readings of one slot, the last in this order counts. */
typedef enum {
    SLOT_UNSURE, /* not followed, and nothing says where its DC_SECTION starts */
    SLOT_LOOSE,  /* not followed */
    SLOT_EMPTY,  /* count 0 */
    SLOT_NULL,
    SLOT_REF,
    SLOT_FOLLOWED,
    SLOT_HOST,
    SLOT_NO_SCRATCH,
    SLOT_SCRATCH
} slot_kind;

typedef struct {
    uintptr_t address;
    slot_kind kind;
    uintptr_t bias;
    const member *member;
    const level *level;
    size_t target, target_count; /* its extent, or all that a scratch slot builds */
    bool many_ways;              /* it was read more than once */
    bool also_loose;             /* once as a pointer that is not followed */
} slot;

/* Extents that overlap, or whose seam a DC_REF points at. Touching ones make a run. */
typedef struct {
    uintptr_t start, end;
    size_t first, count; /* in `by_address` */
    size_t run;
    uint8_t direction; /* of all of its extents, or 0 if they differ */
    bool strained;     /* its run can't stay together and meet every alignment */
    bool asked_align;  /* something in its run has a DC_ALIGN */
    bool recut;        /* changed pointers have changed how some of its bytes travel */
    uint8_t ways_ever; /* that any of its bytes have travelled since */
    uintptr_t delta;   /* from the source to the copy where it was last found */
} block;

typedef struct {
    uintptr_t address, tag;
    const member *member;
    int64_t active;
} tagged_union;

typedef struct {
    const space *memory;
    space marks;
    space doubts;         /* SENT and RETURNS, for the ways that a byte may travel but need not */
    LIST(extent) extents; /* roots first, and each after its parent */
    LIST(extent *) by_address;
    LIST(slot) slots; /* by address */
    LIST(block) blocks;
    LIST(tagged_union) unions;
    size_t payload;      /* scratch is none */
    const char *refusal; /* why the graph is DC_ERR_DATA, or NULL */
    bool undecided;      /* the annotations can be read either way */
} survey;

void take_survey(survey *s, const space *memory, const graph *g);
void free_survey(survey *s);

/* Serves take_survey. */
void find_blocks(survey *s);

const block *block_holding(const survey *s, uintptr_t address);
const block *block_ending_at(const survey *s, uintptr_t address);
const slot *slot_at(const survey *s, uintptr_t address);
bool cuts_slot(const survey *s, uintptr_t address);

/* The marks that some of the bytes have, and those that all have. */
uint8_t any_marks(const survey *s, uintptr_t address, size_t size);
uint8_t all_marks(const survey *s, uintptr_t address, size_t size);
uint8_t any_doubts(const survey *s, uintptr_t address, size_t size);
void add_marks(const survey *s, uintptr_t address, size_t size, uint8_t marks);

#endif
