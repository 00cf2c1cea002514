/* DC_CONVERT. The stored expressions can't be run, so a conversion goes by the image's table of
 * extents, in which it needs no walk and all cores can work:
 *
 *   1. plan.c pairs the stored types with the program's.
 *   2. place.c gives each extent its place in the *draft*, a buffer for the new form of the data.
 *      Blocks that hold no pointer and don't change may stay where they were read.
 *   3. fill.c converts the values, and aims each pointer at the place of its elements.
 *   4. convert.c copies the draft as dc_clone or dc_to_device would, by the program's annotations.
 *      That walk leaves behind what only dropped members reach, and vetting.c watches it. If it
 *      leaves nothing behind, the draft itself can be the graph.
 *
 * A value that can't be converted may be in what is left behind. So steps 2 and 3 only note such
 * *misfits*, and the vetting refuses those that the walk reaches. */
#ifndef DCI_CONVERT_CONVERSION_H
#define DCI_CONVERT_CONVERSION_H

#include "image/stored.h"
#include "locate.h"
#include "record/record.h"

/* An address that is not known yet: the number of an area, and below that an offset in it. */
typedef uint64_t dci_place;
enum { DCI_NO_AREA, DCI_STORED_AREA, DCI_FIRST_BATCH_AREA, DCI_AREA_SHIFT = 48 };

/* Stored elements that are converted as one array. Extents that overlap share one if they can. */
typedef struct {
    uint64_t from, to; /* offsets in the image */
    const dci_plan *plan;
    dci_place place;
    uint32_t outer;       /* how many homes back the last one is that reaches here too, or 0 */
    uint16_t align, skew; /* it has to start `skew` bytes past such a boundary */
} dci_home;

/* Work for fill.c, which is not just a small extent alone. That for a flexible struct fills only
 * its head, since the tail has tasks of its own. */
typedef struct {
    const dci_plan *plan;
    uint64_t from, bytes;
    dci_place place;
} dci_fill_task;
typedef DCI_ARRAY_OF(dci_fill_task) dci_fill_tasks;

/* Two places for the same stored bytes, of which the walk may reach only one. */
typedef struct {
    dci_place places[2];
    uint64_t bytes[2];
} dci_clash;

/* Rows of extents, from one block to another, which one thread places. */
typedef struct {
    _Alignas(64) size_t first_row, end_row;
    uint64_t bytes, payload;      /* with and without the gaps */
    DCI_ARRAY_OF(dci_home) homes; /* in order; an extent that is alone in its span needs none */
    dci_fill_tasks tasks;
    dci_fill_tasks guests; /* only their slots are aimed, after all else and by one thread */
    DCI_ARRAY_OF(dci_clash) clashes;
    dc_status status;
} dci_batch;

/* Numbers that don't fit, or slots whose expressions read a new member. */
typedef struct {
    uintptr_t first;
    uint64_t count, stride;
    const char *name;       /* NULL for the elements of an extent */
    const dci_plan *number; /* either this, */
    const char *new_member; /* or this */
} dci_misfit;

/* The slot of a promise for the whole of a flexible struct is its address, with this bit. */
#define DCI_WHOLE_STRUCT ((uintptr_t)1 << 63)

/* What the image holds for one pointer, and so as far as its count may go. */
typedef struct {
    uintptr_t slot, start;
    uint64_t bytes, room; /* they differ for a DC_RESERVE */
    const dci_type *type;
    const char *name_if_tested; /* if a changed test must still hold for it */
    const char *name_if_exact;  /* if a count with the same text must still reach all its room */
    bool is_met;
    uint64_t met_bytes; /* the most that the walk has found */
} dci_promise;

/* The elements of a DC_UNTIL. An image has NULL for an empty row, which must not end its list. */
typedef struct {
    const dci_member *member;
    uintptr_t start;
    uint64_t bytes; /* before the last one */
} dci_terminated_list;

/* What one thread notes as it fills. */
typedef struct {
    _Alignas(64) dci_stored_cursor cursor;
    DCI_ARRAY_OF(dci_misfit) misfits;
    DCI_ARRAY_OF(dci_promise) promises;
    DCI_ARRAY_OF(dci_terminated_list) lists;
    bool has_loose_pointers; /* some are not followed, and only the walk knows which to make NULL */
    bool has_no_memory;
} dci_fill_notes;

typedef struct {
    const char *image; /* for messages */
    const dci_options *options;
    dci_stored stored;
    dci_plans plans;
    bool keeps_promises; /* counts or tests may have changed, so each pointer is checked */

    bool lets_blocks_stay; /* else the stored data is not needed once the draft is filled */
    dci_place *places;     /* by row and then by variant; 0 if nothing can lead there */
    dci_batch *batches;
    size_t batch_count;
    char **areas;
    char *draft;
    uint64_t draft_bytes;
    dci_fill_notes *notes; /* by thread */
} dci_conversion;

/* An extent up to this size, if it is alone in its span, is filled by its row and has no task. */
enum { DCI_SMALL_EXTENT = 16 << 10 };

/* place.c */
/* Allocates the draft, too. */
dc_status dci_place_extents(dci_conversion *c);

/* address.c */
/* Where the address at this offset of the image has gone, or 0. See dci_locate_address. */
uintptr_t dci_converted_address(const dci_conversion *c, uint64_t offset, dci_pointee pointee);

/* fill.c */
dc_status dci_fill_draft(dci_conversion *c);

static inline char *dci_address_of(const dci_conversion *c, dci_place place)
{
    return c->areas[place >> DCI_AREA_SHIFT] + (place & (((uint64_t)1 << DCI_AREA_SHIFT) - 1));
}

static inline dci_place *dci_place_of(const dci_conversion *c, size_t row, size_t variant)
{
    return &c->places[row * c->plans.most_variants + variant];
}

/* If the row is a span of one extent, with one plan and no flexible array: that plan. */
static inline const dci_plan *dci_lone_plan(const dci_conversion *c, size_t row)
{
    const dci_image_row *rows = c->stored.extents;
    const dci_variants *variants = &c->plans.variants[dci_row_form(rows[row])];
    bool is_lone = dci_is_span(rows[row]) && variants->count == 1 &&
                   (row + 1 == c->stored.extent_count || dci_is_span(rows[row + 1]));
    return is_lone && !variants->data[0]->is_flexible ? variants->data[0] : NULL;
}

#endif
