/* Long runs hold no more memory than short ones. */
#include "trial.h"
#include "watch.h"

enum { ROUNDS = 10000 };

static void assert_no_growth(void (*round)(void *), void *state)
{
    round(state);
    tally before = tally_now();
    for (int i = 0; i < ROUNDS; i++)
        round(state);
    const char *grown = held_since(&before);
    ck_assert_msg(!grown, "the library holds more %s", grown);
    ck_assert_int_eq(risen(&before, HOST_MAPPINGS_MADE), 0);
    ck_assert_int_eq(risen(&before, PINS_MADE), 0);
}

static void create_and_release(void *job)
{
    dc_mirror *mirror;
    if (dc_to_device(DC_ROOT(Job, job, 1), NULL, &mirror))
        ck_abort_msg("%s", dc_last_error());
    dc_release(mirror);
}

TEST(rounds_of_create_and_release)
{
    assert_no_growth(create_and_release, new_job(100));
}

static void update_and_copy_back(void *mirror)
{
    if (dc_update_device(mirror))
        ck_abort_msg("%s", dc_last_error());
    reverse_device_list(dc_device_ptr(mirror));
    if (dc_to_host(mirror))
        ck_abort_msg("%s", dc_last_error());
}

/* The GPU has this test with a real kernel. */
HOST_TEST(rounds_of_update_and_copy_back)
{
    List *list = new_list(5);
    dc_mirror *mirror = mirror_of(DC_ROOT(List, list, 1), NULL);
    assert_no_growth(update_and_copy_back, mirror);
    ck_assert_uint_eq(dc_get_stats(mirror).device_allocations, 1);
    ck_assert_int_eq(list->head->value, 4);
}

TEST(staging_is_kept_until_a_trim)
{
    dc_trim();
    tally empty = tally_now();
    Job *job = new_job(1 << 20);
    create_and_release(job);
    ck_assert_int_gt(risen(&empty, MAPPED_BYTES_HELD), 0);
    tally warm = tally_now();
    create_and_release(job);
    ck_assert_int_eq(risen(&warm, HOST_MAPPINGS_MADE), 0);
    dc_trim();
    ck_assert_ptr_null(held_since(&empty));
}

TEST(pipeline_stages_at_most_64_mebibytes)
{
    enum { MIB = 1 << 20 };
    dc_trim();
    tally empty = tally_now();
    char *bytes = NEW(char, 100 * MIB);
    dc_options options = {.flags = DC_PIPELINE, .allocator = &new_pool()->allocator};
    ASSERT_OK(dc_to_host(mirror_of(DC_ARRAY(bytes, 100 * MIB), &options)));
    ck_assert_int_le(risen(&empty, MAPPED_BYTES_HELD), 64 * MIB);
}
