/* What DC_PIN pins, and what it leaves alone. */
#include "helpers.h"
#include "structs.dc.h"

#include <string.h>
#include <sys/mman.h>

static const struct {
    const char *label;
    int rows, cols;
} sizes[] = {{"short_rows", 20000, 7}, {"long_rows", 40, 1031}, {"large_rows", 2, LARGE}};

TEST_EACH(rows_travel_directly_and_are_unpinned_at_the_end, sizes)
{
    const int rows = sizes[_i].rows, cols = sizes[_i].cols;
    Matrix *matrix = new_matrix(rows, cols);
    dc_mirror *mirror = pinned_mirror(DC_ROOT(Matrix, matrix, 1), NULL);
    int *last = matrix->cells[rows - 1];
    ck_assert(is_host_pinned(matrix) && is_host_pinned(last + cols - 1));
    ASSERT_DEVICE_INTS(PEEK(PEEK(TWIN(mirror, matrix)->cells)[rows - 1]), cols, (rows - 1) * cols);
    assert_round_trip(mirror, last, cols, 5);

    const dc_stats before = dc_get_stats(mirror);
    assert_round_trip(mirror, last, cols, (rows - 1) * cols - 1);
    const dc_stats after = dc_get_stats(mirror);
    const uint64_t copies = cols == LARGE ? rows : 0;
    ck_assert_uint_eq(after.copies_to_device - before.copies_to_device, copies);
    ck_assert_uint_eq(after.copies_to_host - before.copies_to_host, copies);
    ck_assert_uint_eq(after.bytes_to_device - before.bytes_to_device, after.payload_bytes);
    ck_assert_uint_eq(after.device_allocations, before.device_allocations);
    assert_matrix(matrix, rows, cols);
    release_now(mirror);
    ck_assert(!is_host_pinned(matrix) && !is_host_pinned(last));
}

TEST(a_swap_makes_the_transfers_anew_in_the_same_device_memory)
{
    enum { ROWS = 20000 };
    Matrix *matrix = new_matrix(ROWS, 3);
    dc_mirror *mirror = pinned_mirror(DC_ROOT(Matrix, matrix, 1), NULL);
    assert_round_trip(mirror, matrix->cells[0], 3, 5);
    const uint64_t allocations = dc_get_stats(mirror).device_allocations;
    int **rows = TWIN(mirror, matrix->cells), *first = matrix->cells[0];
    POKE(rows[0], TWIN(mirror, matrix->cells[1]));
    POKE(rows[1], TWIN(mirror, first));
    ASSERT_OK(dc_to_host(mirror));
    ck_assert_ptr_eq(matrix->cells[1], first);
    assert_round_trip(mirror, first, 3, 7);
    ck_assert_ptr_eq(PEEK(rows[1]), TWIN(mirror, first));
    ck_assert_uint_eq(dc_get_stats(mirror).device_allocations, allocations);
}

TEST(rows_at_odd_addresses_travel_whole_and_alone)
{
    enum { ROOM = 40000 };
    static const size_t lengths[] = {1, 3, 15, 17, 255, 257, 4099, 33001};
    unsigned char *bytes = NEW(unsigned char, ROOM), copy[ROOM];
    for (size_t i = 0; i < LENGTH(lengths); i++) {
        const size_t start = 129 + 3 * i, end = start + lengths[i];
        dc_mirror *mirror = pinned_mirror(DC_ARRAY(bytes + start, lengths[i]), NULL);
        for (size_t at = 0; at < ROOM; at++)
            bytes[at] = (unsigned char)(at % 251);
        ASSERT_OK(dc_update_device(mirror));
        peek(copy, dc_device_ptr(mirror), lengths[i]);
        ck_assert_mem_eq(copy, bytes + start, lengths[i]);
        memset(bytes, 255, ROOM);
        ASSERT_OK(dc_to_host(mirror));
        for (size_t at = 0; at < ROOM; at++)
            if (bytes[at] != (at >= start && at < end ? at % 251 : 255))
                ck_abort_msg("byte %zu is wrong for a length of %zu", at, lengths[i]);
        release_now(mirror);
    }
}

TEST(a_source_on_the_stack_is_pinned)
{
    int values[100];
    Vector vector = {100, values};
    fill_ints(values, 100, 0);
    dc_mirror *mirror = pinned_mirror(DC_ROOT(Vector, &vector, 1), NULL);
    ck_assert(is_host_pinned(&vector) && is_host_pinned(values));
    assert_round_trip(mirror, values, 100, 7);
    release_now(mirror);
    ck_assert(!is_host_pinned(values));
}

TEST(read_only_memory_is_staged_beside_the_pinned)
{
    enum { N = 1000 };
    char *pages = source_pages(2), *name = pages + page_size();
    int *table = (int *)pages;
    fill_ints(table, N, 50);
    strcpy(name, "study");
    ck_assert_int_eq(mprotect(pages, 2 * page_size(), PROT_READ), 0);
    Study *study = ONE(Study, N, table, name, source_ints(N, 0));
    cudaStream_t stream;
    dc_mirror *mirror = pinned_mirror(DC_ROOT(Study, study, 1), &stream);
    ck_assert(!is_host_pinned(table) && !is_host_pinned(name) && is_host_pinned(study->values));
    device_fill((int *)TWIN(mirror, table), 0, N * sizeof *table);
    assert_round_trip(mirror, study->values, N, 3);
    ASSERT_DEVICE_INTS(TWIN(mirror, table), N, 50);

    poke_ints(TWIN(mirror, study->values), N, 9);
    ASSERT_OK(dc_to_host_async(mirror));
    ASSERT_OK(dc_wait(mirror));
    ASSERT_INTS(study->values, N, 9);
    ck_assert_int_eq(mprotect(name, page_size(), PROT_READ | PROT_WRITE), 0);
    POKE(*TWIN(mirror, name), 'S');
    ASSERT_OK(dc_to_host(mirror));
    ck_assert_str_eq(name, "Study");
}

