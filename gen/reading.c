#include "reading.h"

/* The words of one annotation. */
typedef struct {
    List words;
    Said from;   /* all but its word */
    bool shared; /* it speaks for many members: a typedef's, or a DC_DEFAULT */
} Phrase;

Dimension *dimension_at(const Reading *reading, size_t index)
{
    return item_at(&reading->dimensions, index);
}

static size_t innermost(const Reading *reading)
{
    return reading->dimensions.count - 1;
}

static size_t next_pointer(const Reading *reading, size_t from)
{
    while (from < innermost(reading) && dimension_at(reading, from)->type->kind != TYPE_POINTER)
        from++;
    return from;
}

static size_t pointers_after(const Reading *reading, size_t from)
{
    size_t count = 0;
    for (; (from = next_pointer(reading, from)) < innermost(reading); from++)
        count++;
    return count;
}

static void add_dimensions(Reading *reading, const Type *type, bool declared, bool whole)
{
    for (; type; type = whole ? NULL : type->element) {
        Dimension *dimension = NEW(Dimension);
        *dimension = (Dimension){.type = type, .declared = declared};
        push(&reading->dimensions, dimension);
    }
}

const Type *type_named_by(const Model *model, Member *member, const Word *word)
{
    const NamedType *named = named_type(model->program, word->space, word->type);
    const char *text = join(word->type), *name = word_name(word->kind);
    Location where = locate_name(word->where, word->type.items[word->type.count - 1].text);
    if (!named || named->problem || !named->type)
        fault(member, where,
              "'%s' in %s is not a type; check its spelling, and write 'struct' before a tag", text,
              name);
    else if (!named->type->align || named->type->kind >= TYPE_FUNCTION)
        fault(member, where, "'%s' in %s is incomplete; include the header that defines it", text,
              name);
    else
        return named->type;
    return NULL;
}

/* Puts a DC_AS type in the place of what the innermost pointer leads to. */
static void retarget(const Model *model, Reading *reading, const Word *word)
{
    size_t target = innermost(reading);
    while (target && dimension_at(reading, target - 1)->type->kind != TYPE_POINTER)
        target--;
    if (!target) {
        fault(reading->member, word->where, "%s needs a pointer; remove it", word_name(word->kind));
        return;
    }
    const Type *type = dimension_at(reading, target)->type;
    bool constant = type->constant;
    if (reading->as.word && !(type = type_named_by(model, reading->member, reading->as.word)))
        return;
    while (reading->dimensions.count > target)
        reading->dimensions.items[--reading->dimensions.count] = NULL;
    add_dimensions(reading, type, false, reading->choices.count || type->typedefs.count);
    dimension_at(reading, target)->constant = constant;
}

static Said *slot_for(Reading *reading, WordKind kind)
{
    if (kind == WORD_WHEN)
        return &reading->when;
    if (kind == WORD_AS)
        return &reading->as;
    if (kind == WORD_ALIGN)
        return &reading->align;
    return kind >= WORD_IN && kind <= WORD_SCRATCH ? &reading->direction : NULL;
}

static Said said_in(const Phrase *phrase, const Word *word)
{
    return (Said){word, phrase->from.reach, phrase->from.base};
}

/* A typedef's DC_WHEN or direction can't be the member's when a pointer of the member comes first.
 */
static bool take_from_behind_pointer(Reading *reading, const Phrase *phrase, const Word *word)
{
    if (next_pointer(reading, 0) >= phrase->from.base ||
        (word->kind != WORD_WHEN && word->kind != WORD_IN && word->kind != WORD_SCRATCH))
        return false;
    if (word->kind != WORD_IN || holds_pointer(dimension_at(reading, innermost(reading))->type))
        fault(reading->member, reading->member->where,
              "the %s of its typedef can't apply behind a pointer; put it on the member",
              word_name(word->kind));
    for (size_t at = phrase->from.base + 1; at <= innermost(reading); at++)
        dimension_at(reading, at)->constant = true;
    return true;
}

static void take_modifiers(const Model *model, Reading *reading, const Phrase *phrase)
{
    bool retargeted = reading->as.word || reading->choices.count;
    Reading own = {0};
    const Word *target = NULL;
    foreach (const Word, word, phrase->words) {
        Said *in_phrase = slot_for(&own, word->kind), *slot = slot_for(reading, word->kind);
        bool retargets = word->kind == WORD_AS || word->kind == WORD_AS_IF;
        if (in_phrase && in_phrase->word)
            fault(reading->member, word->where, "%s clashes with the %s before it; keep one%s",
                  word_name(word->kind), word_name(in_phrase->word->kind),
                  word->kind == WORD_WHEN ? ", and join the tests with &&" : "");
        else if (in_phrase)
            in_phrase->word = word;
        if (retargets && retargeted)
            continue;
        target = retargets ? word : target;
        if (word->kind == WORD_AS_IF)
            push(&reading->choices, slot = NEW(Said));
        if (slot && !slot->word && !take_from_behind_pointer(reading, phrase, word))
            *slot = said_in(phrase, word);
    }
    if (target)
        retarget(model, reading, target);
}

