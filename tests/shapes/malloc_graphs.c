/* DC_MALLOC_EXTENTS and DC_MALLOC_BLOCKS. Each case frees its copy as a program would, so under
 * AddressSanitizer an allocation too many is a leak, and one too few a bad free. */
#include "builders.h"
#include "disguised.dc.h"
#include "malloc_graphs.dc.h"

#include <malloc.h>
#include <stdlib.h>

static dc_status from_device(dc_root root, const dc_options *options, dc_graph **graph)
{
    root.first = dc_device_ptr(mirror_of(root, NULL));
    return dc_from_device(root, options, graph);
}

static dc_status through_image(dc_root root, const dc_options *options, dc_graph **graph)
{
    void *image;
    size_t bytes;
    ASSERT_OK(dc_serialize(root, NULL, &image, &bytes));
    return dc_deserialize(defer(free, image), bytes, root.type, options, graph);
}

enum { CLONE, FROM_DEVICE, IMAGE };
static const struct {
    const char *label;
    dc_status (*copy)(dc_root, const dc_options *, dc_graph **);
} ways[] = {{"clone", dc_clone}, {"from_device", from_device}, {"image", through_image}};

/* Gives the copy's root, which outlives both the handle and the source. */
static void *copy_of(int way, dc_root root, unsigned flags)
{
    dc_graph *graph;
    ASSERT_OK(ways[way].copy(root, &(dc_options){.flags = flags}, &graph));
    ck_assert_uint_eq(dc_graph_count(graph), root.count);
    void *copy = dc_graph_root(graph);
    dc_graph_free(graph);
    source_destroy();
    return copy;
}

#define FREE_ALL(...) free_all((void *[]){__VA_ARGS__}, LENGTH(((void *[]){__VA_ARGS__})))
static void free_all(void **allocations, size_t count)
{
    for (size_t i = 0; i < count; i++)
        free(allocations[i]);
}

static int **rows_of(int *values, int count, size_t length)
{
    int **rows = NEW(int *, count);
    for (int i = 0; i < count; i++)
        rows[i] = values + i * length;
    return rows;
}

TEST_EACH(each_extent_can_be_reallocated_and_freed, ways)
{
    Net *net = copy_of(_i, DC_ROOT(Net, new_net(5, 3), 1), DC_MALLOC_EXTENTS);
    net->layers = realloc(net->layers, 1000 * sizeof(Layer));
    net->layers[2].weights = realloc(net->layers[2].weights, 1 << 20);
    assert_net(net, 5, 3);
    for (int i = 0; i < net->depth; i++)
        free(net->layers[i].weights);
    FREE_ALL(net->layers, net);
}

TEST_EACH(long_list_has_a_malloc_for_each_node, ways)
{
    enum { NODES = 20000 };
    List *list = copy_of(_i, DC_ROOT(List, new_list(on_gpu() ? 50 : NODES), 1), DC_MALLOC_BLOCKS);
    assert_list(list, on_gpu() ? 50 : NODES);
    for (Node *node = list->head, *next; node; node = next) {
        next = node->next;
        free(node);
    }
    free(list);
}

TEST_EACH(plain_and_empty_roots, ways)
{
    int *ints = copy_of(_i, DC_ARRAY(source_ints(300000, 1), 300000), DC_MALLOC_EXTENTS);
    ASSERT_INTS(ints, 300000, 1);
    free(ints);
    ck_assert_ptr_null(copy_of(_i, DC_ROOT(Net, NULL, 0), DC_MALLOC_BLOCKS));
}

TEST_EACH(extents_that_overlap_share_an_allocation, ways)
{
    int *pool = source_ints(10, 0);
    TwoArrays *two = ONE(TwoArrays, 6, 6, pool + 4, pool, pool + 10);
    two = copy_of(_i, DC_ROOT(TwoArrays, two, 1), DC_MALLOC_EXTENTS);
    ck_assert_ptr_eq(two->a, two->b + 4);
    ck_assert_ptr_eq(two->cursor, two->b + 10);
    ASSERT_INTS(two->b, 10, 0);
    FREE_ALL(two->b, two);
}

