/* Generated tables have an expression's canonical text, and not its tree. So the text is read once
 * from left to right, each name is looked up as C would, and the text is written anew with the
 * stored names. If that is the stored text, and names nothing but members whose values are kept,
 * the expression gives what it gave when the image was saved. */
#include "names.h"

#include <ctype.h>

/* In place of an origin. */
enum { NEW_MEMBER = 1, SEVERAL_ORIGINS = 2 };
enum { MOST_BRACKETS = 64 };

static void note(dci_names *names, const void *to, uint64_t origin)
{
    uint64_t *known = dci_table_place(&names->origins, DCI_KEY((uintptr_t)to));
    names->has_no_memory |= !known;
    if (known && *known != NEW_MEMBER)
        *known = !*known || origin == NEW_MEMBER || origin == *known ? origin : SEVERAL_ORIGINS;
}

void dci_note_member(dci_names *names, const dci_member *from, const dci_member *to)
{
    note(names, to, from ? (uintptr_t)from : NEW_MEMBER);
}

void dci_note_type(dci_names *names, const dci_type *from, const dci_type *to)
{
    if (!dci_table_get(&names->origins, DCI_KEY((uintptr_t)to)))
        names->has_no_memory |= !DCI_PUSH(&names->types, to);
    note(names, to, (uintptr_t)from);
}

void dci_names_free(dci_names *names)
{
    dci_table_free(&names->origins);
    DCI_FREE(&names->types);
    DCI_FREE(&names->text);
}

typedef struct {
    const char *start;
    size_t length;
} word;

static bool is(word w, const char *name)
{
    return strncmp(w.start, name, w.length) == 0 && !name[w.length];
}

static const dci_member *find_member(const dci_type *type, word name)
{
    for (size_t i = 0; type && i < type->member_count; i++) {
        const dci_member *member = &type->members[i];
        const dci_member *found = *member->name         ? (is(name, member->name) ? member : NULL)
                                  : member->level_count ? NULL
                                                        : find_member(member->type, name);
        if (found)
            return found;
    }
    return NULL;
}

typedef struct {
    dci_names *names;
    const dci_name_scope *scope;
    const dci_member *owner;
    const char *text;
    const dci_type *operand; /* the innermost type of what was named last */
    bool is_after_up;        /* so the next name is a type's */
    dci_drift *drift;
} reader;

static void put(reader *r, const char *text, size_t length)
{
    r->names->has_no_memory |= !DCI_APPEND(&r->names->text, text, length);
}

static const char *read_type_name(reader *r, word w)
{
    DCI_EACH (type, &r->names->types) {
        uint64_t origin = dci_table_get(&r->names->origins, DCI_KEY((uintptr_t)*type));
        if (is(w, (*type)->name)) {
            r->operand = *type;
            return origin > SEVERAL_ORIGINS ? ((const dci_type *)origin)->name : NULL;
        }
    }
    return NULL;
}

/* Such a member loads as zeros, whatever an expression saw in it when the image was saved. */
static bool is_absent_from_images(const dci_member *member)
{
    return member->flags & (DC_MEMBER_SCRATCH | DC_MEMBER_LEFT_BEHIND) ||
           (member->level_count && member->levels[member->level_count - 1].word == DC_WORD_HOST);
}

static const char *read_member_name(reader *r, word w)
{
    bool is_qualified = w.start > r->text && (w.start[-1] == '.' || w.start[-1] == '>');
    const dci_member *member = is_qualified ? find_member(r->operand, w) : NULL;
    for (const dci_name_scope *s = r->scope; s && !member && !is_qualified; s = s->outer)
        member = find_member(s->type, w);
    r->operand = member ? member->type : NULL;
    uint64_t origin = member ? dci_table_get(&r->names->origins, DCI_KEY((uintptr_t)member)) : 0;
    if (origin == NEW_MEMBER && !r->drift->new_member)
        r->drift->new_member = member->name;
    if (origin <= SEVERAL_ORIGINS)
        return NULL;
    r->drift->may_differ |= is_absent_from_images(member);
    /* The same value may make another sum in another type, as in `n / 2` or `n == -1`. */
    const dci_member *from = (const dci_member *)origin;
    if (member->type && from->type && member->type->kind == DC_KIND_SCALAR && !is(w, r->text))
        r->drift->may_differ |= strcmp(member->type->name, from->type->name) != 0;
    return from->name;
}

static void read_name(reader *r, word w)
{
    const char *stored = NULL;
    bool is_known = true;
    if (r->is_after_up)
        is_known = (stored = read_type_name(r, w));
    else if (is(w, "dc_it"))
        r->operand = r->owner->type;
    else if (is(w, "dc_self"))
        r->operand = r->scope->type;
    else if (!is(w, "DC_UP") && !is(w, "dc_i") && !is(w, "dc_j") && !is(w, "dc_k") &&
             !is(w, "dc_l"))
        is_known = (stored = read_member_name(r, w));
    r->is_after_up = is(w, "DC_UP");
    /* Any other name is a global, a function or the context, which the image does not hold. */
    r->drift->may_differ |= !is_known;
    put(r, stored ? stored : w.start, stored ? strlen(stored) : w.length);
}

static bool is_name_character(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (unsigned char)c > '~';
}

static void rewrite(reader *r)
{
    const dci_type *subscripted[MOST_BRACKETS];
    size_t depth = 0;
    for (const char *at = r->text, *end; *at; at = end) {
        for (end = at; is_name_character(*end);)
            end++;
        if (end > at && !isdigit((unsigned char)*at)) {
            read_name(r, (word){at, (size_t)(end - at)});
            continue;
        }
        end = end > at ? end : *at == '"' || *at == '\'' ? dci_skip_literal(at) : at + 1;
        put(r, at, (size_t)(end - at));
        if (*at == '[' && depth++ < MOST_BRACKETS)
            subscripted[depth - 1] = r->operand;
        else if (*at == ']' && depth)
            r->operand = --depth < MOST_BRACKETS ? subscripted[depth] : NULL;
    }
    put(r, "", 1);
}

void dci_compare_expressions(dci_names *names, const dci_name_scope *scope,
                             const dci_member *member, const dci_expression *from,
                             const dci_expression *to, dci_drift *drift)
{
    names->text.count = 0;
    if (to)
        rewrite(&(reader){
            .names = names, .scope = scope, .owner = member, .text = to->text, .drift = drift});
    drift->is_rewritten |= from && to && !names->has_no_memory
                               ? strcmp(from->text, names->text.data) != 0
                               : !from != !to;
    drift->may_differ |= drift->is_rewritten;
}
