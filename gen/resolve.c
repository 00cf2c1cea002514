/* A member can be annotated in four places. They are read in order of priority: a DC_FIELD, the
 * member itself, its typedefs, and a DC_DEFAULT. The member's type is first laid out as a list of
 * dimensions, one for each pointer or array. Each extent word then goes to the next pointer in that
 * list, and each modifier to the member as a whole. The first word to arrive stays, and later ones
 * only fill gaps.
 *
 * There are two exceptions. DC_AS replaces the end of the list with its own type. A DC_HOST or
 * DC_RAW on a struct around the member, which we call its cover, overrides the member's own
 * words.
 *
 * If the list ends in a standard container, the words that are left over are handed to its table
 * (handing.c). */
#include "resolve.h"

#include "containers.h"
#include "handing.h"

static void add_dimensions(Resolved *resolved, const Type *type, bool declared, bool whole)
{
    for (; type; type = whole ? NULL : type->element) {
        Dimension *dimension = NEW(Dimension);
        *dimension = (Dimension){.type = type, .declared = declared};
        push(&resolved->dimensions, dimension);
    }
}

static void drop_dimensions(Resolved *resolved, size_t kept)
{
    while (resolved->dimensions.count > kept)
        resolved->dimensions.items[--resolved->dimensions.count] = NULL;
}

/* Makes the innermost integer a pointer to void. */
static void make_pointer(Resolved *resolved)
{
    static const Type nothing = {.kind = TYPE_VOID,
                                 .size = 1,
                                 .align = 1,
                                 .natural_align = 1,
                                 .name = "void",
                                 .spelling = "void"};
    Dimension *dimension = last(&resolved->dimensions);
    Type *pointer = NEW(Type);
    *pointer = (Type){.kind = TYPE_POINTER,
                      .size = dimension->type->size,
                      .align = dimension->type->align,
                      .natural_align = dimension->type->natural_align,
                      .constant = dimension->type->constant,
                      .element = (Type *)&nothing,
                      .typedefs = dimension->type->typedefs};
    dimension->integer = dimension->type;
    dimension->type = pointer;
    add_dimensions(resolved, &nothing, true, false);
}

const Type *type_named_by(const Model *model, Member *member, const Word *word)
{
    const NamedType *named = named_type(model->program, word->scope, word->type);
    const char *text = join(word->type), *name = word_name(word->kind);
    Location where = locate_name(word->where, word->type.items[word->type.count - 1].text);
    if (!named || named->problem || !named->type)
        member_error(
            member, where,
            "'%s' in %s is not a type; check its spelling, and write 'struct' before a tag", text,
            name);
    else if (!named->type->align || named->type->kind >= TYPE_FUNCTION)
        member_error(member, where, "'%s' in %s is incomplete; include the header that defines it",
                     text, name);
    else
        return named->type;
    return NULL;
}

/* Puts a DC_AS type in the place of what the innermost pointer leads to. */
static void retarget(const Model *model, Resolved *resolved, const Word *word)
{
    size_t target = innermost(resolved);
    while (target && dimension_at(resolved, target - 1)->type->kind != TYPE_POINTER)
        target--;
    if (!target) {
        member_error(resolved->member, word->where,
                     "%s needs a pointer, or an integer of a pointer's size; remove it",
                     word_name(word->kind));
        return;
    }
    if (resolved->inner.handed.count) {
        member_error(resolved->member, word->where,
                     "%s would replace the container that other words are meant for; write them "
                     "all in one place",
                     word_name(word->kind));
        return;
    }
    const Type *type = dimension_at(resolved, target)->type;
    bool constant = type->constant;
    if (resolved->as.word && !(type = type_named_by(model, resolved->member, resolved->as.word)))
        return;
    drop_dimensions(resolved, target);
    add_dimensions(resolved, type, false, resolved->choices.count || type->typedefs.count);
    dimension_at(resolved, target)->constant = constant;
}

