/* Copies large enough for several threads, vector instructions and a pipeline's chunks. */
#include "routes.h"

#include <dirent.h>
#include <string.h>

enum { MANY = 100000, MIB = 1 << 20 };

static const dc_options four_threads = {.threads = 4};

/* A permutation of 0 to MANY - 1. */
static int shuffled(int i)
{
    return (int)(i * 61803LL % MANY);
}

/* A heap-ordered tree whose nodes lie in no order. Its leaves lead back to its inner nodes. */
static Tree *new_tangled_tree(void)
{
    Tree **nodes = NEW(Tree *, MANY);
    for (int i = 0; i < MANY; i++)
        nodes[shuffled(i)] = NEW(Tree, 1);
    for (int i = 0; i < MANY; i++)
        *nodes[i] = (Tree){i, nodes[(2 * i + 1) % MANY], nodes[(2 * i + 2) % MANY]};
    return nodes[0];
}

IDIOM_ON(tangled_tree, MAIN_ROUTES)
{
    source_place_next(SOURCE_IN_HEAP);
    Tree *copy = copy_of(DC_ROOT(Tree, new_tangled_tree(), 1), &four_threads);
    Tree **nodes = NEW(Tree *, MANY);
    nodes[0] = copy;
    for (int i = 1; i < MANY; i++)
        nodes[i] = i % 2 ? nodes[(i - 1) / 2]->left : nodes[(i - 1) / 2]->right;
    for (int i = 0; i < MANY; i++)
        if (nodes[i]->value != i || nodes[i]->left != nodes[(2 * i + 1) % MANY] ||
            nodes[i]->right != nodes[(2 * i + 2) % MANY])
            ck_abort_msg("node %d is wrong", i);
}

IDIOM_ON(many_rows_in_address_order, MAIN_ROUTES | 1 << ROUTE_UPDATE | 1 << ROUTE_FIXED_SHAPE)
{
    source_place_next(SOURCE_IN_HEAP);
    assert_matrix(copy_of(DC_ROOT(Matrix, new_matrix(MANY, 9), 1), &four_threads), MANY, 9);
}

/* Layers in no order, in groups of four: two overlap, the third touches, and the last is apart. */
static Net *new_overlapping_net(void)
{
    static const int starts[] = {0, 2, 6, 13};
    int *pool = source_ints(5 * MANY, 0);
    Net *net = ONE(Net, MANY, NEW(Layer, MANY));
    for (int i = 0; i < MANY; i++)
        net->layers[shuffled(i)] = (Layer){4, pool + i / 4 * 20 + starts[i % 4]};
    return net;
}

IDIOM_ON(many_overlapping_rows_in_no_order, MAIN_ROUTES)
{
    source_place_next(SOURCE_IN_HEAP);
    Net *copy = copy_of(DC_ROOT(Net, new_overlapping_net(), 1), &four_threads);
    for (int i = 0; i < MANY; i += 4) {
        int *first = copy->layers[shuffled(i)].weights;
        if (!counts_up(first, 10, 5 * i) || copy->layers[shuffled(i + 1)].weights != first + 2 ||
            copy->layers[shuffled(i + 2)].weights != first + 6 ||
            !counts_up(copy->layers[shuffled(i + 3)].weights, 4, 5 * i + 13))
            ck_abort_msg("group %d is wrong", i / 4);
    }
}

typedef struct {
    dc_mirror *one, *many;
} mirror_pair;

static void compare_places(char *first, size_t bytes, void *state)
{
    const mirror_pair *pair = state;
    for (char *host = first; host < first + bytes; host += 64) {
        char *one = dc_device_address(pair->one, host), *many = dc_device_address(pair->many, host);
        if (!one != !many || (one && one - (char *)dc_device_ptr(pair->one) !=
                                         many - (char *)dc_device_ptr(pair->many)))
            ck_abort_msg("%p has two places", (void *)host);
    }
}

TEST(same_arena_with_one_thread_as_with_sixteen)
{
    dc_root roots[] = {DC_ROOT(Tree, new_tangled_tree(), 1),
                       DC_ROOT(Net, new_overlapping_net(), 1)};
    mirror_pair pair;
    ASSERT_OK(dc_to_device_many(roots, 2, &(dc_options){.threads = 1}, &pair.one));
    keep_mirror(pair.one);
    ASSERT_OK(dc_to_device_many(roots, 2, &(dc_options){.threads = 16}, &pair.many));
    keep_mirror(pair.many);
    dc_stats one = dc_get_stats(pair.one), many = dc_get_stats(pair.many);
    ck_assert_mem_eq(&one, &many, sizeof one);
    source_each(compare_places, &pair);
}

TEST(scratch_stays_with_its_owner_on_many_threads)
{
    enum { JOBS = MANY / 2 };
    Job *jobs = NEW(Job, JOBS);
    for (int i = 0; i < JOBS; i++)
        jobs[i].n = 2;
    dc_mirror *mirror = mirror_of(DC_ROOT(Job, jobs, JOBS), &four_threads);
    for (int i = 0; i < JOBS; i += 997)
        poke_ints(PEEK(((Job *)dc_device_ptr(mirror))[i].work), 2, i);
    for (int round = 0; round < 2; round++) {
        ASSERT_OK(dc_update_device(mirror));
        for (int i = 0; i < JOBS; i += 997)
            ASSERT_DEVICE_INTS(PEEK(((Job *)dc_device_ptr(mirror))[i].work), 2, i);
        jobs[1].state = source_ints(2, 0);
    }
}

