/* Reports every annotation that the runtime would misread or ignore. For each member it checks that
 * no word is missing, that each extent word suits its elements, and that each modifier has
 * something to act on. check_expression.c checks the expressions. A member that has an error
 * already is spared the checks that would only repeat it. */
#include "check.h"

#include "check_expression.h"
#include "containers.h"
#include "refusals.h"

static const char *advice_for_too_few(const Member *member)
{
    if (level_at(member, 0)->kind != WORD_FLEXIBLE)
        return ", outermost first";
    return member->field->type->length == 1
               ? ", after the array's length: DC_COUNT(1, n) if it has just the one element"
               : ", after the array's length";
}

static void report_unannotated_in_container(Member *member)
{
    const Type *type = declared_type(member);
    size_t needed = words_needed_by(type);
    if (declared_member(member)->owner->container)
        member_error(member, member->where,
                     "the pointers in this root need extent words; put them on a typedef of it, "
                     "which is then the root");
    else if (member->owner->record->takes_count && !member->levels.count && needed == 1)
        member_error(member, member->where,
                     "'%s' doesn't know its array's length; give it with DC_COUNT(n)",
                     describe_type(type));
    else
        member_error(member, member->where,
                     "'%s' needs %zu extent word%s, for the pointers in it; add %s",
                     describe_type(type), needed, needed == 1 ? "" : "s",
                     needed == 1 ? "DC_COUNT(n) or DC_ONE, or DC_REF or DC_RAW"
                                 : "one such as DC_COUNT(n) for each level, outermost first");
}

static void report_unannotated(Member *member)
{
    const char *type = describe_type(member->field->type);
    const Record *record = member->owner->record;
    const char *in_directive =
        record && !record->in_input && record->spelling
            ? format(", in a DC_FIELD(%s, %s, ...)", record->spelling, member->field->name)
            : "";
    size_t written = 0, levels = 0;
    foreach (const Level, level, member->levels)
        written += level->kind != WORD_ARRAY;
    for (const Type *rest = member->unannotated; is_dimension(rest); rest = rest->element)
        levels += rest->kind == TYPE_POINTER && !is_function_pointer(rest);
    if (member->unannotated->kind == TYPE_ARRAY && member->levels.count)
        member_error(member, member->where,
                     "it leads to an array without a length; give the element type with DC_AS");
    else if (member->unannotated->kind == TYPE_ARRAY)
        member_error(member, member->where,
                     "flexible array without an annotation; give its length with DC_COUNT(n)%s",
                     in_directive);
    else if (written)
        member_error(
            member, member->where,
            "too few extent words: '%s' needs %zu, and has %zu; add a word such as DC_COUNT(n) "
            "for each level%s",
            type, written + levels, written, advice_for_too_few(member));
    else
        member_error(
            member, member->where,
            "pointer without an annotation; add %s, or DC_REF, DC_HOST or DC_RAW%s",
            levels > 1
                ? format("an extent word such as DC_COUNT(n) for each of its %zu levels", levels)
            : equal(member->unannotated->element->name, "char") ? "DC_STRING or DC_COUNT(n)"
                                                                : "DC_COUNT(n) or DC_ONE",
            in_directive);
}

static bool is_one(const Expression *count)
{
    return !count || !count->probe.is_constant || count->probe.value == 0 ||
           count->probe.value == 1;
}

static void check_flexible_target(Member *member, const Table *target)
{
    const Level *level = last(&member->levels);
    const Record *record = member->owner->record;
    if (!level && record && !record->is_union && member != last(&member->owner->members))
        member_error(
            member, member->where,
            "'%s' ends in a flexible array, so it must be the last member; or use a pointer",
            target->name);
    else if (!level && record && record->is_union)
        member_error(member, member->where,
                     "a flexible array can't be part of a union; use a pointer");
    else if (level && level->kind != WORD_ONE && level->kind != WORD_INSIDE &&
             !(level->kind == WORD_COUNT && is_one(level->count) && is_one(level->capacity)))
        member_error(
            member, level->word ? level->word->where : member->where,
            "'%s' ends in a flexible array, so there can't be an array of it; point to each with "
            "DC_ONE",
            target->name);
}

