/* The outermost pointer of a member may have a count or be part of a range. Failing that, and on
 * the inner levels, it is a string or a single struct if its name and type say so and nothing says
 * otherwise. All else is left open. */
#include "extents.h"

#include "comments.h"
#include "counts.h"
#include "targets.h"

#include <string.h>

typedef struct {
    const Siblings *siblings;
    const Sibling *pointer;
    Suggestion *out;
} Subject;

const char *blank_name(const Program *program, const char *name)
{
    while (map_get(&program->macros, name) || map_get(&program->names, name) ||
           map_get(&program->field_names, name))
        name = format("%s_", name);
    return name;
}

static void add(const Subject *subject, const char *word, const char *evidence)
{
    append(&subject->out->words, " %s", word);
    if (evidence)
        append(&subject->out->evidence, "; %s", evidence);
}

static void leave_open(const Subject *subject, const Type *type, const char *hint)
{
    add(subject,
        format("%s(%s)", type->element->kind == TYPE_VOID ? "DC_BYTES" : "DC_COUNT",
               blank_name(subject->siblings->program, "LENGTH")),
        hint);
    subject->out->is_open = true;
}

/* ---- Ranges ---- */

static const Sibling *partner(const Subject *subject, const char *prefix, const char *words)
{
    return pointer_like(subject->siblings, subject->pointer, prefix, words);
}

/* Handles one of `begin`, `end` and a cursor between them, and says whether it did. */
static bool add_range(const Subject *subject, const Type *type)
{
    static const char starts[] = "begin start",
                      cursors[] = "top cur current cursor pos ptr pointer";
    const Sibling *pointer = subject->pointer;
    const Name *name = &pointer->name;
    if (type->kind != TYPE_POINTER || type->element->kind == TYPE_VOID ||
        is_list_node(type->element) || subject->siblings->record->is_union)
        return false;
    bool has_role =
        ends_in_word(name, starts) || ends_in_word(name, cursors) || ends_in_word(name, "end");
    const char *prefix = join_words(name, 0, name->words.count - has_role);
    const Sibling *end = partner(subject, prefix, "end"),
                  *begin = end ? partner(subject, prefix, starts) : NULL;
    /* The `start` and `end` of an edge or a line are two structs. */
    if (begin && type->element->record && !ends_in_word(&begin->name, "begin") &&
        !partner(subject, prefix, cursors))
        return false;
    begin = begin || !end ? begin : partner(subject, prefix, "");
    if (!begin || (pointer != begin && !has_role))
        return false;
    const char *first = begin->field->name, *past = end->field->name;
    if (pointer != begin)
        add(subject, "DC_REF", format("it points into the range from %s to %s", first, past));
    else if (holds_pointer(type->element) &&
             (partner(subject, prefix, cursors) || (*prefix && partner(subject, "", "end"))))
        leave_open(subject, type,
                   format("the range ends at %s, but not all of it may be in use", past));
    else
        add(subject, format("DC_COUNT(%s - %s)", past, first),
            format("the range ends at %s", past));
    return true;
}

/* ---- Counts ---- */

static const char *product_of(const List *dimensions, size_t first)
{
    List factors = {0};
    for (size_t i = first; i < dimensions->count; i++)
        if (!equal(dimensions->items[i], "1"))
            push(&factors, dimensions->items[i]);
    Text text = {0};
    foreach (const char, factor, factors)
        append(&text, factors.count > 1 && strpbrk(factor, "+-/") ? "%s(%s)" : "%s%s",
               text.length ? " * " : "", factor);
    return text.length ? text.bytes : "1";
}

