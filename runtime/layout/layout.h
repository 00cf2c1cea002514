/* The layout: where each byte of the source lies in the copy, and which ways it travels.
 *
 * Offsets count from the copy's first block. Blocks are ordered
 *
 *   by direction (in, mixed, both ways, out, by count), so that each way is one stretch of bytes;
 *   then with those that hold slots first, so that the others need no search for any;
 *   then by alignment, so that a block's size is all that it does to the next one's offset;
 *   then by source address.
 *
 * The blocks that agree in the first three make a *zone*. Scratch comes after all zones. A block is
 * kept as *pieces*: one, or more if its bytes differ in their flags. When pointers change, blocks
 * keep their places, and only their pieces are cut anew. */
#ifndef DCI_LAYOUT_H
#define DCI_LAYOUT_H

#include "backend/backend.h"
#include "walk/walk.h"

/* A piece's flags. The lowest are DCI_TRAVEL. */
enum {
    DCI_HOLDS_SLOTS = 8,  /* an extent with pointers covers it */
    DCI_HOLDS_PLAIN = 16, /* an extent without pointers covers it */
    DCI_JOINED = 32,      /* it continues the block of the piece before */
    DCI_END_POINTED = 64, /* a DC_REF, or a pointer with count 0, points one past it */
    DCI_BACK_ONCE = 128,  /* it came back until just now, and does so one last time */
    /* A piece that no pointer reaches any more does not travel. Its DCI_TRAVEL moves up by this
     * many bits, for a call that names its bytes, or for when it is linked in again. The room of a
     * DC_RESERVE has such flags too, since only a count says how much of it travels. */
    DCI_UNLINKED_SHIFT = 8,
    DCI_FLAG_BITS = 16,
};

/* The flags of the pieces that a call moves: of a whole mirror, or bytes that the caller names. */
enum {
    DCI_WHOLE_SENDS = DCI_SEND,
    DCI_WHOLE_RETURNS = DCI_ANY_BACK | DCI_BACK_ONCE,
    DCI_NAMED_SENDS = DCI_SEND | DCI_SEND << DCI_UNLINKED_SHIFT,
    DCI_NAMED_RETURNS = DCI_ANY_BACK | DCI_ANY_BACK << DCI_UNLINKED_SHIFT,
};

typedef struct {
    uintptr_t source;
    uint64_t offset;
    uint64_t bytes_and_flags;
} dci_piece;

static inline dci_piece dci_make_piece(uintptr_t source, uint64_t offset, uint64_t bytes,
                                       unsigned flags)
{
    return (dci_piece){source, offset, bytes << DCI_FLAG_BITS | flags};
}

static inline uint64_t dci_piece_bytes(const dci_piece *piece)
{
    return piece->bytes_and_flags >> DCI_FLAG_BITS;
}

static inline unsigned dci_piece_flags(const dci_piece *piece)
{
    return (uint16_t)piece->bytes_and_flags;
}

/* How it travels while a pointer reaches it. */
static inline unsigned dci_piece_travel(const dci_piece *piece)
{
    return (dci_piece_flags(piece) | dci_piece_flags(piece) >> DCI_UNLINKED_SHIFT) & DCI_TRAVEL;
}

static inline uint64_t dci_piece_end(const dci_piece *piece)
{
    return piece->offset + dci_piece_bytes(piece);
}

static inline bool dci_piece_holds(const dci_piece *piece, uintptr_t address)
{
    return address - piece->source < dci_piece_bytes(piece);
}

/* The offset of a source address in the piece's block, and the reverse. */
static inline uint64_t dci_offset_in(const dci_piece *piece, uintptr_t address)
{
    return piece->offset + (address - piece->source);
}

static inline uintptr_t dci_source_in(const dci_piece *piece, uint64_t offset)
{
    return piece->source + (offset - piece->offset);
}

enum { DCI_DIRECTIONS = 5, DCI_ALIGNMENTS = 9, DCI_ZONES = DCI_DIRECTIONS * 2 * DCI_ALIGNMENTS };
enum { DCI_LEAST_ALIGN = 16, DCI_MAX_ALIGN = 4096 };

/* Its pieces are in order of both source and offset. */
typedef struct {
    const dci_piece *pieces;
    size_t count;
} dci_zone;

/* Where a block starts, in the source and in the copy. */
typedef struct {
    uintptr_t source;
    uint64_t offset;
} dci_block_start;

/* See index.c. */
typedef struct {
    uintptr_t *samples;
    size_t count;
    uint32_t *hints;
    size_t mask;
    unsigned shift;
} dci_zone_index;

typedef struct {
    dci_piece *pieces; /* by offset */
    size_t piece_count;
    dci_zone zones[DCI_ZONES]; /* those in use, the largest first */
    size_t zone_count;
    dci_zone_index index;
    /* In order of source. Only a layout that parts have changed has these, in place of zones. */
    DCI_ARRAY_OF(dci_block_start) block_starts;
    uint64_t *seams; /* in order: the offsets within blocks where extents only touch */
    size_t seam_count;
    dci_scratches scratch;
    uint64_t largest_scratch_shift; /* how far a DC_SECTION points from its buffer */

    uint64_t bytes, align; /* of the copy; at least DCI_ARENA_ALIGN */
    uint64_t send_end, back_start, back_end, scratch_start;
    dci_range with_slots; /* from the first block that holds any to the last */
    uint64_t payload, blocks;
    bool has_holes;         /* some pieces before `send_end` are not sent */
    bool root_shared;       /* another extent overlaps the first root */
    bool has_covered_slots; /* extents with and without pointers overlap */
    /* A mere count can change which ways some bytes travel: extents of different directions
     * overlap, or a pointer that is not followed points into a block. */
    bool counts_can_redirect;
    bool needs_inputs; /* a recut could not tell how some bytes travel; see recut.c */
} dci_layout;

