/* Checks each DC_FIELD, DC_DEFAULT and DC_BITWISE line, and attaches the first two kinds to their
 * struct. Lines for one member are merged. */
#include "directives.h"

#include "refusals.h"

static bool check_path(const Program *program, const Directive *directive)
{
    const Word *head = directive->head;
    const Type *type = directive->type;
    const char *label = describe_type(type);
    foreach (const char, step, head->path) {
        Location where = locate_name(head->where, step);
        type = without_arrays(type);
        if (was_skipped(program, type->record, step))
            return false;
        if (*step == '[') {
            error(head->where, "%s: a DC_FIELD holds for every element; drop the subscript", label);
        } else if (type->kind == TYPE_POINTER) {
            error(where,
                  "%s is a pointer, and a path can't go through one; write a DC_FIELD on the type "
                  "that it leads to",
                  label);
        } else if (!type->record) {
            error(where, "%s is no struct or union, so it has no member '%s'", label, step);
        } else if (!find_field(type->record, step, NULL)) {
            List names = {0};
            list_field_names(type->record, &names);
            error(where, "DC_FIELD: %s has no member '%s'%s", label, step,
                  offer_names(step, &names));
        } else {
            type = find_field(type->record, step, NULL)->type;
            label = format("%s.%s", label, step);
            continue;
        }
        return false;
    }
    return true;
}

static const char *subject_of(const Directive *directive)
{
    const char *path = path_text(&directive->head->path);
    return format("%s%s%s", describe_type(directive->type), *path ? "." : "", path);
}

static const char *words_text(const Directive *directive)
{
    Text text = {0};
    foreach (const Word, word, directive->words)
        append(&text, "%s(%s)", word_name(word->kind), word->written);
    return text_of(&text);
}

/* Says whether there is an earlier directive for the same member. An identical one is dropped,
 * since two headers may hold the same line. Different ones are merged, unless both have extent
 * words. */
static bool merge_with_earlier(Map *lines, Directive *directive)
{
    const char *key = format("%p %s", (void *)directive->type->record, subject_of(directive));
    Directive *earlier = map_get(lines, key);
    if (!earlier) {
        map_put(lines, key, directive);
        return false;
    }
    /* A line on one instance wins over that on its template, which comes later. */
    if (directive->on_template && !earlier->on_template && has_extent(&earlier->words))
        return true;
    earlier->in_input |= directive->in_input;
    if (equal(words_text(earlier), words_text(directive)))
        return true;
    if (has_extent(&earlier->words) && has_extent(&directive->words)) {
        error(directive->head->where, "%s has a %s already; keep one of the two",
              subject_of(directive), word_name(directive->head->kind));
        note(earlier->head->where, "the other is here");
        return true;
    }
    foreach (const Word, word, directive->words)
        push(&earlier->words, word);
    return true;
}

/* Notes an integer that the directive makes a pointer, so that holds_pointer knows of it. */
static void mark_integer_pointer(const Directive *directive)
{
    const Record *record = NULL;
    const Type *type = directive->type;
    Field *field = NULL;
    foreach (const char, step, directive->head->path) {
        record = without_arrays(type)->record;
        field = (Field *)find_field(record, step, NULL);
        type = field->type;
    }
    if (field)
        field->made_pointer |=
            words_make_pointer(type, &directive->words, may_be_flexible(record, field));
}

static void attach(Map *lines, Directive *directive)
{
    mark_integer_pointer(directive);
    if (!merge_with_earlier(lines, directive))
        push(&directive->type->record->directives, directive);
}

void attach_directives(const Program *program)
{
    Map lines = {0};
    foreach (Directive, directive, program->directives) {
        const Word *head = directive->head;
        const char *name = word_name(head->kind), *type = describe_type(directive->type);
        Record *record = directive->type->record;
        if ((record && record->invalid) || head->kind == WORD_GENERATE ||
            (directive->on_template && record && record->refusal))
            continue;
        if (head->problem)
            error(head->where, "%s", head->problem);
        else if (!record && head->kind == WORD_BITWISE)
            error(head->where, "DC_BITWISE needs a class or a template, not '%s'; remove it", type);
        else if (!record)
            error(head->where,
                  "%s needs a struct or union, not '%s'; annotate a pointer through a typedef",
                  name, type);
        else if (!record->complete)
            error(head->where,
                  "%s: '%s' is incomplete; check its spelling, and include the header that defines "
                  "it",
                  name, type);
        else if (record->refusal)
            error(head->where, "%s", explain_refusal(directive->type, NULL, false));
        else if (head->kind == WORD_BITWISE)
            continue;
        else if (record->described.count && record->container != CONTAINER_SPAN)
            error(head->where,
                  "'%s' takes no %s; put the words on a member or a typedef of that type", type,
                  name);
        else if (!directive->words.count ||
                 (head->kind == WORD_DEFAULT && !has_extent(&directive->words)))
            error(head->where, "%s: this %s says nothing; give it an extent word, such as DC_HOST",
                  subject_of(directive), name);
        else if (check_path(program, directive))
            attach(&lines, directive);
    }
}
