/* Matches the members of a stored struct or union with the program's. As in C, the members of an
 * unnamed struct count as those of the one around it, so they may move in and out of it. */
#include "planner.h"

#include "base/error.h"
#include "walk/guide.h"

typedef struct {
    const dci_member *member;
    uint64_t at;
    const dci_member *partner; /* on the other side, or NULL */
    uint64_t partner_at;
} entry;
typedef DCI_ARRAY_OF(entry) entries;

typedef struct {
    dci_planner *planner;
    dci_plan *plan;
    const char *name;
    dci_name_scope *scope;
    entries stored, wanted;
    size_t budget; /* of stored members; a forged schema could have unnamed structs multiply */
    bool has_dropped, has_added;
} matcher;

static bool is_left_behind(const dci_member *member)
{
    return member->flags & DC_MEMBER_LEFT_BEHIND;
}

static bool is_unnamed_struct(const dci_member *member)
{
    return !*member->name && !member->level_count && !member->when && member->type &&
           member->type->kind == DC_KIND_STRUCT;
}

static void flatten(matcher *m, entries *list, const dci_type *type, uint64_t at)
{
    dci_planner *p = m->planner;
    for (size_t i = 0; i < type->member_count && !p->status; i++) {
        const dci_member *member = &type->members[i];
        bool is_padding = !*member->name && !member->level_count && member->type &&
                          member->type->kind == DC_KIND_SCALAR;
        if (list == &m->stored && !m->budget--)
            (void)dci_refuse_plan(p, m->name, "it has too many unnamed members");
        else if (is_unnamed_struct(member) && type->kind != DC_KIND_UNION)
            flatten(m, list, member->type, at + member->offset);
        else if (!is_padding && !DCI_PUSH(list, (entry){member, at + member->offset, NULL, 0}))
            p->status = DCI_NO_MEMORY();
    }
}

static bool has_member_named(const dci_type *type, const char *name, size_t *budget)
{
    for (size_t i = 0; type && i < type->member_count && *budget; i++) {
        const dci_member *member = &type->members[i];
        --*budget;
        if (*member->name ? strcmp(member->name, name) == 0
                          : has_member_named(member->type, name, budget))
            return true;
    }
    return false;
}

/* Whether the stored type has, under any of its names, some member of the wanted one. */
static bool shares_a_member(const matcher *m, const dci_type *stored, const dci_type *wanted)
{
    for (size_t i = 0; wanted && i < wanted->member_count; i++) {
        const dci_member *member = &wanted->members[i];
        const char *const *former = member->former_names;
        if (!*member->name && !member->level_count && shares_a_member(m, stored, member->type))
            return true;
        for (const char *name = member->name; name && *name; name = former ? *former++ : NULL)
            if (has_member_named(stored, name, &(size_t){m->planner->stored->member_count}))
                return true;
    }
    return false;
}

/* Members mostly keep their order, so the search starts after the latest match. An unnamed union is
 * known by its members. */
static entry *find_stored(matcher *m, const dci_member *wanted, const char *name, size_t *next)
{
    for (size_t step = 0; step < m->stored.count; step++) {
        entry *e = &m->stored.data[(*next + step) % m->stored.count];
        if (e->partner || strcmp(e->member->name, name) != 0)
            continue;
        if (*name || m->plan->to->kind == DC_KIND_ALIAS ||
            shares_a_member(m, e->member->type, wanted->type)) {
            *next = (size_t)(e - m->stored.data) + 1;
            return e;
        }
    }
    return NULL;
}

static const char *name_of(matcher *m, const dci_member *member)
{
    enum { LONGEST = 200 };
    if (dci_hides_members(m->plan->to))
        return m->name;
    size_t bytes = dci_min(strlen(m->name) + strlen(member->name) + 2, LONGEST);
    char *name = dci_plan_memory(m->planner, bytes);
    if (name)
        (void)snprintf(name, bytes, "%s%s%s", m->name, *member->name ? "." : "", member->name);
    return name ? name : "";
}

static void note_new(dci_names *names, const dci_member *member)
{
    dci_note_member(names, NULL, member);
    for (size_t i = 0;
         !*member->name && !member->level_count && member->type && i < member->type->member_count;
         i++)
        note_new(names, &member->type->members[i]);
}

static void pair_members(matcher *m)
{
    size_t next = 0;
    DCI_EACH (wanted, &m->wanted) {
        const dci_member *member = wanted->member;
        entry *stored = find_stored(m, member, member->name, &next);
        for (const char *const *former = member->former_names; !stored && former && *former;
             former++)
            stored = find_stored(m, member, *former, &next);
        if (stored) {
            *stored = (entry){stored->member, stored->at, member, wanted->at};
            wanted->partner = stored->member;
            dci_note_member(&m->planner->names, stored->member, member);
        } else {
            m->has_added = true;
            note_new(&m->planner->names, member);
        }
    }
}

