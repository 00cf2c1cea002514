/* An image says what an extent is by a number, its *form*. That stands for the root, for one
 * element of some type, or for all that one pointer level of some member leads to. The writer and
 * the reader both count the forms off the schema, so no table of them is stored. */
#ifndef DCI_IMAGE_FORMS_H
#define DCI_IMAGE_FORMS_H

#include "types/tables.h"

enum { DCI_NO_FORM, DCI_ROOT_FORM, DCI_FIRST_FORM };

/* Starts as zeros. */
typedef struct {
    dci_table firsts; /* by the address of a type or a member: its first form */
    uint64_t count;   /* one more than the last form */
} dci_form_numbers;

/* Call it for each type in the schema's order. A table that the schema leaves out names the
 * `equivalent` one that stands for it; otherwise that is NULL. False if there is no memory. */
bool dci_number_forms(dci_form_numbers *numbers, const dci_type *type, const dci_type *equivalent);

/* `type` is NULL for a DC_ARRAY. */
uint32_t dci_form_of_root(const dci_form_numbers *numbers, const dci_type *type);
uint32_t dci_form_of_one(const dci_form_numbers *numbers, const dci_type *type);
/* `choice` is NULL for the member's own type. */
uint32_t dci_form_of_level(const dci_form_numbers *numbers, const dci_member *member,
                           unsigned level, const dci_choice *choice);

/* Whether such a level is a pointer with an extent of its own. */
static inline bool dci_has_extent(dc_word word)
{
    return !dci_is_array(word) && !dci_ends_levels(word) && word != DC_WORD_END;
}

#endif
