/* Guesses the count that was meant, from the integers in the pointer's struct, in those that it
 * holds by value, and in those on the way to it. */
#include "auditor.h"

enum { MOST_NUMBERS = 48, MOST_FRAMES = 4, LONGEST_ARRAY = 8, MOST_GUESSES = 6, NAME_BYTES = 96 };

typedef struct {
    uint64_t value;
    char name[NAME_BYTES];
} number;

typedef struct {
    number numbers[MOST_NUMBERS];
    size_t count, guesses;
    uint64_t wanted;
    bool is_distinct; /* no number is a factor twice */
    char *text;
} search;

/* 0 and 1 would fit into any product, or none. A negative number reads as a large one. */
static void add_number(search *s, const char *at, size_t size, const char *name)
{
    uint64_t value = 0;
    memcpy(&value, at, dci_min(size, sizeof value));
    if (value < 2 || s->wanted % value || s->count == MOST_NUMBERS)
        return;
    s->numbers[s->count].value = value;
    (void)snprintf(s->numbers[s->count++].name, NAME_BYTES, "%.*s", NAME_BYTES - 1, name);
}

/* `skipped` is the member that the search has come up from, or NULL. */
static void add_members(search *s, const dci_type *type, const char *at, const char *prefix,
                        const dci_member *skipped)
{
    for (const dci_member *m = type->members; m < type->members + type->member_count; m++) {
        if (m == skipped || !m->type || !m->size || !dci_is_by_value(m) || m->level_count > 1)
            continue;
        char name[DCI_NAME_BYTES] = "";
        const size_t length = m->level_count ? m->levels->length : 1;
        if (m->type->kind == DC_KIND_STRUCT && !m->type->container && !m->level_count) {
            dci_append_text(name, "%s%s%s", prefix, m->name, *m->name ? "." : "");
            add_members(s, m->type, at + m->offset, name, NULL);
        }
        for (size_t i = 0; dci_is_integer(m->type) && length <= LONGEST_ARRAY && i < length; i++) {
            *name = '\0';
            dci_append_text(name, "%s%s", prefix, m->name);
            if (m->level_count)
                dci_append_text(name, "[%zu]", i);
            add_number(s, at + m->offset + i * m->type->size, m->type->size, name);
        }
    }
}

/* Tries each product of `factors` more numbers, from number `first` on. */
static void add_guesses(search *s, uint64_t rest, unsigned factors, size_t first,
                        const char *so_far)
{
    if (!factors && rest == 1 && s->guesses < MOST_GUESSES)
        dci_append_text(s->text, "%s%s", s->guesses++ ? ", or " : "", so_far);
    for (size_t i = first; factors && i < s->count; i++) {
        if (rest % s->numbers[i].value)
            continue;
        char product[DCI_NAME_BYTES] = "";
        dci_append_text(product, "%s%s%s", so_far, *so_far ? " * " : "", s->numbers[i].name);
        add_guesses(s, rest / s->numbers[i].value, factors - 1, i + s->is_distinct, product);
    }
}

/* Different members come before a square, and three or four of them only if fewer don't fit. */
static void guess(search *s, uint64_t wanted, const char *so_far)
{
    for (int round = 0; round < 2 && !s->guesses; round++) {
        s->is_distinct = round == 0;
        for (unsigned factors = 1; factors <= 2 || (factors <= 4 && !s->guesses); factors++)
            add_guesses(s, wanted, factors, 0, so_far);
    }
}

void dci_spell_fitting_counts(const dci_path *path, uint64_t count, bool counts_bytes,
                              char text[DCI_NAME_BYTES])
{
    search s = {.wanted = count, .text = text};
    *text = '\0';
    /* The nearest struct that has an answer is the likeliest. */
    for (size_t frames = 0; frames < MOST_FRAMES && path && path->frame && !s.guesses;
         path = path->frame->via) {
        const dci_type *type = path->frame->shape->type;
        if (type->container)
            continue;
        char prefix[DCI_NAME_BYTES] = "";
        if (frames++ && *type->name)
            dci_append_text(prefix, "%s.", type->name);
        add_members(&s, type, path->frame->view, prefix, path->field->member);
        guess(&s, count, "");
    }
    static const char *const sizes[] = {"2", "4", "8"};
    for (unsigned i = 0; counts_bytes && !s.guesses && i < sizeof sizes / sizeof *sizes; i++)
        if (count % (2u << i) == 0)
            guess(&s, count / (2u << i), sizes[i]);
}
