/* An image of version 2 or later in memory, as it was saved: for those who read its values without
 * the program that saved them. No pointer is relocated, and all is found by offset. */
#ifndef DCI_IMAGE_STORED_H
#define DCI_IMAGE_STORED_H

#include "reader.h"
#include "stored_types.h"

typedef struct {
    dci_listing listing;
    dci_stored_types types;
    char *data;
    uint64_t data_bytes;
    bool is_borrowed; /* the data and both tables are those of an image in the caller's memory */
    dci_image_row *extents; /* with the spans; in order, and each with a form of the schema's */
    size_t extent_count;
    const dci_image_row *arrows; /* in order; each leads to an extent or to none */
    size_t arrow_count;
    dci_image_row *slots;
    size_t slot_count;
    /* The first row for each stretch of the data. There are about as many stretches as extents. */
    size_t *first_rows;
    unsigned stretch_bits;
} dci_stored;

/* Two steps, so that types can be refused before the data is read. The first needs the image's
 * schema, and the second its excerpts. The caller frees `stored`, also after a failure. */
dc_status dci_read_stored_schema(dci_stored *stored, const dci_image *image);
dc_status dci_read_stored_data(dci_stored *stored, const dci_image *image, int team);
/* For when only the types are still needed, and perhaps the data. */
void dci_drop_stored_tables(dci_stored *stored);
void dci_drop_stored_data(dci_stored *stored);
void dci_stored_free(dci_stored *stored);

/* Where the latest lookup ended, since the next one is mostly close by. Starts as zeros. */
typedef struct {
    size_t slot, arrow;
} dci_stored_cursor;

typedef struct {
    uint64_t target; /* an offset, which a DC_SECTION may have shifted out of the data */
    const dci_image_row *arrows;
    size_t arrow_count;
} dci_stored_pointer;

/* False if the bytes at this offset are NULL, scratch, or no pointer. */
bool dci_find_pointer(const dci_stored *stored, dci_stored_cursor *cursor, uint64_t slot,
                      dci_stored_pointer *pointer);
/* The row of the pointer's extent if that has this form, or else NULL. `inside` is the offset of a
 * DC_INSIDE. With `counted`, it finds the elements in use of a DC_RESERVE, and not its room. */
const dci_image_row *dci_find_extent(const dci_stored *stored, const dci_stored_pointer *pointer,
                                     uint64_t inside, uint32_t form, bool counted);
/* The number of the first row of the extents that has this offset or a later one. */
size_t dci_first_extent_from(const dci_stored *stored, uint64_t offset);

#endif
