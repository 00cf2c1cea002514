/* Writes the generated source. Tables refer to each other, so all are declared first. Each then
 * gets its static assertions, a function with a case for each expression, and its arrays of levels
 * and members. Only the tables of the roots are visible to the linker, and they come last. */
#include "emit_source.h"

#include "containers.h"
#include "emit_checks.h"
#include "emit_header.h"
#include "files.h"
#include "tags.h"

#include <deepcopy/schema.h>
#include <inttypes.h>
#include <string.h>

/* The user's headers may define static functions and variables that this file doesn't use. */
static const char preamble[] = "#pragma GCC diagnostic ignored \"-Wunused-function\"\n"
                               "#pragma GCC diagnostic ignored \"-Wunused-variable\"\n";

static const char *in_comment(const char *text)
{
    Text out = {0};
    for (; *text; text++)
        append(&out, "%c%s", *text,
               starts_with(text, "*/") || starts_with(text, "/*") || starts_with(text, "??") ? " "
                                                                                             : "");
    return text_of(&out);
}

/* A specialized table is named for the path to it. Its outer table has its name already. */
static const char *display_name_for(const Table *table)
{
    enum { LONGEST = 200 }; /* or else deep nesting would make the output quadratic */
    if (!table->outer && (*table->name || !table->reached_by))
        return table->name;
    const Member *member = table->reached_by;
    const char *holder = table->outer ? table->outer->display_name : member->owner->name,
               *name = *member->field->name ? member->field->name : "unnamed";
    return strlen(holder) > LONGEST ? format("%s.%s", member->owner->name, name)
                                    : format("%s.%s", holder, name);
}

void name_tables(const Model *model)
{
    Map taken = {0};
    foreach (Table, table, model->tables) {
        table->display_name = display_name_for(table);
        char *stem = format("dc_%s", table->display_name);
        for (char *at = stem; *at; at++)
            *at = is_name_character(*at) ? *at : '_';
        size_t *uses = map_get(&taken, stem);
        if (!uses)
            map_put(&taken, stem, uses = NEW(size_t));
        table->stem = ++*uses > 1 ? format("dc%zu%s", *uses, stem + strlen("dc")) : stem;
    }
    foreach (const Root, root, model->roots)
        if (!root->table->symbol)
            root->table->symbol = format("dc_type_of_%s", root->name->name);
    foreach (Table, table, model->tables)
        if (!table->symbol)
            table->symbol = format("%s_table", table->stem);
}

static bool is_private(const Table *table)
{
    return equal(table->symbol, format("%s_table", table->stem));
}

/* The struct's name, if offsetof can be asked about the field. */
static const char *holder_of(const Table *table, const Field *field)
{
    return table->record && *field->name && !field->inaccessible && !field->bits &&
                   contains(&table->record->fields, field)
               ? table->record->spelling
               : NULL;
}

static const char *offset_and_size(const Table *table, const Field *field, size_t offset,
                                   bool sized)
{
    const char *holder = holder_of(table, field);
    if (!holder)
        return format(".offset = %zu, .size = %zu", offset, sized ? field->type->size : 0);
    return format(".offset = offsetof(%s, %s), .size = %s", holder, field->name,
                  sized ? format("DC_SIZE_OF(%s, %s)", holder, field->name) : "0");
}

static const char *traits_of(const Expression *expression)
{
    const char *traits =
        format("%s%s%s%s", expression->local ? " | DC_TRAIT_LOCAL" : "",
               expression->indexed ? " | DC_TRAIT_INDEXED" : "",
               expression->field ? " | DC_TRAIT_MEMBER" : "",
               expression->field && expression->field->type->is_signed ? " | DC_TRAIT_SIGNED" : "");
    return *traits ? traits + strlen(" | ") : "0";
}

static bool has_function(const Table *table)
{
    foreach (const Expression, expression, table->expressions)
        if (expression->role != ROLE_CONSTANT)
            return true;
    return false;
}

static void emit_expressions(Text *out, const Table *table)
{
    append(out, "\nstatic const dc_expression %s_expressions[] = {\n", table->stem);
    foreach (const Expression, expression, table->expressions) {
        if (expression->role == ROLE_CONSTANT)
            continue;
        append(out, "    {.text = %s, .id = %u, .traits = %s", quoted(expression->text),
               expression->id, traits_of(expression));
        if (expression->field)
            append(out, ",\n     %s",
                   offset_and_size(table, expression->field, expression->offset, true));
        append(out, "},\n");
    }
    append(out, "};\n");
}

