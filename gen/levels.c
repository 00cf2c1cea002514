/* Turns a member's resolved dimensions into the levels that the runtime reads, from the outermost
 * inward. It stops at a pointer that is not followed or has no annotation. Each count and test
 * becomes an Expression, and the type behind the last level gets a table. */
#include "levels.h"

#include "containers.h"
#include "refusals.h"
#include "resolve.h"
#include "tables.h"

#include <stdlib.h>

static Expression *add_expression(Member *member, ScopedWord scoped, Role role, size_t indices)
{
    Expression *expression = NEW(Expression);
    *expression = (Expression){.scoped = scoped,
                               .tokens = scoped.word->value,
                               .role = role,
                               .member = member,
                               .indices = (unsigned)indices};
    push(&member->owner->expressions, expression);
    return expression;
}

static Expression *add_if_written(Member *member, ScopedWord scoped, Role role, size_t indices)
{
    return scoped.word ? add_expression(member, scoped, role, indices) : NULL;
}

static const Type *member_inside(Member *member, const Word *word, const Type *type, size_t *offset)
{
    foreach (const char, step, word->path) {
        const Field *field = type->record ? find_field(type->record, step, offset) : NULL;
        int64_t index = *step == '[' ? strtoll(step + 1, NULL, 0) : -1;
        if (type->kind == TYPE_ARRAY && index >= 0 && (index < type->length || index == 0)) {
            type = type->element;
            *offset += (size_t)index * type->size;
        } else if (field && !field->bits) {
            type = field->type;
        } else {
            List names = {0};
            if (type->record && !field)
                list_field_names(type->record, &names);
            member_error(member, locate_name(word->where, step),
                         "DC_INSIDE: '%s' has no member '%s' to point at%s", describe_type(type),
                         step, offer_names(step, &names));
            return NULL;
        }
    }
    return type;
}

static void build_inside(const Model *model, Resolved *resolved, Level *level)
{
    Member *member = resolved->member;
    const Word *word = level->word;
    const Type *outer = type_named_by(model, member, word);
    member->broken |= outer && was_skipped(model->program, outer->record, word->path.items[0]);
    const Type *inner =
        outer && !member->broken ? member_inside(member, word, outer, &level->length) : NULL;
    if (!inner)
        return;
    const Record *declared = level->element->record;
    if (resolved->as.word || resolved->choices.count)
        member_error(member, word->where,
                     "DC_INSIDE gives the type itself; remove DC_AS and DC_AS_IF");
    else if (declared && declared->complete && declared != without_arrays(inner)->record &&
             level->length)
        member_error(member, word->where,
                     "it points to '%s', but the member '%s' is '%s'; name a member of that type",
                     describe_type(level->element), path_text(&word->path), describe_type(inner));
    level->constant |= outer->constant;
    level->element = outer;
    level->declared = false;
}

static void build_extent(const Model *model, Resolved *resolved, const Dimension *dimension,
                         Level *level)
{
    Member *member = resolved->member;
    size_t index = member->levels.count - 1;
    ScopedWord scoped = dimension->extent;
    if (level->kind == WORD_INSIDE) {
        build_inside(model, resolved, level);
    } else if (level->kind == WORD_UNTIL) {
        level->count = add_expression(member, scoped, ROLE_TEST, index + 1);
        level->count->it = level->element;
    } else if (scoped.word->value.count) {
        if (level->kind == WORD_SECTION) {
            level->first = add_expression(member, scoped, ROLE_COUNT, index);
            level->first->tokens = scoped.word->first;
        }
        level->count = add_expression(member, scoped, ROLE_COUNT, index);
        level->capacity = add_if_written(member, dimension->capacity, ROLE_COUNT, index);
    }
}

static WordKind kind_of(const Resolved *resolved, const Dimension *dimension)
{
    const Type *type = dimension->type;
    const Word *word = dimension->extent.word;
    if (type->kind == TYPE_POINTER)
        return word ? word->kind : WORD_HOST;
    /* A last member [1] with DC_COUNT(1, n) really has one element, so it is a fixed array. */
    bool fixed = !word || resolved->member->owner->embedding.as_bytes ||
                 (type->length == 1 && equal(join(word->value), "1") && !dimension->capacity.word);
    return fixed ? WORD_ARRAY : WORD_FLEXIBLE;
}

