/* The routes that have one root and no way back: clone, from the device, and images. */
#include "allocations.h"
#include "trial.h"

static graph first_root_of(const graph *g)
{
    graph single = *g;
    single.root_count = 1;
    return single;
}

enum { MALLOC_FLAGS = DC_MALLOC_EXTENTS | DC_MALLOC_BLOCKS };

/* Adds a malloc flag at times, unless the oracle couldn't tell what to free. */
static dc_options graph_options(trial *t, const survey *s)
{
    dc_options options = t->options;
    unsigned flag = ONE_OF(&t->dice, unsigned, 0, 0, 0, DC_MALLOC_EXTENTS, DC_MALLOC_BLOCKS);
    options.flags |= s->undecided ? 0 : flag;
    return options;
}

/* Frees the graph. */
static void check_graph(trial *t, const survey *whole, const dc_options *options, dc_status status,
                        dc_graph *result, bool keeps_host)
{
    REQUIRE((status == DC_OK) == (result != NULL), "%s, and a handle of %p", dc_status_name(status),
            (void *)result);
    bool mallocs = options->flags & MALLOC_FLAGS;
    survey s = mallocs ? survey_allocations(whole) : *whole;
    tally *n = &t->shop->tally;
    if (check_status(&s, status)) {
        REQUIRE(dc_graph_count(result) == t->graph.roots->count, "%zu roots",
                dc_graph_count(result));
        compare_copy(&s, &(copy){.roots = {(uintptr_t)dc_graph_root(result)},
                                 .keeps_host = keeps_host,
                                 .mallocs = mallocs});
        n->graph_copies++;
        n->malloc_graphs += mallocs;
        n->joined_rows += mallocs ? free_allocations(&s, options->flags & DC_MALLOC_BLOCKS) : 0;
    }
    if (mallocs)
        free(s.blocks.at);
    dc_graph_free(result);
}

static void try_clone(trial *t, survey *s)
{
    report_step("dc_clone");
    dc_graph *clone = NULL;
    dc_options options = graph_options(t, s);
    fence(s);
    dc_status status = dc_clone(library_root(t, t->graph.roots), &options, &clone);
    unfence(s);
    check_graph(t, s, &options, status, clone, true);
}

/* A pointer that the copy makes NULL ends its DC_UNTIL early there. DC_CHECK then rightly finds
 * that nothing covers a DC_REF into the rest, and a malloc flag refuses to leave the rest out. */
static dc_options load_options(trial *t, const survey *s)
{
    dc_options options = graph_options(t, s);
    EACH (const slot, p, s->slots)
        if (p->kind != SLOT_FOLLOWED && p->kind != SLOT_NULL &&
            any_marks(s, p->address, POINTER) & CONTROL)
            options.flags &= ~(DC_CHECK | MALLOC_FLAGS);
    return options;
}

static void try_bytes(trial *t, survey *s)
{
    report_step("dc_serialize");
    dc_root first = library_root(t, t->graph.roots);
    dc_options options = load_options(t, s);
    void *image = NULL;
    size_t bytes = 0;
    fence(s);
    dc_status status = dc_serialize(first, &t->options, &image, &bytes);
    unfence(s);
    if (check_status(s, status)) {
        report_step("dc_deserialize");
        dc_graph *loaded = NULL;
        status = dc_deserialize(image, bytes, first.type, &options, &loaded);
        memset(image, 0, bytes);
        check_graph(t, s, &options, status, loaded, false);
        t->shop->tally.images++;
    }
    free(image);
}

static void try_file(trial *t, survey *s)
{
    report_step("dc_save");
    dc_root first = library_root(t, t->graph.roots);
    dc_options options = load_options(t, s);
    if (!check_status(s, dc_save(first, t->shop->path, &t->options)))
        return;
    report_step("dc_load");
    dc_graph *loaded = NULL;
    dc_status status = dc_load(t->shop->path, first.type, &options, &loaded);
    check_graph(t, s, &options, status, loaded, false);

    report_step("dc_load_to_device");
    dc_mirror *mirror = NULL;
    options.flags &= ~(unsigned)MALLOC_FLAGS;
    require_ok(dc_load_to_device(t->shop->path, first.type, &options, &mirror));
    space arena = read_arena(t, mirror);
    compare_copy(s, &(copy){&arena, .roots = {(uintptr_t)dc_device_ptr(mirror)}});
    space_free(&arena);
    dc_release(mirror);
}

void try_from_device(trial *t, const graph *g, const space *memory)
{
    graph own = t->graph;
    t->graph = first_root_of(g);
    survey s;
    take_survey(&s, memory, &t->graph);
    dc_graph *home = NULL;
    dc_options options = graph_options(t, &s);
    dc_status status = dc_from_device(library_root(t, g->roots), &options, &home);
    check_graph(t, &s, &options, status, home, false);
    free_survey(&s);
    t->graph = own;
}

/* Unlike an arena, this graph has gaps, and garbage in pointers that are not followed. */
static void try_graph_on_device(trial *t)
{
    report_step("dc_from_device on a graph of its own");
    space *memory = &t->shop->staging;
    graph g = grow_graph(&t->dice, &t->style, t->graph.family, memory);
    g = first_root_of(&g);
    aim_pointers(&t->dice, &t->style, &g, memory);
    write_device(memory);
    try_from_device(t, &g, memory);
}

void try_graph_routes(trial *t)
{
    graph single = first_root_of(&t->graph);
    space before = space_copy(&t->shop->source);
    survey s;
    take_survey(&s, &t->shop->source, &single);
    try_clone(t, &s);
    try_bytes(t, &s);
    if (chance(&t->dice, 25))
        try_file(t, &s);
    report_step("the source after it was copied");
    require_same(&t->shop->source, &before, &s);
    free_survey(&s);
    space_free(&before);
    if (chance(&t->dice, is_big(&t->style) ? 30 : 70))
        try_graph_on_device(t);
}