static void check_reserve(Member *member, const Level *level, size_t index)
{
    Location where = level->capacity->scoped.word->where;
    bool flexible_elements = false;
    foreach (const Table, target, targets_of(member))
        flexible_elements |= target->has_flexible;
    if (level->kind == WORD_FLEXIBLE)
        member_error(member, where,
                     "DC_RESERVE needs a pointer, but this array is part of its struct; use "
                     "DC_CAPACITY");
    else if (pointers_from(member, index + 1))
        member_error(member, where,
                     "the elements of DC_RESERVE may hold no pointer; use DC_CAPACITY");
    else if (flexible_elements)
        member_error(member, where,
                     "the elements of DC_RESERVE may not end in a flexible array; remove it");
    else if (member->direction && member->direction->kind == WORD_SCRATCH)
        member_error(member, where,
                     "DC_SCRATCH never travels, so it can't go with DC_RESERVE; give the room as "
                     "its DC_COUNT");
}

static void check_level(Member *member, const Level *level, size_t index)
{
    if (level->kind == WORD_ARRAY || is_unfollowed(level->kind))
        return;
    Location where = level->word->where;
    const char *name = word_name(level->kind);
    bool chosen = level == last(&member->levels) && member->choices.count;
    const Type *element = level->element;
    if (level->kind == WORD_BYTES && pointers_from(member, index + 1))
        member_error(
            member, where,
            "the elements of DC_BYTES may hold no pointer; use DC_COUNT(bytes / sizeof(element))");
    else if (chosen && (level->kind == WORD_STRING || level->kind == WORD_UNTIL))
        member_error(member, where,
                     "%s needs one element type, so it can't go with DC_AS_IF; use DC_COUNT, or an "
                     "annotated typedef",
                     name);
    else if (level->is_integer && element->kind == TYPE_VOID && level->declared &&
             level->kind != WORD_BYTES)
        member_error(
            member, where,
            "%s makes this integer a pointer, and needs to know the element; add DC_AS(T), "
            "or use DC_BYTES(n)",
            name);
    else if (level->kind == WORD_STRING && (element->kind != TYPE_INTEGER || element->size > 4))
        member_error(member, where, "DC_STRING needs characters, not '%s'; %s",
                     describe_type(element),
                     element->kind == TYPE_VOID ? "add DC_AS(char)" : "use DC_UNTIL(test)");
    else if (element->kind == TYPE_VOID && !chosen && level->word->implied)
        member_error(member, where, "a smart pointer to void needs DC_AS(T), or DC_HOST");
    else if (element->kind == TYPE_VOID && !chosen &&
             (level->kind == WORD_ONE || level->kind == WORD_UNTIL))
        member_error(
            member, where,
            "%s needs to know the element, but this is a pointer to void; add DC_AS(T), or use "
            "DC_BYTES(n)",
            name);
    else if (member->direction && member->direction->kind == WORD_SCRATCH &&
             level->kind > WORD_SECTION)
        member_error(member, where,
                     "DC_SCRATCH is built from counts alone, so it can't go with %s; use DC_COUNT",
                     name);
}

/* Reports a modifier that has no followed pointer to act on. On a pointer that is not followed it
 * can do no harm, so that is only a warning. */
static void report_no_extent(Member *member, const Word *word)
{
    const Level *final = last(&member->levels);
    const char *name = word_name(word->kind);
    if (final && is_unfollowed(final->kind) && word->kind != WORD_SCRATCH)
        warn_of_no_effect(member, word, "a pointer that is not followed");
    else if (member->table && member->table->has_pointers)
        member_error(member, word->where,
                     "%s needs a pointer that is followed; put it on the pointers within", name);
    else if (final && !is_pointer_level(final))
        member_error(
            member, word->where,
            "%s needs a pointer that is followed, but this array is part of its struct; put it "
            "on the pointer to the struct, or remove it",
            name);
    else
        member_error(member, word->where, "%s needs a pointer that is followed; remove it", name);
}