static bool is_unannotated(const Resolved *resolved, const Dimension *dimension)
{
    const Type *type = dimension->type;
    if (dimension->extent.word)
        return false;
    if (type->kind == TYPE_POINTER)
        return !is_function_pointer(type);
    return type->length < 0 && !resolved->member->owner->embedding.as_bytes;
}

/* Gives what lies behind the last level, or NULL if nothing does. */
static const Type *build_levels(const Model *model, Resolved *resolved)
{
    Member *member = resolved->member;
    for (size_t at = 0; at + 1 < resolved->dimensions.count; at++) {
        const Dimension *dimension = dimension_at(resolved, at),
                        *next = dimension_at(resolved, at + 1);
        if (is_unannotated(resolved, dimension)) {
            member->unannotated = dimension->type;
            return NULL;
        }
        Level *level = NEW(Level);
        *level = (Level){.kind = kind_of(resolved, dimension),
                         .word = dimension->extent.word,
                         .element = next->type,
                         .constant = next->type->constant || next->constant,
                         .declared = next->declared,
                         .is_integer = dimension->integer};
        push(&member->levels, level);
        if (is_unfollowed(level->kind))
            return NULL;
        if (level->kind == WORD_ARRAY)
            level->length = dimension->type->length < 0 ? 0 : (size_t)dimension->type->length;
        else
            build_extent(model, resolved, dimension, level);
        if (level->kind == WORD_INSIDE)
            return level->element;
    }
    return ((const Dimension *)last(&resolved->dimensions))->type;
}

static bool can_be_copied(const Model *model, Member *member, const Type *type,
                          const Embedding *embedding)
{
    /* A base class and a root have no place for a DC_HOST. */
    const Member *declared = declared_member(member);
    bool may_stay = *declared->field->name && !declared->owner->container;
    const char *refusal = explain_refusal(type, embedding, may_stay);
    const Word *cover = embedding ? embedding->cover : NULL;
    const Level *level = innermost_extent(member);
    Location where = level ? level->word->where : member->where;
    if (model->program->options->suggest && may_stay &&
        (refusal || type->kind == TYPE_REFERENCE ||
         (type->record && !level && !is_worth_following(type))))
        ((Member *)declared)->must_stay = true;
    else if (type->kind == TYPE_REFERENCE)
        member_error(member, where,
                     "a reference can't be copied; use a pointer, or leave it behind with DC_HOST");
    else if (type->kind == TYPE_FUNCTION)
        member_error(member, where,
                     "a pointer to a function can't be followed; use DC_HOST or DC_RAW");
    else if (refusal)
        member_error(member, where, "%s", refusal);
    else if (cover && holds_owning_container(type))
        member_error(member, cover->where,
                     "%s can't cover '%s', whose pointers are host addresses; remove it, or put "
                     "DC_HOST on the member",
                     word_name(cover->kind), describe_type(type));
    else if (!type->align && level && level->word->implied)
        member_error(member, where,
                     "it leads to '%s', which is incomplete; include the header that defines it%s",
                     describe_type(type), may_stay ? ", or leave it behind with DC_HOST" : "");
    else if (!type->align)
        member_error(
            member, where,
            "it leads to '%s', which is incomplete; include the header that defines it, or use "
            "DC_HOST, DC_RAW or DC_AS",
            describe_type(type));
    else
        return true;
    return false;
}

/* The table for the type in a DC_AS, DC_AS_IF or DC_INSIDE. If that is a pointer, an array or an
 * annotated typedef, it needs an alias to hold its levels. */
static Table *table_for_named(Model *model, Member *member, const Type *type,
                              const Embedding *embedding, Location where)
{
    if (!can_be_copied(model, member, type, embedding))
        return NULL;
    const Typedef *name = type->typedefs.count ? type->typedefs.items[0] : NULL;
    if (name)
        return alias_for(model, type, name->name, name->where);
    if (is_dimension(type))
        return alias_for(model, type, canonical_type(type), where);
    return table_for(model, type, embedding, member);
}

static void build_choices(Model *model, const Resolved *resolved)
{
    Member *member = resolved->member;
    size_t pointer = member->levels.count - 1;
    const Dimension *target = last(&resolved->dimensions);
    foreach (const ScopedWord, scoped, resolved->choices) {
        const Type *type = type_named_by(model, member, scoped->word);
        Table *table =
            type ? table_for_named(model, member, type, NULL, scoped->word->where) : NULL;
        if (!table)
            continue;
        Choice *choice = NEW(Choice);
        *choice = (Choice){add_expression(member, *scoped, ROLE_TEST, pointer), type, table,
                           type->constant || target->constant};
        const Dimension *it = dimension_at(resolved, pointer);
        choice->test->it = it->integer ? it->integer : it->type;
        push(&member->choices, choice);
    }
}