/* Else its values would be dropped without a word. */
static void refuse_moves_across_unions(matcher *m)
{
    DCI_EACH (wanted, &m->wanted) {
        const dci_type lone = {.members = wanted->member, .member_count = 1};
        DCI_EACH (stored, &m->stored) {
            if (stored->member == wanted->partner ||
                (*stored->member->name && *wanted->member->name))
                continue;
            if (shares_a_member(m, &(dci_type){.members = stored->member, .member_count = 1},
                                &lone))
                (void)dci_refuse_plan(
                    m->planner, name_of(m, *wanted->member->name ? wanted->member : stored->member),
                    "a member has moved into or out of an unnamed union");
        }
    }
}

static bool have_same_levels(const dci_member *a, const dci_member *b)
{
    if (a->level_count != b->level_count || a->tag_mask != b->tag_mask)
        return false;
    for (unsigned i = 0; i < a->level_count; i++)
        if (a->levels[i].word != b->levels[i].word ||
            (a->levels[i].word == DC_WORD_ARRAY && a->levels[i].length != b->levels[i].length))
            return false;
    return (a->type || a->choice_count) == (b->type || b->choice_count);
}

/* Scratch is not stored, so it has nothing to give or to take. */
static bool has_stored_values(const dci_member *from, const dci_member *to)
{
    bool is_scratch = (from->flags | to->flags) & DC_MEMBER_SCRATCH;
    if (is_left_behind(from) || is_left_behind(to))
        return !(is_left_behind(from) && is_left_behind(to));
    return !is_scratch || dci_is_by_value(from) || dci_is_by_value(to);
}

static void make_match(matcher *m, const entry *stored, dci_match *match)
{
    dci_planner *p = m->planner;
    const dci_member *from = stored->member, *to = stored->partner;
    const dci_member_pair members = {from, to, name_of(m, to), m->scope};
    *match = (dci_match){stored->at,           stored->partner_at, 1,
                         .name = members.name, .from = from,       .to = to};
    if (!has_stored_values(from, to)) {
        match->plan = dci_plan_bytes(p, dci_min(from->size, to->size));
        return;
    }
    if (is_left_behind(from) || is_left_behind(to) || !have_same_levels(from, to)) {
        (void)dci_refuse_plan(p, match->name,
                              "its dimensions, its extent words or its DC_TAGGED have changed");
        return;
    }
    unsigned end;
    match->count = dci_is_flexible(to) ? 0 : dci_fixed_elements(to, 0, &end);
    match->plan = dci_plan_level(p, members, 0);
    if (to->when || to->raw_if || from->when || from->raw_if || dci_is_flexible(to))
        dci_look_later(p, (dci_open_level){members, .match = match});
}

static bool keeps_its_bytes(const dci_match *match)
{
    const dci_plan *plan = match->plan;
    bool is_same_bit_field = plan->kind == DCI_PLAN_NUMBER && match->to->bits &&
                             dci_same_format(&plan->old_format, &plan->new_format);
    return match->old_at == match->new_at && (plan->is_verbatim || is_same_bit_field);
}

static bool is_end_of(const dci_match *end, const dci_match *begin, bool is_first)
{
    const dci_level *l = begin->to->levels;
    if (begin->plan->kind != DCI_PLAN_SLOT || !dci_has_extent(l->word))
        return false;
    const dci_expression *bounds[] = {l->count, l->capacity, l->reserve};
    bool is_named = false;
    for (size_t i = 0; i < sizeof bounds / sizeof *bounds && *end->to->name; i++)
        is_named |= bounds[i] && dci_mentions(bounds[i]->text, end->to->name);
    return end->to->levels->word == DC_WORD_END ? is_first : is_named;
}

static void find_begin(dci_match *end, const dci_match *matches, size_t count)
{
    if (end->plan->kind != DCI_PLAN_SLOT || end->to->leading ||
        dci_has_extent(end->to->levels->word))
        return;
    for (size_t i = 0; i < count && !end->begin; i++)
        end->begin = is_end_of(end, &matches[i], i == 0) ? &matches[i] : NULL;
}

/* Neighbours that stay as they are become one copy. */
static void add_step(dci_plan *plan, dci_match *steps, const dci_match *match)
{
    dci_match step = *match, *last = &steps[plan->steps.count - (plan->steps.count > 0)];
    if (step.plan->is_verbatim) {
        step.count *= step.plan->old_size;
        step.plan = NULL;
    }
    if (!step.plan && plan->steps.count && !last->plan &&
        last->old_at + last->count == step.old_at && last->new_at + last->count == step.new_at)
        last->count += step.count;
    else if (step.count)
        steps[plan->steps.count++] = step;
}