static void emit_function(Text *out, const Table *table, const List *expressions)
{
    append(out, "\nDC_EVALUATOR int64_t %s_evaluate(dc_scope *dc_here, unsigned dc_id)\n{\n",
           table->stem);
    append(out, "    switch (dc_id) {\n");
    foreach (const Expression, expression, *expressions) {
        if (expression->role == ROLE_CONSTANT)
            continue;
        append(out, "    case %u: { /* %s, %s: %s */\n", expression->id,
               in_comment(expression->member->label), word_name(expression->scoped.word->kind),
               in_comment(expression->text));
        foreach (const char, statement, expression->statements)
            append(out, "        %s\n", statement);
        append(out, "    }\n");
    }
    append(out, "    default:\n        (void)dc_here;\n        return 0;\n    }\n}\n");
}

static const char *reference(const char *designator, const Expression *expression)
{
    return expression ? format(", .%s = &%s_expressions[%u]", designator,
                               expression->member->owner->stem, expression->id)
                      : "";
}

static const char *target_kind_of(const Type *target)
{
    while (target->kind == TYPE_ARRAY)
        target = target->element;
    return target->kind == TYPE_VOID ? "VOID" : target->kind == TYPE_RECORD ? "ANY" : "SCALAR";
}

static void emit_level(Text *out, const Member *member, const Level *level)
{
    append(out, "    {.word = DC_WORD_%s",
           is_vector_end(member)
               ? "END"
               : word_name(is_reserved(level) ? WORD_RESERVE : level->kind) + strlen("DC_"));
    if (!is_unfollowed(level->kind)) {
        /* With DC_AS_IF alone, the declared type may be incomplete. */
        const Type *element = level->element;
        append(out, "%s, .size = %zu, .align = %zu", level->constant ? ", .constant = 1" : "",
               element->align ? element->size : 1, element->align ? element->align : 1);
    } else if (level->kind == WORD_REF && level->element->align) {
        append(out, ", .size = %zu, .length = DC_TARGET_%s", level->element->size,
               target_kind_of(level->element));
    }
    if (level->kind == WORD_ARRAY || level->kind == WORD_INSIDE)
        append(out, ", .length = %zu", level->length);
    append(out, "%s%s%s}, /* %s */\n", reference("count", level->count),
           reference("first", level->first), reference("capacity", level->capacity),
           in_comment(member->label));
}

/* With [[no_unique_address]], other members may lie within this one, and they must not be zeroed.
 */
static size_t unshared_size(const Member *member)
{
    size_t start = member->field->bit_offset / 8, size = member->field->type->size;
    foreach (const Member, other, member->owner->members) {
        size_t at = other->field->bit_offset / 8;
        if (other == member || other->left_behind)
            continue;
        if (at >= start && at - start < size)
            size = at - start;
        else if (size == 1 && at < start && *other->field->name && !other->field->bits &&
                 start - at < other->field->type->size)
            size = 0;
    }
    return size;
}

static void emit_member(Text *out, const Member *member, size_t level, size_t choice)
{
    const Field *field = member->field;
    const char *stem = member->owner->stem;
    if (member->left_behind) {
        append(out,
               "    {.name = %s, .offset = %zu, .size = %zu, .flags = DC_MEMBER_LEFT_BEHIND},\n",
               quoted(field->name), field->bit_offset / 8, unshared_size(member));
        return;
    }
    const Level *first = level_at(member, 0);
    bool sized = !field->bits && field->type->size && !(first && first->kind == WORD_FLEXIBLE);
    append(out, "    {.name = %s, %s", quoted(field->name),
           offset_and_size(member->owner, field, field->bit_offset / 8, sized));
    if (field->bits)
        append(out, ", .bit = %zu, .bits = %u", field->bit_offset % 8, field->bits);
    if (member->table)
        append(out, ", .type = &%s", member->table->symbol);
    if (first)
        append(out, ",\n     .levels = &%s_levels[%zu], .level_count = %zu", stem, level,
               member->levels.count);
    if (member->direction)
        append(out, ", .flags = DC_MEMBER_%s", word_name(member->direction->kind) + strlen("DC_"));
    if (member->resident)
        append(out, "%sDC_MEMBER_RESIDENT", member->direction ? " | " : ", .flags = ");
    if (member->align)
        append(out, ", .align = %zu", (size_t)member->align->probe.value);
    append(out, "%s", reference("when", member->when));
    if (member->choices.count)
        append(out, ",\n     .choices = &%s_choices[%zu], .choice_count = %zu", stem, choice,
               member->choices.count);
    append(out, "},\n");
}