static bool ends_levels(const Word *word)
{
    return word && (is_unfollowed(word->kind) || word->kind == WORD_INSIDE);
}

static bool takes_length(const Reading *reading)
{
    return may_be_flexible(reading->member->owner->record, reading->member->field);
}

static void refuse_extra_word(const Reading *reading, const Word *word, const Word *previous)
{
    Member *member = reading->member;
    const char *name = word_name(word->kind), *type = describe_type(member->field->type);
    size_t levels = pointers_after(reading, 0);
    if (previous && ends_levels(previous))
        fault(member, word->where, "%s ends the levels, so no extent word may follow it; remove %s",
              word_name(previous->kind), name);
    else if (levels)
        fault(member, word->where,
              "too many extent words: '%s' has %zu pointer level%s, and fixed dimensions take "
              "none; remove the last",
              type, levels, levels == 1 ? "" : "s");
    else if (takes_length(reading) && !previous)
        fault(member, word->where,
              "only DC_COUNT gives the length of an array, not %s; write DC_COUNT(%s)", name,
              word->kind == WORD_STRING ? format("strlen(%s) + 1", member->field->name) : "n");
    else
        fault(member, word->where,
              "too many extent words: '%s' is no pointer, so it takes no %s; remove it", type,
              name);
}

/* The dimension that the next extent word of a phrase is for, or NULL. */
static Dimension *place_for(const Reading *reading, const Phrase *phrase, const Word *word,
                            size_t *at)
{
    const Type *type = dimension_at(reading, *at)->type;
    if (*at == 0 && !phrase->shared && takes_length(reading) &&
        (word->kind == WORD_COUNT || (word->kind == WORD_BYTES && type->element->size == 1)))
        return dimension_at(reading, (*at)++);
    *at = next_pointer(reading, *at);
    if (*at < innermost(reading))
        return dimension_at(reading, (*at)++);
    bool covers = (word->kind == WORD_HOST || word->kind == WORD_RAW) &&
                  !pointers_after(reading, phrase->from.base);
    /* DC_RAW is true of a handle that is an integer, too. */
    Dimension *rest = dimension_at(reading, *at);
    return covers && (rest->type->record || word->kind == WORD_RAW) ? rest : NULL;
}

static void take_extents(Reading *reading, const Phrase *phrase)
{
    size_t at = phrase->from.base;
    const Word *previous = NULL;
    Dimension *won = NULL;
    foreach (const Word, word, phrase->words) {
        if (word->kind == WORD_CAPACITY) {
            if (!previous || previous->kind != WORD_COUNT || (won && won->capacity.word))
                fault(reading->member, word->where,
                      "DC_CAPACITY must follow a DC_COUNT, once; write DC_COUNT(n) "
                      "DC_CAPACITY(room)");
            else if (won)
                won->capacity = said_in(phrase, word);
        }
        if (!is_extent(word->kind))
            continue;
        Dimension *dimension = ends_levels(previous) ? NULL : place_for(reading, phrase, word, &at);
        if (!dimension) {
            refuse_extra_word(reading, word, previous);
            return;
        }
        won = dimension->extent.word ? NULL : dimension;
        if (won)
            won->extent = said_in(phrase, word);
        previous = word;
    }
}

static void take_phrase(const Model *model, Reading *reading, const Phrase *phrase)
{
    foreach (const Word, word, phrase->words) {
        if (word->problem)
            fault(reading->member, word->where, "%s", word->problem);
        else if (word->kind >= WORD_FIELD)
            fault(reading->member, word->where,
                  "%s is a line of its own; move it out of the struct", word_name(word->kind));
    }
    if (!reading->member->broken)
        take_modifiers(model, reading, phrase);
    if (!reading->member->broken)
        take_extents(reading, phrase);
}

/* counted_by reads as the first DC_COUNT, unless the annotation has a word for every level. */
static List with_counted_by(const Reading *reading, const List *words)
{
    List others = {0}, all = {0};
    size_t extents = 0;
    foreach (const Word, word, *words) {
        push(word->counted_by ? &all : &others, word);
        extents += !word->counted_by && is_extent(word->kind);
    }
    if (!all.count || (extents && extents >= pointers_after(reading, 0) + takes_length(reading)))
        return others;
    foreach (const Word, word, others)
        push(&all, word);
    return all;
}

