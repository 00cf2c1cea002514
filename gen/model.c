/* Questions about the model that several passes ask, and errors about its members. */
#include "model.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

const Table *frame_at(const Table *table, unsigned depth)
{
    while (depth--)
        table = table->outer;
    return table;
}

unsigned named_frame(const Table *table)
{
    unsigned depth = 0;
    for (; !*table->name && table->outer && table->outer->record; table = table->outer)
        depth++;
    return depth;
}

const Member *declared_member(const Member *member)
{
    while (member->owner->container && member->owner->reached_by)
        member = member->owner->reached_by;
    return member;
}

const Type *declared_type(const Member *member)
{
    member = declared_member(member);
    return member->owner->container ? member->owner->type : member->field->type;
}

bool has_own_member(const Program *program, const Table *table, const char *name)
{
    const Record *record = table->record;
    return record && !record->parent && !(table->container && record->described.count) &&
           has_member(program, record, name);
}

const Level *level_at(const Member *member, size_t index)
{
    return index < member->levels.count ? member->levels.items[index] : NULL;
}

bool is_pointer_level(const Level *level)
{
    return is_extent(level->kind);
}

size_t leading_arrays(const Member *member)
{
    size_t arrays = 0;
    while (level_at(member, arrays) && !is_pointer_level(level_at(member, arrays)))
        arrays++;
    return arrays;
}

bool is_reserved(const Level *level)
{
    return level->capacity && level->capacity->scoped.word->kind == WORD_RESERVE;
}

const Level *innermost_extent(const Member *member)
{
    const Level *innermost = NULL;
    foreach (const Level, level, member->levels)
        if (is_pointer_level(level) && !is_unfollowed(level->kind))
            innermost = level;
    return innermost;
}

List targets_of(const Member *member)
{
    List tables = {0};
    if (member->table)
        push(&tables, member->table);
    foreach (const Choice, choice, member->choices)
        push(&tables, choice->table);
    return tables;
}

bool pointers_from(const Member *member, size_t level)
{
    for (; level < member->levels.count; level++)
        if (is_pointer_level(level_at(member, level)))
            return level_at(member, level)->kind != WORD_RAW;
    foreach (const Choice, choice, member->choices)
        if (choice->table->has_pointers)
            return true;
    /* To the runtime, bytes that stay behind are like a DC_HOST pointer. */
    if (member->left_behind)
        return true;
    return member->unannotated ? holds_pointer(member->unannotated)
                               : member->table && member->table->has_pointers;
}

bool is_host_or_raw(const Member *member)
{
    const Level *final = last(&member->levels);
    if (final && is_pointer_level(final))
        return !innermost_extent(member) && (final->kind == WORD_HOST || final->kind == WORD_RAW);
    return !innermost_extent(member) && member->table && member->table->all_host_or_raw;
}

bool is_bare_function_pointer(const Member *member)
{
    const Level *final = last(&member->levels);
    return final && final->kind == WORD_HOST && !final->word;
}

bool lacks_when(const Member *member)
{
    const Table *owner = member->owner;
    if (!owner->record || !owner->record->is_union || member->when || !pointers_from(member, 0))
        return false;
    /* If the union holds only pointers and none is followed, it doesn't matter which member is
     * active. */
    if (holds_only_pointers(owner->type) && owner->all_host_or_raw)
        return false;
    /* A union inside a union needs no DC_WHEN if its own members all have one. */
    const Table *inner = innermost_extent(member) ? NULL : member->table;
    if (!inner || !inner->record || !inner->record->is_union)
        return true;
    foreach (const Member, other, inner->members)
        if (!other->when && pointers_from(other, 0))
            return true;
    return false;
}

bool is_system_private(const Member *member)
{
    return member->field->system_private && !member->owner->container &&
           member->owner->reached_by && !innermost_extent(member);
}

/* If the member is in an included header, adds which of the user's own members leads to it. */
static void note_route(const Member *member)
{
    const Member *user = member = declared_member(member);
    while (user && user->owner->record && !user->owner->record->in_input)
        user = user->owner->reached_by;
    if (user && user != member)
        note(user->where, "reached through %s", user->label);
}

void member_error(Member *member, Location where, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    error(where, "%s: %s", member->label, format_list(pattern, arguments));
    va_end(arguments);
    note_route(member);
    member->broken = true;
}

void warn_of_no_effect(const Member *member, const Word *word, const char *subject)
{
    warning(word->where, "%s: %s has no effect on %s; remove it", member->label,
            word_name(word->kind), subject);
}

int frame_of(const Node *node)
{
    return node->kind == NODE_BOUND && isdigit((unsigned char)node->name[3]) ? atoi(node->name + 3)
                                                                             : -1;
}

int index_of(const Node *node)
{
    return node->kind == NODE_BOUND && among(node->name, "dc_i dc_j dc_k dc_l")
               ? node->name[3] - 'i'
               : -1;
}

const Lookup *lookup_of(const Expression *expression, const Node *node)
{
    if (node->kind != NODE_BOUND || !starts_with(node->name, "dc_lookup_"))
        return NULL;
    return expression->lookups.items[atoi(node->name + strlen("dc_lookup_"))];
}

bool is_operator(const Node *node, NodeKind kind, const char *operators)
{
    return node->kind == kind && among(node->text, operators);
}
