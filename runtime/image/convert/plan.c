/* Pairs the stored types with the program's, breadth first from the roots. What a struct holds by
 * value is planned at once. What its pointers lead to waits in a list, so that a long chain of
 * types takes no stack. Expressions come last, since they may name a member of any type. */
#include "planner.h"

#include "base/error.h"
#include "image/describe.h"
#include "image/format.h"
#include "locate.h"

#include <stdarg.h>

static void *lack_memory(dci_planner *p)
{
    p->status = p->status ? p->status : DCI_NO_MEMORY();
    return NULL;
}

void *dci_plan_memory(dci_planner *p, size_t bytes)
{
    void *memory = p->status ? NULL : dci_pool_take_zeroed(&p->plans->pool, dci_max(bytes, 1));
    return memory ? memory : lack_memory(p);
}

void *dci_refuse_plan(dci_planner *p, const char *name, const char *format, ...)
{
    char reason[DCI_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    if (!p->status)
        p->status =
            DCI_FAIL(DC_ERR_SCHEMA, "%s can't be converted from %s: %s", name, p->image, reason);
    return NULL;
}

void dci_look_later(dci_planner *p, dci_open_level level)
{
    if (!DCI_PUSH(&p->open, level))
        (void)lack_memory(p);
}

uint64_t dci_mix_layout(uint64_t layout, uint64_t a, uint64_t b, uint64_t c)
{
    const uint64_t words[] = {layout, a, b, c};
    return dci_fingerprint(words, sizeof words);
}

static dci_plan *new_plan(dci_planner *p, dci_plan_kind kind, uint64_t bytes)
{
    dci_plan *plan = dci_plan_memory(p, sizeof *plan);
    if (plan)
        *plan = (dci_plan){.kind = kind,
                           .old_size = bytes,
                           .new_size = bytes,
                           .align = 1,
                           .layout = dci_mix_layout(kind, bytes, 0, 0),
                           .is_verbatim = true};
    return plan;
}

const dci_plan *dci_plan_bytes(dci_planner *p, uint64_t bytes)
{
    return new_plan(p, DCI_PLAN_BYTES, bytes);
}

static uint64_t mix_format(uint64_t layout, const dci_number_format *f)
{
    return dci_mix_layout(layout, f->kind, f->bit << 8 | f->bits, f->lanes);
}

static const dci_plan *plan_scalar(dci_planner *p, const dci_type *from, const dci_type *to,
                                   dci_member_pair holder)
{
    bool has_bits = holder.from && (holder.from->bits || holder.to->bits);
    dci_number_format a = dci_format_of(from, holder.from), b = dci_format_of(to, holder.to);
    bool is_same = from->size == to->size && dci_same_format(&a, &b) &&
                   (a.kind || strcmp(from->name, to->name) == 0);
    if (!(is_same && !has_bits) &&
        (!a.kind || !b.kind || a.lanes != b.lanes || a.is_complex != b.is_complex))
        return dci_refuse_plan(p, holder.name, "it was %s, and is now %s", from->name, to->name);
    dci_plan *plan = new_plan(p, is_same && !has_bits ? DCI_PLAN_BYTES : DCI_PLAN_NUMBER, to->size);
    if (!plan)
        return NULL;
    plan->from = from;
    plan->to = to;
    plan->align = to->align;
    if (plan->kind == DCI_PLAN_BYTES)
        return plan;
    plan->old_format = a;
    plan->new_format = b;
    plan->old_size = has_bits ? (uint64_t)a.bytes * a.lanes : from->size;
    plan->new_size = has_bits ? (uint64_t)b.bytes * b.lanes : to->size;
    plan->is_verbatim = false;
    plan->layout = mix_format(mix_format(dci_mix_layout(plan->layout, from->size, 0, 0), &a), &b);
    return plan;
}

static const dci_plan *plan_type(dci_planner *p, const dci_type *from, const dci_type *to,
                                 dci_member_pair holder)
{
    if (from->kind != to->kind || from->container != to->container)
        return dci_refuse_plan(p, holder.name, "it was %s %s, and is now %s %s",
                               dci_kind_name(from), from->name, dci_kind_name(to), to->name);
    /* Such a plan serves one member. An optional's has that member's name, for its misfits. */
    bool is_peculiar = holder.from && (holder.from->bits || holder.to->bits ||
                                       to->container == DC_CONTAINER_OPTIONAL ||
                                       holder.from->flags & DCI_MEMBER_FOREIGN_CHAR);
    const dci_key key = {{(uintptr_t)from, (uintptr_t)to, is_peculiar ? (uintptr_t)holder.from : 0,
                          is_peculiar ? (uintptr_t)holder.to : 0}};
    const dci_plan *plan = (const dci_plan *)dci_table_get(&p->known, &key);
    if (plan)
        return plan;
    plan = (to->kind == DC_KIND_SCALAR ? plan_scalar : dci_plan_record)(p, from, to, holder);
    uint64_t *known = plan ? dci_table_place(&p->known, &key) : NULL;
    if (!known)
        return lack_memory(p);
    *known = (uintptr_t)plan;
    return plan;
}

const dci_plan *dci_plan_level(dci_planner *p, dci_member_pair members, unsigned level)
{
    const dci_member *to = members.to;
    level = dci_next_pointer(to, level);
    if (level == to->level_count)
        return plan_type(p, members.from->type, to->type, members);
    dc_word word = to->levels[level].word;
    /* An image has no address for these, so they need no aiming. */
    bool is_slot = word != DC_WORD_RAW && word != DC_WORD_HOST && !(to->flags & DC_MEMBER_SCRATCH);
    dci_plan *plan = new_plan(p, is_slot ? DCI_PLAN_SLOT : DCI_PLAN_BYTES, sizeof(void *));
    if (!plan)
        return NULL;
    plan->align = _Alignof(void *);
    plan->has_slots = is_slot;
    plan->name = members.name;
    plan->terminated = word == DC_WORD_UNTIL ? to : NULL;
    plan->is_section = word == DC_WORD_SECTION;
    plan->was_reserved = members.from->levels[level].reserve;
    plan->pointee = (dci_pointee){to->levels[level].size,
                                  word == DC_WORD_REF ? to->levels[level].length : DC_TARGET_ANY};
    if (is_slot && dci_has_extent(word))
        dci_look_later(p, (dci_open_level){members, level, .slot = plan});
    return plan;
}

static void add_variant(dci_planner *p, dci_branch *branch)
{
    dci_variants *variants = &p->plans->variants[branch->form];
    for (branch->variant = 0; branch->variant < variants->count; branch->variant++)
        if (variants->data[branch->variant] == branch->plan)
            return;
    if (!DCI_PUSH(variants, branch->plan))
        (void)lack_memory(p);
    p->plans->most_variants = dci_max(p->plans->most_variants, variants->count);
}

/* A member's DC_AS_IFs, and then its own type, which may be NULL. */
static const dci_type *alternative(const dci_member *member, size_t index)
{
    return index < member->choice_count ? member->choices[index].type : member->type;
}

static const dci_expression *test_of(const dci_member *member, size_t index)
{
    return index < member->choice_count ? member->choices[index].test : NULL;
}

/* The program's alternative that a stored one has become, or SIZE_MAX. Any guess is safe, since
 * each pointer is then checked against the type that the program's tests give it. */
static size_t pair_alternative(dci_planner *p, dci_member_pair m, size_t stored)
{
    size_t best = SIZE_MAX;
    unsigned best_score = 0;
    for (size_t i = 0; i <= m.to->choice_count; i++) {
        const dci_type *type = alternative(m.to, i);
        dci_drift drift = {0};
        dci_compare_expressions(&p->names, m.scope, m.to, test_of(m.from, stored), test_of(m.to, i),
                                &drift);
        bool has_name =
            type && *type->name && strcmp(type->name, alternative(m.from, stored)->name) == 0;
        bool has_place = i == stored && m.from->choice_count == m.to->choice_count;
        unsigned score = type ? 4u * has_name + 2u * !drift.is_rewritten + has_place : 0;
        best = score > best_score ? i : best;
        best_score = (unsigned)dci_max(score, best_score);
    }
    return best;
}

/* Completes a branch whose form and plan are set. */
static void finish_branch(dci_planner *p, const dci_open_level *open, dci_branch *branch)
{
    const dci_member_pair m = open->members;
    const dci_level *l = &m.to->levels[open->level];
    if (l->word == DC_WORD_BYTES && branch->plan && !branch->plan->is_verbatim)
        (void)dci_refuse_plan(p, m.name, "the type under its DC_BYTES has changed");
    if (l->word == DC_WORD_BYTES)
        branch->plan = dci_plan_bytes(p, 1);
    if (p->status || !branch->plan)
        return;
    if (l->word == DC_WORD_INSIDE) {
        branch->old_inside = m.from->levels[open->level].length;
        branch->new_inside = l->length;
        if (!dci_moves_member(branch->plan, branch->old_inside, branch->new_inside))
            (void)dci_refuse_plan(p, m.name, "its DC_INSIDE names another member than it did");
    }
    add_variant(p, branch);
}

static void find_branches(dci_planner *p, dci_open_level open)
{
    const dci_member_pair m = open.members;
    const dci_form_numbers *forms = &p->stored->forms;
    bool chooses =
        dci_is_last_pointer(m.to, open.level) && (m.from->choice_count || m.to->choice_count);
    size_t alternatives = chooses ? m.from->choice_count + 1 : 1;
    dci_branch *branches = dci_plan_memory(p, alternatives * sizeof *branches);
    open.slot->branches.data = branches;
    for (size_t i = 0; i < alternatives && !p->status; i++) {
        size_t paired = chooses && alternative(m.from, i) ? pair_alternative(p, m, i) : SIZE_MAX;
        open.slot->count.may_differ |= chooses && alternative(m.from, i) && paired != i;
        if (chooses && paired == SIZE_MAX)
            continue;
        dci_branch *branch = &branches[open.slot->branches.count++];
        branch->form = dci_form_of_level(forms, m.from, open.level,
                                         i + 1 < alternatives ? &m.from->choices[i] : NULL);
        branch->plan = chooses ? plan_type(p, alternative(m.from, i), alternative(m.to, paired), m)
                               : dci_plan_level(p, m, open.level + 1);
        finish_branch(p, &open, branch);
    }
}

static void compare_level(dci_planner *p, dci_member_pair m, unsigned level, dci_drift *drift)
{
    const dci_level *a = &m.from->levels[level], *b = &m.to->levels[level];
    const dci_expression *pairs[][2] = {{a->first, b->first},
                                        {a->count, b->count},
                                        {a->capacity, b->capacity},
                                        {a->reserve, b->reserve}};
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
        dci_compare_expressions(&p->names, m.scope, m.to, pairs[i][0], pairs[i][1], drift);
    size_t choices = dci_max(m.from->choice_count, m.to->choice_count);
    for (size_t i = 0; i < choices && dci_is_last_pointer(m.to, level); i++)
        dci_compare_expressions(&p->names, m.scope, m.to, test_of(m.from, i), test_of(m.to, i),
                                drift);
    p->plans->may_drift |= drift->may_differ;
}

static void compare_expressions(dci_planner *p, const dci_open_level *open)
{
    const dci_member_pair m = open->members;
    if (open->slot) {
        compare_level(p, m, open->level, &open->slot->count);
        return;
    }
    dci_drift *test = &open->match->test;
    dci_compare_expressions(&p->names, m.scope, m.to, m.from->when, m.to->when, test);
    dci_compare_expressions(&p->names, m.scope, m.to, m.from->raw_if, m.to->raw_if, test);
    p->plans->may_drift |= test->may_differ;
    if (dci_is_flexible(m.to))
        compare_level(p, m, 0, &open->match->length);
}

static void plan_all(dci_planner *p, const dci_type *wanted)
{
    dci_plans *plans = p->plans;
    const dci_stored_types *stored = p->stored;
    plans->variants = dci_plan_memory(p, stored->forms.count * sizeof *plans->variants);
    if (!plans->variants)
        return;
    plans->form_count = stored->forms.count;
    plans->root = (dci_branch){
        .form = dci_form_of_root(&stored->forms, stored->root),
        .plan = plan_type(p, stored->root, wanted, (dci_member_pair){.name = wanted->name})};
    if (plans->root.plan)
        add_variant(p, &plans->root);
    for (size_t i = 0; i < p->open.count && !p->status; i++)
        if (p->open.data[i].slot)
            find_branches(p, p->open.data[i]);
    for (size_t i = 0; i < p->open.count && !p->status; i++)
        compare_expressions(p, &p->open.data[i]);
    if (p->names.has_no_memory)
        p->status = DCI_NO_MEMORY();
}

dc_status dci_make_plans(dci_plans *plans, const dci_stored_types *stored, const dci_type *wanted,
                         const char *image)
{
    *plans = (dci_plans){0};
    dci_planner p = {.plans = plans, .stored = stored, .image = image};
    plan_all(&p, wanted);
    dci_table_free(&p.known);
    dci_names_free(&p.names);
    DCI_FREE(&p.open);
    return p.status;
}

void dci_plans_free(dci_plans *plans)
{
    for (size_t form = 0; form < plans->form_count; form++)
        DCI_FREE(&plans->variants[form]);
    dci_pool_free(&plans->pool);
}