/* Gives the first dimension that is still without a word. */
static const Type *add_count(const Subject *subject, const Type *type, const Count *count)
{
    const List *dimensions = &count->dimensions;
    const Type *element = type->element;
    if (count->in_bytes && element->size > 1 &&
        (type->kind == TYPE_ARRAY || holds_pointer(element))) {
        add(subject,
            format("DC_COUNT((%s) / sizeof *%s)", product_of(dimensions, 0),
                   subject->pointer->field->name),
            format("%s, and is in bytes", count->evidence));
    } else if (count->in_bytes) {
        add(subject, format("DC_BYTES(%s)", product_of(dimensions, 0)), count->evidence);
    } else if (dimensions->count > 1 && is_dimension(element)) {
        size_t used = 0;
        for (; used < dimensions->count && is_dimension(type); type = type->element, used++)
            if (!used || type->kind == TYPE_POINTER)
                add(subject,
                    format("DC_COUNT(%s)", is_dimension(type->element)
                                               ? (const char *)dimensions->items[used]
                                               : product_of(dimensions, used)),
                    used ? NULL : count->evidence);
        return type;
    } else {
        add(subject, format("DC_COUNT(%s)", product_of(dimensions, 0)), count->evidence);
    }
    return element;
}

/* ---- Without a count ---- */

static bool is_character(const Type *type)
{
    return equal(type->name, "char") || equal(type->spelling, "wchar_t");
}

static bool has_any_count(const Siblings *siblings)
{
    foreach (const Sibling, integer, siblings->integers)
        if (integer->sounds_like_count && !integer->named_pointers.count)
            return true;
    return false;
}

/* Among parallel arrays of numbers, a `char *` is often one more of them, of flags. */
static bool has_arrays_of_numbers(const Siblings *siblings)
{
    foreach (const Sibling, other, siblings->pointers) {
        const Type *element = other->field->type->element;
        if ((element->kind == TYPE_FLOAT || element->kind == TYPE_INTEGER) && element->size > 1)
            return true;
    }
    return false;
}

/* Why a pointer without a count is a string, or NULL. */
static const char *string_evidence(const Subject *subject, const Type *element)
{
    const Sibling *pointer = subject->pointer;
    bool is_char = is_character(element);
    if (!is_char && (element->kind != TYPE_INTEGER || !among(element->name, "u8 i8")))
        return NULL;
    if (is_named_as_string(pointer) &&
        !comment_says(pointer, "array,not null terminated,not nul terminated,not terminated,") &&
        (is_char ||
         (ends_with(pointer->name.plain, "name") && !may_be_counted(subject->siblings, pointer))))
        return "its name is that of a string";
    if (is_char && comment_says(pointer, "comma separated,colon separated,"))
        return "its comment describes a string";
    if (!is_char || is_said_to_be_array(pointer) || is_named_as_position(pointer) ||
        may_be_counted(subject->siblings, pointer))
        return NULL;
    if (comment_says(pointer, "string,name,"))
        return "its comment calls it a string or a name";
    if (ends_in_word(&pointer->name, "value") && !has_any_count(subject->siblings))
        return "characters, and nothing here counts them";
    if (is_named_as_storage(pointer) || is_plural(&pointer->name) ||
        strlen(pointer->name.plain) < 2 ||
        has_word(&pointer->name,
                 "is has flag mark visited used seen owner private priv opaque internal reserved"))
        return NULL;
    return element->constant || !has_arrays_of_numbers(subject->siblings)
               ? "characters, and nothing here counts them"
               : NULL;
}

/* A link that a larger struct embeds holds nothing else. */
static bool is_intrusive(const Type *element)
{
    foreach (const Field, field, element->record->fields) {
        const Type *type = field->type;
        while (is_dimension(type))
            type = type->element;
        if (type->record != element->record)
            return false;
    }
    return element->record->fields.count;
}

/* Why a pointer without a count leads to one struct, or NULL. */
static const char *single_evidence(const Subject *subject, const Type *element)
{
    const Sibling *pointer = subject->pointer;
    if (is_named_as_link(pointer))
        return "its name is that of a link";
    if (comment_says(pointer, "array,arrays,"))
        return NULL;
    if (is_list_node(element) && !may_be_counted(subject->siblings, pointer))
        return "it leads to a node of a linked list";
    if (suggests_array(pointer) || is_named_as_position(pointer) ||
        may_be_counted(subject->siblings, pointer) ||
        (is_said_to_be_array(pointer) &&
         !(is_named_for_its_type(pointer) && holds_pointer(element))))
        return NULL;
    /* Small structs of numbers, such as points and colours, mostly come in arrays. */
    if (!holds_pointer(element) && has_any_count(subject->siblings) && element->size <= 32)
        return NULL;
    return "a singular name, and nothing here counts it";
}

