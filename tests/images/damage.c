/* Images that are damaged, and images that are forged, with the right checksums. */
#include "cases.dc.h"
#include "images.h"

#include <string.h>

static image job_image(void)
{
    return image_of(DC_ROOT(Job, new_job(4), 1), NULL);
}

HOST_TEST(refuses_every_truncation)
{
    image whole = job_image();
    source_place_next(SOURCE_BEFORE_GUARD);
    char *end = NEW(char, whole.bytes) + whole.bytes;
    for (size_t bytes = 0; bytes < whole.bytes; bytes++)
        assert_refused((image){memcpy(end - bytes, whole.first, bytes), bytes}, DC_TYPE(Job), NULL,
                       DC_ERR_FORMAT, bytes ? "truncated" : "empty");
    image longer = {memcpy(NEW(char, whole.bytes + 1), whole.first, whole.bytes), whole.bytes + 1};
    assert_refused(longer, DC_TYPE(Job), NULL, DC_ERR_FORMAT, "too long");
}

HOST_TEST(refuses_every_flipped_bit)
{
    image stored = job_image();
    unsigned char *bytes = (unsigned char *)stored.first;
    for (size_t bit = 0; bit < 8 * stored.bytes; bit++) {
        bytes[bit / 8] ^= 1u << bit % 8;
        assert_refused(stored, DC_TYPE(Job), NULL, DC_ERR_FORMAT,
                       bit / 8 < AT_FLAGS ? "the image " : "checksum");
        bytes[bit / 8] ^= 1u << bit % 8;
    }
    ASSERT_INTS(((Job *)graph_of(stored, DC_TYPE(Job), NULL))->state, 4, 200);
}

#define FAR ((uint64_t)1 << 40)

/* `delta` is added to the word at `offset` in the section. */
static const struct {
    const char *label;
    section section;
    size_t offset;
    uint64_t delta;
    const char *cause;
} forgeries[] = {
    {"magic", HEADER, 0, 1, "not a deepcopy image"},
    {"version", HEADER, AT_VERSION, 1, "version 3, and this library reads up to 2: it is newer"},
    {"byte_order", HEADER, AT_BYTE_ORDER, 0x04030201 - 0x01020304, "another byte order"},
    {"pointer_size", HEADER, AT_POINTER_BYTES, -4, "pointer size of 4"},
    {"flags", HEADER, AT_FLAGS, 4, "unknown flags"},
    {"abridgement", HEADER, AT_FLAGS, 2, "abridged, but has no DC_RESERVE"},
    {"image_size", HEADER, AT_IMAGE_BYTES, FAR, "truncated"},
    {"schema_size", HEADER, AT_SCHEMA_BYTES, FAR, "schema has an impossible size"},
    {"data_size", HEADER, AT_DATA_BYTES, FAR, "don't add up"},
    {"data_size_wraps", HEADER, AT_DATA_BYTES, -FAR, "impossible size"},
    {"span_count_wraps", HEADER, AT_SPAN_COUNT, FAR << 20, "more extents or slots"},
    {"slot_count_wraps", HEADER, AT_SLOT_COUNT, FAR << 20, "more extents or slots"},
    {"scratch_wraps", HEADER, AT_SCRATCH_BYTES, -FAR, "impossible size"},
    {"alignment", HEADER, AT_ALIGN, 1, "alignment"},
    {"root_offset", HEADER, AT_ROOT_OFFSET, FAR, "root does not lie"},
    {"root_count", HEADER, AT_ROOT_COUNT, 100, "root does not lie"},
    {"root_count_wraps", HEADER, AT_ROOT_COUNT, FAR << 21, "root does not lie"},
    {"root_size", HEADER, AT_ROOT_SIZE, -8, "root does not fit"},
    {"schema_text", SCHEMA, 0, 128, "malformed"},
    {"span_flags", SPANS, 0, 16, "extent 0 has unknown flags"},
    {"span_joined_to_nothing", SPANS, 0, 1, "extent 0 is out of order"},
    {"span_offset", SPANS, ROW_BYTES, FAR, "extent 1 does not lie"},
    {"span_size_wraps", SPANS, ROW_BYTES + 8, -FAR, "extent 1 does not lie"},
    {"spans_overlap", SPANS, 8, 48, "extent 1 is out of order"},
    {"slot_shifted", SLOTS, 0, 1, "slot 0 has flags"},
    {"slot_offset", SLOTS, 0, FAR, "slot 0 does not lie"},
    {"slots_overlap", SLOTS, 0, 1 << 8, "slot 1 is out of order"},
    {"target_above", SLOTS, 8, 4096, "slot 0 points out"},
    {"target_below", SLOTS, 8, -4096, "slot 0 points out"},
    {"scratch_in_data", SLOTS, 0, 2, "slot 0 points out"},
    {"scratch_target", SLOTS, 3 * ROW_BYTES + 8, 4096, "slot 3 points out"},
};

