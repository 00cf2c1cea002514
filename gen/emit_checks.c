/* Generated code holds sizes, offsets and constants as dcgen saw them. These static assertions
 * compare each with what the compiler sees, so that code which is stale, or was made with other
 * flags, does not compile. */
#include "emit_checks.h"

#include "containers.h"

#include <inttypes.h>
#include <string.h>

static void emit_once(Text *out, Map *done, const char *line)
{
    if (first_time(done, line))
        append(out, "%s\n", line);
}

static void check_elements(Text *out, const Member *member, size_t from, const char *lvalue,
                           Map *done);

/* A container's fields have no names that code could use. So it is asserted to be the standard's,
 * and then its elements are checked. */
static void check_container(Text *out, const Table *table, const char *lvalue, const char *label,
                            Map *done)
{
    if (!table || !table->container || table->container >= CONTAINER_ARRAY)
        return;
    emit_once(out, done,
              format("DC_CHECK_CONTAINER(%s, %s, %s);", container_word(table->container), lvalue,
                     quoted(label)));
    const Member *first = table->members.items[0];
    const Type *element = table->record->elements.items[0];
    const char *inner = element_lvalue(table->record, lvalue);
    if (element->kind == TYPE_VOID)
        return;
    emit_once(out, done,
              format("DC_CHECK_SIZE(%s, %zu, %s);", inner, element->size, quoted(label)));
    check_elements(out, first, table->container != CONTAINER_OPTIONAL, inner, done);
}

/* Asserts the element size at each level of the member from one on, until a DC_AS replaces the
 * declared type. */
static void check_elements(Text *out, const Member *member, size_t from, const char *lvalue,
                           Map *done)
{
    enum { LONGEST = 200 }; /* or else many dimensions would make the output quadratic */
    for (size_t at = from; at < member->levels.count; at++) {
        const Level *level = level_at(member, at);
        if (!level->declared || is_unfollowed(level->kind) || level->element->kind == TYPE_VOID)
            return;
        lvalue = format("%s[0]", lvalue);
        if (!is_dimension(level->element) ||
            (level->element->kind == TYPE_ARRAY && strlen(lvalue) <= LONGEST))
            emit_once(out, done,
                      format("DC_CHECK_SIZE(%s, %zu, %s);", lvalue, level->element->size,
                             quoted(member->label)));
    }
    check_container(out, member->table, lvalue, member->label, done);
}

/* offsetof can't name a base class, so the offset of one of its members is asserted instead. */
static void check_base(Text *out, const Record *record, const Field *base, Map *done)
{
    foreach (const Field, field, base->type->record->fields) {
        size_t offset = 0;
        if (*field->name && !field->inaccessible && !field->bits &&
            find_field(record, field->name, &offset) == field) {
            emit_once(
                out, done,
                format("DC_CHECK_OFFSET(%s, %s, %zu);", record->spelling, field->name, offset));
            return;
        }
    }
}

static void check_member(Text *out, const Member *member, Map *done)
{
    const Field *field = member->field;
    const Record *record = member->owner->record;
    size_t offset = field->bit_offset / 8;
    for (; record->parent; record = record->parent)
        offset += record->parent_field->bit_offset / 8;
    if (!record->spelling || field->inaccessible || field->bits)
        return;
    if (!*field->name) {
        if (field->type->record && !field->type->record->parent)
            check_base(out, record, field, done);
        return;
    }
    if (field->type->size)
        emit_once(out, done,
                  format("DC_CHECK_MEMBER(%s, %s, %zu, %zu);", record->spelling, field->name,
                         offset, field->type->size));
    else
        emit_once(out, done,
                  format("DC_CHECK_OFFSET(%s, %s, %zu);", record->spelling, field->name, offset));
    check_elements(out, member, 0, format("DC_MEMBER_OF(%s, %s)", record->spelling, field->name),
                   done);
}

void emit_record_check(Text *out, const Record *record, Map *done)
{
    if (record && record->spelling)
        emit_once(
            out, done,
            format("DC_CHECK_TYPE(%s, %zu, %zu);", record->spelling, record->size, record->align));
}

void emit_checks(Text *out, const Table *table, Map *done)
{
    const Record *record = table->record;
    const Typedef *alias =
        table->is_alias && table->type->typedefs.count ? table->type->typedefs.items[0] : NULL;
    if (alias && alias->spelling) {
        emit_once(out, done,
                  format("DC_CHECK_SIZE(%s, %zu, %s);", alias->spelling, table->type->size,
                         quoted(alias->name)));
        check_elements(out, table->members.items[0], 0, format("(*(%s *)0)", alias->spelling),
                       done);
    }
    if (!record)
        return;
    emit_record_check(out, record, done);
    if (table->container && table->container < CONTAINER_ARRAY)
        emit_once(out, done, format("DC_CHECK_LIBRARY(%s);", container_word(table->container)));
    if (!table->reached_by && record->spelling)
        check_container(out, table, format("(*(%s *)0)", record->spelling),
                        describe_type(table->type), done);
    foreach (const Member, member, table->members)
        check_member(out, member, done);
}

static const char *literal(int64_t value)
{
    return value == INT64_MIN ? "INT64_MIN" : format("%" PRId64, value);
}

/* The tables hold an enumerator's value, in an expression's text and in DC_ALIGN. */
static void check_enumerators(Text *out, const Node *node, Map *done)
{
    if (node->is_enumerator && node->text)
        emit_once(out, done, format("DC_CHECK_VALUE(%s, %s);", node->text, literal(node->value)));
    foreach (const Node, each, node->operands)
        check_enumerators(out, each, done);
}

void emit_program_checks(Text *out, const Model *model)
{
    const Program *program = model->program;
    Text checks = {0};
    foreach (const Root, root, model->roots)
        if (!root->table->record && !root->name->words.count)
            append(&checks, "DC_CHECK_SIZE(%s, %zu, %s);\n", root->name->spelling,
                   root->name->type->size, quoted(root->name->name));
    foreach (const NamedType, named, program->named_list)
        if (!named->problem && named->type && named->type->size && !named->type->record &&
            named->type->kind != TYPE_VOID && named->type->kind != TYPE_FUNCTION)
            append(&checks, "DC_CHECK_SIZE(%s, %zu, %s);\n", named->text, named->type->size,
                   quoted(named->text));
    foreach (const Constant, constant, program->constants)
        append(&checks, "#ifdef %s\nDC_CHECK_%s(%s, %s);\n#endif\n", constant->macro,
               constant->is_call ? "CALL" : "VALUE", constant->text, literal(constant->value));
    Map done = {0};
    foreach (const Table, table, model->tables)
        foreach (const Expression, expression, table->expressions)
            if (expression->probe.tree)
                check_enumerators(&checks, expression->probe.tree, &done);
    if (checks.length)
        append(out, "\n/* What else the annotations depend on. */\n%s", checks.bytes);
}