static ScopedWord *modifier_for(Resolved *resolved, WordKind kind)
{
    if (kind == WORD_WHEN)
        return &resolved->when;
    if (kind == WORD_AS)
        return &resolved->as;
    if (kind == WORD_ALIGN)
        return &resolved->align;
    if (kind == WORD_RESIDENT)
        return &resolved->resident;
    if (kind == WORD_RAW_IF)
        return &resolved->raw_if;
    if (kind == WORD_TAGGED)
        return &resolved->tagged;
    return kind >= WORD_IN && kind <= WORD_SCRATCH ? &resolved->direction : NULL;
}

static ScopedWord scoped_in(const WordList *list, const Word *word)
{
    ScopedWord scoped = list->from;
    scoped.word = word;
    return scoped;
}

/* Handles a modifier on a typedef that the member points to, and says whether it did. Most
 * modifiers apply to a whole member, so they can't start behind its first pointer. Only DC_IN on
 * plain elements can be kept, by treating them as const. */
static bool take_from_behind_pointer(Resolved *resolved, const WordList *list, const Word *word)
{
    if (list->from.origin || next_pointer(resolved, 0) >= list->from.base ||
        word->kind == WORD_AS || word->kind == WORD_AS_IF || word->kind == WORD_ALIGN ||
        word->kind == WORD_OUT)
        return false;
    if (word->kind == WORD_TAGGED || word->kind == WORD_RAW_IF)
        member_error(resolved->member, resolved->member->where,
                     "the %s of its typedef can't apply behind a pointer here; point to a struct "
                     "that holds the inner pointer",
                     word_name(word->kind));
    else if (word->kind != WORD_IN ||
             holds_pointer(dimension_at(resolved, innermost(resolved))->type))
        member_error(resolved->member, resolved->member->where,
                     "the %s of its typedef can't apply behind a pointer; put it on the member",
                     word_name(word->kind));
    for (size_t at = list->from.base + 1; at <= innermost(resolved); at++)
        dimension_at(resolved, at)->constant = true;
    return true;
}

static void take_modifiers(const Model *model, Resolved *resolved, const WordList *list)
{
    bool retargeted = resolved->as.word || resolved->choices.count;
    Resolved own = {0};
    const Word *target = NULL;
    foreach (const Word, word, list->words) {
        ScopedWord *in_list = modifier_for(&own, word->kind),
                   *modifier = modifier_for(resolved, word->kind);
        bool retargets = word->kind == WORD_AS || word->kind == WORD_AS_IF;
        if (in_list && in_list->word)
            member_error(resolved->member, word->where,
                         "%s clashes with the %s before it; keep one%s", word_name(word->kind),
                         word_name(in_list->word->kind),
                         word->kind == WORD_WHEN     ? ", and join the tests with &&"
                         : word->kind == WORD_RAW_IF ? ", and join the tests with ||"
                         : word->kind == WORD_TAGGED ? ", and join the masks with |"
                                                     : "");
        else if (in_list)
            in_list->word = word;
        if (retargets && retargeted)
            continue;
        target = retargets ? word : target;
        if (word->kind == WORD_AS_IF)
            push(&resolved->choices, modifier = NEW(ScopedWord));
        if (modifier && !modifier->word && !take_from_behind_pointer(resolved, list, word))
            *modifier = scoped_in(list, word);
    }
    if (target)
        retarget(model, resolved, target);
}

