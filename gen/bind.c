/* Decides what each name in an expression refers to, and rewrites the expression so that libclang
 * can check it alone. A name is looked for in this order: among the members of the struct and of
 * the frames around it that the annotation can see; in the structs that an unnamed struct is
 * declared in; among dc_i, dc_it and dc_self; among a template's parameters; and in the header.
 *
 * A member of the struct N frames outward becomes `dc_N->member`, and each DC_UP or DC_CONTEXT
 * becomes `dc_lookup_N`. These new names are the parameters of the expression's Probe.
 *
 * A word on a container is evaluated in that container's table, but its names are those around the
 * member that it was written on. If a pointer lies between the two, they are found as by DC_UP. */
#include "bind.h"

#include <string.h>

typedef struct {
    const Program *program;
    Expression *expression;
    const Table *table; /* of the member that the word was written on */
    unsigned self;      /* the frame of dc_self, counted from there */
    /* How many frames outward of the expression's own table that one is, unless it is distant. */
    unsigned depth;
    bool distant; /* it holds the container through a pointer */
    Text parameters;
    Map declared;
} Binder;

static const char *declare(Binder *binder, const char *type, const char *name)
{
    if (first_time(&binder->declared, name))
        append(&binder->parameters, "%s %s, ", type, name);
    return name;
}

static const char *refuse(Binder *binder, const char *name, const char *problem)
{
    Probe *probe = &binder->expression->probe;
    if (!probe->problem)
        *probe = (Probe){.problem = problem, .culprit = name};
    return name;
}

static Lookup *new_lookup(Binder *binder, bool is_up, const Type *type)
{
    Lookup *lookup = NEW(Lookup);
    *lookup = (Lookup){.is_up = is_up, .type = type};
    push(&binder->expression->lookups, lookup);
    return lookup;
}

static const char *add_lookup(Binder *binder, bool is_up, const Type *type)
{
    new_lookup(binder, is_up, type);
    return declare(binder,
                   format("%s%s *", spell_type(type), is_up || type->constant ? "" : " const"),
                   format("dc_lookup_%zu", binder->expression->lookups.count - 1));
}

/* Generated code can't name a private struct, and reads its members by their offsets. The parser
 * can, since it ignores access control. */
static const char *bind_frame(Binder *binder, unsigned depth, const char *name)
{
    const Table *table = frame_at(binder->table, depth);
    const Record *record = table->record;
    bool is_private = !record->spelling && binder->program->options->language != LANGUAGE_C;
    const char *spelling = is_private && record->cxx_name
                               ? without_unnamed_namespaces(record->cxx_name)
                               : record->spelling;
    if (!spelling)
        return refuse(binder, name, "generated code can't name this struct; give it a tag");
    if (binder->distant)
        new_lookup(binder, true, table->type);
    const char *bound = binder->distant
                            ? format("dc_lookup_%zu", binder->expression->lookups.count - 1)
                            : format("dc_%u", binder->depth + depth);
    if (is_private)
        first_time(&binder->expression->probe.private_structs, bound);
    return declare(binder, format("%s *", spelling), bound);
}

/* The nearest frame that has a member of this name, or -1. The members of an unnamed struct are
 * found through its parent. */
static int frame_with(const Binder *binder, const char *name)
{
    for (unsigned depth = 0; depth <= binder->expression->scoped.outer_frames; depth++)
        if (has_own_member(binder->program, frame_at(binder->table, depth), name))
            return (int)depth;
    return -1;
}

/* `inner` is the member of the container that `member` leads to. */
static const char *bind_outer_index(Binder *binder, const char *name, const Member *member,
                                    size_t level, const Member *inner)
{
    for (size_t at = 1; at < member->levels.count; at++)
        if (level_at(member, at)->kind != WORD_ARRAY)
            return refuse(
                binder, name,
                format("%s is an index among pointers that lead to a container, and has "
                       "no value within it; put the container in a struct with its counts",
                       name));
    if (!member->owner->record)
        return refuse(binder, name,
                      format("%s has no value within a typedef's array of containers; make the "
                             "array a std::array",
                             name));
    OuterIndex *index = NEW(OuterIndex);
    *index = (OuterIndex){format("dc_outer_%c", name[3]), member, level,
                          new_lookup(binder, true, member->owner->type), NULL};
    if (inner != binder->expression->member)
        index->container = new_lookup(binder, true, inner->owner->type);
    push(&binder->expression->outer_indices, index);
    return declare(binder, "__INT64_TYPE__", index->name);
}

