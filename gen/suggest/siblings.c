/* Collects a struct's integers and pointers, and pairs those whose names match. An integer that is
 * named after one pointer is then no candidate for the others. */
#include "siblings.h"

#include <string.h>

bool is_integer(const Sibling *sibling)
{
    const Type *type = sibling->field->type;
    return type->kind == TYPE_INTEGER && !type->is_enum && !among(type->name, "bool char") &&
           sibling->field->bits != 1;
}

bool are_neighbours(const Sibling *a, const Sibling *b)
{
    return a->neighbours[0] == b || a->neighbours[1] == b;
}

const Reading *bare_reading(const Sibling *integer)
{
    foreach (const Reading, reading, integer->readings)
        if (!*reading->subject)
            return reading;
    return NULL;
}

/* The pointer's name without a word that only says what it is, as in `item_list`. */
static const char *without_container(const Sibling *pointer)
{
    const Name *name = &pointer->name;
    const Type *element = pointer->field->type->element;
    /* Among integers, `row_ptr` and `row_table` are offsets, of which there is one more. */
    bool is_container =
        ends_in_word(name, "list l array arr vec") ||
        (ends_in_word(name, "ptr ptrs table tab data buf buffer base val") &&
         (element->size == 1 || (element->kind != TYPE_INTEGER && element->kind != TYPE_FLOAT)));
    return is_container && name->words.count > 1 ? join_words(name, 0, name->words.count - 1)
                                                 : name->plain;
}

/* `block_count` counts `blocks`, but `block_size` is the size of each. */
static bool measures(const Reading *reading, const Sibling *pointer)
{
    const char *subject = reading->subject, *shortened = without_container(pointer);
    bool of_bytes = pointer->field->type->element->size == 1;
    if (!*subject)
        return false;
    if (equal(subject, pointer->name.plain) || equal(subject, pointer->name.whole))
        return true;
    if (reading->measure != MEASURE_COUNT && reading->measure != MEASURE_ROOM)
        return of_bytes && equal(subject, shortened);
    return equal(stem_of(subject), stem_of(pointer->name.plain)) ||
           (!of_bytes && equal(stem_of(subject), stem_of(shortened)));
}

const Reading *reading_for(const Sibling *integer, const Sibling *pointer)
{
    const Reading *best = NULL;
    if (!contains(&integer->named_pointers, pointer))
        return NULL;
    foreach (const Reading, reading, integer->readings)
        if (measures(reading, pointer) && (!best || reading->measure < best->measure))
            best = reading;
    return best;
}

const Sibling *pointer_like(const Siblings *siblings, const Sibling *pointer, const char *prefix,
                            const char *words)
{
    do {
        int length = (int)strcspn(words, " ");
        const List *named =
            map_get(&siblings->by_plain_name, format("%s%.*s", prefix, length, words));
        foreach (const Sibling, other, named ? *named : (List){0})
            if (other->is_own &&
                equal(canonical_type(other->field->type), canonical_type(pointer->field->type)))
                return other;
        words += length + (words[length] != 0);
    } while (*words);
    return NULL;
}

static bool sounds_like_count(const Sibling *integer)
{
    const Name *name = &integer->name;
    const char *plain = name->plain;
    if (has_word(name, "ref refs refcount refcnt reference use"))
        return false;
    if (has_word(name, "port version line serial id flags type mode"))
        return has_word(name, "n num nb nr count");
    return bare_reading(integer) || starts_with(plain, "num") || strlen(plain) == 1 ||
           has_word(name, "n num nb nr number count cnt len length size sz bytes total max "
                          "capacity alloc allocated used rows cols columns width height depth "
                          "dim dims rank stride pitch") ||
           (*plain == 'n' &&
            !has_word(name, "name next new no node normal need needs native nano network")) ||
           ends_with(plain, "count") || ends_with(plain, "len") || ends_with(plain, "length") ||
           ends_with(plain, "size");
}

/* ---- Comments ---- */

/* If a line of a struct's comment starts the entry of a member, as `@name:` and `name ::` do, gives
 * the member's name. */
static const char *entry_name(const char *line)
{
    line += strspn(line, " \t/*!");
    bool marked = *line == '@';
    line += marked;
    size_t length = 0;
    while (is_name_character(line[length]))
        length++;
    const char *rest = line + length + strspn(line + length, " \t");
    return length && (marked ? *rest == ':' : starts_with(rest, "::")) ? copy_text(line, length)
                                                                       : NULL;
}