static void check_direction(Member *member)
{
    const Word *word = member->direction;
    const char *name = word_name(word->kind);
    const Level *extent = innermost_extent(member), *final = last(&member->levels);
    if (word->kind == WORD_IN && member->table && member->table->has_pointers)
        return;
    if (!extent)
        report_no_extent(member, word);
    else if (word->kind != WORD_IN &&
             (is_unfollowed(final->kind) || pointers_from(member, member->levels.count)))
        member_error(
            member, word->where,
            "%s needs innermost elements without pointers; put it on the pointers within them",
            name);
    else if (word->kind == WORD_OUT && extent->constant)
        member_error(
            member, word->where,
            "DC_OUT writes to the host, but the elements are const; remove one of the two");
}

static void check_resident(Member *member)
{
    if (member->direction && member->direction->kind == WORD_SCRATCH)
        member_error(member, member->resident->where,
                     "DC_SCRATCH is never sent, so it can't go with DC_RESIDENT; keep one");
    else if (!innermost_extent(member) && !(member->table && member->table->has_pointers))
        report_no_extent(member, member->resident);
}

static void check_when(Member *member)
{
    const Record *record = member->owner->record;
    const Word *word = member->when->scoped.word;
    const Level *first = level_at(member, 0);
    if (holds_pointer(member->field->type) || level_at(member, leading_arrays(member)) ||
        (record && record->is_union))
        return;
    if (first && first->kind == WORD_FLEXIBLE)
        member_error(
            member, word->where,
            "DC_WHEN is for pointers, and can't leave an array out; write DC_COUNT(test ? n : 0)");
    else
        warn_of_no_effect(member, word, "a member that holds no pointer");
}

/* DC_TAGGED and DC_RAW_IF are about the member's own outermost pointer. */
static void check_on_pointer(Member *member, const Word *word)
{
    const Level *pointer = level_at(member, leading_arrays(member));
    const char *name = word_name(word->kind);
    if (!pointer && member->table && holds_indirect_container(member->table->type))
        member_error(
            member, word->where,
            "%s can't apply within this container; put each pointer in a struct of its own", name);
    else if (!pointer && member->table && member->table->record)
        member_error(member, word->where, "%s needs a pointer; put it on the pointers within",
                     name);
    else if (!pointer)
        member_error(member, word->where,
                     "%s needs a pointer, or an integer of a pointer's size with an extent word "
                     "such as DC_REF",
                     name);
    else if (member->direction && member->direction->kind == WORD_SCRATCH)
        member_error(member, word->where,
                     "DC_SCRATCH never reads the host's pointer, so it can't go with %s; keep one",
                     name);
    else if (pointer->kind == WORD_RAW)
        warn_of_no_effect(member, word, "a DC_RAW pointer");
    else if (pointer->kind == WORD_HOST && word->kind == WORD_TAGGED && !member->raw_if)
        warn_of_no_effect(member, word, "a pointer that stays behind");
}

static void check_modifiers(Member *member)
{
    if (member->tagged)
        check_on_pointer(member, member->tagged->scoped.word);
    if (member->raw_if)
        check_on_pointer(member, member->raw_if->scoped.word);
    if (member->direction)
        check_direction(member);
    if (member->resident)
        check_resident(member);
    if (member->align && !innermost_extent(member))
        report_no_extent(member, member->align->scoped.word);
    if (member->when && !member->when->scoped.word->implied)
        check_when(member);
}

static void report_missing_words(Member *member)
{
    if (is_bare_function_pointer(member) && !member->broken)
        warning(member->where,
                "%s: a function pointer without an annotation is NULL in the copy; say so with "
                "DC_HOST, or use DC_RAW if it holds a device function's address",
                member->label);
    if (member->unannotated && member->owner->container)
        report_unannotated_in_container(member);
    else if (member->unannotated)
        report_unannotated(member);
    if (lacks_when(member))
        member_error(
            member, member->where,
            "a union member that holds a pointer needs DC_WHEN(test), to say when it is active%s",
            holds_indirect_container(member->field->type) ? "" : ", or DC_RAW");
    foreach (const Table, target, targets_of(member))
        if (target->has_system_pointers)
            member_error(member, member->where, "'%s' has pointers that are the system's own; %s",
                         describe_type(target->type), advice_for_system_pointers(member, target));
}