static const char *bind_index(Binder *binder, const char *name)
{
    const Expression *expression = binder->expression;
    unsigned index = (unsigned)(name[3] - 'i') + expression->scoped.base;
    /* The dimensions are counted on through each container, from where the word was written. */
    for (const Member *outer = expression->scoped.origin; outer && outer != expression->member;) {
        const Member *inner = expression->member;
        while (inner->owner->reached_by != outer)
            inner = inner->owner->reached_by;
        if (index < outer->levels.count)
            return bind_outer_index(binder, name, outer, index, inner);
        index -= (unsigned)outer->levels.count;
        outer = inner;
    }
    if (index >= expression->indices)
        return refuse(
            binder, name,
            format("%s has no value here: it is the index in dimension %u, and only the dimensions "
                   "outside this word have one; use an earlier index",
                   name, index + 1));
    if (index > 3)
        return refuse(
            binder, name,
            format("%s stands for dimension %u here, but only the first four have an index", name,
                   index + 1));
    return declare(binder, "__INT64_TYPE__", format("dc_%c", 'i' + index));
}

static const char *bind_it(Binder *binder)
{
    const Type *it = binder->expression->it;
    if (!it)
        return refuse(binder, "dc_it",
                      "dc_it has a value only in DC_UNTIL and DC_AS_IF; name the member instead");
    if (!spell_type(it))
        return refuse(binder, "dc_it",
                      format("generated code can't name the type '%s'; give a plain one with DC_AS",
                             describe_type(it)));
    return format("(*%s)", declare(binder, format("%s *", spell_type(it)), "dc_it"));
}

static const char *bind_self(Binder *binder, Tokens tokens, size_t at)
{
    if (!binder->table->record)
        return refuse(
            binder, "dc_self",
            "no struct holds this typedef, so there is no dc_self; use a global or DC_CONTEXT");
    int depth = token_is(tokens, at + 1, "->") && at + 2 < tokens.count
                    ? frame_with(binder, tokens.items[at + 2].text)
                    : -1;
    return bind_frame(binder, depth < 0 ? binder->self : (unsigned)depth, "dc_self");
}

static bool may_be_reached_from(const Record *record, const Table *table)
{
    List above = {0};
    Map seen = {0};
    push(&above, table);
    for (size_t i = 0; i < above.count; i++) {
        foreach (const Table, user, ((const Table *)above.items[i])->users) {
            if (user->record == record)
                return true;
            if (first_time(&seen, format("%p", (const void *)user)))
                push(&above, user);
        }
    }
    return false;
}

/* In an unnamed struct inside a T, DC_UP(T) means that T. But if one T can lead to another, as in a
 * tree, it means the one above. */
static bool up_means_self(const Binder *binder, const Type *type)
{
    const Table *self = frame_at(binder->table, binder->self);
    return self != binder->table && self->record == type->record &&
           !may_be_reached_from(type->record, self);
}

static const char *bind_lookup(Binder *binder, const char *name, Tokens argument)
{
    Expression *expression = binder->expression;
    const NamedType *named =
        argument.count ? named_type(binder->program, expression->scoped.word->scope, argument)
                       : NULL;
    if (!named)
        return refuse(binder, name, format("%s takes a type; write %s(T)", name, name));
    const char *culprit = argument.items[argument.count - 1].text;
    if (named->problem || !named->type)
        return refuse(
            binder, culprit,
            format("'%s' in %s is not a type; check its spelling, and write 'struct' before a tag",
                   named->text, name));
    bool is_up = equal(name, "DC_UP");
    if (!spell_type(named->type) ||
        (is_up && !(named->type->record && named->type->record->complete)))
        return refuse(
            binder, culprit,
            format(
                "%s needs a complete struct or union, not '%s'; include the header that defines it",
                name, named->text));
    if (is_up && up_means_self(binder, named->type))
        return bind_frame(binder, binder->self, culprit);
    for (unsigned depth = 0; is_up && binder->distant && depth <= binder->self; depth++)
        if (frame_at(binder->table, depth)->record == named->type->record)
            return refuse(binder, culprit,
                          format("from within nested containers, DC_UP(%s) can't look past the one "
                                 "that holds them; keep the count in a member",
                                 named->text));
    return add_lookup(binder, is_up, named->type);
}