/* What the comment above a struct says of each member, by name. */
static Map entries_in(const char *comment)
{
    Map entries = {0};
    Text *entry = NULL;
    for (const char *line = comment; line && *line;) {
        size_t length = strcspn(line, "\n");
        const char *name = entry_name(line);
        size_t skipped = name ? strcspn(line, ":") : 0;
        if (name)
            map_put(&entries, name, entry = NEW(Text));
        else if (strspn(line, " \t\r/*") >= length)
            entry = NULL;
        if (entry)
            append(entry, "%.*s\n", (int)(length - skipped), line + skipped);
        line += length + (line[length] != 0);
    }
    return entries;
}

/* libclang misses a Doxygen comment that points back at a member from the line below it. */
static const char *comment_below(const Field *field)
{
    const char *text = strchr(source_at(field->where), ';');
    text = text ? text + 1 + strspn(text + 1, " \t\r\n") : "";
    const char *end = starts_with(text, "/**<") || starts_with(text, "/*!<")   ? strstr(text, "*/")
                      : starts_with(text, "///<") || starts_with(text, "//!<") ? strchr(text, '\n')
                                                                               : NULL;
    return end ? copy_text(text, (size_t)(end - text)) : "";
}

/* libclang gives the comment at the end of a line to every member that the line declares. */
static bool belongs_to_later_member(const Field *field)
{
    const char *text = source_at(field->where), *line = copy_text(text, strcspn(text, "\n"));
    const char *first = strchr(line, ';'), *second = first ? strchr(first + 1, ';') : NULL;
    const char *comment = strstr(line, copy_text(field->comment, strcspn(field->comment, "\n")));
    return second && comment > second;
}

static const char *comment_of(const Field *field, const Map *entries)
{
    const Text *entry = map_get(entries, field->name);
    if (field->comment && *field->comment && !belongs_to_later_member(field))
        return field->comment;
    return entry ? text_of(entry) : comment_below(field);
}

/* ---- The index ---- */

static void add_integer(Siblings *siblings, Sibling *integer)
{
    integer->readings = readings_of(&integer->name);
    integer->sounds_like_count = sounds_like_count(integer);
    push(&siblings->integers, integer);
    foreach (const Reading, reading, integer->readings)
        push(list_at(&siblings->by_subject, stem_of(reading->subject)), integer);
}

/* The members of a union are never valid together, so its integers count nothing in it. */
static void add_fields(Siblings *siblings, const Record *record, bool is_own)
{
    Map entries = entries_in(record->comment);
    Sibling *previous = NULL;
    foreach (const Field, field, record->fields) {
        const Record *inner = field->type->record;
        if (!*field->name && inner && !inner->is_union && !record->is_union)
            add_fields(siblings, inner, is_own);
        if (!*field->name || map_get(&siblings->by_name, field->name))
            continue;
        Sibling *sibling = NEW(Sibling);
        *sibling = (Sibling){.field = field, .name = split_name(field->name), .is_own = is_own};
        sibling->comment = comment_of(field, &entries);
        if (is_integer(sibling) && record->is_union)
            continue;
        map_put(&siblings->by_name, field->name, sibling);
        if (previous && !record->is_union) {
            previous->neighbours[1] = sibling;
            sibling->neighbours[0] = previous;
        }
        previous = sibling;
        if (is_integer(sibling))
            add_integer(siblings, sibling);
        else if (field->type->kind == TYPE_POINTER || may_be_flexible(record, field))
            push(&siblings->pointers, sibling);
    }
}

static void pair_by_name(Siblings *siblings, Sibling *pointer, const char *subject)
{
    foreach (Sibling, integer, *list_at(&siblings->by_subject, stem_of(subject)))
        foreach (const Reading, reading, integer->readings)
            if (measures(reading, pointer) && !contains(&integer->named_pointers, pointer)) {
                push(&integer->named_pointers, pointer);
                pointer->has_named_count = true;
            }
}

static void find_row_lengths(Siblings *siblings)
{
    foreach (const Field, field, siblings->record->fields) {
        Name name = split_name(field->name);
        if (is_dimension(field->type) && field->type->element->kind == TYPE_INTEGER &&
            has_word(&name, "n num nb len lens length lengths size sizes count counts"))
            push(&siblings->row_lengths, field);
    }
}

Siblings *siblings_in(const Program *program, const Table *table)
{
    Siblings *siblings = NEW(Siblings);
    *siblings = (Siblings){.program = program, .record = table->record};
    for (unsigned depth = 0; depth <= named_frame(table); depth++)
        add_fields(siblings, frame_at(table, depth)->record, depth == 0);
    foreach (Sibling, pointer, siblings->pointers) {
        push(list_at(&siblings->by_plain_name, pointer->name.plain), pointer);
        pair_by_name(siblings, pointer, pointer->name.plain);
        pair_by_name(siblings, pointer, pointer->name.whole);
        pair_by_name(siblings, pointer, without_container(pointer));
    }
    find_row_lengths(siblings);
    return siblings;
}
