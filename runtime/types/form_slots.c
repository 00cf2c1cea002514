#include "form_slots.h"

static void shape_slots(const dci_shape *shape, uint64_t at, dci_slot_visitor *visit, void *state);

static void level_slots(const dci_field *field, unsigned level, uint64_t at,
                        dci_slot_visitor *visit, void *state)
{
    const dci_member *member = field->member;
    if (level == member->level_count) {
        if (field->inner)
            shape_slots(field->inner, at, visit, state);
        return;
    }
    const dci_level *l = &member->levels[level];
    if (l->word == DC_WORD_ARRAY)
        for (size_t i = 0; i < l->length; i++)
            level_slots(field, level + 1, at + i * l->size, visit, state);
    if (dci_is_array(l->word) || l->word == DC_WORD_RAW || dci_needs_note(member, level))
        return;
    visit(state, at, l->word == DC_WORD_HOST, DCI_NO_VECTOR);
    for (dci_vector_word word = DCI_VECTOR_END;
         member->is_vector_data && !level && word <= DCI_VECTOR_CAPACITY; word++)
        visit(state, at + dci_vector_offset(word), false, word);
}

static void shape_slots(const dci_shape *shape, uint64_t at, dci_slot_visitor *visit, void *state)
{
    if (shape->type->kind == DC_KIND_UNION)
        return;
    for (size_t i = 0; i < shape->field_count; i++)
        level_slots(&shape->fields[i], 0, at + shape->fields[i].offset, visit, state);
}

void dci_form_slots(const dci_form *form, uint64_t at, dci_slot_visitor *visit, void *state)
{
    if (form->shape)
        shape_slots(form->shape, at, visit, state);
    else if (form->leads_on)
        level_slots(form->field, form->level + 1, at, visit, state);
}

static void add_to_mask(void *state, uint64_t at, bool host, dci_vector_word word)
{
    dci_form *form = state;
    form->masked &= at % 8 == 0;
    *(host ? &form->host_mask : &form->slot_mask) |= (uint64_t)1 << at / 8;
    form->end_mask |= (uint64_t)(word != DCI_NO_VECTOR) << at / 8;
}

void dci_set_slot_masks(dci_form *form)
{
    form->masked = form->size % 8 == 0 && form->size <= 512;
    if (form->masked)
        dci_form_slots(form, 0, add_to_mask, form);
}