static void refuse_extra_word(const Resolved *resolved, const Word *word, const Word *previous)
{
    Member *member = resolved->member;
    const char *name = word_name(word->kind), *type = describe_type(member->field->type);
    size_t levels = pointers_after(resolved, 0);
    if (previous && ends_levels(previous))
        member_error(member, word->where,
                     "%s ends the levels, so no extent word may follow it; remove %s",
                     word_name(previous->kind), name);
    else if (container_of(dimension_at(resolved, innermost(resolved))->type) ||
             member->owner->container)
        member_error(member, word->where,
                     "too many extent words: in '%s' only raw pointers, and smart pointers to "
                     "arrays, take one; remove %s",
                     describe_type(declared_type(member)), name);
    else if (levels)
        member_error(
            member, word->where,
            "too many extent words: '%s' has %zu pointer level%s, and fixed dimensions take "
            "none; remove the last",
            type, levels, levels == 1 ? "" : "s");
    else if (takes_length(resolved) && !previous)
        member_error(member, word->where,
                     "only DC_COUNT gives the length of an array, not %s; write DC_COUNT(%s)", name,
                     word->kind == WORD_STRING ? format("strlen(%s) + 1", member->field->name)
                                               : "n");
    else if (member->field->type->kind == TYPE_INTEGER)
        member_error(member, word->where,
                     "%s needs a pointer, or an integer of a pointer's size; remove it", name);
    else
        member_error(member, word->where,
                     "too many extent words: '%s' is no pointer, so it takes no %s; remove it",
                     type, name);
}

/* The dimension that this extent word applies to, or NULL if none is left. Moves `at` past it. */
static Dimension *dimension_for(const Resolved *resolved, const WordList *list, const Word *word,
                                size_t *at)
{
    const Type *type = dimension_at(resolved, *at)->type;
    if (*at == 0 && !list->shared && takes_length(resolved) &&
        (word->kind == WORD_COUNT || (word->kind == WORD_BYTES && type->element->size == 1)))
        return dimension_at(resolved, (*at)++);
    *at = next_pointer(resolved, *at);
    if (*at < innermost(resolved))
        return dimension_at(resolved, (*at)++);
    bool covers = (word->kind == WORD_HOST || word->kind == WORD_RAW) && !list->from.origin &&
                  !pointers_after(resolved, list->from.base);
    /* DC_RAW is also allowed on a handle whose type is an integer. */
    Dimension *rest = dimension_at(resolved, *at);
    return covers && (rest->type->record || word->kind == WORD_RAW || resolved->is_cxx) ? rest
                                                                                        : NULL;
}

/* `annotated` is the dimension that took the `previous` extent word, or NULL if it had one. */
static void take_capacity(Resolved *resolved, ScopedWord scoped, const Word *previous,
                          Dimension *annotated)
{
    const Word *word = scoped.word, *earlier = annotated ? annotated->capacity.word : NULL;
    const char *name = word_name(word->kind);
    if (earlier && earlier->kind != word->kind)
        member_error(resolved->member, word->where,
                     "%s clashes with the %s before it; keep DC_CAPACITY to copy all of the room, "
                     "or DC_RESERVE to copy the counted elements",
                     name, word_name(earlier->kind));
    else if (!previous || previous->kind != WORD_COUNT || earlier)
        member_error(resolved->member, word->where,
                     "%s must follow a DC_COUNT, once; write DC_COUNT(n) %s(room)", name, name);
    else if (annotated)
        annotated->capacity = scoped;
}

static void take_extents(Resolved *resolved, const WordList *list)
{
    size_t at = start_of(resolved, list);
    const Word *previous = NULL;
    Dimension *annotated = NULL;
    foreach (const Word, word, list->words) {
        if (word->kind == WORD_CAPACITY || word->kind == WORD_RESERVE)
            take_capacity(resolved, scoped_in(list, word), previous, annotated);
        if (!is_extent(word->kind))
            continue;
        Dimension *dimension =
            ends_levels(previous) ? NULL : dimension_for(resolved, list, word, &at);
        if (!dimension) {
            refuse_extra_word(resolved, word, previous);
            return;
        }
        annotated = dimension->extent.word ? NULL : dimension;
        if (annotated)
            annotated->extent = scoped_in(list, word);
        previous = word;
    }
}

