/* An image of format 2, as the first release with that format wrote it. */
#include "image_1.dc.h"
#include "image_2.dc.h"
#include "stored_images.h"
#include "support.h"

static void assert_vault(const Vault *v)
{
    assert_archive(v->archive);
    assert_ledger(v->ledger);
    ck_assert(v->slices[1].values == v->slices[0].values && v->slices[0].values[2] == 2.5f);
    ck_assert((char *)v->tagged == (char *)v->archive->ring + 2 && v->raw == (Link *)0x5678);
    ck_assert(v->gauges[1].mass == 1e-300 && v->largest == UINT64_MAX && v->wide[0] == 0xe9);
}

HOST_TEST(loads_version_2)
{
    for (unsigned flags = 0; flags <= DC_CHECK; flags += DC_CHECK) {
        dc_graph *graph;
        ASSERT_OK(dc_load(IMAGE_2_PATH, DC_TYPE(Vault), &(dc_options){.flags = flags}, &graph));
        assert_vault(keep_graph(graph));
    }
}

TEST(loads_version_2_to_the_device)
{
    dc_mirror *mirror;
    dc_graph *graph;
    ASSERT_OK(dc_load_to_device(IMAGE_2_PATH, DC_TYPE(Vault), NULL, &mirror));
    ASSERT_OK(dc_from_device(DC_ROOT(Vault, dc_device_ptr(keep_mirror(mirror)), 1), NULL, &graph));
    assert_vault(keep_graph(graph));
}

HOST_TEST(converts_version_2)
{
    for (unsigned check = 0; check <= DC_CHECK; check += DC_CHECK) {
        dc_graph *graph;
        ASSERT_OK(dc_load(IMAGE_2_PATH, DC_TYPE(LaterVault),
                          &(dc_options){.flags = DC_CONVERT | check}, &graph));
        const LaterVault *v = keep_graph(graph);
        const LaterArchive *a = v->archive;
        assert_ledger(v->ledger);
        ck_assert(!v->added && v->slices[1].values == v->slices[0].values &&
                  v->slices[0].values[2] == 2.5);
        ck_assert(a->table[1][2] == 5.5f && a->cursor == a->table[0] + 6 && a->ghosts[102] == 3.5);
        ck_assert(a->inside == &a->ring->weight && a->ring->next->weight == 2);
        ck_assert((char *)v->tagged == (char *)a->ring + 2 && a->blob->bytes[4] == 'e');
        ck_assert_str_eq(a->entries[1].text, "for good");
    }
}

HOST_TEST(converts_no_version_1)
{
    const dc_options options = {.flags = DC_CONVERT};
    dc_graph *graph;
    ASSERT_FAILS(dc_load(IMAGE_PATH, DC_TYPE(LaterVault), &options, &graph), DC_ERR_SCHEMA,
                 "format version 1");
    ASSERT_OK(dc_load(IMAGE_PATH, DC_TYPE(Archive), &options, &graph));
    assert_archive(keep_graph(graph));
}
