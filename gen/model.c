#include "model.h"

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

const Level *level_at(const Member *member, size_t index)
{
    return index < member->levels.count ? member->levels.items[index] : NULL;
}

bool is_pointer_level(const Level *level)
{
    return is_extent(level->kind);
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
    return member->unsaid ? holds_pointer(member->unsaid)
                          : member->table && member->table->has_pointers;
}

static bool all_left_behind(const Member *member)
{
    const Level *final = last(&member->levels);
    if (final && is_pointer_level(final))
        return !innermost_extent(member) && (final->kind == WORD_HOST || final->kind == WORD_RAW);
    if (innermost_extent(member) || !member->table)
        return false;
    foreach (const Member, inner, member->table->members)
        if (!all_left_behind(inner))
            return false;
    return true;
}

bool lacks_when(const Member *member)
{
    const Table *owner = member->owner;
    if (!owner->record || !owner->record->is_union || member->when || !pointers_from(member, 0))
        return false;
    /* Whichever member is active, each slot holds a pointer that stays behind. */
    bool harmless = holds_only_pointers(owner->type);
    foreach (const Member, other, owner->members)
        harmless = harmless && all_left_behind(other);
    if (harmless)
        return false;
    /* The members of a union within a union may answer for themselves. */
    const Table *inner = innermost_extent(member) ? NULL : member->table;
    if (!inner || !inner->record || !inner->record->is_union)
        return true;
    foreach (const Member, other, inner->members)
        if (!other->when && pointers_from(other, 0))
            return true;
    return false;
}

/* An error in somebody else's header needs the way there. */
static void note_way(const Member *member)
{
    const Member *user = member;
    while (user && user->owner->record && !user->owner->record->given)
        user = user->owner->reached_by;
    if (user && user != member)
        note(user->where, "reached through %s", user->label);
}

void fault(Member *member, Location where, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    error(where, "%s: %s", member->label, format_list(pattern, arguments));
    va_end(arguments);
    note_way(member);
    member->broken = true;
}

void warn_of_idle_word(const Member *member, const Word *word, const char *subject)
{
    warning(word->where, "%s: %s has no effect on %s; remove it", member->label,
            word_name(word->kind), subject);
}

static Table *new_table(Model *model, const Type *type, const Member *user)
{
    Table *table = NEW(Table);
    table->type = type;
    table->record = type->record;
    table->name = type->record ? type->record->name : type->name;
    table->reached_by = user;
    push(&model->tables, table);
    return table;
}

Table *table_for(Model *model, const Type *type, const Embedding *embedding, const Member *user)
{
    const Word *cover = embedding && holds_pointer(type) ? embedding->cover : NULL;
    bool as_bytes = embedding && embedding->as_bytes && ends_in_array(type);
    const char *key = type->record ? format("%p %d %d", (void *)type->record,
                                            cover ? (int)cover->kind : 0, as_bytes)
                                   : type->name;
    Table *table = lookup(&model->shared, key);
    if (!table) {
        insert(&model->shared, key, table = new_table(model, type, user));
        table->embedding = (Embedding){.cover = cover, .as_bytes = as_bytes};
    }
    return table;
}

static void add_member(Table *table, const Field *field)
{
    Member *member = NEW(Member);
    *member = (Member){.field = field, .owner = table, .where = field->where, .path = field->name};
    const Member *holder = *table->name ? NULL : table->reached_by;
    const char *prefix = holder ? holder->label : *table->name ? table->name : "(unnamed)";
    member->label = *field->name ? format("%s.%s", prefix, field->name) : prefix;
    if (holder && table->outer && *holder->path)
        member->path = *field->name ? format("%s.%s", holder->path, field->name) : holder->path;
    push(&table->members, member);
}

Table *alias_for(Model *model, const Type *type, const char *name, Location where)
{
    const char *key = format("alias %p", (const void *)type);
    Table *table = lookup(&model->shared, key);
    if (table)
        return table;
    insert(&model->shared, key, table = new_table(model, type, NULL));
    table->is_alias = true;
    table->record = NULL;
    table->name = name;
    Field *field = NEW(Field);
    *field = (Field){.name = "", .where = where, .type = (Type *)type};
    add_member(table, field);
    return table;
}

static void take_directives(Table *table)
{
    foreach (const Directive, directive, table->record->directives) {
        Path *path = NEW(Path);
        path->directive = directive;
        if (directive->head->kind == WORD_DEFAULT)
            table->embedding.fallback = *path;
        else
            push(&table->embedding.paths, path);
    }
}

static void fill_table(Model *model, Table *table)
{
    if (table->filled)
        return;
    table->filled = true;
    if (table->record) {
        take_directives(table);
        foreach (const Field, field, table->record->fields)
            add_member(table, field);
    }
    foreach (Member, member, table->members) {
        build_member(model, member);
        foreach (Table, target, targets_of(member))
            push(&target->users, table);
        table->has_pointers |= pointers_from(member, 0);
        const Level *first = level_at(member, 0);
        table->has_flexible |=
            first ? first->kind == WORD_FLEXIBLE : member->table && member->table->has_flexible;
    }
}

Table *embed_table(Model *model, const Type *type, Embedding embedding, const Member *member)
{
    bool sees_outward = !*type->record->name && (holds_pointer(type) || ends_in_array(type));
    Table *table;
    if (sees_outward || embedding.paths.count ||
        (embedding.fallback.directive && !embedding.cover && holds_pointer(type))) {
        table = new_table(model, type, member);
        table->outer = member->owner;
        table->embedding = embedding;
    } else {
        table = table_for(model, type, &embedding, member);
    }
    fill_table(model, table);
    return table;
}

Model *build_model(const Program *program)
{
    Model *model = NEW(Model);
    model->program = program;
    attach_directives(program);
    choose_roots(model);
    for (size_t i = 0; i < model->tables.count; i++)
        fill_table(model, model->tables.items[i]);
    return model;
}