static void take_words(const Model *model, Resolved *resolved, const WordList *list)
{
    foreach (const Word, word, list->words) {
        if (word->problem)
            member_error(resolved->member, word->where, "%s", word->problem);
        else if (word->kind >= WORD_FIELD)
            member_error(resolved->member, word->where,
                         "%s is a line of its own; move it out of the struct",
                         word_name(word->kind));
        else if (word->kind == WORD_WAS && list->shared)
            member_error(resolved->member, word->where,
                         "DC_WAS names one member, so it can't stand on a typedef or in a "
                         "DC_DEFAULT; put it on the member, or in a DC_FIELD");
    }
    if (resolved->member->broken)
        return;
    WordList own = *list;
    own.words = hand_to_container(resolved, list);
    list = &own;
    if (!resolved->member->field->bits && !list->from.origin &&
        !pointers_after(resolved, list->from.base) &&
        words_make_pointer(dimension_at(resolved, innermost(resolved))->type, &list->words,
                           !list->shared && takes_length(resolved)))
        make_pointer(resolved);
    take_modifiers(model, resolved, list);
    if (!resolved->member->broken)
        take_extents(resolved, list);
}

/* counted_by reads as the first DC_COUNT, unless the annotation has a word for every level. */
static List with_counted_by(const Resolved *resolved, const List *words)
{
    List others = {0}, all = {0};
    size_t extents = 0;
    foreach (const Word, word, *words) {
        push(word->counted_by ? &all : &others, word);
        extents += !word->counted_by && is_extent(word->kind);
    }
    if (!all.count || (extents && extents >= pointers_after(resolved, 0) + takes_length(resolved)))
        return others;
    foreach (const Word, word, others)
        push(&all, word);
    return all;
}

static void pass_inward(Resolved *resolved, const Path *path, size_t steps)
{
    Path *inner = NEW(Path);
    *inner = (Path){path->directive, path->step + steps, path->depth + 1};
    push(&resolved->inner.paths, inner);
}

/* Former names add up, even where a DC_FIELD replaces the member's own annotation. */
static void take_former_names(Member *member, const List *words)
{
    foreach (const Word, word, *words)
        if (word->kind == WORD_WAS && !word->problem)
            push(&member->former_names, word);
}

/* Applies the DC_FIELDs whose path ends at this member, and passes on those that lead further in.
 * Gives the one that has extent words, or NULL. */
static const Path *take_directives(const Model *model, Resolved *resolved)
{
    const Field *field = resolved->member->field;
    const Path *winner = NULL;
    foreach (const Path, path, resolved->member->owner->embedding.paths) {
        const Directive *directive = path->directive;
        const char *step = directive->head->path.items[path->step];
        if (!*field->name && field->type->record && find_field(field->type->record, step, NULL) &&
            (field->type->record->parent ||
             find_field(resolved->member->owner->record, step, NULL) ==
                 find_field(field->type->record, step, NULL))) {
            pass_inward(resolved, path, 0);
        } else if (equal(step, field->name) && path->step + 1 < directive->head->path.count) {
            pass_inward(resolved, path, 1);
        } else if (equal(step, field->name)) {
            take_former_names(resolved->member, &directive->words);
            if (winner)
                continue;
            resolved->member->where = directive->head->where;
            take_words(model, resolved,
                       &(WordList){directive->words, {.outer_frames = path->depth}, false});
            winner = has_extent(&directive->words) ? path : NULL;
        }
    }
    return winner;
}

/* A member has one mask, for its outermost pointer. So where it points to tagged pointers, their
 * typedef gets a table of its own, as if DC_AS had named it. */
static bool needs_own_table(const Resolved *resolved, size_t at)
{
    const Dimension *dimension = dimension_at(resolved, at);
    if (!at || dimension_at(resolved, at - 1)->type->kind != TYPE_POINTER || !dimension->declared ||
        dimension->extent.word || resolved->as.word || resolved->choices.count)
        return false;
    foreach (const Typedef, name, dimension->type->typedefs)
        foreach (const Word, word, name->words)
            if (word->kind == WORD_TAGGED)
                return true;
    return false;
}

static void take_typedefs(const Model *model, Resolved *resolved, unsigned outer_frames)
{
    for (unsigned at = 0; at <= innermost(resolved); at++) {
        Dimension *dimension = dimension_at(resolved, at);
        if (needs_own_table(resolved, at)) {
            drop_dimensions(resolved, at + 1);
            dimension->declared = false;
        }
        foreach (const Typedef, name, dimension->type->typedefs)
            if ((dimension->declared || at < innermost(resolved)) &&
                !ends_levels(dimension_at(resolved, next_pointer(resolved, at))->extent.word))
                take_words(
                    model, resolved,
                    &(WordList){name->words, {.outer_frames = outer_frames, .base = at}, true});
        if (ends_levels(dimension->extent.word))
            return;
    }
}

