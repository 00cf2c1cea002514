/* What the walk hands to the plan, packed into pairs that sort by address. */
#ifndef DCI_EXTENT_H
#define DCI_EXTENT_H

#include "base/sort.h"

enum { DCI_FORM_BITS = 19, DCI_MAX_FORMS = 1 << DCI_FORM_BITS };
/* 16 TiB: what leaves room for a form beside a size, and for a position beside an offset. */
#define DCI_MAX_BYTES ((uint64_t)1 << 44)

/* An extent's key is its start. */
static inline dci_pair dci_extent(uintptr_t start, uint64_t bytes, uint32_t form)
{
    return (dci_pair){start, bytes << DCI_FORM_BITS | form};
}

static inline uint64_t dci_extent_bytes(dci_pair extent)
{
    return extent.value >> DCI_FORM_BITS;
}

static inline uintptr_t dci_extent_end(dci_pair extent)
{
    return extent.key + dci_extent_bytes(extent);
}

static inline uint32_t dci_extent_form(dci_pair extent)
{
    return extent.value & (DCI_MAX_FORMS - 1);
}

/* How a slot reads. Where it is reached in several ways, the later of these wins. */
typedef enum {
    DCI_NOTE_DORMANT, /* in a union, and nothing says whether its member is active */
    DCI_NOTE_HOST,
    DCI_NOTE_IDLE, /* not followed */
    DCI_NOTE_SCRATCH,
    DCI_NOTE_LIVE,
} dci_note_kind;

enum { DCI_NOTE_KIND = 7, DCI_NOTE_IN_UNION = 8, DCI_NOTE_SECTION = 16, DCI_NOTE_BITS = 5 };

/* A note's key is its slot's address. `shift` leads from the pointer to its extent. */
static inline dci_pair dci_note(uintptr_t slot, unsigned bits, int64_t shift)
{
    return (dci_pair){slot, (uint64_t)shift << DCI_NOTE_BITS | bits};
}

static inline dci_note_kind dci_kind_of(dci_pair note)
{
    return (dci_note_kind)(note.value & DCI_NOTE_KIND);
}

static inline int64_t dci_shift_of(dci_pair note)
{
    return (int64_t)note.value >> DCI_NOTE_BITS;
}

/* One extent of device-only memory. */
typedef struct {
    uintptr_t owner; /* the slot of the DC_SCRATCH member that it hangs from */
    uint64_t path;   /* tells it from the owner's other extents */
    uint64_t bytes, align;
    int64_t shift;
    size_t parent;     /* the extent that points to it, or SIZE_MAX if the owner does */
    uint64_t position; /* of that pointer in the parent */
    bool leaf;
    uint64_t offset; /* in the arena; the plan sets it */
} dci_scratch;

#endif
