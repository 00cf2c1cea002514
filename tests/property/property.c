/* Sends random graphs of random annotated types along every route, and checks each copy against
 * the oracle. README.md lists the variables that steer it. */
#include "catalog.h"
#include "debug.h"
#include "device.h"
#include "runner.h"
#include "trial.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { DEFAULT_GRAPHS = 1000, DEFAULT_BIG_EVERY = 1000, BIG_EXTENTS = 17000, PAGE = 4096 };

/* Two regions are neighbours, and the third is more than 32 bits away. */
static const size_t region_offsets[REGIONS] = {0, 2 * REGION_BYTES, (size_t)5 << 30};
#define SOURCE_SPAN (region_offsets[REGIONS - 1] + REGION_BYTES)

static void unmap_source(void *first)
{
    munmap(first, SOURCE_SPAN);
}

static void remove_file(void *path)
{
    unlink(path);
    free(path);
}

/* In memory if possible, since dc_save syncs. */
static const char *new_file(void)
{
    char *path =
        strdup(access("/dev/shm", W_OK) == 0 ? "/dev/shm/deepcopy-XXXXXX" : "/tmp/deepcopy-XXXXXX");
    int file = path ? mkstemp(path) : -1;
    ck_assert_int_ge(file, 0);
    close(file);
    return defer(remove_file, path);
}

static workshop open_workshop(void)
{
    workshop shop = {.pool = new_pool(), .stream = new_stream(), .path = new_file()};
    uint8_t *source =
        mmap(NULL, SOURCE_SPAN, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    ck_assert_ptr_ne(source, MAP_FAILED);
    defer(unmap_source, source);
    for (int i = 0; i < REGIONS; i++) {
        uint8_t *bytes = source + region_offsets[i];
        ck_assert_int_eq(mprotect(bytes, REGION_BYTES, PROT_READ | PROT_WRITE), 0);
        shop.source.regions[i] = (region){(uintptr_t)bytes, bytes, 0};
        uintptr_t device = (uintptr_t)defer(device_free, device_alloc(REGION_BYTES + PAGE));
        shop.staging.regions[i] =
            (region){round_up(device, PAGE), defer(free, zeroed(REGION_BYTES)), 0};
    }
    return shop;
}

static dc_options choose_options(dice *d, workshop *shop, bool big)
{
    static const int context = CONTEXT_VALUE;
    dc_options options = {.allocator = &shop->pool->allocator, .context = &context};
    options.flags |= chance(d, 25) ? DC_PIPELINE : 0;
    options.flags |= chance(d, 25) ? DC_FIXED_SHAPE | (chance(d, 60) ? DC_PIN : 0) : 0;
    options.flags |= chance(d, 10) ? DC_CHECK : 0;
    options.stream = chance(d, 50) ? shop->stream : NULL;
    options.threads = big ? ONE_OF(d, int, 0, 2, 3, 4, 7) : ONE_OF(d, int, 0, 0, 1, 2, 5);
    return options;
}

/* Some types and styles die out early, so a big graph takes several attempts. */
static void make_graph(trial *t, const family *families, bool big)
{
    space *source = &t->shop->source;
    for (int attempts = big ? 20 : 1; attempts && t->survey.extents.count < BIG_EXTENTS;
         attempts--) {
        free_survey(&t->survey);
        t->family_index = (int)below(&t->dice, (size_t)catalog_families);
        t->style = choose_style(&t->dice, big);
        t->graph = grow_graph(&t->dice, &t->style, &families[t->family_index], source);
        aim_pointers(&t->dice, &t->style, &t->graph, source);
        take_survey(&t->survey, source, &t->graph);
    }
}

static void report_seed(uint64_t seed)
{
    static const char *const inherited[] = {"PROPERTY_BIG_EVERY", "PROPERTY_MIRRORS_ONLY", NULL};
    char remark[64], settings[64];
    snprintf(remark, sizeof remark, ", with header seed %" PRIu64, catalog_seed);
    snprintf(settings, sizeof settings, "PROPERTY_SEED=%" PRIu64 " PROPERTY_GRAPHS=1", seed);
    report_graph(remark, settings, inherited);
}

static void run_trial(workshop *shop, const family *families, uint64_t seed, uint64_t big_every)
{
    report_seed(seed);
    report_step("making the graph");
    bool big = big_every && seed % big_every == 0;
    trial t = {shop, .dice = {scramble(seed)}};
    t.options = choose_options(&t.dice, shop, big);
    make_graph(&t, families, big);
    choose_debug_words(&t.dice, t.options.flags & DC_PIPELINE);

    shop->tally.graphs++;
    shop->tally.big_graphs += t.survey.extents.count >= BIG_EXTENTS;
    shop->tally.extents += t.survey.extents.count;
    shop->tally.refused += t.survey.refusal != NULL;
    if (!shop->mirrors_only)
        try_graph_routes(&t);
    if (chance(&t.dice, big ? 0 : 30))
        try_part_routes(&t);
    else
        try_mirror_routes(&t);
    free_survey(&t.survey);
}

static void print_tally(const tally *n)
{
    printf("# header seed %llu: %zu graphs (%zu big, %zu rightly refused) of %zu extents; "
           "%zu host copies, %zu of them by malloc, %zu rows joined, "
           "%zu images, %zu slots repointed, %zu wild pointers, "
           "%zu unions switched, %zu updates, %zu new arenas, %zu ranges, "
           "%zu sends, %zu new arenas by sends, %zu fetches\n",
           (unsigned long long)catalog_seed, n->graphs, n->big_graphs, n->refused, n->extents,
           n->graph_copies, n->malloc_graphs, n->joined_rows, n->images, n->repointed, n->wild,
           n->switched, n->updates, n->layouts, n->ranges, n->sends, n->layouts_by_sends,
           n->fetches);
    fflush(stdout);
}

TEST(random_graphs)
{
    uint64_t first = setting("PROPERTY_SEED", 1);
    uint64_t count = setting("PROPERTY_GRAPHS", DEFAULT_GRAPHS);
    uint64_t big_every = setting("PROPERTY_BIG_EVERY", DEFAULT_BIG_EVERY);
    family *families = zeroed((size_t)catalog_families * sizeof *families);
    for (int i = 0; i < catalog_families; i++)
        invent_family(&families[i], catalog_seed, i);

    report_crashes();
    workshop shop = open_workshop();
    shop.mirrors_only = setting("PROPERTY_MIRRORS_ONLY", 0);
    for (uint64_t i = 0; i < count; i++)
        run_trial(&shop, families, first + i, big_every);
    print_tally(&shop.tally);
    /* A generator that has gone wrong must not pass by making nothing worth copying. */
    if (count >= DEFAULT_GRAPHS)
        ck_assert(shop.tally.refused < count / 4 && shop.tally.repointed && shop.tally.wild &&
                  shop.tally.layouts && shop.tally.layouts_by_sends && shop.tally.fetches &&
                  shop.tally.joined_rows);

    for (int i = 0; i < catalog_families; i++)
        free_family(&families[i]);
    free(families);
}
