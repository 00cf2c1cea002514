/* The types of an image's schema, in the same form as the program's own. Their expressions are text
 * alone, and can't be evaluated. */
#ifndef DCI_IMAGE_STORED_TYPES_H
#define DCI_IMAGE_STORED_TYPES_H

#include "forms.h"
#include "listing.h"

/* A member's flag: it holds plain chars, which the machine that saved them gave the other sign. */
enum { DCI_MEMBER_FOREIGN_CHAR = 1 << 16 };

/* Every member lies within its type, and no type holds itself by value. */
typedef struct {
    const dci_type *root; /* NULL for a DC_ARRAY */
    size_t member_count;  /* of all types */
    dci_form_numbers forms;
    dci_pool pool;
} dci_stored_types;

/* `image` is what messages call the image. The types use the listing's strings. The caller frees
 * them, also after a failure. */
dc_status dci_read_stored_types(dci_stored_types *types, const dci_listing *listing,
                                const char *image);
void dci_stored_types_free(dci_stored_types *types);

/* What a member of a stored type holds by value has this many elements in its fixed dimensions from
 * `level` on. They end at `*end`: a pointer's level, or the number of levels. */
uint64_t dci_fixed_elements(const dci_member *member, unsigned level, unsigned *end);
/* The end of the string or character literal that starts at `text`, or of the text. */
const char *dci_skip_literal(const char *text);

#endif
