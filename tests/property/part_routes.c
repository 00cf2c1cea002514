/* To the device, then rounds in which the roots travel as a part. That part holds all of the graph,
 * so a send must leave what an update would, and a fetch what dc_to_host would. */
#include "kernel.h"
#include "trial.h"

typedef struct {
    trial *trial;
    dc_mirror *mirror;
    space arena; /* as the device has it */
} trip;

typedef dc_status transfer(dc_mirror *, dc_part);

static bool overlaps_a_root(const survey *s, size_t root_count, const extent *e)
{
    for (const extent *r = s->extents.at; r < s->extents.at + root_count; r++)
        if (e->address < r->address + r->size && r->address < e->address + e->size)
            return true;
    return false;
}

/* `held` is what the mirror holds. The named bytes are read as a part of each extent there that
 * overlaps them, so a call may read the tags and counts of one that the host no longer reaches. */
static dc_status move_roots(trip *n, const survey *held, transfer *waiting, transfer *queued)
{
    trial *t = n->trial;
    dc_part parts[MAX_ROOTS];
    /* A root's extent holds its flexible array too. */
    for (size_t i = 0; i < t->graph.root_count; i++)
        parts[i] = DC_SLICE((char *)t->graph.roots[i].address, t->survey.extents.at[i].size);
    dc_part all = DC_PARTS(parts, t->graph.root_count);
    fence(&t->survey);
    EACH (const extent, e, held->extents)
        if (overlaps_a_root(held, t->graph.root_count, e))
            open_fence(held, e->address, e->size);
    dc_status status =
        chance(&t->dice, 25) ? finish(queued(n->mirror, all), &n->mirror) : waiting(n->mirror, all);
    unfence(&t->survey);
    return status;
}

/* Takes a new snapshot; `c` may still refer to the old one. */
static void check_arena(trip *n, copy c)
{
    trial *t = n->trial;
    n->arena = read_arena(t, n->mirror);
    c.arena = &n->arena;
    c.omits_output = true;
    for (size_t i = 0; i < t->graph.root_count; i++)
        c.roots[i] = (uintptr_t)dc_device_address(n->mirror, (void *)t->graph.roots[i].address);
    compare_copy(&t->survey, &c);
    size_t payload = dc_get_stats(n->mirror).payload_bytes;
    REQUIRE(payload == t->survey.payload, "payload_bytes is %zu, not %zu", payload,
            t->survey.payload);
}

static void try_fetch(trip *n)
{
    report_step("dc_fetch");
    trial *t = n->trial;
    const survey *s = &t->survey;
    space view = space_copy(&t->shop->source), expected = space_copy(&t->shop->source);
    kernel k = {&t->dice, s, &n->arena, &view};
    change_data(&t->dice, s, &n->arena, true);
    fill_scratch(&k);
    view_data(&k);
    write_device(&n->arena);
    EACH (const block, b, s->blocks)
        for (uintptr_t at = b->start; at < b->end; at++)
            if (any_marks(s, at, 1) & RETURNS)
                *space_at(&expected, at, 1) = *space_at(&view, at, 1);
    require_ok(move_roots(n, s, dc_fetch, dc_fetch_async));
    require_same(&t->shop->source, &expected, s);
    t->shop->tally.fetches++;
    space_free(&expected);
    space_free(&view);
}

/* Returns whether the shape may have changed. */
static bool change_host(trial *t)
{
    space *source = &t->shop->source;
    change_data(&t->dice, &t->survey, source, false);
    if (t->options.flags & DC_FIXED_SHAPE || chance(&t->dice, 30))
        return false;
    regrow_graph(&t->dice, &t->style, &t->graph, source);
    aim_pointers(&t->dice, &t->style, &t->graph, source);
    return true;
}

/* A send reads the named bytes in each way that the mirror has them, even in one that it cuts. */
static bool reaches_a_root_as_input(const survey *s, size_t root_count)
{
    EACH (const extent, e, s->extents)
        if (e->parent != NO_EXTENT && !(e->marks & RETURNS) && overlaps_a_root(s, root_count, e))
            return true;
    return false;
}

/* Returns false if it was rightly refused. */
static bool try_send(trip *n)
{
    report_step("dc_send");
    trial *t = n->trial;
    bool reshaped = change_host(t);
    survey old = t->survey;
    take_survey(&t->survey, &t->shop->source, &t->graph);
    space old_arena = n->arena, before = space_copy(&t->shop->source);
    uint64_t layouts = dc_get_stats(n->mirror).layouts;

    dc_status status = move_roots(n, &old, dc_send, dc_send_async);
    require_same(&t->shop->source, &before, &t->survey);
    /* To a send, a DC_REF that nothing covers is a matter of shape. */
    bool sent = check_status(&t->survey, status == DC_ERR_SHAPE ? DC_ERR_DATA : status);
    if (sent)
        check_arena(n, (copy){.piecemeal = true,
                              .sends_output = reaches_a_root_as_input(&old, t->graph.root_count),
                              .old_survey = &old,
                              .old_arena = &old_arena});
    else
        n->arena = read_arena(t, n->mirror);
    if (status)
        require_same(&n->arena, &old_arena, &old);
    bool laid_out = dc_get_stats(n->mirror).layouts != layouts;
    if (!reshaped) {
        REQUIRE(!laid_out, "the same shape was laid out anew");
        EACH (const block, b, old.blocks)
            REQUIRE(copy_address(&t->survey, b->start) == b->start + b->delta, "a block moved");
    }

    t->shop->tally.sends += sent;
    t->shop->tally.layouts_by_sends += laid_out;
    free_survey(&old);
    space_free(&old_arena);
    space_free(&before);
    return sent;
}

/* A root of plain bytes may start or end within a pointer. No part may do that. */
static bool can_name_roots(const trial *t)
{
    const survey *s = &t->survey;
    for (const extent *r = s->extents.at; r < s->extents.at + t->graph.root_count; r++)
        if (r->size && (cuts_slot(s, r->address) || cuts_slot(s, r->address + r->size)))
            return false;
    return true;
}

void try_part_routes(trial *t)
{
    report_step("dc_to_device");
    trip n = {.trial = t};
    if (check_status(&t->survey, make_mirror(t, &t->options, &n.mirror))) {
        check_arena(&n, (copy){0});
        size_t rounds = 1 + below(&t->dice, 4);
        do
            if (chance(&t->dice, 70) && can_name_roots(t))
                try_fetch(&n);
        while (rounds-- && can_name_roots(t) && try_send(&n));
    }
    dc_release(n.mirror);
    space_free(&n.arena);
    REQUIRE(t->shop->pool->allocations == t->shop->pool->releases, "an arena leaked");
}