/* An unnamed struct can name the members of the structs that it is declared in, even if a pointer
 * leads to it. Gives the table of the one that has this member, or NULL. */
static const Table *enclosing_struct_with(const Binder *binder, const char *name)
{
    const Table *table = frame_at(binder->table, binder->self);
    while (table->record && table->record->nested && !*table->name && table->reached_by) {
        table = table->reached_by->owner;
        const Record *record = table->record;
        if (record && record->spelling && !record->parent &&
            has_member(binder->program, record, name))
            return table;
    }
    return NULL;
}

/* True for a struct's tag, a C++ scope and the second argument of offsetof. */
static bool cannot_be_member(Tokens tokens, size_t at)
{
    if (at && among(tokens.items[at - 1].text, "struct union enum class"))
        return true;
    for (size_t call = 0; call + 2 < at && token_is(tokens, at - 1, ","); call++)
        if (token_is(tokens, call, "__builtin_offsetof") && next_comma(tokens, call + 2) + 1 == at)
            return true;
    return token_is(tokens, at + 1, "::");
}

static const char *bind_name(Binder *binder, Tokens tokens, size_t at)
{
    const char *name = tokens.items[at].text;
    int depth = cannot_be_member(tokens, at) ? -1 : frame_with(binder, name);
    if (depth >= 0)
        return format("%s->%s", bind_frame(binder, (unsigned)depth, name), name);
    const Table *holder = cannot_be_member(tokens, at) ? NULL : enclosing_struct_with(binder, name);
    if (holder)
        return format("%s->%s", add_lookup(binder, true, holder->type), name);
    if (among(name, "dc_i dc_j dc_k dc_l"))
        return bind_index(binder, name);
    if (equal(name, "dc_it"))
        return bind_it(binder);
    if (equal(name, "dc_self"))
        return bind_self(binder, tokens, at);
    if (equal(name, "this") && binder->program->options->language != LANGUAGE_C)
        return bind_self(binder, tokens, at);
    const Record *self = frame_at(binder->table, binder->self)->record;
    const char *argument = self ? map_get(&self->arguments, name) : NULL;
    if (argument)
        return argument;
    return qualify_name(binder->program, binder->expression->scoped.word->scope, name);
}

static void bind_expression(const Program *program, Expression *expression)
{
    const Member *origin =
        expression->scoped.origin ? expression->scoped.origin : expression->member;
    Binder binder = {.program = program,
                     .expression = expression,
                     .table = origin->owner,
                     .self = named_frame(origin->owner)};
    for (const Table *table = expression->member->owner; table != binder.table;
         table = table->reached_by->owner) {
        binder.depth++;
        binder.distant |= !table->outer;
    }
    expression->self = binder.distant ? 0 : binder.depth + binder.self;
    Tokens tokens = expression->tokens;
    Text text = {0};
    for (size_t at = 0; at < tokens.count; at++) {
        const Token *token = &tokens.items[at];
        const char *bound = token->text;
        if (among(token->text, "DC_UP DC_CONTEXT")) {
            bound = bind_lookup(&binder, token->text, type_argument(tokens, at));
            at = closing_bracket(tokens, at + 1);
        } else if (is_free_name(tokens, at)) {
            bound = bind_name(&binder, tokens, at);
        }
        append(&text, "%s%s", at && token->spaced ? " " : "", bound);
    }
    expression->probe.parameters = text_of(&binder.parameters);
    expression->probe.text = text_of(&text);
}

void bind_expressions(const Model *model, List *probes)
{
    foreach (const Table, table, model->tables) {
        foreach (Expression, expression, table->expressions) {
            if (expression->scoped.word->implied)
                continue;
            bind_expression(model->program, expression);
            if (!expression->probe.problem)
                push(probes, &expression->probe);
        }
    }
}
