/* Most structs have one table, however often they are used. A struct that is held by value needs a
 * specialized table if the structs around it change how its members are read:
 *
 *  - a DC_FIELD path leads into it;
 *  - a DC_DEFAULT of an outer struct applies to its pointers;
 *  - it is a container, and words on the member are meant for the pointers in it;
 *  - it has no name, so its expressions can name the members around it.
 *
 * If each struct holds two of the last, there are exponentially many such places. So places share
 * a specialized table whenever it would read the same, which is what their key says. */
#include "tables.h"

#include "containers.h"
#include "size_limits.h"

#include <assert.h>

/* A span is an ordinary struct too, and is read as one if annotations speak of its real members. */
static Container container_in(const Record *record, const Embedding *embedding)
{
    if (!record)
        return CONTAINER_NONE;
    bool as_struct = record->container == CONTAINER_SPAN && !embedding->handed.count &&
                     (embedding->cover || embedding->default_line.directive ||
                      embedding->paths.count || record->directives.count);
    return as_struct ? CONTAINER_NONE : record->container;
}

static Table *new_table(Model *model, const Type *type, Embedding embedding, const Member *user)
{
    Table *table = NEW(Table);
    table->embedding = embedding;
    table->container = container_in(type->record, &embedding);
    table->type = type;
    table->record = type->record;
    table->name = type->record ? type->record->name : type->name;
    if (table->container == CONTAINER_SPAN)
        table->name = "std::span";
    table->reached_by = user;
    push(&model->tables, table);
    return table;
}

/* Also if the words are missing, so that each such member gets its own error. */
static bool takes_words(const Type *type, const Embedding *embedding)
{
    return embedding->handed.count || (container_of(type) && !embedding->cover &&
                                       words_needed_by(type) && !type->record->directives.count);
}

Table *table_for(Model *model, const Type *type, const Embedding *embedding, const Member *user)
{
    Embedding kept = {0};
    if (embedding)
        kept = (Embedding){.cover = holds_pointer(type) ? embedding->cover : NULL,
                           .as_bytes = embedding->as_bytes && ends_in_array(type),
                           .bitwise = embedding->bitwise && !is_plain(type),
                           .handed = embedding->handed};
    if (user && type->record && takes_words(type, &kept))
        return new_table(model, type, kept, user);
    const char *key =
        type->record ? format("%p %d %d %d", (void *)type->record,
                              kept.cover ? (int)kept.cover->kind : 0, kept.as_bytes, kept.bitwise)
                     : type->name;
    Table *table = map_get(&model->shared, key);
    if (!table)
        map_put(&model->shared, key, table = new_table(model, type, kept, user));
    return table;
}

void add_member(Table *table, const Field *field)
{
    Member *member = NEW(Member);
    *member = (Member){.field = field, .owner = table, .where = field->where, .path = field->name};
    const Member *holder = *table->name ? NULL : table->reached_by;
    const char *prefix = holder ? holder->label : *table->name ? table->name : "(unnamed)";
    member->label = *field->name ? format("%s.%s", prefix, field->name) : prefix;
    if (holder && table->outer && *holder->path)
        member->path = *field->name ? format("%s.%s", holder->path, field->name) : holder->path;
    /* Messages about the inside of a container name the member that the user can annotate. */
    if (table->container) {
        member->label = table->reached_by ? table->reached_by->label : describe_type(table->type);
        member->where = table->reached_by ? table->reached_by->where : table->where;
    }
    push(&table->members, member);
}

Table *alias_for(Model *model, const Type *type, const char *name, Location where)
{
    const char *key = format("alias %p", (const void *)type);
    Table *table = map_get(&model->shared, key);
    if (table)
        return table;
    map_put(&model->shared, key, table = new_table(model, type, (Embedding){0}, NULL));
    table->container = CONTAINER_NONE;
    table->is_alias = true;
    table->record = NULL;
    table->name = name;
    Field *field = NEW(Field);
    *field = (Field){.name = "", .where = where, .type = (Type *)type};
    add_member(table, field);
    return table;
}

