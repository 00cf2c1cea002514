#include "forms.h"

static bool set_first(dci_form_numbers *numbers, const void *owner, uint64_t form)
{
    uint64_t *first = dci_table_place(&numbers->firsts, DCI_KEY((uintptr_t)owner));
    if (first)
        *first = form;
    return first;
}

static uint32_t first_of(const dci_form_numbers *numbers, const void *owner)
{
    return (uint32_t)dci_table_get(&numbers->firsts, DCI_KEY((uintptr_t)owner));
}

static unsigned extents_before(const dci_member *member, unsigned level)
{
    unsigned count = 0;
    while (level--)
        count += dci_has_extent(member->levels[level].word);
    return count;
}

bool dci_number_forms(dci_form_numbers *numbers, const dci_type *type, const dci_type *equivalent)
{
    uint64_t next = equivalent       ? first_of(numbers, equivalent)
                    : numbers->count ? numbers->count
                                     : DCI_FIRST_FORM;
    if (!set_first(numbers, type, next++))
        return false;
    for (size_t i = 0; i < type->member_count; i++) {
        const dci_member *member = &type->members[i];
        size_t forms = extents_before(member, member->level_count) + member->choice_count;
        if (forms && !set_first(numbers, member, next))
            return false;
        next += forms;
    }
    numbers->count = dci_max(numbers->count, next);
    return true;
}

uint32_t dci_form_of_one(const dci_form_numbers *numbers, const dci_type *type)
{
    return first_of(numbers, type);
}

uint32_t dci_form_of_root(const dci_form_numbers *numbers, const dci_type *type)
{
    return type && type->flexible ? dci_form_of_one(numbers, type) : DCI_ROOT_FORM;
}

/* The walk does not tell by which member it has reached a node, so such a form is the type's. */
uint32_t dci_form_of_level(const dci_form_numbers *numbers, const dci_member *member,
                           unsigned level, const dci_choice *choice)
{
    dc_word word = member->levels[level].word;
    const dci_type *element = choice                             ? choice->type
                              : level + 1 == member->level_count ? member->type
                                                                 : NULL;
    if (element && word != DC_WORD_BYTES &&
        (word == DC_WORD_ONE || word == DC_WORD_INSIDE || element->flexible))
        return dci_form_of_one(numbers, element);
    if (!choice)
        return first_of(numbers, member) + extents_before(member, level);
    return first_of(numbers, member) + extents_before(member, member->level_count) +
           (uint32_t)(choice - member->choices);
}