static void emit_array(Text *out, const char *type, const Table *table, const char *name,
                       const Text *rows)
{
    if (rows->length)
        append(out, "\nstatic const %s %s_%s[] = {\n%s};\n", type, table->stem, name, rows->bytes);
}

static bool has_spellings(const Table *table)
{
    return table->record && (table->record->names.count || table->record->cxx_name);
}

static bool has_extras(const Table *table)
{
    foreach (const Member, member, table->members)
        if (member->tagged || member->raw_if || member->former_names.count)
            return true;
    return false;
}

static void emit_extras(Text *out, const Table *table)
{
    Text rows = {0}, names = {0};
    size_t name_count = 0;
    foreach (const Member, member, table->members) {
        const Level *pointer = level_at(member, leading_arrays(member));
        append(&rows, "    {.tag_mask = %#" PRIx64 "%s", tag_mask_in_table(member),
               reference("raw_if", pointer && pointer->kind != WORD_RAW ? member->raw_if : NULL));
        if (member->former_names.count) {
            append(&rows, ", .former_names = &%s_former_names[%zu]", table->stem, name_count);
            append(&names, "    ");
            foreach (const Word, word, member->former_names)
                append(&names, "%s, ", quoted(word->name));
            append(&names, "NULL,\n");
            name_count += member->former_names.count + 1;
        }
        append(&rows, "}, /* %s */\n", in_comment(member->label));
    }
    emit_array(out, "char *const", table, "former_names", &names);
    emit_array(out, "dc_member_extra", table, "extras", &rows);
}

static void emit_members(Text *out, const Table *table)
{
    Text levels = {0}, choices = {0}, members = {0}, ups = {0};
    size_t level_count = 0, choice_count = 0;
    foreach (const Member, member, table->members) {
        emit_member(&members, member, level_count, choice_count);
        foreach (const Level, level, member->levels)
            emit_level(&levels, member, level);
        foreach (const Choice, choice, member->choices)
            append(&choices, "    {%s, .type = &%s, .constant = %d},\n",
                   reference("test", choice->test) + strlen(", "), choice->table->symbol,
                   choice->constant);
        level_count += member->levels.count;
        choice_count += member->choices.count;
    }
    foreach (const Lookup, up, table->ups)
        append(&ups, "    %u, /* %s */\n%s", up->up_id, describe_type(up->type),
               up == last(&table->ups) ? "    0,\n" : "");
    emit_array(out, "dc_level", table, "levels", &levels);
    emit_array(out, "dc_choice", table, "choices", &choices);
    emit_array(out, "dc_member", table, "members", &members);
    emit_array(out, "unsigned", table, "ups", &ups);
    if (has_extras(table))
        emit_extras(out, table);
    if (has_spellings(table)) {
        append(out, "\nstatic const char *const %s_spellings[] = {", table->stem);
        foreach (const Typedef, name, table->record->names)
            append(out, "%s, ", quoted(name->spelling));
        if (table->record->cxx_name)
            append(out, "%s, ", quoted(table->record->cxx_name));
        append(out, "NULL};\n");
    }
}

static void emit_class(Text *out, const Table *table)
{
    const Record *record = table->record;
    if (table->container && table->container < CONTAINER_ARRAY)
        append(out, "    .container = DC_CONTAINER_%s,\n", container_word(table->container));
    if (table->container ? table->container <= CONTAINER_SHARED
                         : record->has_destructor && !record->bitwise && !table->embedding.bitwise)
        append(out, "    .has_destructor = 1,\n");
}

static void emit_table(Text *out, const Table *table, const char *declaration, size_t align)
{
    const Record *record = table->record;
    const char *kind = table->is_alias    ? "ALIAS"
                       : !record          ? "SCALAR"
                       : record->is_union ? "UNION"
                                          : "STRUCT";
    append(out, "%s = {\n    .version = %d, .kind = DC_KIND_%s, .name = %s, ", declaration,
           DC_SCHEMA_VERSION, kind, quoted(table->name));
    if (record && record->spelling)
        append(out, ".size = sizeof(%s), .align = %zu,\n", record->spelling, align);
    else
        append(out, ".size = %zu, .align = %zu,\n", table->type->size, align);
    if (table->members.count)
        append(out, "    .members = %s_members, .member_count = %zu, .walked = %d,\n", table->stem,
               table->members.count, table->has_pointers || table->has_flexible);
    if (table->up_id)
        append(out, "    .up_id = %u,\n", table->up_id);
    if (table->ups.count)
        append(out, "    .ups = %s_ups,\n", table->stem);
    if (has_function(table))
        append(out, "    .evaluate = %s_evaluate,\n", table->stem);
    if (has_spellings(table))
        append(out, "    .spellings = %s_spellings,\n", table->stem);
    if (has_extras(table))
        append(out, "    .extras = %s_extras,\n", table->stem);
    if (record)
        emit_class(out, table);
    append(out, "};\n");
}

