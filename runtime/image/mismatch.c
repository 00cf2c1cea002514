/* Finds the member in which two schemas differ. A change also moves and grows all that lies
 * after and around it, so a mere difference of place is reported only if there is no other. */
#include "base/error.h"
#include "base/table.h"
#include "listing.h"

#include <inttypes.h>

enum { TEXT_BYTES = 280 };
enum { STORED, WANTED, SIDES };
typedef enum { SAME, MOVED, CHANGED } difference;

/* Two types that stand in the same place. */
typedef struct {
    const dci_listed_type *types[SIDES];
    size_t holder; /* the pair whose member leads here */
    const char *member;
} pair;

typedef struct {
    const dci_listing *listings[SIDES];
    dci_vector pairs;
    dci_table seen;
    difference worst;
    size_t pair, member; /* where the worst is first met; SIZE_MAX for the type itself */
} comparison;

static const pair *pair_at(const comparison *c, size_t index)
{
    return (const pair *)c->pairs.data + index;
}

static const dci_listed_member *member_at(const dci_listed_type *type, size_t index)
{
    return index < type->member_count ? &type->members[index] : NULL;
}

static bool are_namesakes(const dci_listed_type *a, const dci_listed_type *b)
{
    return strcmp(a->kind, b->kind) == 0 && strcmp(a->name, b->name) == 0;
}

static bool add_pair(comparison *c, pair p)
{
    uint64_t *seen =
        dci_table_place(&c->seen, DCI_KEY((uintptr_t)p.types[STORED], (uintptr_t)p.types[WANTED]));
    return seen && ((*seen)++ || dci_vector_append(&c->pairs, &p, 1, sizeof p));
}

static void note(comparison *c, difference found, size_t index, size_t member)
{
    /* A member says more than the size of its type. */
    if (found > c->worst || (found && c->member == SIZE_MAX && member != SIZE_MAX)) {
        c->worst = found;
        c->pair = index;
        c->member = member;
    }
}

static const dci_listed_type *type_of(const comparison *c, int side, const dci_listed_member *m)
{
    return m->type == DCI_NO_TYPE ? NULL : &c->listings[side]->types[m->type];
}

static difference compare_members(const comparison *c, const dci_listed_member *stored,
                                  const dci_listed_member *wanted)
{
    if (!stored || !wanted || strcmp(stored->name, wanted->name) != 0 ||
        strcmp(stored->words, wanted->words) != 0)
        return CHANGED;
    const dci_listed_type *a = type_of(c, STORED, stored), *b = type_of(c, WANTED, wanted);
    if (a && b ? !are_namesakes(a, b) : a != b)
        return CHANGED;
    return stored->offset != wanted->offset || stored->size != wanted->size ? MOVED : SAME;
}

static bool compare_pair(comparison *c, size_t index)
{
    const dci_listed_type *a = pair_at(c, index)->types[STORED];
    const dci_listed_type *b = pair_at(c, index)->types[WANTED];
    for (size_t i = 0; i < dci_max(a->member_count, b->member_count); i++) {
        const dci_listed_member *stored = member_at(a, i), *wanted = member_at(b, i);
        note(c, compare_members(c, stored, wanted), index, i);
        if (c->worst == CHANGED || !stored || !wanted)
            return true;
        pair inner = {
            {type_of(c, STORED, stored), type_of(c, WANTED, wanted)}, index, wanted->name};
        if (inner.types[WANTED] && !add_pair(c, inner))
            return false;
    }
    note(c, a->size != b->size || a->align != b->align ? MOVED : SAME, index, SIZE_MAX);
    return true;
}

static void append_name(char path[TEXT_BYTES], const char *name)
{
    size_t used = strlen(path);
    (void)snprintf(path + used, TEXT_BYTES - used, "%s%s", used && *name ? "." : "", name);
}

