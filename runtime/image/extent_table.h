/* Makes an image's table of extents from what a walk has found. */
#ifndef DCI_IMAGE_EXTENT_TABLE_H
#define DCI_IMAGE_EXTENT_TABLE_H

#include "format.h"
#include "forms.h"
#include "record/record.h"

typedef struct {
    dci_vetter vetter;
    dci_extents extents;
    dci_arrows arrows;

    const dci_layout *layout;
    uint32_t *forms; /* by the catalog's form: the image's, or DCI_NO_FORM if it gets no row */
    uint8_t *traits; /* by the image's form */
    const dci_catalog *catalog;
    bool is_ambiguous; /* a pointer's target and member may not tell which extent is its own */

    dci_image_rows *rows;
} dci_extent_table;

/* Makes the table the request's vetter, so that it gets the findings. */
void dci_open_extent_table(dci_extent_table *table, dci_request *request, dci_image_rows *rows);
/* Once the record is made: lists the spans and the extents. It sets no message, so any thread may
 * call it. False if there is no memory. */
bool dci_list_extents(dci_extent_table *table, const dci_layout *layout,
                      const dci_form_numbers *numbers);
/* After that: adds the arrows. It may walk the request again. */
dc_status dci_list_arrows(dci_extent_table *table, dci_request request);
void dci_close_extent_table(dci_extent_table *table);

#endif
