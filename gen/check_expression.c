#include "check_expression.h"

#include "tags.h"

#include <string.h>

enum { MAX_ALIGN = 4096 };

/* A nearby struct that leads to `table` and has a member of this name. It serves only as a hint, so
 * the search is short. */
static const Record *holder_above(const Table *table, const char *name)
{
    enum { MOST = 64 };
    List above = {0};
    push(&above, table);
    for (size_t i = 0; i < above.count && i < MOST; i++) {
        const Table *each = above.items[i];
        if (i && each->record && *each->name && find_field(each->record, name, NULL))
            return each->record;
        foreach (const Table, user, each->users)
            if (above.count < MOST && !contains(&above, user))
                push(&above, user);
    }
    return NULL;
}

static const char *advice_for_unknown(const Expression *expression, const char *name)
{
    const Member *origin = expression->scoped.origin;
    const Table *table = (origin ? origin : expression->member)->owner;
    const Record *holder = holder_above(table, name);
    if (holder && holder->spelling)
        return format("; did you mean DC_UP(%s)->%s?", holder->spelling, name);
    List names = {0};
    for (unsigned depth = 0; depth <= expression->scoped.outer_frames; depth++) {
        const Record *record = frame_at(table, depth)->record;
        if (record && !record->parent)
            list_field_names(record, &names);
    }
    bool called = strstr(join(expression->tokens), format("%s(", name));
    return names.count && !called ? offer_names(name, &names) : "; declare it there";
}

/* After a syntax error, an expression may fail only because a declaration was skipped. To report
 * that too would mislead. */
static bool follows_from_syntax_error(const Program *program, const Probe *probe)
{
    return program->has_syntax_errors &&
           (!probe->problem ||
            (probe->culprit && map_get(&program->skipped_names, probe->culprit)));
}

static void report_problem(const Expression *expression)
{
    const Probe *probe = &expression->probe;
    const Word *word = expression->scoped.word;
    Location where = probe->culprit ? locate_name(word->where, probe->culprit) : word->where;
    if (probe->undeclared)
        member_error(expression->member, where,
                     "'%s' in %s is neither a member nor declared in the header%s", probe->culprit,
                     word_name(word->kind), advice_for_unknown(expression, probe->culprit));
    else
        member_error(expression->member, where, "in %s: %s", word_name(word->kind),
                     probe->problem ? probe->problem : "this is no expression");
}

static bool holds_wide_integer(const Node *node)
{
    foreach (const Node, each, node->operands)
        if (holds_wide_integer(each))
            return true;
    return node->type->kind == TYPE_INTEGER && node->type->size > sizeof(int64_t);
}

/* A sizeof reads nothing, and is a leaf of the tree. */
static bool reads_data(const Node *node)
{
    foreach (const Node, each, node->operands)
        if (reads_data(each))
            return true;
    return node->kind == NODE_BOUND;
}

void check_expression(const Program *program, const Expression *expression)
{
    const Probe *probe = &expression->probe;
    if (expression->scoped.word->implied)
        return;
    if (!probe->tree) {
        if (!follows_from_syntax_error(program, probe))
            report_problem(expression);
        return;
    }
    Member *member = expression->member;
    const Word *word = expression->scoped.word;
    const Type *type = probe->tree->type;
    const char *name = word_name(word->kind), *text = join(expression->tokens);
    Location where = locate_name(word->where, expression->tokens.items[0].text);
    bool known = probe->is_constant && !reads_data(probe->tree);
    if (holds_wide_integer(probe->tree))
        member_error(member, where,
                     "%s is evaluated in 64 bits; move the wider integer into an inline function",
                     name);
    else if (expression->role != ROLE_TEST && type->kind != TYPE_INTEGER)
        member_error(member, where, "%s needs an integer, but '%s' is '%s'; %s", name, text,
                     describe_type(type),
                     type->kind == TYPE_FLOAT ? "cast it"
                     : is_dimension(type)     ? "name one element, or another member"
                                              : "name an integer member");
    else if (expression->role == ROLE_TEST && type->kind != TYPE_INTEGER &&
             type->kind != TYPE_FLOAT && type->kind != TYPE_POINTER)
        member_error(member, where,
                     "%s needs a test, but '%s' is '%s'; compare one of its members or elements",
                     name, text, describe_type(type));
    else if (word->kind == WORD_TAGGED && !known)
        member_error(member, where, "DC_TAGGED needs a constant mask, not '%s'", text);
    else if (word->kind == WORD_TAGGED && !member->broken)
        check_tag_mask(member, where);
    else if (word->kind == WORD_ALIGN && (!known || probe->value < 1 || probe->value > MAX_ALIGN ||
                                          (probe->value & (probe->value - 1))))
        member_error(member, where, "DC_ALIGN needs a constant power of two, up to %d, not '%s'",
                     MAX_ALIGN, text);
}

static const char *find_read_of(const Map *left_behind, const Node *node)
{
    const char *found = node->kind == NODE_MEMBER
                            ? map_get(left_behind, declaration_key(node->name, node->declared))
                            : NULL;
    foreach (const Node, each, node->operands)
        found = found ? found : find_read_of(left_behind, each);
    return found;
}

void check_reads_of_left_behind(const Model *model)
{
    Map left_behind = {0};
    foreach (const Table, table, model->tables)
        foreach (const Member, member, table->members)
            if (member->left_behind)
                map_put(&left_behind, declaration_key(member->field->name, member->field->where),
                        member->label);
    foreach (const Table, table, left_behind.tree ? model->tables : (List){0}) {
        foreach (const Expression, expression, table->expressions) {
            const Word *word = expression->scoped.word;
            const Node *tree = expression->probe.tree;
            const char *label = tree ? find_read_of(&left_behind, tree) : NULL;
            if (label)
                member_error(expression->member, word->where,
                             "%s reads %s, which DC_HOST leaves out of the copy; keep the value in "
                             "a member that is copied",
                             word_name(word->kind), label);
        }
    }
}
