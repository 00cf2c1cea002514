/* --explain lists each table's annotated members, with a line in plain words for each level and
 * modifier. A specialized table is listed under the member that holds it. */
#include "explain.h"

#include "containers.h"

#include <inttypes.h>

static const char *elements_of(const Member *member, const Level *level)
{
    if (level == last(&member->levels) && member->choices.count)
        return "the chosen type";
    return format("%s%s", level->constant ? "const " : "",
                  level->element->kind == TYPE_VOID ? "bytes" : describe_type(level->element));
}

static const char *explain_level(const Member *member, const Level *level)
{
    const char *elements = elements_of(member, level),
               *count = level->count ? level->count->text : "";
    const char *room = level->capacity
                           ? format(", with room for %s (%s)", level->capacity->text,
                                    is_reserved(level) ? "DC_RESERVE: only the counted ones travel"
                                                       : "DC_CAPACITY")
                           : "";
    if (level->word && level->word->implied)
        return format("%s: its %s", member->owner->name,
                      level->kind == WORD_ONE ? format("one %s", elements)
                                              : format("elements, of %s", elements));
    switch (level->kind) {
    case WORD_ARRAY:
        return format("a fixed array of %zu", level->length);
    case WORD_FLEXIBLE:
        return format("DC_COUNT(%s): a flexible array of %s%s", count, elements, room);
    case WORD_ONE:
        return format("DC_ONE: one of %s", elements);
    case WORD_COUNT:
        return format("DC_COUNT(%s): that many of %s%s", count, elements, room);
    case WORD_BYTES:
        return format("DC_BYTES(%s): that many bytes", count);
    case WORD_SECTION:
        return format("DC_SECTION(%s, %s): %s of %s, from subscript %s", level->first->text, count,
                      count, elements, level->first->text);
    case WORD_STRING:
        return format("DC_STRING: a string of %s, with its zero", elements);
    case WORD_UNTIL:
        return format("DC_UNTIL(%s): %s, up to and with the first for which that holds", count,
                      elements);
    case WORD_INSIDE:
        return format("DC_INSIDE: the member %s of one %s, all of which is copied",
                      path_text(&level->word->path), elements);
    case WORD_REF:
        return "DC_REF: translated, never followed";
    case WORD_HOST:
        return format("DC_HOST%s: stays behind, and is NULL in the copy",
                      level->word ? "" : " (the default for a function)");
    default:
        return "DC_RAW: the bits are copied";
    }
}

static void explain_modifiers(Text *out, const Member *member)
{
    static const char *const directions[] = {"goes to the device, and never comes back",
                                             "is not sent, starts as zeros and comes back",
                                             "device only, zeroed"};
    foreach (const Choice, choice, member->choices)
        append(out, "    DC_AS_IF: %s if %s\n", describe_type(choice->type), choice->test->text);
    if (member->choices.count)
        append(out, "    otherwise: %s\n",
               member->table ? describe_type(member->table->type) : "an error");
    if (member->when && member->when->scoped.word->implied)
        append(out, "    std::optional: only if it has a value\n");
    else if (member->when)
        append(out, "    DC_WHEN: only if %s\n", member->when->text);
    if (member->align)
        append(out, "    DC_ALIGN: on %zu bytes\n", (size_t)member->align->probe.value);
    if (member->direction)
        append(out, "    %s: %s\n", word_name(member->direction->kind),
               directions[member->direction->kind - WORD_IN]);
    if (member->resident)
        append(out, "    DC_RESIDENT: sent once, and then the device's contents stand\n");
    if (member->raw_if)
        append(out, "    DC_RAW_IF: only the bits are copied if %s\n", member->raw_if->text);
    if (member->tagged)
        append(out, "    DC_TAGGED: the bits %#" PRIx64 " are data, and no part of the address\n",
               (uint64_t)member->tagged->probe.value);
    foreach (const Word, word, member->former_names)
        append(out, "    DC_WAS: earlier images may call it %s\n", word->name);
}

static const Table *container_behind(const Member *member)
{
    const Table *table = member->table;
    return table && table->container && table->has_pointers ? table : NULL;
}

/* The lines go on into a container, as if its levels were the member's own. */
static void explain_member(Text *out, const Member *member)
{
    const Word *implied = implied_extent(member);
    if (implied && is_unfollowed(implied->kind))
        return;
    if (member->left_behind)
        append(out, "    DC_HOST: all of it stays behind, and is zeros in the copy\n");
    foreach (const Level, level, member->levels)
        append(out, "    %s\n", explain_level(member, level));
    explain_modifiers(out, member);
    foreach (const Member, inner, container_behind(member) ? member->table->members : (List){0})
        if (holds_pointer(inner->field->type))
            explain_member(out, inner);
}

static bool has_words(const Member *member)
{
    if (member->left_behind || container_behind(member))
        return true;
    foreach (const Level, level, member->levels)
        if (level->kind != WORD_ARRAY)
            return true;
    return member->when || member->direction || member->resident || member->former_names.count;
}

static bool is_specialized(const Table *table)
{
    return table->outer || table->embedding.cover;
}

/* The specialized table that the member holds by value, or NULL. */
static const Table *embedded_table(const Member *member)
{
    return member->table && is_specialized(member->table) && !innermost_extent(member)
               ? member->table
               : NULL;
}

static bool embeds_tables(const Table *table)
{
    foreach (const Member, member, table->members)
        if (embedded_table(member))
            return true;
    return false;
}

/* `explained` holds the label under which each nested table was first explained. */
static void explain_table(Text *out, const Table *table, const char *prefix, Map *explained)
{
    foreach (const Member, member, table->members) {
        const char *label =
            *member->field->name ? format("%s.%s", prefix, member->field->name) : prefix;
        /* A container's levels are explained with the member that holds it. */
        if (table->container)
            label = prefix;
        if (table->container && !table->reached_by && member == table->members.items[0])
            append(out, "%s\n", label);
        if (table->container && !table->reached_by && holds_pointer(member->field->type))
            explain_member(out, member);
        if (!table->container && has_words(member)) {
            append(out, "%s (%s)\n", label, describe_type(member->field->type));
            explain_member(out, member);
        }
        const Table *inner = embedded_table(member);
        if (!inner)
            continue;
        /* To repeat a table that nests others could take exponential space. */
        const char *key = format("%p", (const void *)inner), *earlier = map_get(explained, key);
        if (earlier && embeds_tables(inner)) {
            append(out, "%s (%s)\n    the same as %s\n", label, describe_type(member->field->type),
                   earlier);
        } else {
            map_put(explained, key, label);
            explain_table(out, inner, label, explained);
        }
    }
}

const char *emit_explanation(const Model *model)
{
    Text out = {0};
    Map explained = {0};
    append(&out, "Roots:");
    foreach (const Root, root, model->roots)
        append(&out, " %s", root->name->name);
    append(&out, "\n\n");
    foreach (const Table, table, model->tables)
        if (!is_specialized(table) || innermost_extent(table->reached_by))
            explain_table(&out, table,
                          *table->name || !table->reached_by ? table->name
                                                             : table->reached_by->label,
                          &explained);
    return out.bytes;
}
