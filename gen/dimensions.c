/* Questions about a member's dimensions, for resolve.c and handing.c. */
#include "dimensions.h"

Dimension *dimension_at(const Resolved *resolved, size_t index)
{
    return item_at(&resolved->dimensions, index);
}

size_t innermost(const Resolved *resolved)
{
    return resolved->dimensions.count - 1;
}

size_t next_pointer(const Resolved *resolved, size_t from)
{
    while (from < innermost(resolved) && dimension_at(resolved, from)->type->kind != TYPE_POINTER)
        from++;
    return from;
}

size_t pointers_after(const Resolved *resolved, size_t from)
{
    size_t count = 0;
    for (; (from = next_pointer(resolved, from)) < innermost(resolved); from++)
        count++;
    return count;
}

size_t start_of(const Resolved *resolved, const WordList *list)
{
    const Word *first = dimension_at(resolved, 0)->extent.word;
    return list->from.origin ? first && first->implied : list->from.base;
}

bool ends_levels(const Word *word)
{
    return word && (is_unfollowed(word->kind) || word->kind == WORD_INSIDE);
}

bool takes_length(const Resolved *resolved)
{
    return may_be_flexible(resolved->member->owner->record, resolved->member->field);
}