static bool is_scalar(const Table *table)
{
    return !table->record && !table->is_alias;
}

/* All typedefs of a scalar share one table, so it has the scalar's own alignment and not theirs. */
static size_t align_of(const Table *table)
{
    return table->record      ? table->record->align
           : is_scalar(table) ? table->type->natural_align
                              : table->type->align;
}

static void emit_private_parts(Text *out, const Model *model)
{
    foreach (const Table, table, model->tables)
        if (is_private(table) && !is_scalar(table))
            append(out, "DC_DECLARE_TABLE(%s);\n", table->symbol);
    foreach (const Table, table, model->tables)
        if (is_private(table) && is_scalar(table))
            emit_table(out, table, format("static const dc_type %s", table->symbol),
                       align_of(table));
    Map checked = {0};
    foreach (const Table, table, model->tables) {
        if (is_scalar(table))
            continue;
        append(out, "\n/* ---- %s ---- */\n\n", in_comment(table->display_name));
        emit_checks(out, table, &checked);
        if (has_function(table)) {
            emit_expressions(out, table);
            emit_function(out, table, &table->expressions);
        }
        emit_members(out, table);
        if (is_private(table))
            emit_table(out, table, format("\nDC_DEFINE_TABLE(%s)", table->symbol), align_of(table));
    }
}

static Text emit_opening(const Model *model)
{
    const Program *program = model->program;
    Text out = {0};
    if (!program->options->one_file)
        append(&out, "%s%s#include \"%s\"\n\n", banner_for(model), preamble,
               file_name_of(program->options->header_path));
    foreach (const char, macro, program->shadowing_macros)
        append(&out, "#undef %s\n", macro);
    append(&out, "%s", undefine_runtime_names(program));
    append(&out, "#include <deepcopy/generated.h>\n\nDC_CHECK_VERSION(%d);\n", DC_SCHEMA_VERSION);
    emit_program_checks(&out, model);
    return out;
}

/* The tables, and expressions that are just a member, always compile. They are left out, because
 * parsing them would take most of dcgen's time. */
const char *emit_trial(const Model *model)
{
    Text out = emit_opening(model);
    Map checked = {0};
    foreach (const Table, table, model->tables) {
        emit_record_check(&out, table->record, &checked);
        List expressions = {0};
        foreach (const Expression, expression, table->expressions)
            if (!expression->field)
                push(&expressions, expression);
        if (expressions.count)
            emit_function(&out, table, &expressions);
    }
    return out.bytes;
}

static void emit_roots(Text *out, const Model *model)
{
    foreach (const Root, root, model->roots) {
        const char *symbol = format("dc_type_of_%s", root->name->name);
        emit_table(out, root->table,
                   model->program->options->one_file ? format("\nDC_DEFINE_TABLE(%s)", symbol)
                                                     : format("\nconst dc_type %s", symbol),
                   root->name->type->align);
    }
}

const char *emit_source(const Model *model)
{
    Text out = emit_opening(model);
    append(&out, "\nDC_BEGIN_PRIVATE\n\n");
    emit_private_parts(&out, model);
    append(&out, "\nDC_END_PRIVATE\n\n/* ---- The roots ---- */\n");
    emit_roots(&out, model);
    return out.bytes;
}

const char *emit_local_tables(const Model *model)
{
    Text out = {0};
    append(&out, "DC_CHECK_VERSION(%d);\n", DC_SCHEMA_VERSION);
    emit_program_checks(&out, model);
    append(&out, "\nDC_BEGIN_PRIVATE\n\n");
    foreach (const Root, root, model->roots)
        append(&out, "DC_DECLARE_TABLE(dc_type_of_%s);\n", root->name->name);
    emit_private_parts(&out, model);
    append(&out, "\n/* ---- The roots ---- */\n");
    emit_roots(&out, model);
    append(&out, "\nDC_END_PRIVATE\n");
    return out.bytes;
}