TEST_EACH(reference_at_a_seam_belongs_to_the_later_extent, ways)
{
    for (unsigned flags = DC_MALLOC_EXTENTS; flags <= DC_MALLOC_BLOCKS; flags *= 2) {
        int *pool = source_ints(10, 0);
        TwoArrays *two = ONE(TwoArrays, 4, 6, pool, pool + 4, pool + 4);
        two = copy_of(_i, DC_ROOT(TwoArrays, two, 1), flags);
        ck_assert_ptr_eq(two->cursor, two->b);
        ASSERT_INTS(two->a, 4, 0);
        ASSERT_INTS(two->b, 6, 4);
        FREE_ALL(two->a, two->b, two);
    }
}

TEST_EACH(end_that_gives_a_count_stays_with_its_begin, ways)
{
    int *pool = source_ints(10, 0);
    Stretch *all = LIST(Stretch, {pool, pool + 4}, {pool + 4, pool + 4}, {pool + 4, pool + 10});
    all = copy_of(_i, DC_ROOT(Stretch, all, 3), DC_MALLOC_EXTENTS);
    ck_assert_ptr_eq(all[0].end, all[0].begin + 4);
    ck_assert(!all[1].begin && !all[1].end);
    ck_assert_ptr_eq(all[2].end, all[2].begin + 6);
    ASSERT_INTS(all[2].begin, 6, 4);
    FREE_ALL(all[0].begin, all[2].begin, all);
}

TEST_EACH(pointers_that_are_not_followed_are_null, ways)
{
    int *pool = source_ints(4, 0), **items = LIST(int *, source_ints(1, 7), pool, wild_pointer());
    Leftovers *l = ONE(Leftovers, 1, pool, pool + 1, pool + 2, items, pool, &_i, &_i);
    l = copy_of(_i, DC_ROOT(Leftovers, l, 1), DC_MALLOC_EXTENTS);
    ck_assert(!l->empty && !l->off && !l->items[1] && !l->items[2] && !l->work);
    ck_assert_ptr_eq(l->handle, _i == CLONE ? &_i : NULL);
    ck_assert_ptr_eq(l->raw, &_i);
    ck_assert_int_eq(*l->items[0], 7);
    FREE_ALL(l->items[0], l->items, l->pool, l);
}

/* All the ints are cut from one allocation, and so are the cube's two planes. */
static Tables *new_tables(void)
{
    int *pool = source_ints(30, 0), **planes = rows_of(pool + 18, 4, 3);
    return ONE(Tables, {2, 3, rows_of(pool, 2, 3)}, {2, 3, LIST(int *, pool + 9, pool + 6)},
               {pool + 12, pool + 15}, LIST(int **, planes, planes + 2));
}

TEST_EACH(rows_of_one_array_share_a_block, ways)
{
    Tables *t = copy_of(_i, DC_ROOT(Tables, new_tables(), 1), DC_MALLOC_BLOCKS);
    ASSERT_INTS(t->left.cells[0], 6, 0);
    ASSERT_INTS(t->right.cells[1], 6, 6);
    ASSERT_INTS(t->fixed[0], 6, 12);
    ASSERT_INTS(t->cube[0][0], 12, 18);
    ck_assert_ptr_eq(t->right.cells[0], t->right.cells[1] + 3);
    ck_assert_ptr_eq(t->cube[1], t->cube[0] + 2);
    ck_assert_ptr_eq(t->cube[1][1], t->cube[0][0] + 9);
    FREE_ALL(t->left.cells[0], t->left.cells, t->right.cells[1], t->right.cells, t->fixed[0],
             t->cube[0][0], t->cube[0], t->cube, t);
}

TEST_EACH(rows_that_touch_are_separate_extents, ways)
{
    Matrix *m = ONE(Matrix, 3, 4, rows_of(source_ints(12, 0), 3, 4));
    m = copy_of(_i, DC_ROOT(Matrix, m, 1), DC_MALLOC_EXTENTS);
    assert_matrix(m, 3, 4);
    FREE_ALL(m->cells[0], m->cells[1], m->cells[2], m->cells, m);
}