static inline const dci_piece *dci_pieces_end(const dci_layout *layout)
{
    return layout->pieces + layout->piece_count;
}

/* ---- place.c ---- */

/* Learns where the extents with pointers go, while they are placed and still in the cache. */
typedef struct dci_listener dci_listener;
struct dci_listener {
    /* All those extents will lie in these ranges of offsets, which are in order. */
    dc_status (*start)(dci_listener *listener, const dci_range *ranges, size_t count,
                       size_t batches);
    /* Each of these pieces is one extent. Within a batch they come from one thread, in order. */
    void (*hear)(dci_listener *listener, size_t batch, const dci_form *form,
                 const dci_piece *pieces, size_t count);
};

/* Lays out the findings' extents and series, which are sorted, and takes over their scratch.
 * `listener` may be NULL. Free the layout whatever the result. */
dc_status dci_lay_out(dci_layout *layout, const dci_request *request, dci_findings *findings,
                      dci_listener *listener);
/* Gives a scratch buffer its offset, behind `end`. Gives the end after that. */
uint64_t dci_place_buffer(dci_scratch *s, uint64_t end);
void dci_layout_free(dci_layout *layout);

/* ---- compare.c ---- */

/* Whether the two have the same blocks, from the same addresses and at the same offsets. */
bool dci_same_blocks(const dci_layout *a, const dci_layout *b, int threads);

/* ---- recut.c ---- */

typedef struct {
    const dci_catalog *catalog;
    const dci_options *options;
    const dci_extents *extents; /* all that is reached now: sorted, and with offsets for starts */
    bool skipped_inputs;        /* but for what lies further below a DC_IN */
    bool added_inputs;          /* that was added by a second walk */
    bool has_unfollowed;        /* some pointer that is not followed points into a block */
    bool reports_cuts;          /* what no longer comes back is to do so once more */
} dci_reach_map;

/* Makes `next` the same layout, with pieces that travel as the map says. Until dci_end_recut, the
 * two share all else. After a failure there is nothing to end. */
dc_status dci_recut(dci_layout *next, const dci_layout *layout, const dci_reach_map *map);
/* Leaves `layout` as it was or, if `adopt`, as `next` has it. */
void dci_end_recut(dci_layout *layout, dci_layout *next, bool adopt);
/* Takes DCI_BACK_ONCE off the pieces. */
void dci_forget_cuts(dci_layout *layout);

/* ---- locate.c ---- */

/* The zone's last piece that starts at or before this address, or else its first. */
const dci_piece *dci_search_zone(const dci_zone *zone, uintptr_t address);
/* The piece that holds this source address, or NULL. `hint` is one that may, or NULL. */
const dci_piece *dci_piece_of(const dci_layout *layout, uintptr_t address, const dci_piece *hint);
/* The piece that holds this offset, or NULL. */
const dci_piece *dci_piece_at(const dci_layout *layout, uint64_t offset);
/* The first piece that ends after this offset; dci_pieces_end if there is none. */
const dci_piece *dci_piece_from(const dci_layout *layout, uint64_t offset);
/* How many of `bytes` from this offset, which is in `piece`, lie in its block. */
uint64_t dci_bytes_in_block(const dci_layout *layout, const dci_piece *piece, uint64_t offset,
                            uint64_t bytes);
/* The offset `bytes` before this one, or the start of its block if that is nearer. */
uint64_t dci_back_in_block(const dci_layout *layout, uint64_t offset, uint64_t bytes);
/* The flags of all pieces at these offsets, ored. */
unsigned dci_flags_in(const dci_layout *layout, dci_range range);
/* Whether a pointer reaches every piece. It looks at them all. */
static inline bool dci_is_all_linked(const dci_layout *layout)
{
    return !(dci_flags_in(layout, (dci_range){0, layout->scratch_start}) >> DCI_UNLINKED_SHIFT);
}

/* The first seam after this offset, or UINT64_MAX. */
uint64_t dci_next_seam(const dci_layout *layout, uint64_t offset);
/* The source address for an offset in a block or one past it, or 0. */
uintptr_t dci_source_at(const dci_layout *layout, uint64_t offset);
/* The scratch buffer that holds this offset or ends at it, or NULL. They are in order of offset. */
const dci_scratch *dci_buffer_at(const dci_scratches *all, uint64_t offset);
/* What a slot holds for the pointer `value`, `shift` bytes before its extent: 0 if it is NULL, or
 * if the copy has no such address. */
dci_slot dci_translate(const dci_layout *layout, uintptr_t value, int64_t shift);

/* ---- index.c ---- */

/* Sorts the zones by size, and indexes the largest. False if there is no memory. */
bool dci_index_zones(dci_layout *layout, const dci_options *options);
/* Ors dci_translate of each value, not shifted, into its slot. */
void dci_translate_all(const dci_layout *layout, const uintptr_t *values, size_t count,
                       dci_slot *slots);

#endif