/* Only [[no_unique_address]] puts a class's last member at or before the one in front of it. */
static bool is_overlapping_last_member(const Member *member)
{
    const Record *holder = member->owner->record, *own = member->field->type->record;
    if (!holder || holder->is_union || holder->is_library_class || holder->fields.count < 2 ||
        member->field != last(&holder->fields) || !own || member->field->type->size != 1)
        return false;
    const Field *previous = holder->fields.items[holder->fields.count - 2];
    return !previous->bits && previous->type->size > 1 &&
           member->field->bit_offset <= previous->bit_offset;
}

/* In device code nvcc gives such a member room of its own, though its sizeof and offsetof agree
 * with the host's. So no assertion can catch it. A span of fixed length ends in one. */
static void warn_of_device_layout(const Member *member)
{
    const Record *target = member->table ? member->table->record : NULL;
    static const char harm[] = "nvcc's kernels misplace whatever follows";
    if (target && target->container == CONTAINER_SPAN && target->fixed_length)
        warning(member->where,
                "%s: %s a std::span of fixed length; leave the length out of its type",
                member->label, harm);
    else if (is_overlapping_last_member(member))
        warning(member->where,
                "%s: %s a class that ends in a [[no_unique_address]] member; declare it first, or "
                "remove the attribute",
                member->label, harm);
}

static void check_member(const Options *options, Member *member)
{
    if (!options->suggest && !is_system_private(member))
        report_missing_words(member);
    if (member->broken || member->unannotated)
        return;
    warn_of_device_layout(member);
    for (size_t index = 0; index < member->levels.count; index++) {
        const Level *level = level_at(member, index);
        check_level(member, level, index);
        if (is_reserved(level))
            check_reserve(member, level, index);
    }
    foreach (const Table, target, targets_of(member))
        if (target->has_flexible)
            check_flexible_target(member, target);
    if (!member->broken)
        check_modifiers(member);
    const Level *first = level_at(member, 0);
    if (first && !first->word && first->kind == WORD_ARRAY && !first->length &&
        may_be_flexible(member->owner->record, member->field) &&
        !member->owner->embedding.as_bytes && !member->field->inaccessible)
        warning(member->where,
                "%s: no element of this [0] is copied; give its length with DC_COUNT(n)",
                member->label);
}

/* DC_CONVERT must find just one member for each name in an image. */
static void check_former_names(const Table *table)
{
    const Record *scope = table->record;
    while (scope && scope->parent)
        scope = scope->parent;
    Map claimed = {0};
    foreach (Member, member, table->members) {
        foreach (const Word, word, member->former_names) {
            const Member *other = map_get(&claimed, word->name);
            if (!scope || !*member->field->name)
                member_error(member, word->where,
                             "DC_WAS needs a member with a name; put it on the members within");
            else if (equal(word->name, member->field->name))
                member_error(member, word->where, "DC_WAS(%s) is the member's own name; remove it",
                             word->name);
            else if (find_field(scope, word->name, NULL))
                member_error(
                    member, word->where,
                    "DC_WAS(%s) names a member that is still there, so a stored '%s' could "
                    "mean either; rename that member",
                    word->name, word->name);
            else if (other && other != member)
                member_error(member, word->where, "'%s' has DC_WAS(%s) too; keep one",
                             other->field->name, word->name);
            map_put(&claimed, word->name, member);
        }
    }
}

void check_model(const Model *model)
{
    check_reads_of_left_behind(model);
    foreach (const Table, table, model->tables) {
        check_former_names(table);
        foreach (Member, member, table->members)
            check_member(model->program->options, member);
        foreach (const Expression, expression, table->expressions)
            check_expression(model->program, expression);
    }
}
