/* Turns a record into an image. */
#ifndef DCI_IMAGE_WRITER_H
#define DCI_IMAGE_WRITER_H

#include "describe.h"
#include "format.h"
#include "graph/excerpts.h"
#include "record/record.h"

/* All of an image but its data and checksums. */
typedef struct {
    dci_image_header header;
    dci_record record;
    dci_schema schema;
    dci_excerpts excerpts;
    dci_image_rows table; /* of the excerpts, if they are not all of the data */
    dci_image_rows extents, slots;
    int threads;
} dci_draft;

/* Walks the source. The caller frees the draft, also after a failure. */
dc_status dci_draft_image(dci_draft *draft, dc_root root, const dc_options *options);
void dci_draft_free(dci_draft *draft);

/* Puts bytes at their place in an image, from any thread. Gives 0 or an errno. */
typedef int dci_image_sink(void *state, uint64_t start, const void *bytes, size_t count);
/* The header comes last. Gives 0 or an errno. */
int dci_write_image(dci_draft *draft, dci_image_sink *sink, void *state);

#endif
