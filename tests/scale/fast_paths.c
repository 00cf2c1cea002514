/* Each fast path gives the same bytes as the general path, and a max_bytes leaves it on. */
#include "builders.h"
#include "structs.dc.h"
#include "watch.h"

#include <stdlib.h>
#include <string.h>

enum { MANY = 20011, ARENA_BYTES = 8 << 20 };

static size_t shuffled(size_t i)
{
    return i * 7919 % MANY;
}

/* Rows with gaps between them, in three long runs of rising addresses. */
static dc_root rows_in_runs(void)
{
    Matrix *matrix = ONE(Matrix, MANY, 3, NEW(int *, MANY));
    int *pool = source_ints(4 * (size_t)MANY, 0);
    for (size_t i = 0; i < MANY; i++)
        matrix->cells[i] = pool + (i + MANY / 3) % MANY * 4;
    return DC_ROOT(Matrix, matrix, 1);
}

/* Rows in no order. Some are empty, and some touch or overlap the next. */
static dc_root scattered_rows(void)
{
    Layer *layers = NEW(Layer, MANY);
    int *pool = source_ints(8 * (size_t)MANY + 2, 0);
    for (size_t i = 0; i < MANY; i++)
        layers[i] = (Layer){(int)(i % 11), pool + shuffled(i) * 8};
    return DC_ROOT(Layer, layers, MANY);
}

/* Nodes in no order, each reached twice. */
static dc_root shared_nodes(void)
{
    Tree *nodes = NEW(Tree, 2 * (size_t)MANY);
    for (size_t i = 0; i < MANY; i++)
        nodes[2 * shuffled(i)] = (Tree){(int)i, nodes + 2 * shuffled((i + 1) % MANY),
                                        nodes + 2 * shuffled(2 * i % MANY)};
    return DC_ROOT(Tree, nodes, 1);
}

/* The same with gaps of several sizes. Some nodes touch the next, or lie between multiples of 16.
 */
static dc_root uneven_nodes(void)
{
    char *pool = NEW(char, 64 * (size_t)MANY + sizeof(Tree));
    Tree **nodes = defer(free, calloc(MANY, sizeof(Tree *)));
    for (size_t i = 0; i < MANY; i++)
        nodes[shuffled(i)] = (Tree *)(pool + 64 * i + (i % 53 ? i % 3 * 16 : i % 6 * 8));
    for (size_t i = 0; i < MANY; i++)
        *nodes[i] = (Tree){(int)i, nodes[(i + 1) % MANY], i % 3 ? nodes[2 * i % MANY] : NULL};
    return DC_ROOT(Tree, nodes[0], 1);
}

static const struct {
    const char *label;
    dc_root (*build)(void);
} inputs[] = {{"rows_in_runs", rows_in_runs},
              {"scattered_rows", scattered_rows},
              {"shared_nodes", shared_nodes},
              {"uneven_nodes", uneven_nodes}};

/* Every arena gets the same address, so that the pointers in two of them can be compared. */
static void *take_arena(void *arena, size_t bytes, struct CUstream_st *stream)
{
    (void)stream;
    return bytes <= ARENA_BYTES ? arena : NULL;
}

static void leave_arena(void *state, void *memory, size_t bytes, struct CUstream_st *stream)
{
    (void)state, (void)memory, (void)bytes, (void)stream;
}

typedef struct {
    char *arena;
    void *image;
    size_t image_bytes;
    dc_stats stats;
} result;

static result copy_with(const char *words, dc_root root, char *arena, int threads)
{
    set_variable("DEEPCOPY_DEBUG", words);
    dc_allocator allocator = {take_arena, leave_arena, arena};
    dc_options options = {.allocator = &allocator, .threads = threads};
    result r = {.arena = defer(free, malloc(ARENA_BYTES))};
    device_fill(arena, 0, ARENA_BYTES);
    dc_mirror *mirror = mirror_of(root, &options);
    r.stats = dc_get_stats(mirror);
    release_now(mirror);
    peek(r.arena, arena, ARENA_BYTES);
    ASSERT_OK(dc_serialize(root, &options, &r.image, &r.image_bytes));
    defer(library_free, r.image);
    return r;
}

static void assert_same(result fast, result slow, const char *what)
{
    ck_assert_msg(memcmp(fast.arena, slow.arena, ARENA_BYTES) == 0, "%s: the arena", what);
    ck_assert_msg(fast.image_bytes == slow.image_bytes &&
                      memcmp(fast.image, slow.image, fast.image_bytes) == 0,
                  "%s: the image", what);
    ck_assert_msg(fast.stats.pointers == slow.stats.pointers &&
                      fast.stats.blocks == slow.stats.blocks &&
                      fast.stats.payload_bytes == slow.stats.payload_bytes,
                  "%s: the statistics", what);
    release_now(slow.arena);
    release_now(slow.image);
}

TEST_EACH(each_switch_gives_the_same_arena_and_image, inputs)
{
    static const char *const switches[] = {"no-rows",  "no-nodes",  "no-runs",   "no-blocks",
                                           "no-index", "no-bitmap", "no-series", "no-ranks",
                                           "no-order", "general"};
    dc_root root = inputs[_i].build();
    char *arena = DEVICE_NEW(char, ARENA_BYTES);
    result fast = copy_with("", root, arena, 4);
    for (size_t i = 0; i < 2 * LENGTH(switches); i++) {
        const char *words = switches[i / 2];
        assert_same(fast, copy_with(words, root, arena, i % 2 ? 4 : 1), words);
    }
}

