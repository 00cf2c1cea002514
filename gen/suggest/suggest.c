/* --suggest prints a DC_FIELD line for each pointer without an annotation, for a person to confirm.
 * Each line gives its evidence, or else holds a blank that doesn't compile. Nothing else in dcgen
 * uses these guesses. */
#include "suggest.h"

#include "containers.h"
#include "counts.h"
#include "extents.h"

static const char *word_text(const Word *word)
{
    if (word->kind == WORD_COUNT)
        return format("DC_COUNT(%s)", join(word->value));
    return *word->written ? format("%s(%s)", word_name(word->kind), word->written)
                          : word_name(word->kind);
}

/* A DC_FIELD with an extent word replaces the member's annotation, so it repeats what is there. */
static void repeat_extents(const Member *member, Suggestion *suggestion)
{
    foreach (const Level, level, member->levels) {
        if (!level->word)
            continue;
        append(&suggestion->words, " %s", word_text(level->word));
        if (level->capacity)
            append(&suggestion->words, " %s", word_text(level->capacity->scoped.word));
        if (level->word->counted_by)
            append(&suggestion->evidence, "; counted_by");
    }
}

static void repeat_modifiers(const Member *member, Suggestion *suggestion)
{
    foreach (const Word, word, member->field->words)
        if (!is_extent(word->kind) && word->kind != WORD_CAPACITY && word->kind != WORD_RESERVE &&
            word->kind != WORD_WAS)
            append(&suggestion->words, " %s", word_text(word));
}

static void list_candidates(const Siblings *siblings, const Member *member, Text *evidence)
{
    enum { MOST = 6 };
    List names =
        candidates_for(siblings, map_get(&siblings->by_name, member->field->name), MOST + 1);
    append(evidence, "%s", names.count ? "; candidates: " : "; no candidates in this struct");
    for (size_t i = 0; i < names.count && i <= MOST; i++)
        append(evidence, "%s%s", i ? ", " : "", i < MOST ? (const char *)names.items[i] : "...");
}

static bool has_only_counted_by(const Member *member)
{
    const Level *first = level_at(member, 0);
    return first && first->word && first->word->counted_by && member->field->words.count == 1;
}

static bool holds_system_pointers(const Member *member)
{
    return member->table && member->table->has_system_pointers && !innermost_extent(member);
}

static bool lacks_extent(const Member *member)
{
    return member->unannotated || is_bare_function_pointer(member) || has_only_counted_by(member);
}

static const char *line_for(const Siblings *siblings, const Member *member, const char *subject)
{
    Suggestion suggestion = {0};
    if (member->must_stay)
        return format("DC_FIELD(%s, DC_HOST); /* %s; it can't be copied */\n", subject,
                      describe_type(member->field->type));
    if (holds_system_pointers(member))
        return format("DC_FIELD(%s, DC_RAW); /* %s; its pointers are the system's own */\n",
                      subject, describe_type(member->field->type));
    if (lacks_extent(member)) {
        repeat_extents(member, &suggestion);
        suggest_extents(siblings, member, &suggestion);
        if (is_bare_function_pointer(member)) {
            append(&suggestion.words, " DC_HOST");
            append(&suggestion.evidence, "; or DC_RAW for a device function");
        }
        repeat_modifiers(member, &suggestion);
    }
    if (suggestion.is_open)
        list_candidates(siblings, member, &suggestion.evidence);
    if (lacks_when(member)) {
        append(&suggestion.words, " DC_WHEN(%s)", blank_name(siblings->program, "TEST"));
        append(&suggestion.evidence, "; say when this member of the union is active");
    }
    return format("DC_FIELD(%s,%s); /* %s%s */\n", subject, text_of(&suggestion.words),
                  describe_type(member->field->type), text_of(&suggestion.evidence));
}

/* A container takes a word for each pointer level in it. No evidence is sought for those. */
static const char *line_for_container(const Program *program, const Member *member,
                                      const char *subject)
{
    Text words = {0};
    for (size_t level = words_needed_by(member->field->type); level--;)
        append(&words, " DC_COUNT(%s)", blank_name(program, "LENGTH"));
    return format("DC_FIELD(%s,%s); /* %s; for the pointers in it */\n", subject, text_of(&words),
                  describe_type(member->field->type));
}

/* The struct by which a DC_FIELD names the table's members, or NULL. */
static const Record *named_holder(const Table *table)
{
    while (!*table->name && table->outer)
        table = table->outer;
    return table->record && table->record->spelling ? table->record : NULL;
}

const char *emit_suggestions(const Model *model)
{
    Text lines = {0};
    Map done = {0};
    bool has_pointers = false;
    foreach (const Table, table, model->tables) {
        const Record *holder = named_holder(table);
        Siblings *siblings = NULL;
        has_pointers |= holds_pointer(table->type) || table->has_flexible;
        foreach (const Member, member, table->members) {
            const Member *declared = declared_member(member);
            const Record *around = named_holder(declared->owner);
            if (table->container && member->unannotated && around && !declared->owner->container) {
                const char *subject = format("%s, %s", around->spelling, declared->path);
                if (first_time(&done, subject))
                    append(&lines, "%s", line_for_container(model->program, declared, subject));
            }
            if (!holder || table->container || !*member->field->name || is_system_private(member) ||
                (!lacks_extent(member) && !lacks_when(member) && !holds_system_pointers(member) &&
                 !member->must_stay))
                continue;
            const char *subject = format("%s, %s", holder->spelling, member->path);
            if (!first_time(&done, subject))
                continue;
            if (!siblings) {
                siblings = siblings_in(model->program, table);
                find_uncounted(siblings);
            }
            append(&lines, "%s", line_for(siblings, member, subject));
        }
    }
    if (lines.length)
        return format(
            "/* Drafted from names, types and comments. Check each line, and replace each "
            "LENGTH and TEST. */\n%s",
            lines.bytes);
    return has_pointers ? "/* Every pointer has an annotation. */\n"
                        : "/* No struct with a pointer was found. --type can name one. */\n";
}
