/* Reads an image from a file or from memory, and trusts none of it. It needs no dc_type, so it
 * serves dcinspect too. */
#ifndef DCI_IMAGE_READER_H
#define DCI_IMAGE_READER_H

#include "format.h"
#include "graph/excerpts.h"

#include <deepcopy/deepcopy.h>

typedef struct {
    const char *name;   /* for messages */
    const char *memory; /* NULL for a file */
    int file;           /* negative if there is none */
    dci_image_header header;
    char *schema; /* after dci_read_schema */
    /* After dci_read_excerpts. An image that is not abridged has its data as one, and no table. */
    dci_excerpts excerpts;
    uint64_t table_bytes; /* in the data section, before the first excerpt */
} dci_image;

/* Both check the header, against itself and the length, and allocate nothing. The caller closes
 * the image, also after a failure. */
dc_status dci_open_image_file(dci_image *image, const char *path);
dc_status dci_open_image(dci_image *image, const void *memory, size_t bytes);
void dci_close_image(dci_image *image);

/* Reads the schema, and checks it against the fingerprint. */
dc_status dci_read_schema(dci_image *image);
/* Reads which bytes of the data are stored, and checks that against the header. */
dc_status dci_read_excerpts(dci_image *image);

/* Gives 0 or an errno, or DCI_CUT_SHORT if the file has shrunk. Any thread may call it. */
enum { DCI_CUT_SHORT = -1 };
int dci_read_image(const dci_image *image, uint64_t start, size_t bytes, void *out);
/* Words such a result. */
dc_status dci_check_read(const dci_image *image, int error);

/* ---- scan.c ---- */

/* Gets rows from number `first` on, on any thread and in any order. Their offsets are in bounds,
 * but only the scan's result says whether the checksum holds and all spans and slots are in order.
 * How inner extents and arrows fit the other rows is left to those who use them. */
typedef void dci_row_taker(void *state, const dci_image_row *rows, uint64_t first, size_t count);

typedef struct {
    int team;
    bool refuse_shifts; /* the type has no DC_SECTION */
    /* Each of these is optional. The data is in place before any row is taken. */
    char *data;   /* gets the data as it lies in a copy, with zeros for spare room */
    char *stored; /* gets the data section as it is, instead */
    dci_row_taker *take_extents, *take_slots;
    void *state;

    /* Results. The totals are set only if all is well. */
    bool checksum_holds;
    uint64_t blocks, payload;
} dci_scan;

/* One pass over all that follows the schema: the checksum, and every offset. The excerpts have been
 * read. */
dc_status dci_scan_image(const dci_image *image, dci_scan *scan);

#endif