TEST(one_bad_count_among_many)
{
    Net *net = new_overlapping_net();
    net->layers[77777].n = -5;
    assert_refused(DC_ROOT(Net, net, 1), &four_threads, DC_ERR_DATA,
                   "Net.layers[77777].weights: count -5 is negative");
}

MIRROR_TEST(many_changed_slots_come_back)
{
    Net *net = new_overlapping_net();
    dc_options options = {.flags = transfer_modes[_i].options.flags, .threads = 4};
    dc_mirror *mirror = mirror_of(DC_ROOT(Net, net, 1), &options);
    Layer *device = dc_device_address(mirror, net->layers), *layers = NEW(Layer, MANY);
    peek(layers, device, MANY * sizeof *layers);
    poke(device, layers + 1, (MANY - 1) * sizeof *layers);
    POKE(device[MANY - 1].weights, wild_pointer());
    memcpy(layers, net->layers, MANY * sizeof *layers);
    assert_to_host_fails(mirror, DC_ERR_SHAPE, "Net.layers[99999].weights");
    POKE(device[MANY - 1].weights, NULL);
    ASSERT_OK(dc_to_host(mirror));
    for (int i = 0; i < MANY - 1; i++)
        if (net->layers[i].weights != layers[i + 1].weights)
            ck_abort_msg("layer %d came back wrong", i);
    ck_assert_ptr_null(net->layers[MANY - 1].weights);
}

/* More than a pipeline's staging, with rows and slots that straddle its chunks. */
TEST(pipeline_goes_round_its_staging)
{
    enum { ROWS = 7, COLS = 3 * MIB - 5 };
    Matrix *matrix = new_matrix(ROWS, COLS);
    dc_mirror *mirror = mirror_of(DC_ROOT(Matrix, matrix, 1), &(dc_options){.flags = DC_PIPELINE});
    assert_device_matrix(dc_device_ptr(mirror), ROWS, COLS);
    int **cells = dc_device_address(mirror, matrix->cells);
    for (int i = 0; i < ROWS; i++)
        matrix->cells[i][COLS / 2] = matrix->cells[i][COLS - 1] = -1;

    int *last = PEEK(cells[ROWS - 1]);
    POKE(cells[ROWS - 1], wild_pointer());
    assert_to_host_fails(mirror, DC_ERR_SHAPE, "Matrix.cells[6]");
    POKE(cells[ROWS - 1], last);
    ASSERT_OK(dc_to_host(mirror));
    assert_matrix(matrix, ROWS, COLS);
}

/* Rows of every small length at every alignment, and some long ones, with untouched gaps. */
static void round_trip_odd_rows(void)
{
    enum { ROWS = 3000 };
    Layer *layers = NEW(Layer, ROWS);
    int *pool = source_ints(4 * MIB, 0), *next = pool;
    for (int i = 0; i < ROWS; next += layers[i].n + 1 + i % 7, i++)
        layers[i] = (Layer){i % 100 ? i % 331 : 70000 + i, next};
    dc_mirror *mirror = mirror_of(DC_ROOT(Layer, layers, ROWS), &four_threads);
    for (int i = 0; i < ROWS; i++)
        memset(layers[i].weights, 0xFF, layers[i].n * sizeof(int));
    ASSERT_OK(dc_to_host(mirror));
    ASSERT_INTS(pool, 4 * MIB, 0);
    ASSERT_DEVICE_INTS(dc_device_address(mirror, layers[100].weights), 70100,
                       layers[100].weights[0]);
}

TEST(odd_rows_with_the_best_instructions)
{
    round_trip_odd_rows();
}

HOST_TEST(odd_rows_with_the_portable_fallback)
{
    set_variable("DEEPCOPY_PORTABLE", "1");
    round_trip_odd_rows();
}

static int thread_count(void)
{
    DIR *tasks = opendir("/proc/self/task");
    ck_assert_ptr_nonnull(tasks);
    int count = 0;
    for (struct dirent *entry; (entry = readdir(tasks));)
        count += entry->d_name[0] != '.';
    closedir(tasks);
    return count;
}

static void use_every_call(Matrix *matrix, const dc_options *options)
{
    dc_mirror *mirror = mirror_of(DC_ROOT(Matrix, matrix, 1), options);
    ASSERT_OK(dc_update_device(mirror));
    ASSERT_OK(dc_to_host(mirror));
    dc_graph *graph;
    ASSERT_OK(dc_clone(DC_ROOT(Matrix, matrix, 1), options, &graph));
    keep_graph(graph);
    ASSERT_OK(dc_from_device(DC_ROOT(Matrix, dc_device_ptr(mirror), 1), options, &graph));
    keep_graph(graph);
}

HOST_TEST(threads_start_only_for_large_copies_that_may_use_them)
{
    int before = thread_count();
    use_every_call(new_matrix(40, 5), NULL);
    use_every_call(new_matrix(40, 5), &transfer_modes[1].options);
    ck_assert_int_eq(thread_count(), before);
    Matrix *large = new_matrix(MANY / 2, 40);
    use_every_call(large, &(dc_options){.threads = 1});
    ck_assert_int_eq(thread_count(), before);
    use_every_call(large, &four_threads);
    ck_assert_int_gt(thread_count(), 1);
}