typedef struct {
    const Record *record; /* NULL if no frame has the name */
    unsigned depth;
} Binding;

/* The nearest frame, from `table` outward, that has a member of this name. */
static Binding binding_of(Model *model, const Table *table, const char *name)
{
    if (!table)
        return (Binding){0};
    const Record *record = table->record;
    if (has_own_member(model->program, table, name))
        return (Binding){record, 0};
    const char *key = format("%p %s", (const void *)table, name);
    Binding *binding = map_get(&model->bindings, key);
    if (!binding) {
        map_put(&model->bindings, key, binding = NEW(Binding));
        *binding = binding_of(model, table->outer, name);
        binding->depth++;
    }
    return *binding;
}

/* Adds which of the first `frames` frames each name in the tokens belongs to. */
static void append_bindings(Text *key, Model *model, const Table *table, unsigned frames,
                            Tokens tokens)
{
    for (size_t at = 0; at < tokens.count; at++) {
        const Token *token = &tokens.items[at];
        Binding binding = token->is_name ? binding_of(model, table, token->text) : (Binding){0};
        if (binding.record && binding.depth < frames)
            append(key, " %zu:%u:%p", at, binding.depth, (const void *)binding.record);
    }
    append(key, ";");
}

/* Equal for two members whose specialized tables would read the same. NULL if it can't be told. */
static const char *sharing_key(Model *model, const Type *type, const Embedding *embedding,
                               const Member *member)
{
    if (embedding->paths.count || takes_words(type, embedding))
        return NULL;
    Text key = {0};
    append(&key, "specialized %p %d %d %d", (void *)type->record, embedding->bitwise,
           embedding->cover ? (int)embedding->cover->kind : 0, embedding->as_bytes);
    /* An unnamed struct sees all that its holder sees, so only its siblings are sure to match. */
    if (!*type->record->name) {
        append(&key, " in %p", (void *)member->owner);
        return key.bytes;
    }
    const Path *line = &embedding->default_line;
    assert(line->directive); /* nothing else specializes a named struct without a path */
    append(&key, " under %p", (const void *)line->directive);
    foreach (const Word, word, line->directive->words) {
        append_bindings(&key, model, member->owner, line->depth, word->first);
        append_bindings(&key, model, member->owner, line->depth, word->value);
    }
    return key.bytes;
}

/* The members of an unnamed struct are known by their path, and --suggest owes a line to each. */
static bool needs_own_suggestions(const Model *model, const Table *table)
{
    return model->program->options->suggest && !*table->name && table->lacks_words;
}

Table *embed_table(Model *model, const Type *type, Embedding embedding, const Member *member)
{
    bool sees_outward = !*type->record->name && (holds_pointer(type) || ends_in_array(type));
    bool has_default = embedding.default_line.directive && !embedding.cover &&
                       holds_pointer(type) &&
                       (!container_of(type) || container_of(type) >= CONTAINER_SPAN);
    if (!has_default && container_of(type))
        embedding.default_line = (Path){0};
    if (!sees_outward && !has_default && !embedding.paths.count && !takes_words(type, &embedding))
        return table_for(model, type, &embedding, member);

    const char *key = sharing_key(model, type, &embedding, member);
    Table *table = key ? map_get(&model->shared, key) : NULL;
    if (table && !needs_own_suggestions(model, table))
        return table;
    table = new_table(model, type, embedding, member);
    table->outer = member->owner;
    if (key)
        map_put(&model->shared, key, table);
    if (++model->specialized > MAX_SPECIALIZED_TABLES && !model->over_limit) {
        error(member->where,
              "%s: more than %d embedded structs would each need a table of their own; give the "
              "nested structs names, and annotate their members directly",
              member->label, MAX_SPECIALIZED_TABLES);
        model->over_limit = true;
    }
    return table;
}