TEST_EACH(refuses_a_forged, forgeries)
{
    image stored = job_image();
    forge(stored, start_of(stored.first, forgeries[_i].section) + forgeries[_i].offset,
          forgeries[_i].delta);
    assert_refused(stored, DC_TYPE(Job), NULL, DC_ERR_FORMAT, forgeries[_i].cause);
}

/* Threads check the tables in groups of rows. */
HOST_TEST(refuses_disorder_between_groups)
{
    enum { GROUP_ROWS = 262144, ROWS = GROUP_ROWS + 2 };
    Matrix matrix = {ROWS, 1, NEW(int *, ROWS)};
    int *cell = NEW(int, 1);
    for (int i = 0; i < ROWS; i++)
        matrix.cells[i] = cell;
    image stored = image_of(DC_ROOT(Matrix, &matrix, 1), NULL);
    forge(stored, start_of(stored.first, SLOTS) + GROUP_ROWS * ROW_BYTES, -(8 << 8));
    assert_refused(stored, DC_TYPE(Matrix), NULL, DC_ERR_FORMAT, "slot 262144 is out of order");
}

static size_t root_of(image stored)
{
    return start_of(stored.first, DATA) + word_at(stored.first, AT_ROOT_OFFSET);
}

static const struct {
    const char *label;
    size_t member;
    uint64_t delta;
    const char *cause;
} lies[] = {
    {"count", offsetof(Twins, n), 1, "Twins.first: its 16 bytes"},
    {"pointer", offsetof(Twins, second), 4096, "Twins.second: its 12 bytes"},
    {"reference", offsetof(Twins, cursor), 4096, "Twins.cursor: this DC_REF"},
    {"host_pointer", offsetof(Twins, handle), 4096, "Twins.handle is DC_HOST"},
};

TEST_EACH(checking_names_a_forged, lies)
{
    Twins *twins = ONE(Twins, .n = 3, .first = source_ints(3, 0));
    image stored = image_of(DC_ROOT(Twins, twins, 1), NULL);
    forge(stored, root_of(stored) + lies[_i].member, lies[_i].delta);
    assert_refused(stored, DC_TYPE(Twins), &(dc_options){.flags = DC_CHECK}, DC_ERR_DATA,
                   lies[_i].cause);
}

TEST(applies_max_bytes_before_allocating)
{
    image stored = job_image();
    test_pool *pool = new_pool();
    dc_options options = {.allocator = &pool->allocator,
                          .max_bytes = word_at(stored.first, AT_DATA_BYTES) - 1};
    assert_refused(stored, DC_TYPE(Job), &options, DC_ERR_LIMIT, "max_bytes");

    /* Scratch counts on the device alone. */
    options.max_bytes++;
    forge(stored, AT_SCRATCH_BYTES, FAR);
    ASSERT_INTS(((Job *)graph_of(stored, DC_TYPE(Job), &options))->input, 4, 100);
    options.max_bytes = FAR;
    dc_mirror *mirror;
    ASSERT_FAILS(
        dc_deserialize_to_device(stored.first, stored.bytes, DC_TYPE(Job), &options, &mirror),
        DC_ERR_LIMIT, "max_bytes");
    ck_assert_int_eq(pool->allocations, 0);
}

HOST_TEST(refuses_bad_arguments)
{
    image stored = job_image();
    assert_refused((image){NULL, 200}, DC_TYPE(Job), NULL, DC_ERR_ARGUMENT, "NULL");
    assert_refused(stored, DC_TYPE(Job), &(dc_options){.threads = -1}, DC_ERR_ARGUMENT, "threads");
    ASSERT_FAILS(dc_deserialize(stored.first, stored.bytes, DC_TYPE(Job), NULL, NULL),
                 DC_ERR_ARGUMENT, "NULL");
    ASSERT_FAILS(dc_deserialize_to_device(stored.first, stored.bytes, DC_TYPE(Job), NULL, NULL),
                 DC_ERR_ARGUMENT, "NULL");
}
