/* The image format, as docs/image-format.md gives it. It may gain flags, but none of what is here
 * may ever change. Version 1 is version 2 with nothing but spans in its table of extents. */
#ifndef DCI_IMAGE_FORMAT_H
#define DCI_IMAGE_FORMAT_H

#include "base/array.h"

#define DCI_IMAGE_MAGIC "\211DCI\r\n\032\n"
/* Of the data and scratch together, and of a pointer's shift. */
#define DCI_IMAGE_MAX_BYTES ((uint64_t)1 << 44)

enum {
    DCI_IMAGE_VERSION = 2,
    DCI_IMAGE_BYTE_ORDER = 0x01020304,
    DCI_IMAGE_LEAST_ALIGN = 256,
    DCI_IMAGE_MAX_ALIGN = 4096,
    DCI_IMAGE_SCHEMA_UNIT = 64,
    DCI_IMAGE_MAX_SCHEMA = 64 << 20,
    DCI_IMAGE_DATA_UNIT = 16,
    DCI_IMAGE_PART_BYTES = 256 << 10, /* each section is summed in parts of this size */
};

/* The header's flags. */
enum {
    DCI_IMAGE_ROOT_SHARED = 1,
    DCI_IMAGE_ABRIDGED = 2, /* the data section is a table of excerpts, and their bytes alone */
};

/* The schema, the data, the extents and the slots follow it, in this order and without gaps. */
typedef struct {
    char magic[8];
    uint32_t version, byte_order, pointer_bytes, flags;
    uint64_t image_bytes;
    uint64_t schema_bytes, data_bytes, extent_rows, slot_count;
    uint64_t scratch_bytes, align;
    uint64_t root_offset, root_count, root_size;
    uint64_t fingerprint, checksum, header_checksum;
} dci_image_header;

/* A row of any table. Its value is:
 *
 *   for a span or an extent   its form, and below that its size
 *   for an arrow              the number of its extent's row plus one, or 0
 *   for a slot                its signed target
 *   for an excerpt            its size; they come after a row whose value is their number */
typedef struct {
    uint64_t offset_and_flags, value;
} dci_image_row;
typedef DCI_ARRAY_OF(dci_image_row) dci_image_rows;

_Static_assert(sizeof(dci_image_header) == 128 && sizeof(dci_image_row) == 16, "no padding");

/* The flags in the table of extents. A row that is neither inner nor an arrow is a span. */
enum {
    DCI_ROW_JOINED = 1,  /* the span continues the block of the one before */
    DCI_ROW_INNER = 2,   /* an extent in the latest span */
    DCI_ROW_COUNTED = 4, /* that extent is the elements in use of a DC_RESERVE */
    DCI_ROW_ARROW = 8,
};
/* A slot's flags. */
enum { DCI_ROW_SHIFTED = 1, DCI_ROW_SCRATCH = 2 };

enum { DCI_ROW_FORM_SHIFT = 45, DCI_IMAGE_MAX_FORMS = 1 << (64 - DCI_ROW_FORM_SHIFT) };
#define DCI_ROW_BYTES_MASK (((uint64_t)1 << DCI_ROW_FORM_SHIFT) - 1)

static inline dci_image_row dci_make_row(uint64_t offset, unsigned flags, uint64_t value)
{
    return (dci_image_row){offset << 8 | flags, value};
}

static inline uint64_t dci_row_offset(dci_image_row row)
{
    return row.offset_and_flags >> 8;
}

static inline unsigned dci_row_flags(dci_image_row row)
{
    return row.offset_and_flags & 0xff;
}

static inline dci_image_row dci_make_extent_row(uint64_t offset, unsigned flags, uint64_t bytes,
                                                uint64_t form)
{
    return dci_make_row(offset, flags, form << DCI_ROW_FORM_SHIFT | bytes);
}

static inline uint64_t dci_row_bytes(dci_image_row row)
{
    return row.value & DCI_ROW_BYTES_MASK;
}

static inline uint64_t dci_row_end(dci_image_row row)
{
    return dci_row_offset(row) + dci_row_bytes(row);
}

static inline uint32_t dci_row_form(dci_image_row row)
{
    return (uint32_t)(row.value >> DCI_ROW_FORM_SHIFT);
}

static inline bool dci_is_span(dci_image_row row)
{
    return !(dci_row_flags(row) & (DCI_ROW_INNER | DCI_ROW_ARROW));
}

/* The order of spans and extents: by offset, by form, counted ones last, and the longest first. */
int dci_compare_extents(dci_image_row a, dci_image_row b);
/* The first row at this offset or later. It takes a few steps if that is close to row `near`. */
size_t dci_seek_row(const dci_image_row *rows, size_t count, size_t near, uint64_t offset);
/* The first row from `first` on that does not come before `sought`. */
size_t dci_seek_extent(const dci_image_row *rows, size_t count, size_t first, dci_image_row sought);

typedef enum { DCI_DATA, DCI_EXTENTS, DCI_SLOTS } dci_section_name;

/* Bytes of an image. */
typedef struct {
    uint64_t start, bytes;
} dci_section;

dci_section dci_image_section(const dci_image_header *header, dci_section_name name);

uint64_t dci_fingerprint(const void *schema, size_t bytes);
/* The checksum is the sum of this over all parts. `start` is where the part lies in the image. */
uint64_t dci_part_checksum(const void *part, size_t bytes, uint64_t start);
uint64_t dci_header_checksum(const dci_image_header *header);

#endif