TEST(what_the_program_has_pinned_is_used_and_stays_pinned)
{
    Pair *pair = ONE(Pair, 0, LARGE, pinned_ints(LARGE, 0), source_ints(LARGE, 0));
    dc_mirror *mirror = pinned_mirror(DC_ROOT(Pair, pair, 1), NULL);
    assert_round_trip(mirror, pair->now, LARGE, 1);
    const uint64_t copies = dc_get_stats(mirror).copies_to_device;
    assert_round_trip(mirror, pair->next, LARGE, 2);
    ck_assert_uint_eq(dc_get_stats(mirror).copies_to_device, copies + 2);
    release_now(mirror);
    ck_assert(is_host_pinned(pair->now) && !is_host_pinned(pair->next));
}

TEST(rows_around_a_buffer_that_the_program_has_pinned_are_pinned_too)
{
    int *page = (int *)source_pages(1);
    Pair *pair = ONE(Pair, 0, 100, page, page + 400);
    ASSERT_CUDA(cudaHostRegister(page + 200, 400, cudaHostRegisterPortable));
    dc_mirror *mirror = pinned_mirror(DC_ROOT(Pair, pair, 1), NULL);
    ck_assert(is_host_pinned(pair->now) && is_host_pinned(pair->next));
    assert_round_trip(mirror, pair->next, 100, 4);
    release_now(mirror);
    ASSERT_CUDA(cudaHostUnregister(page + 200));
}

TEST(an_extent_that_the_program_has_half_pinned_is_staged)
{
    int *values = source_ints(LARGE, 0);
    ASSERT_CUDA(cudaHostRegister(values, LARGE / 2 * sizeof *values, cudaHostRegisterPortable));
    dc_mirror *mirror = pinned_mirror(DC_ARRAY(values, LARGE), NULL);
    for (int round = 0; round < 2; round++) {
        fill_ints(values, LARGE, round);
        ASSERT_OK(dc_update_device(mirror));
        ASSERT_DEVICE_INTS(dc_device_ptr(mirror), LARGE, round);
    }
    release_now(mirror);
    ASSERT_CUDA(cudaHostUnregister(values));
}

/* Each buffer shares a page with an extent, and the first and last go on into pages of their own.
 */
TEST(the_programs_own_copies_work_beside_pinned_extents)
{
    const size_t page = page_size() / sizeof(int);
    int *first = (int *)source_pages(3), *now = first + page + 100, *next = now + 200;
    dc_mirror *mirror = pinned_mirror(DC_ROOT(Pair, ONE(Pair, 0, 100, now, next), 1), NULL);
    ck_assert(is_host_pinned(now) && is_host_pinned(next));
    int *const buffers[] = {first, now + 100, next + 100, now};
    const size_t counts[] = {page + 100, 100, 2 * page - 400, 100};
    int *device = DEVICE_NEW(int, 2 * page);
    for (size_t i = 0; i < LENGTH(buffers); i++) {
        fill_ints(buffers[i], counts[i], 11);
        poke(device, buffers[i], counts[i] * sizeof(int));
        ASSERT_DEVICE_INTS(device, counts[i], 11);
        poke_ints(device, counts[i], 12);
        peek(buffers[i], device, counts[i] * sizeof(int));
        ASSERT_INTS(buffers[i], counts[i], 12);
    }
    assert_round_trip(mirror, next, 100, 1);
    ASSERT_INTS(buffers[1], 100, 12);
}

TEST(a_page_between_extents_is_not_pinned)
{
    const size_t page = page_size() / sizeof(int);
    int *first = (int *)source_pages(3);
    Pair *pair = ONE(Pair, 0, (int)page, first, first + 2 * page);
    pinned_mirror(DC_ROOT(Pair, pair, 1), NULL);
    ck_assert(is_host_pinned(pair->now) && is_host_pinned(pair->next));
    ck_assert(!is_host_pinned(first + page));
}

TEST(a_send_that_changes_the_shape_is_refused)
{
    Vector *vector = new_vector(8, 0);
    dc_mirror *mirror = pinned_mirror(DC_ROOT(Vector, vector, 1), NULL);
    vector->values = source_ints(8, 1);
    ASSERT_FAILS(dc_send(mirror, DC_PART(vector->values)), DC_ERR_SHAPE, "Vector.values");
}

TEST(resident_tag_that_both_sides_changed_alike_has_travelled)
{
    Settled *s = ONE(Settled, 4, (uintptr_t)source_ints(4, 0));
    dc_mirror *mirror = mirror_of(DC_ROOT(Settled, s, 1), &(dc_options){.flags = DC_PIN});
    Settled *device = dc_device_ptr(mirror);
    const uintptr_t twin = PEEK(device->values);
    s->values ^= 1;
    POKE(device->values, twin | 1);
    ASSERT_OK(dc_fetch(mirror, DC_PART(*s)));
    s->values ^= 1;
    ASSERT_OK(dc_update_device(mirror));
    ck_assert_uint_eq(PEEK(device->values), twin);
}
