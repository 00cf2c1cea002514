/* A container's pointers belong to its own table, so the words for them can't be placed on the
 * member where they are written. They are handed to that table, whose members take what they can
 * use and hand the rest on. In
 *
 *     std::vector<std::vector<float *>> *grids DC_ONE DC_COUNT(n) DC_IN;
 *
 * the member keeps DC_ONE for its own pointer, and DC_IN, which covers all that it reaches. The
 * outer vector has no use for DC_COUNT(n), and the inner one puts it on its elements. */
#include "handing.h"

#include "containers.h"

/* On a container that is held by value, these two may mean all of it. */
static bool covers_container(const Type *container, WordKind kind)
{
    return kind == WORD_HOST || (kind == WORD_RAW && (!words_needed_by(container) ||
                                                      !holds_owning_container(container)));
}

/* How many of the list's extent words the member's own dimensions take. */
static size_t own_extent_count(const Resolved *resolved, const WordList *list, const Type *inner)
{
    size_t own = pointers_after(resolved, start_of(resolved, list));
    foreach (const Word, word, list->words) {
        if (!is_extent(word->kind))
            continue;
        if (!list->shared && takes_length(resolved) && word->kind == WORD_COUNT)
            return own + 1;
        return !own && !list->from.origin && covers_container(inner, word->kind) ? 1 : own;
    }
    return own;
}

List hand_to_container(Resolved *resolved, const WordList *list)
{
    const Type *inner = dimension_at(resolved, innermost(resolved))->type;
    if (!container_of(inner) || resolved->as.word || resolved->choices.count)
        return list->words;
    size_t own = own_extent_count(resolved, list, inner), extents = 0;
    bool ended = false;
    foreach (const Word, word, list->words)
        ended |= is_extent(word->kind) && extents++ < own && ends_levels(word);
    if (ended)
        return list->words;
    /* Most modifiers are about the innermost pointer, which may be the member's own. */
    bool own_pointer = pointers_after(resolved, start_of(resolved, list));
    bool goes_on = extents > own || !own_pointer;
    /* A DC_AS for the member's own pointer puts another type in the container's place. */
    foreach (const Word, word, list->words)
        if (!goes_on && (word->kind == WORD_AS || word->kind == WORD_AS_IF))
            return list->words;
    WordList *handed = NEW(WordList);
    *handed = (WordList){.from = list->from, .shared = true};
    handed->from.origin = list->from.origin ? list->from.origin : resolved->member;
    List kept = {0};
    extents = 0;
    foreach (const Word, word, list->words) {
        extents += is_extent(word->kind);
        bool inward = goes_on || holds_indirect_container(inner);
        if (is_extent(word->kind) || word->kind == WORD_CAPACITY || word->kind == WORD_RESERVE)
            inward = extents > own;
        else if (word->kind == WORD_TAGGED || word->kind == WORD_RAW_IF)
            inward = !own_pointer;
        push(inward && has_use_for(inner, word->kind) ? &handed->words : &kept, word);
    }
    if (handed->words.count)
        push(&resolved->inner.handed, handed);
    return kept;
}

void hand_element_typedefs(Resolved *resolved, unsigned outer_frames)
{
    unsigned base = (unsigned)innermost(resolved);
    const Type *container = dimension_at(resolved, base)->type, *element = container;
    for (;;) {
        if (element->kind == TYPE_ARRAY) {
            base++;
            element = element->element;
        } else if (element->written_element && container_of(element) != CONTAINER_PAIR &&
                   !element->record->takes_count) {
            base += container_of(element) != CONTAINER_OPTIONAL;
            element = element->written_element;
        } else {
            return;
        }
        foreach (const Typedef, name, element->typedefs) {
            WordList *handed = NEW(WordList);
            *handed = (WordList){.from = {NULL, outer_frames, base, resolved->member}};
            foreach (const Word, word, name->words) {
                if (has_use_for(container, word->kind))
                    push(&handed->words, word);
                else if (word->kind != WORD_RAW && !is_plain(container))
                    member_error(resolved->member, resolved->member->where,
                                 "the %s of '%s' can't apply within a container; put it on the "
                                 "member, or wrap the element in a struct",
                                 word_name(word->kind), name->name);
            }
            if (handed->words.count)
                push(&resolved->inner.handed, handed);
        }
    }
}

List handed_to(const Resolved *resolved)
{
    const Member *member = resolved->member;
    const Word *implied = dimension_at(resolved, 0)->extent.word;
    List lists = {0};
    if (implied && implied->implied && is_unfollowed(implied->kind))
        return lists;
    bool is_pointer = member->field->type->kind == TYPE_POINTER;
    foreach (const WordList, handed, member->owner->embedding.handed) {
        WordList *list = NEW(WordList);
        *list = (WordList){.from = handed->from, .shared = true};
        foreach (const Word, word, handed->words)
            if (is_pointer || has_use_for(member->field->type, word->kind))
                push(&list->words, word);
        push(&lists, list);
    }
    return lists;
}