/* A type without a name goes by the member that holds it. */
static void spell_type(const comparison *c, size_t index, char path[TEXT_BYTES])
{
    enum { DEEPEST = 16 };
    const char *members[DEEPEST];
    size_t depth = 0;
    const pair *p = pair_at(c, index);
    for (; p != pair_at(c, 0) && !*p->types[WANTED]->name && depth < DEEPEST;
         p = pair_at(c, p->holder))
        members[depth++] = p->member;
    append_name(path, p->types[WANTED]->name);
    while (depth)
        append_name(path, members[--depth]);
}

static void spell_side(const comparison *c, int side, char text[TEXT_BYTES])
{
    const dci_listed_type *type = pair_at(c, c->pair)->types[side];
    const dci_listed_member *m = member_at(type, c->member);
    if (c->member == SIZE_MAX) {
        (void)snprintf(text, TEXT_BYTES, "%" PRIu64 " bytes, aligned to %" PRIu64, type->size,
                       type->align);
    } else if (!m) {
        (void)snprintf(text, TEXT_BYTES, "no such member");
    } else {
        const char *of = dci_listed_name(c->listings[side], m->type);
        (void)snprintf(text, TEXT_BYTES, "`%s%s%s%s%s` at offset %" PRIu64, of,
                       *of && *m->name ? " " : "", m->name, *m->words ? " " : "", m->words,
                       m->offset);
    }
}

static size_t count_named(const dci_listed_type *type, const char *name)
{
    size_t count = 0;
    for (size_t i = 0; i < type->member_count; i++)
        count += strcmp(type->members[i].name, name) == 0;
    return count;
}

/* The one that was removed, or else the program's. */
static const char *culprit(const comparison *c)
{
    const dci_listed_type *a = pair_at(c, c->pair)->types[STORED];
    const dci_listed_type *b = pair_at(c, c->pair)->types[WANTED];
    const dci_listed_member *stored = member_at(a, c->member), *wanted = member_at(b, c->member);
    if (stored && (!wanted || (count_named(a, wanted->name) >= count_named(b, wanted->name) &&
                               count_named(a, stored->name) > count_named(b, stored->name))))
        return stored->name;
    return wanted ? wanted->name : "";
}

static dc_status explain(comparison *c, const char *image)
{
    if (!add_pair(c, (pair){{c->listings[STORED]->types, c->listings[WANTED]->types}, 0, ""}))
        return DCI_NO_MEMORY();
    for (size_t i = 0; i < c->pairs.count && c->worst != CHANGED; i++)
        if (!compare_pair(c, i))
            return DCI_NO_MEMORY();
    if (c->worst == SAME)
        return DCI_FAIL(DC_ERR_FORMAT, "%s is damaged: its schema is not canonical", image);
    char path[TEXT_BYTES] = "", stored[TEXT_BYTES], wanted[TEXT_BYTES];
    spell_type(c, c->pair, path);
    append_name(path, culprit(c));
    spell_side(c, STORED, stored);
    spell_side(c, WANTED, wanted);
    return DCI_FAIL(DC_ERR_SCHEMA, "%s differs: %s has %s, but this program has %s", path, image,
                    stored, wanted);
}

static void spell_root(const dci_listing *listing, char text[TEXT_BYTES])
{
    if (listing->type_count)
        (void)snprintf(text, TEXT_BYTES, "%s %s", listing->types->kind, listing->types->name);
    else
        (void)snprintf(text, TEXT_BYTES, "a DC_ARRAY");
}

dc_status dci_explain_mismatch(const dci_listing *stored, const dci_listing *wanted,
                               const char *image)
{
    if (!stored->type_count || !wanted->type_count ||
        !are_namesakes(stored->types, wanted->types)) {
        char held[TEXT_BYTES], asked[TEXT_BYTES];
        spell_root(stored, held);
        spell_root(wanted, asked);
        return DCI_FAIL(DC_ERR_SCHEMA, "%s holds %s, not %s", image, held, asked);
    }
    comparison c = {.listings = {stored, wanted}};
    dc_status status = explain(&c, image);
    dci_vector_free(&c.pairs);
    dci_table_free(&c.seen);
    return status;
}
