#include "cycles.h"

static bool leads_to_cycle(const dci_form *form)
{
    return form && form->shape && !form->shape->is_finite;
}

static bool field_may_cycle(const dci_field *field)
{
    bool cycles = field->inner && !field->inner->is_finite;
    for (unsigned level = 0; level < field->member->level_count; level++)
        cycles |= leads_to_cycle(field->forms[level]);
    for (size_t i = 0; i < field->member->choice_count; i++)
        cycles |= leads_to_cycle(field->choice_forms[i]);
    return cycles;
}

/* A shape is finite once all that it leads to is. Later shapes come first, since they mostly lie
 * below the earlier ones. */
void dci_find_cycles(dci_catalog *catalog)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = catalog->shapes.count; i > 0; i--) {
            dci_shape *shape = (dci_shape *)catalog->shapes.data[i - 1];
            bool is_finite = !shape->is_finite;
            for (size_t f = 0; is_finite && f < shape->field_count; f++)
                is_finite = !field_may_cycle(&shape->fields[f]);
            shape->is_finite |= is_finite;
            changed |= is_finite;
        }
    }
    DCI_EACH (entry, &catalog->forms) {
        dci_form *form = (dci_form *)*entry;
        form->may_cycle = form->leads_on ? field_may_cycle(form->field) : leads_to_cycle(form);
    }
}