/* Rows in order, but for a few that are somewhere else, near the row `by` further on. */
static const struct {
    const char *label;
    int by, shift, n;
} strays[] = {{"in_place", 0, 0, 1},
              {"empty", 0, 0, 0},
              {"touches_the_next", 0, 0, 12},
              {"covers_the_next", 0, 0, 14},
              {"long", 0, 0, 300},
              {"covers_a_series", 0, 0, 20000},
              {"shared", 1500, 0, 2},
              {"in_a_gap", 1500, 9, 1},
              {"before_a_row", 1500, -1, 1},
              {"empty_in_a_row", -700, 1, 0},
              {"empty_in_a_gap", -700, 9, 0}};

TEST_EACH(a_stray_row_leaves_a_series_as_the_general_path_has_it, strays)
{
    enum { ROWS = 10000, APART = 12, NULL_EVERY = 97 };
    Layer *layers = NEW(Layer, ROWS);
    int *pool = source_ints(APART * (size_t)ROWS, 0);
    for (size_t i = 0; i < ROWS; i++)
        layers[i] = (Layer){1 + (int)(i % 7), i % NULL_EVERY ? pool + i * APART + i % 2 : NULL};
    /* A series also ends where the walk cuts the array, so some strays are aimed at such rows. */
    const ptrdiff_t cut = 4096 - (ptrdiff_t)((uintptr_t)layers / sizeof *layers % 1024);
    const ptrdiff_t places[] = {800, cut - strays[_i].by, cut + 2047, 7001};
    for (size_t i = 0; i < LENGTH(places); i++) {
        const ptrdiff_t near = places[i] + strays[_i].by;
        layers[places[i]] =
            (Layer){strays[_i].n, pool + near * APART + near % 2 + strays[_i].shift};
    }
    const dc_root root = DC_ROOT(Layer, layers, ROWS);
    char *arena = DEVICE_NEW(char, ARENA_BYTES);
    const result general = copy_with("general", root, arena, 1);
    assert_same(general, copy_with("", root, arena, 1), "1 thread");
    assert_same(general, copy_with("", root, arena, 4), "4 threads");

    dc_mirror *mirror;
    layers[5000].n = -1;
    ASSERT_FAILS(dc_to_device(root, NULL, &mirror), DC_ERR_DATA, "[5000].weights");
}

/* A wide tree on the device, whose last nodes lead back to the first, and have arrays. */
TEST(rounds_on_all_threads_bring_the_same_graph_home)
{
    enum { EMPTY_EVERY = 7 };
    Branch *nodes = NEW(Branch, 2 * (size_t)MANY);
    int *pool = source_ints(MANY, 0);
    for (size_t i = 0; i < MANY; i++)
        nodes[2 * shuffled(i)] =
            (Branch){i % EMPTY_EVERY != 0, pool + i, nodes + 2 * shuffled((2 * i + 1) % MANY),
                     nodes + 2 * shuffled((2 * i + 2) % MANY)};
    const dc_root on_device =
        DC_ROOT(Branch, dc_device_ptr(mirror_of(DC_ROOT(Branch, nodes, 1), NULL)), 1);
    const Branch **found = defer(free, calloc(MANY, sizeof(Branch *)));
    for (int round = 0; round < 3; round++) {
        set_variable("DEEPCOPY_DEBUG", round ? "" : "no-rounds");
        dc_graph *graph;
        ASSERT_OK(dc_from_device(on_device, &(dc_options){.threads = round * round}, &graph));
        found[0] = keep_graph(graph);
        for (size_t i = 1; i < MANY; i++)
            found[i] = i % 2 ? found[i / 2]->left : found[i / 2 - 1]->right;
        for (size_t i = 0; i < MANY; i++)
            if (found[i]->n != (i % EMPTY_EVERY != 0) ||
                (found[i]->n && *found[i]->values != (int)i) ||
                found[i]->left != found[(2 * i + 1) % MANY] ||
                found[i]->right != found[(2 * i + 2) % MANY])
                ck_abort_msg("node %zu is wrong in round %d", i, round);
    }
}

static long bytes_allocated(dc_root root, size_t max_bytes)
{
    dc_trim();
    tally before = tally_now();
    release_now(mirror_of(root, &(dc_options){.max_bytes = max_bytes, .threads = 1}));
    return risen(&before, BYTES_ALLOCATED);
}

/* The general path needs more memory, which shows which one ran. */
TEST_EACH_ON(a_limit_keeps_the_fast_paths_and_still_holds, inputs, ON_HOST)
{
    dc_root root = inputs[_i].build();
    size_t payload = dc_get_stats(mirror_of(root, NULL)).payload_bytes;
    long unlimited = bytes_allocated(root, 0);
    ck_assert_int_eq(bytes_allocated(root, 4 * payload), unlimited);
    long tight = bytes_allocated(root, payload);
    dc_mirror *mirror;
    ASSERT_FAILS(dc_to_device(root, &(dc_options){.max_bytes = payload - 1}, &mirror), DC_ERR_LIMIT,
                 "max_bytes");
    add_debug_words("general");
    ck_assert_int_gt(bytes_allocated(root, 0), tight > unlimited ? tight : unlimited);
}