HOST_TEST(rows_that_touch_only_in_the_image_stay_apart)
{
    Vector *pool = NEW(Vector, 5);
    VectorList *list = ONE(VectorList, LIST(Vector *, pool, pool + 2, pool + 4));
    list = copy_of(IMAGE, DC_ROOT(VectorList, list, 1), DC_MALLOC_BLOCKS);
    ck_assert_ptr_ne(list->vectors[1], list->vectors[0] + 1);
    FREE_ALL(list->vectors[0], list->vectors[1], list->vectors[2], list->vectors, list);
}

TEST_EACH(root_of_pointers_is_an_array_of_pointers, ways)
{
    BareRow *rows = rows_of(source_ints(9, 0), 3, 3);
    rows = copy_of(_i, DC_ROOT(BareRow, rows, 3), DC_MALLOC_BLOCKS);
    ck_assert_ptr_eq(rows[2], rows[0] + 6);
    FREE_ALL(rows[0], rows);
}

HOST_TEST(nested_root_has_a_block_for_each_level)
{
    int ***cube = new_tables()->cube;
    cube = copy_of(CLONE, DC_NESTED(cube, 2, 2, 3), DC_MALLOC_BLOCKS);
    ASSERT_INTS(cube[0][0], 12, 18);
    ck_assert_ptr_eq(cube[1], cube[0] + 2);
    FREE_ALL(cube[0][0], cube[0], cube);
}

TEST_EACH(shifts_alignments_and_room_are_kept, ways)
{
    Word *word = source_alloc(sizeof(Word), _Alignof(Word));
    word->length = 1;
    word->text[0] = 'a';
    Oddities *o = ONE(Oddities, 2, source_ints(8, 0), &ONE(Entry, 1, 2)->link, word,
                      ONE(WideInt, 9), rows_of(source_ints(6, 0), 2, 3), source_ints(5000, 1));
    o = copy_of(_i, DC_ROOT(Oddities, o, 1), DC_MALLOC_BLOCKS);
    ASSERT_INTS(o->from_five + 5, 3, 5);
    ASSERT_INTS(o->link - 1, 2, 1);
    ck_assert(o->word->text[0] == 'a' && malloc_usable_size(o->word) >= sizeof(Word));
    ck_assert((uintptr_t)o->wide % 128 == 0 && o->wide->value == 9);
    ck_assert((uintptr_t)o->rows[0] % 256 == 0 && (uintptr_t)o->rows[1] % 256 == 0);
    ASSERT_INTS(o->rows[1], 3, 3);
    ck_assert(o->hits[1] == 2 && o->hits[2] == 0 && o->hits[4999] == 0);
    FREE_ALL(o->from_five + 5, o->link - 1, o->word, o->wide, o->rows[0], o->rows[1], o->rows,
             o->hits, o);
}

TEST_EACH(allocation_that_would_misalign_an_extent_is_refused, ways)
{
    int *pool = source_ints(4, 0);
    dc_root root = DC_ROOT(Straddle, ONE(Straddle, (char *)pool + 1, pool + 1), 1);
    dc_graph *graph;
    ASSERT_FAILS(ways[_i].copy(root, &(dc_options){.flags = DC_MALLOC_EXTENTS}, &graph),
                 DC_ERR_DATA, "Straddle.number can't be aligned to 4 bytes");
    ck_assert_ptr_null(graph);
}

