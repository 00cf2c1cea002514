/* Chooses the roots. With --type, they are the types that it names. Otherwise they are the
 * annotated types of the input headers, the structs there that hold such a type by value, and the
 * types of the DC_GENERATE lines there. A struct is a root under its tag and under each of its
 * typedef names. */
#include "roots.h"

#include "refusals.h"
#include "tables.h"

#include <string.h>

typedef struct {
    Model *model;
    Map roots; /* by name */
    Map annotated;
    Map generated; /* by record: the name that its DC_GENERATE made from the whole type */
    Map ambiguous; /* the names that two of those would have shared */
} Chooser;

static bool is_annotated(Chooser *chooser, const Record *record);

static bool type_is_annotated(Chooser *chooser, const Type *type)
{
    bool by_value = true;
    for (; is_dimension(type) && !type->typedefs.count; type = type->element)
        by_value &= type->kind == TYPE_ARRAY;
    return type->typedefs.count ||
           (type->record && by_value && is_annotated(chooser, type->record));
}

static bool is_annotated(Chooser *chooser, const Record *record)
{
    const char *key = format("%p", (const void *)record);
    bool *annotated = map_get(&chooser->annotated, key);
    if (annotated)
        return *annotated;
    map_put(&chooser->annotated, key, annotated = NEW(bool));
    *annotated = record->directives.count;
    /* A class with a destructor often wraps an annotated base in what only the host needs. */
    foreach (const Field, field, record->fields)
        if (*field->name || !record->special || field->type->record->parent)
            *annotated =
                *annotated || field->words.count || type_is_annotated(chooser, field->type);
    return *annotated;
}

static const Typedef *full_name_of(const Chooser *chooser, const Table *table)
{
    return table->record ? map_get(&chooser->generated, format("%p", (const void *)table->record))
                         : NULL;
}

static void add_root(Chooser *chooser, const Typedef *name, Table *table);

/* Two types of one name can both be roots if DC_GENERATE gave them longer names. Neither keeps the
 * short one, so that DC_TYPE can't mean the wrong type. */
static bool rename_both(Chooser *chooser, Root *earlier, Table *table)
{
    const Typedef *first = full_name_of(chooser, earlier->table),
                  *second = full_name_of(chooser, table);
    if (!first || !second || equal(first->name, second->name))
        return false;
    first_time(&chooser->ambiguous, earlier->name->name);
    earlier->name = first;
    map_put(&chooser->roots, first->name, earlier);
    add_root(chooser, second, table);
    return true;
}

/* If a typedef and a tag have the same name, the typedef wins, as it does in C. */
static void add_root(Chooser *chooser, const Typedef *name, Table *table)
{
    const Typedef *full_name = full_name_of(chooser, table);
    if (full_name && map_get(&chooser->ambiguous, name->name))
        name = full_name;
    /* A source file may also include what an earlier run wrote for one of its headers. */
    const Program *program = chooser->model->program;
    if (program->options->one_file && map_get(&program->names, format("dc_type_of_%s", name->name)))
        return;
    if (!table->where.file)
        table->where = name->where;
    Root *root = map_get(&chooser->roots, name->name);
    if (!root) {
        map_put(&chooser->roots, name->name, root = NEW(Root));
        push(&chooser->model->roots, root);
    } else if (root->table != table && root->name->is_tag == name->is_tag &&
               !equal(root->name->spelling, name->spelling)) {
        if (!program->options->suggest && !rename_both(chooser, root, table))
            error(name->where,
                  "'%s' and '%s' would be roots of one name; give one a typedef, and choose with "
                  "--type, or write a DC_GENERATE line for each",
                  root->name->spelling, name->spelling);
        return;
    } else if (name->is_tag || !root->name->is_tag) {
        return;
    }
    *root = (Root){name, table};
}

static void add_named_record(Chooser *chooser, const Typedef *name)
{
    if (name->type->typedefs.count)
        add_root(chooser, name, alias_for(chooser->model, name->type, name->name, name->where));
    else
        add_root(chooser, name, table_for(chooser->model, name->type, NULL, NULL));
}

static bool may_be_root(const Type *type, Location where)
{
    const char *refusal = explain_refusal(type, NULL, false);
    if (refusal)
        error(where, "%s", refusal);
    return !refusal;
}

static void add_record(Chooser *chooser, const Record *record)
{
    const Typedef *any = last(&record->names);
    if (any && may_be_root(any->type, record->where))
        foreach (const Typedef, name, record->names)
            add_named_record(chooser, name);
}

/* An instance of a template may have no name but this. Libraries have many typedefs for their own
 * containers, and those are not meant. */
static void add_class(Chooser *chooser, const Typedef *name)
{
    const Record *record = name->type->record;
    bool is_container = record->container && !is_plain(name->type);
    if (is_container || !record->names.count)
        add_named_record(chooser, name);
    foreach (const Typedef, other, record->names)
        if (!is_container || other->in_input)
            add_named_record(chooser, other);
}

