/* Builds the model with a work list. The roots get empty tables first. Filling a table gives each
 * member its levels, and adds an empty table for each new type that a pointer leads to, until none
 * is left. So a long chain of pointers needs no recursion. A struct that is held by value is filled
 * at once, because its holder needs to know what it contains. */
#include "build.h"

#include "directives.h"
#include "levels.h"
#include "roots.h"
#include "tables.h"

static void take_directives(Table *table)
{
    foreach (const Directive, directive, table->record->directives) {
        Path *path = NEW(Path);
        path->directive = directive;
        if (directive->head->kind == WORD_DEFAULT)
            table->embedding.default_line = *path;
        else
            push(&table->embedding.paths, path);
    }
}

/* Sums up what the members hold by value, so that no later pass has to search nested tables. */
static void summarize(Table *table)
{
    table->all_host_or_raw = true;
    foreach (const Member, member, table->members) {
        const Level *first = level_at(member, 0);
        table->has_pointers |= pointers_from(member, 0);
        table->has_flexible |=
            first ? first->kind == WORD_FLEXIBLE : member->table && member->table->has_flexible;
        table->all_host_or_raw &= is_host_or_raw(member);
    }
    foreach (const Member, member, table->members) {
        const Table *inner = innermost_extent(member) ? NULL : member->table;
        bool lacks_word = member->unannotated || lacks_when(member);
        table->lacks_words |= lacks_word || (inner && inner->lacks_words);
        table->has_system_pointers |=
            is_system_private(member) && (lacks_word || (inner && inner->has_system_pointers));
    }
}

static void fill_table(Model *model, Table *table)
{
    if (table->filled || model->over_limit)
        return;
    table->filled = true;
    if (table->record) {
        take_directives(table);
        bool described = table->container && table->record->described.count;
        foreach (const Field, field, described ? table->record->described : table->record->fields)
            add_member(table, field);
    }
    foreach (Member, member, table->members) {
        build_member(model, member);
        if (member->table && !innermost_extent(member))
            fill_table(model, member->table);
        guard_optional(member);
        foreach (Table, target, targets_of(member))
            push(&target->users, table);
    }
    summarize(table);
}

Model *build_model(const Program *program)
{
    Model *model = NEW(Model);
    model->program = program;
    attach_directives(program);
    choose_roots(model);
    for (size_t i = 0; i < model->tables.count; i++)
        fill_table(model, model->tables.items[i]);
    return model->over_limit ? NULL : model;
}