TEST_EACH(tags_stay_on_pointers_and_on_null, ways)
{
    Knot *top = ONE(Knot, COLOUR, NULL, NULL, 1);
    top->low = ONE(Knot, (uintptr_t)top | COLOUR, NULL, NULL, 2);
    top = copy_of(_i, DC_ROOT(Knot, top, 1), DC_MALLOC_EXTENTS);
    ck_assert(top->parent == COLOUR && top->low->parent == ((uintptr_t)top | COLOUR));
    FREE_ALL(top->low, top);

    const uintptr_t tag = (uintptr_t)0xabcd << 48 | 2;
    int *tagged = (int *)((uintptr_t)source_ints(3, 5) | tag);
    Stamped *s = LIST(Stamped, {3, 0, tagged, NULL, NULL}, {0, 0, tagged, NULL, NULL});
    s = copy_of(_i, DC_ROOT(Stamped, s, 2), DC_MALLOC_BLOCKS);
    int *ints = (int *)((uintptr_t)s[0].first ^ tag);
    ASSERT_INTS(ints, 3, 5);
    ck_assert_uint_eq((uintptr_t)s[1].first, tag);
    FREE_ALL(ints, s);
}

TEST_EACH(address_that_would_change_its_tag_is_refused, ways)
{
    char *bytes = NEW(char, 16) + 1;
    dc_root root = DC_ROOT(Pinpointed, ONE(Pinpointed, 8, bytes, (uintptr_t)bytes + 1), 1);
    dc_graph *graph;
    ASSERT_FAILS(ways[_i].copy(root, &(dc_options){.flags = DC_MALLOC_EXTENTS}, &graph),
                 DC_ERR_DATA, "Pinpointed.mark");
}

TEST_EACH(raw_pointer_keeps_its_bits, ways)
{
    Placed *p = LIST(Placed, {3, ON_THE_HOST, source_ints(3, 5)}, {3, ON_THE_DEVICE, &_i},
                     {0, ON_THE_DEVICE, &_i});
    p = copy_of(_i, DC_ROOT(Placed, p, 3), DC_MALLOC_EXTENTS);
    ASSERT_INTS(p[0].values, 3, 5);
    ck_assert(p[1].values == &_i && p[2].values == &_i);
    FREE_ALL(p[0].values, p);
}

TEST_EACH(limits_and_both_flags_are_refused, ways)
{
    dc_root root = DC_ROOT(Net, new_net(5, 300), 1);
    dc_graph *graph;
    dc_options options = {.flags = DC_MALLOC_EXTENTS, .max_bytes = 1000};
    ASSERT_FAILS(ways[_i].copy(root, &options, &graph), DC_ERR_LIMIT, "max_bytes");
    options = (dc_options){.flags = DC_MALLOC_EXTENTS | DC_MALLOC_BLOCKS};
    ASSERT_FAILS(ways[_i].copy(root, &options, &graph), DC_ERR_ARGUMENT, "both");
}

HOST_TEST(load_refuses_to_leave_stored_elements_out)
{
    int count = 3;
    const dc_options options = {.flags = DC_MALLOC_EXTENTS, .context = &count};
    void *image;
    size_t bytes;
    ASSERT_OK(
        dc_serialize(DC_ROOT(Sized, ONE(Sized, source_ints(3, 0)), 1), &options, &image, &bytes));
    defer(free, image);
    for (count = 0; count < 3; count++)
        ASSERT_FAILS(dc_deserialize(image, bytes, DC_TYPE(Sized), &options, &(dc_graph *){0}),
                     DC_ERR_DATA, "Sized.values now reaches less than the image holds");
}

TEST(mirrors_refuse_the_malloc_flags)
{
    dc_root root = DC_ROOT(Net, new_net(2, 3), 1);
    dc_mirror *mirror;
    ASSERT_FAILS(dc_to_device(root, &(dc_options){.flags = DC_MALLOC_EXTENTS}, &mirror),
                 DC_ERR_ARGUMENT, "DC_MALLOC_EXTENTS");
    /* Saving takes no notice of them, so one set of options serves both ends. */
    dc_options options = {.flags = DC_MALLOC_BLOCKS};
    void *image;
    size_t bytes;
    ASSERT_OK(dc_serialize(root, &options, &image, &bytes));
    ASSERT_FAILS(dc_deserialize_to_device(defer(free, image), bytes, root.type, &options, &mirror),
                 DC_ERR_ARGUMENT, "DC_MALLOC_BLOCKS");
}
