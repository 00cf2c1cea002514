/* An abridged image, as the first release with DC_RESERVE wrote it. */
#include "abridged.dc.h"
#include "stored_images.h"
#include "support.h"

static void assert_room(const int *first, int count, int room, int value)
{
    ASSERT_INTS(first, count, value);
    for (int i = count; i < room; i++)
        ck_assert_int_eq(first[i], 0);
}

void assert_ledger(const Ledger *ledger)
{
    const Page *pages = ledger->pages;
    ck_assert(ledger->page_count == 3 && ledger->used == 2 && !ledger->work);
    ck_assert(pages[0].count == 3 && pages[1].count == 0 && pages[2].count == 1);
    for (int i = 0; i < 3; i++)
        assert_room(pages[i].lines, pages[i].count, 40, 10 * (i + 1));
    assert_room(ledger->totals, 2, 300, 70);
    ck_assert_uint_eq((uintptr_t)ledger->totals % 512, 0);
    ck_assert_ptr_eq(ledger->limit, ledger->totals + 300);
}

HOST_TEST(loads_with_its_room)
{
    for (unsigned flags = 0; flags <= DC_CHECK; flags += DC_CHECK) {
        dc_graph *graph;
        ASSERT_OK(dc_load(ABRIDGED_PATH, DC_TYPE(Ledger), &(dc_options){.flags = flags}, &graph));
        assert_ledger(keep_graph(graph));
    }
}

TEST(loads_to_the_device_with_its_room)
{
    dc_mirror *mirror;
    ASSERT_OK(dc_load_to_device(ABRIDGED_PATH, DC_TYPE(Ledger), NULL, &mirror));
    Ledger *device = dc_device_ptr(keep_mirror(mirror));
    ASSERT_DEVICE_ZEROS(PEEK(device->totals) + 2, 298);
    dc_graph *graph;
    ASSERT_OK(dc_from_device(DC_ROOT(Ledger, device, 1), NULL, &graph));
    assert_ledger(keep_graph(graph));
}
