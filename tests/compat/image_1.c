/* An image that release 0.1 wrote. */
#include "image_1.dc.h"
#include "stored_images.h"
#include "support.h"

#include <stdlib.h>

static void assert_arrays(const Archive *a)
{
    ck_assert(a->rows == 2 && a->cols == 3 && a->sealed == 1 && a->mode == 5);
    for (int i = 0; i < 6; i++)
        ck_assert_double_eq(a->table[i / 3][i % 3], i + 0.5);
    ck_assert_ptr_eq(a->table[1], a->table[0] + 3);
    ck_assert_ptr_eq(a->cursor, a->table[1] + 3);
    ck_assert(a->ghosts[100] == 1.5f && a->ghosts[102] == 3.5f);
    ASSERT_INTS(a->results, 3, 30);
    ck_assert(a->stops[0] == 8 && a->stops[1] == 9 && a->stops[2] == -1);
    ck_assert_mem_eq(a->raw, "seven!", 7);
    ck_assert(a->shelf->cells[0] == 11 && a->shelf->cells[2] == 13);
    ck_assert_uint_eq((uintptr_t)a->shelf->cells % 512, 0);
}

void assert_archive(const Archive *a)
{
    assert_arrays(a);
    ck_assert(a->ring->value == 1 && a->ring->next->value == 2);
    ck_assert_ptr_eq(a->ring->next->next, a->ring);
    ck_assert_ptr_eq(a->any, a->ring->next);
    ck_assert_ptr_eq(a->inside, &a->ring->value);
    ck_assert_uint_eq(a->blob->length, 5);
    ck_assert_mem_eq(a->blob->bytes, "abcde", 5);
    ck_assert_int_eq(a->entries[0].number, -1234567890123);
    ck_assert_str_eq(a->entries[1].text, "for good");
    ck_assert(a->packed.tag == 7 && *a->packed.value == 77);
    ck_assert(!a->work && !a->handle && a->token == (void *)0x1234);
}

HOST_TEST(loads)
{
    for (unsigned flags = 0; flags <= DC_CHECK; flags += DC_CHECK) {
        dc_graph *graph;
        ASSERT_OK(dc_load(IMAGE_PATH, DC_TYPE(Archive), &(dc_options){.flags = flags}, &graph));
        ck_assert_uint_eq(dc_graph_count(graph), 1);
        assert_archive(keep_graph(graph));
    }
}

HOST_TEST(loads_as_memory_to_free)
{
    dc_graph *graph;
    ASSERT_OK(
        dc_load(IMAGE_PATH, DC_TYPE(Archive), &(dc_options){.flags = DC_MALLOC_BLOCKS}, &graph));
    Archive *a = keep_graph(graph);
    assert_archive(a);
    void *all[] = {a->table[0],     a->table, a->ghosts + 100, a->results,
                   a->stops,        a->raw,   a->ring->next,   a->ring,
                   a->shelf->cells, a->shelf, a->blob,         (void *)a->entries[1].text,
                   a->packed.value, a};
    for (size_t i = 0; i < LENGTH(all); i++)
        free(all[i]);
}

TEST(loads_to_the_device)
{
    dc_mirror *mirror;
    ASSERT_OK(dc_load_to_device(IMAGE_PATH, DC_TYPE(Archive), NULL, &mirror));
    Archive *device = dc_device_ptr(keep_mirror(mirror));
    ck_assert_int_eq(PEEK(PEEK(PEEK(device->work)[1])[2]), 0);
    dc_graph *graph;
    ASSERT_OK(dc_from_device(DC_ROOT(Archive, device, 1), NULL, &graph));
    assert_archive(keep_graph(graph));
}