static void add_typedef(Chooser *chooser, const Typedef *name)
{
    const Type *type = name->type;
    /* The name that DC_GENERATE makes up is only for the linker. */
    const char *shown =
        starts_with(name->spelling, "__typeof__") ? describe_type(type) : name->name;
    if (!may_be_root(type, name->where))
        return;
    if (!type->align || type->kind == TYPE_VOID || type->kind >= TYPE_FUNCTION ||
        (type->kind == TYPE_ARRAY && type->length < 0))
        error(name->where,
              "'%s' has no size, so it can't be a root; include the header that defines it", shown);
    else if (is_dimension(type) || type->typedefs.count)
        add_root(chooser, name, alias_for(chooser->model, type, shown, name->where));
    else if (!type->record)
        add_root(chooser, name, table_for(chooser->model, type, NULL, NULL));
    else
        add_class(chooser, name);
}

static bool names_member(const Program *program, const Word *word, Tokens tokens)
{
    for (size_t at = 0; at < tokens.count; at++) {
        const char *name = tokens.items[at].text;
        if (is_free_name(tokens, at) &&
            (among(name, "dc_self DC_UP") ||
             (map_get(&program->field_names, name) &&
              !map_get(&program->names, qualify_name(program, word->scope, name)))))
            return true;
    }
    return false;
}

/* A typedef whose expressions name members only makes sense inside a struct, so it can't be a
 * root. */
static bool needs_no_struct(const Program *program, const Typedef *name)
{
    for (const Type *type = name->type; type; type = type->element)
        foreach (const Typedef, each, type->typedefs)
            foreach (const Word, word, each->words)
                if (names_member(program, word, word->value) ||
                    names_member(program, word, word->first))
                    return false;
    return true;
}

static bool has_directive_in_input(const Record *record)
{
    foreach (const Directive, directive, record->directives)
        if (directive->in_input)
            return true;
    return false;
}

/* As in `typedef struct { ... } number[1];`, where the struct has no other name. */
static bool wraps_unnamed(Chooser *chooser, const Typedef *name)
{
    const Record *record = without_arrays(name->type)->record;
    return record && !record->names.count && is_annotated(chooser, record);
}

static void add_default_roots(Chooser *chooser)
{
    const Program *program = chooser->model->program;
    foreach (const Record, record, program->records) {
        const Typedef *name = last(&record->names);
        bool to_suggest = program->options->suggest && name && is_worth_following(name->type);
        if (has_directive_in_input(record) ||
            (record->in_input && (to_suggest || is_annotated(chooser, record))))
            add_record(chooser, record);
    }
    foreach (const Typedef, name, program->typedefs)
        if ((name->words.count || wraps_unnamed(chooser, name)) && needs_no_struct(program, name))
            add_typedef(chooser, name);
}

static bool is_called(const Typedef *name, const char *wanted)
{
    return equal(name->name, wanted) || equal(name->spelling, wanted) ||
           ends_with(name->spelling, format(" %s", wanted));
}

static void add_requested(Chooser *chooser, const char *wanted)
{
    const Program *program = chooser->model->program;
    List names = {0}, candidates = {0};
    foreach (const Typedef, name, program->typedefs)
        push(&names, name);
    foreach (const Record, record, program->records)
        foreach (const Typedef, name, record->names)
            push(&names, name);
    foreach (const Typedef, name, names) {
        if (is_called(name, wanted)) {
            add_typedef(chooser, name);
            return;
        }
        push(&candidates, name->name);
    }
    const char *nearest = nearest_name(wanted, &candidates);
    error((Location){program->options->headers.items[0], 1, 1},
          "--type %s: no typedef or struct has that name%s", wanted,
          nearest ? format("; did you mean '%s'?", nearest) : "");
}

static List generate_lines(const Program *program)
{
    List lines = {0};
    foreach (const Directive, directive, program->directives)
        if (directive->head->kind == WORD_GENERATE && directive->in_input &&
            !program->options->types.count)
            push(&lines, directive);
    return lines;
}

void choose_roots(Model *model)
{
    const Options *options = model->program->options;
    Chooser chooser = {.model = model};
    List lines = generate_lines(model->program);
    foreach (const Directive, line, lines)
        if (line->type->record)
            map_put(&chooser.generated, format("%p", (void *)line->type->record), line->full_name);
    foreach (const Directive, line, lines)
        add_typedef(&chooser, line->written_name ? line->written_name : line->full_name);
    foreach (const char, wanted, options->types)
        add_requested(&chooser, wanted);
    if (!options->types.count)
        add_default_roots(&chooser);
    if (!model->roots.count && !error_count() && !options->suggest)
        error((Location){options->headers.items[0], 1, 1},
              "nothing to generate: no type is annotated here; annotate one (--suggest gives lines "
              "to start from), or name one with DC_GENERATE(T); or --type");
}