static void build_target(Model *model, Resolved *resolved, const Type *type)
{
    Member *member = resolved->member;
    const Level *extent = innermost_extent(member), *final = last(&member->levels);
    Embedding behind = {.cover =
                            extent && extent->kind == WORD_INSIDE ? NULL : resolved->inner.cover,
                        .as_bytes = extent && extent == final && extent->kind == WORD_BYTES,
                        .handed = resolved->inner.handed};
    build_choices(model, resolved);
    if (resolved->choices.count && !resolved->as.word)
        return;
    if (extent && !final->declared)
        member->table = table_for_named(model, member, type, &behind, extent->word->where);
    else if (can_be_copied(model, member, type, extent ? &behind : &resolved->inner))
        member->table = extent || !type->record ? table_for(model, type, &behind, member)
                                                : embed_table(model, type, resolved->inner, member);
}

/* Follows a pointer that has no annotation yet, so that --suggest also lists the struct behind
 * it. */
static void reach_for_suggestions(Model *model, const Member *member)
{
    const Type *type = member->unannotated;
    while (is_dimension(type))
        type = type->element;
    if (is_worth_following(type) && type->record)
        table_for(model, type, NULL, member);
}

/* A DC_HOST on a plain struct covers its pointers. On anything else it takes the whole member. */
static bool leave_behind(const Resolved *resolved)
{
    Member *member = resolved->member;
    const Dimension *target = last(&resolved->dimensions);
    const Word *word = target->extent.word;
    if (!word || word->kind != WORD_HOST || (target->type->record && is_plain(target->type)) ||
        without_arrays(member->field->type) != target->type)
        return false;
    const Record *holder = member->owner->record;
    if (member->field->bits || (holder && holder->is_union))
        member_error(
            member, word->where,
            "DC_HOST can't leave behind bytes that other members share; move it out of the %s",
            member->field->bits ? "bit-field" : "union");
    const ScopedWord modifiers[] = {resolved->when,     resolved->align,  resolved->direction,
                                    resolved->resident, resolved->raw_if, resolved->tagged};
    for (size_t i = 0; i < COUNT_OF(modifiers); i++)
        if (modifiers[i].word)
            warn_of_no_effect(member, modifiers[i].word, "a member that stays behind");
    return member->left_behind = true;
}

/* A smart pointer frees what it points to, so a copy of it must have elements of its own. */
static void check_smart_pointer(Member *member)
{
    const Level *first = level_at(member, 0);
    if (member->owner->container && member->owner->record->takes_count && first &&
        !first->word->implied && is_unfollowed(first->kind))
        member_error(member, first->word->where,
                     "a smart pointer to an array can't be %s; give its length with DC_COUNT(n), "
                     "or leave the member behind with DC_HOST",
                     word_name(first->kind));
}

void guard_optional(Member *member)
{
    const Word *when = implied_when(member);
    if (when && pointers_from(member, 0))
        member->when = add_expression(member, (ScopedWord){.word = when}, ROLE_TEST, 0);
}

void build_member(Model *model, Member *member)
{
    Resolved resolved = resolve_member(model, member);
    if (member->broken || leave_behind(&resolved))
        return;
    const Type *type = build_levels(model, &resolved);
    check_smart_pointer(member);
    size_t arrays = leading_arrays(member);
    member->when = add_if_written(member, resolved.when, ROLE_TEST, arrays);
    member->align = add_if_written(member, resolved.align, ROLE_CONSTANT, 0);
    member->raw_if = add_if_written(member, resolved.raw_if, ROLE_TEST, arrays);
    member->tagged = add_if_written(member, resolved.tagged, ROLE_CONSTANT, 0);
    member->direction = resolved.direction.word;
    member->resident = resolved.resident.word;
    const ScopedWord *retarget = resolved.as.word ? &resolved.as : last(&resolved.choices);
    if (type && !member->broken)
        build_target(model, &resolved, type);
    else if (member->unannotated && model->program->options->suggest)
        reach_for_suggestions(model, member);
    else if (retarget && !member->unannotated && !member->broken &&
             !(member->tagged && resolved.as.word)) /* there it says how the target is aligned */
        warn_of_no_effect(member, retarget->word, "a pointer that is not followed");
}
