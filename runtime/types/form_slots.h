/* The slots that an element has whatever its data, so that its form alone says where they are. */
#ifndef DCI_FORM_SLOTS_H
#define DCI_FORM_SLOTS_H

#include "catalog.h"

/* `host` says that the slot is DC_HOST. `word` is DCI_NO_VECTOR, except for a vector's end and
 * capacity. */
typedef void dci_slot_visitor(void *state, uint64_t at, bool host, dci_vector_word word);
/* Reports each slot of an element at `at` that is in no union and needs no note. */
void dci_form_slots(const dci_form *form, uint64_t at, dci_slot_visitor *visit, void *state);

/* Sets `masked` and the form's three masks, once all shapes have their fields. */
void dci_set_slot_masks(dci_form *form);

#endif