static void pass_inward(Reading *reading, const Path *path, size_t steps)
{
    Path *inner = NEW(Path);
    *inner = (Path){path->directive, path->step + steps, path->depth + 1};
    push(&reading->inner.paths, inner);
}

/* Gives the DC_FIELD that says the member's extents, if one does. */
static const Path *take_directives(const Model *model, Reading *reading)
{
    const Field *field = reading->member->field;
    const Path *winner = NULL;
    foreach (const Path, path, reading->member->owner->embedding.paths) {
        const Directive *directive = path->directive;
        const char *step = directive->head->path.items[path->step];
        if (!*field->name && field->type->record && find_field(field->type->record, step, NULL) &&
            (field->type->record->host || find_field(reading->member->owner->record, step, NULL) ==
                                              find_field(field->type->record, step, NULL))) {
            pass_inward(reading, path, 0);
        } else if (equal(step, field->name) && path->step + 1 < directive->head->path.count) {
            pass_inward(reading, path, 1);
        } else if (equal(step, field->name) && !winner) {
            reading->member->where = directive->head->where;
            take_phrase(model, reading, &(Phrase){directive->words, {.reach = path->depth}, false});
            winner = has_extent(&directive->words) ? path : NULL;
        }
    }
    return winner;
}

static void take_typedefs(const Model *model, Reading *reading, unsigned reach)
{
    for (unsigned at = 0; at <= innermost(reading); at++) {
        const Dimension *dimension = dimension_at(reading, at);
        foreach (const Typedef, name, dimension->type->typedefs)
            if ((dimension->declared || at < innermost(reading)) &&
                !ends_levels(dimension_at(reading, next_pointer(reading, at))->extent.word))
                take_phrase(model, reading,
                            &(Phrase){name->words, {.reach = reach, .base = at}, true});
        if (ends_levels(dimension->extent.word))
            return;
    }
}

static void take_default(const Model *model, Reading *reading, const Path *fallback)
{
    size_t first = next_pointer(reading, 0);
    if (!fallback->directive || first == innermost(reading) ||
        dimension_at(reading, first)->extent.word)
        return;
    const List *words = &fallback->directive->words;
    if (!is_function_pointer(dimension_at(reading, first)->type) ||
        ((const Word *)words->items[0])->kind == WORD_RAW)
        take_phrase(model, reading, &(Phrase){*words, {.reach = fallback->depth}, true});
}

/* A DC_HOST or DC_RAW on a struct around it overrules all that the member says of its pointers. */
static void take_cover(Reading *reading, const Word *cover)
{
    Dimension *dimension = dimension_at(reading, next_pointer(reading, 0));
    const Record *owner = reading->member->owner->record, *inner = dimension->type->record;
    const Word *own = dimension->extent.word;
    bool in_union = owner && owner->is_union;
    if (!holds_pointer(dimension->type) ||
        (own && own->kind == WORD_RAW && (in_union || (inner && inner->is_union))))
        return;
    dimension->extent = (Said){.word = cover};
    dimension->capacity = reading->as = reading->align = reading->direction = (Said){0};
    reading->choices = (List){0};
    if (!in_union || cover->kind == WORD_RAW)
        reading->when = (Said){0};
}

Reading read_member(const Model *model, Member *member)
{
    const Embedding *embedding = &member->owner->embedding;
    Reading reading = {.member = member};
    add_dimensions(&reading, member->field->type, true, false);
    unsigned reach = named_frame(member->owner);
    const Path *directive = take_directives(model, &reading);
    if (!directive)
        take_phrase(
            model, &reading,
            &(Phrase){with_counted_by(&reading, &member->field->words), {.reach = reach}, false});
    bool covered = embedding->cover && !(directive && directive->depth > embedding->cover_depth);
    if (covered) {
        take_cover(&reading, embedding->cover);
    } else {
        take_typedefs(model, &reading, reach);
        take_default(model, &reading, &embedding->fallback);
    }
    reading.inner.cover = dimension_at(&reading, innermost(&reading))->extent.word;
    reading.inner.cover_depth = covered ? embedding->cover_depth + 1 : 0;
    reading.inner.fallback = embedding->fallback;
    reading.inner.fallback.depth++;
    reading.inner.as_bytes = embedding->as_bytes && member == last(&member->owner->members);
    return reading;
}