static void take_default(const Model *model, Resolved *resolved, const Path *default_line)
{
    size_t first = next_pointer(resolved, 0);
    if (!default_line->directive || first == innermost(resolved) ||
        dimension_at(resolved, first)->extent.word)
        return;
    const List *words = &default_line->directive->words;
    const Word *word = words->items[0];
    bool is_function = is_function_pointer(dimension_at(resolved, first)->type);
    /* A function pointer is DC_HOST anyway, so that word only says that this is meant. */
    if (is_function && word->kind == WORD_HOST)
        dimension_at(resolved, first)->extent.word = word;
    else if (!is_function || word->kind == WORD_RAW)
        take_words(model, resolved,
                   &(WordList){*words, {.outer_frames = default_line->depth}, true});
}

/* A DC_HOST or DC_RAW on an outer struct replaces the member's own words. In a union, the member's
 * DC_RAW stays, and so does the DC_WHEN that DC_HOST needs. */
static void take_cover(Resolved *resolved, const Word *cover)
{
    Dimension *dimension = dimension_at(resolved, next_pointer(resolved, 0));
    const Record *owner = resolved->member->owner->record, *inner = dimension->type->record;
    const Word *own = dimension->extent.word;
    bool in_union = owner && owner->is_union;
    if (!holds_pointer(dimension->type) ||
        (own && own->kind == WORD_RAW && (in_union || (inner && inner->is_union))))
        return;
    if (dimension->type->kind == TYPE_INTEGER)
        make_pointer(resolved);
    dimension->extent = (ScopedWord){.word = cover};
    resolved->inner.handed = (List){0};
    dimension->capacity = resolved->as = resolved->align = resolved->direction =
        resolved->resident = resolved->raw_if = resolved->tagged = (ScopedWord){0};
    resolved->choices = (List){0};
    if (!in_union || cover->kind == WORD_RAW)
        resolved->when = (ScopedWord){0};
}

Resolved resolve_member(const Model *model, Member *member)
{
    const Embedding *embedding = &member->owner->embedding;
    Resolved resolved = {.member = member,
                         .is_cxx = model->program->options->language != LANGUAGE_C};
    add_dimensions(&resolved, member->field->type, true, false);
    dimension_at(&resolved, 0)->extent.word = implied_extent(member);
    unsigned outer_frames = named_frame(member->owner);
    take_former_names(member, &member->field->words);
    const Path *directive = take_directives(model, &resolved);
    foreach (const WordList, handed, directive ? (List){0} : handed_to(&resolved))
        take_words(model, &resolved, handed);
    if (!directive)
        take_words(model, &resolved,
                   &(WordList){with_counted_by(&resolved, &member->field->words),
                               {.outer_frames = outer_frames},
                               false});
    bool covered = embedding->cover && !(directive && directive->depth > embedding->cover_depth);
    if (covered) {
        take_cover(&resolved, embedding->cover);
    } else {
        take_typedefs(model, &resolved, outer_frames);
        if (!dimension_at(&resolved, innermost(&resolved))->extent.word)
            hand_element_typedefs(&resolved, outer_frames);
        take_default(model, &resolved, &embedding->default_line);
    }
    resolved.inner.cover = dimension_at(&resolved, innermost(&resolved))->extent.word;
    resolved.inner.cover_depth = covered ? embedding->cover_depth + 1 : 0;
    resolved.inner.default_line = embedding->default_line;
    resolved.inner.default_line.depth++;
    resolved.inner.as_bytes = embedding->as_bytes && member == last(&member->owner->members);
    resolved.inner.bitwise =
        embedding->bitwise || (member->owner->record && member->owner->record->bitwise);
    return resolved;
}