/* Whether the type is flexible by way of a union, which says nothing of where its array starts. */
static bool hides_its_array(const dci_type *type)
{
    while (type->flexible && type->kind != DC_KIND_UNION && type->member_count) {
        const dci_member *last = &type->members[type->member_count - 1];
        if (dci_is_flexible(last))
            return false;
        if (last->level_count || !last->type || !last->type->flexible)
            return true;
        type = last->type;
    }
    return type->flexible;
}

static void find_tail(matcher *m)
{
    dci_plan *plan = m->plan;
    if (hides_its_array(plan->from) || hides_its_array(plan->to)) {
        dci_match *tail = dci_plan_memory(m->planner, sizeof *tail);
        if (tail)
            *tail = (dci_match){.plan = dci_plan_bytes(m->planner, 1), .name = m->name};
        plan->tail = tail;
        if (!plan->is_verbatim || plan->has_slots)
            (void)dci_refuse_plan(
                m->planner, m->name,
                "it has a flexible array in a union, and has changed or holds pointers");
        return;
    }
    DCI_EACH (x, &plan->matches) {
        uint64_t heads = x->count == 1 && x->plan->tail;
        if ((heads || dci_is_flexible(x->to)) &&
            x->old_at + heads * x->plan->old_size == plan->old_size &&
            x->new_at + heads * x->plan->new_size == plan->new_size)
            plan->tail = heads ? x->plan->tail : x;
    }
    /* Nothing stored says how long a new array may be. */
    m->planner->plans->may_drift |= plan->to->flexible && !plan->tail;
}

static void add_match(matcher *m, dci_match *steps, dci_match *match)
{
    dci_plan *plan = m->plan;
    const dci_plan *inner = match->plan;
    if (match->old_at + match->count * inner->old_size > plan->old_size)
        (void)dci_refuse_plan(m->planner, match->name, "it lay beyond the end of its struct");
    if (plan->to->kind == DC_KIND_UNION && !keeps_its_bytes(match))
        (void)dci_refuse_plan(m->planner, match->name,
                              "its type has changed, and it is in a union");
    plan->is_verbatim &= keeps_its_bytes(match);
    plan->has_slots |= inner->has_slots;
    plan->height = (unsigned)dci_max(plan->height, inner->height + 1);
    plan->layout =
        dci_mix_layout(plan->layout ^ inner->layout, match->old_at, match->new_at, match->count);
    find_begin(match, plan->matches.data, plan->matches.count);
    add_step(plan, steps, match);
}

static void match_members(matcher *m)
{
    dci_planner *p = m->planner;
    dci_plan *plan = m->plan;
    flatten(m, &m->stored, plan->from, 0);
    flatten(m, &m->wanted, plan->to, 0);
    pair_members(m);
    dci_match *matches = dci_plan_memory(p, m->wanted.count * sizeof *matches);
    dci_match *steps = dci_plan_memory(p, m->wanted.count * sizeof *steps);
    if (!matches || !steps)
        return;
    plan->matches.data = matches;
    plan->steps.data = steps;
    DCI_EACH (stored, &m->stored) {
        m->has_dropped |= !stored->partner;
        if (stored->partner && !p->status)
            make_match(m, stored, &matches[plan->matches.count++]);
    }
    if (m->has_dropped || m->has_added)
        refuse_moves_across_unions(m);
    if (plan->to->kind == DC_KIND_UNION && m->has_dropped && m->has_added)
        (void)dci_refuse_plan(
            p, m->name, "the union has lost a member and gained one, which would read its bytes");
    plan->is_verbatim = !m->has_dropped && !m->has_added && plan->old_size == plan->new_size;
    for (size_t i = 0; i < plan->matches.count && !p->status; i++)
        add_match(m, steps, &matches[i]);
    if ((plan->from->flexible || plan->to->flexible) && !p->status)
        find_tail(m);
}

const dci_plan *dci_plan_record(dci_planner *p, const dci_type *from, const dci_type *to,
                                dci_member_pair holder)
{
    matcher m = {.planner = p,
                 .plan = dci_plan_memory(p, sizeof *m.plan),
                 .name = *to->name && !dci_hides_members(to) ? to->name : holder.name,
                 .scope = dci_plan_memory(p, sizeof *m.scope),
                 .budget = p->stored->member_count};
    if (!m.plan || !m.scope)
        return NULL;
    *m.scope = (dci_name_scope){to, holder.scope};
    *m.plan = (dci_plan){
        .kind = DCI_PLAN_RECORD,
        .from = from,
        .to = to,
        .old_size = from->head_bytes,
        .new_size = to->head_bytes,
        .align = to->align,
        .layout = dci_mix_layout(DCI_PLAN_RECORD, from->head_bytes, to->head_bytes, from->flexible),
        .is_flexible = from->flexible};
    dci_note_type(&p->names, from, to);
    match_members(&m);
    DCI_FREE(&m.stored);
    DCI_FREE(&m.wanted);
    return p->status ? NULL : m.plan;
}