static void add_uncounted(const Subject *subject, const Type *type)
{
    const Type *element = type->element;
    const char *evidence = NULL;
    if (type->kind == TYPE_ARRAY)
        leave_open(subject, type, NULL);
    else if (element->kind == TYPE_POINTER && is_said_to_be_terminated(subject->pointer) &&
             comment_says(subject->pointer,
                          "terminated array,terminated list,terminated by,terminated with,"))
        add(subject, "DC_UNTIL(dc_it == NULL)", "its comment says that NULL ends it");
    else if (element->record && is_intrusive(element))
        leave_open(subject, type, "a link that lies inside another struct takes DC_INSIDE");
    else if (element->record && (evidence = single_evidence(subject, element)))
        add(subject, "DC_ONE", evidence);
    else if ((evidence = string_evidence(subject, element)))
        add(subject, "DC_STRING", evidence);
    else
        leave_open(subject, type,
                   element->record         ? "or DC_ONE"
                   : is_character(element) ? "or DC_STRING"
                                           : NULL);
}

/* Gives the first dimension that is still without a word. */
static const Type *add_outermost(const Subject *subject, const Type *type)
{
    const Sibling *pointer = subject->pointer;
    const Type *element = type->element;
    if (type->kind == TYPE_POINTER && (is_character(element) || equal(element->name, "u8")) &&
        is_said_to_be_terminated(pointer) && !comment_says(pointer, "strings,")) {
        add(subject, "DC_STRING", "its comment says that a zero ends it");
        return element;
    }
    if (add_range(subject, type))
        return ends_with(subject->out->words.bytes, "DC_REF") ? NULL : element;
    Count count = find_count(subject->siblings, pointer);
    if (count.dimensions.count)
        return add_count(subject, type, &count);
    if (count.evidence)
        leave_open(subject, type, count.evidence);
    else if (element->kind == TYPE_VOID && is_named_as_opaque(pointer))
        add(subject, "DC_HOST", "its name is that of something opaque");
    else
        add_uncounted(subject, type);
    return element;
}

static bool may_have_row_lengths(const Siblings *siblings, const Sibling *pointer)
{
    if (ends_in_word(&pointer->name, "name names"))
        return false;
    foreach (const Field, field, siblings->row_lengths)
        if (field->type->kind == pointer->field->type->kind)
            return true;
    return false;
}

/* A pointer that is an element of an array. */
static void add_inner(const Subject *subject, const Type *type)
{
    const Type *element = type->element;
    const Sibling *pointer = subject->pointer;
    bool is_clear = type->kind == TYPE_POINTER &&
                    !may_have_row_lengths(subject->siblings, pointer) &&
                    !has_word(&pointer->name, "rows grid matrix data cells pixels buffers planes");
    if (is_clear && is_character(element) &&
        (is_plural(&pointer->name) || has_word(&pointer->name, "name") || element->constant ||
         !subject->out->is_open || is_named_as_string(pointer)))
        add(subject, "DC_STRING", "each element is taken for a string");
    else if (is_clear && element->record && !is_intrusive(element) &&
             (holds_pointer(element) || (subject->out->words.length && !subject->out->is_open)))
        add(subject, "DC_ONE", "each element is taken for one struct");
    else
        leave_open(subject, type, NULL);
}

void suggest_extents(const Siblings *siblings, const Member *member, Suggestion *suggestion)
{
    const Subject subject = {siblings, map_get(&siblings->by_name, member->field->name),
                             suggestion};
    for (const Type *type = member->unannotated; type && is_dimension(type);) {
        const Type *element = without_arrays(type->element);
        if (type->kind == TYPE_ARRAY && type->length >= 0) {
            type = type->element;
        } else if (type->kind == TYPE_POINTER && !is_worth_following(element)) {
            add(&subject, "DC_HOST",
                element->kind == TYPE_FUNCTION ? "a function"
                : element->align               ? "its target can't be copied"
                                               : "the headers don't define its target");
            return;
        } else if (type == member->field->type) {
            type = add_outermost(&subject, type);
        } else {
            add_inner(&subject, type);
            type = type->element;
        }
    }
}
