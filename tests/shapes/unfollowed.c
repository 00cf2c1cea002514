/* Pointers that are not followed: NULL, count 0, a false DC_WHEN, DC_REF, DC_HOST and DC_RAW. */
#include "routes.h"
#include "unfollowed.dc.h"

#include <stdlib.h>

IDIOM(null_stays_null_whatever_its_count)
{
    Vector *copy = copy_of(DC_ROOT(Vector, LIST(Vector, {5, NULL}, {-5, NULL}), 2), NULL);
    ck_assert_ptr_null(copy[0].values);
    ck_assert_ptr_null(copy[1].values);
    ck_assert_int_eq(copy[1].n, -5);
}

IDIOM(null_row)
{
    Matrix *copy = COPY(Matrix, ONE(Matrix, 2, 3, LIST(int *, NULL, source_ints(3, 1))));
    ck_assert_ptr_null(copy->cells[0]);
    ASSERT_INTS(copy->cells[1], 3, 1);
}

IDIOM(garbage_beside_a_zero_count)
{
    Vector *vectors = LIST(Vector, {0, wild_pointer()}, {0, (int *)1}, {0, (int *)UINTPTR_MAX},
                           {0, source_ints(3, 0)});
    Vector *copy = copy_of(DC_ROOT(Vector, vectors, 4), NULL);
    for (int i = 0; i < 4; i++)
        ck_assert_ptr_null(copy[i].values);
}

IDIOM(zero_count_into_a_block_or_at_its_end)
{
    int *block = source_ints(8, 0);
    Vector *vectors =
        LIST(Vector, {0, block}, {0, block + 2}, {0, block + 4}, {0, block + 5}, {4, block});
    Vector *copy = copy_of(DC_ROOT(Vector, vectors, 5), NULL);
    ck_assert_ptr_eq(copy[0].values, copy[4].values);
    ck_assert_ptr_eq(copy[1].values, copy[4].values + 2);
    ck_assert_ptr_eq(copy[2].values, copy[4].values + 4);
    ck_assert_ptr_null(copy[3].values);
}

IDIOM(begin_end_and_a_cursor)
{
    for (int at = 0; at <= 6; at += 3) {
        int *values = source_ints(6, 1);
        Span *copy = COPY(Span, ONE(Span, values + at, values, values + 6));
        ASSERT_INTS(copy->begin, 6, 1);
        ck_assert_ptr_eq(copy->end, copy->begin + 6);
        ck_assert_ptr_eq(copy->cursor, copy->begin + at);
    }
}

IDIOM(empty_span_is_all_null)
{
    int *values = source_ints(6, 1);
    Span *copy = COPY(Span, ONE(Span, values, values, values));
    ck_assert_ptr_null(copy->begin);
    ck_assert_ptr_null(copy->end);
    ck_assert_ptr_null(copy->cursor);
}

IDIOM(empty_span_at_the_end_of_another)
{
    int *values = source_ints(6, 1), *end = values + 6;
    Span *copy = copy_of(DC_ROOT(Span, LIST(Span, {end, end, end}, {NULL, values, end}), 2), NULL);
    ck_assert_ptr_eq(copy[0].begin, copy[1].begin + 6);
    ck_assert_ptr_eq(copy[0].end, copy[0].begin);
    ck_assert_ptr_eq(copy[0].cursor, copy[0].begin);
    ck_assert_ptr_null(copy[1].cursor);
}

IDIOM(array_of_references)
{
    int *values = source_ints(3, 0);
    Index *copy = COPY(Index, ONE(Index, 3, values, LIST(int *, values + 2, NULL, values)));
    ck_assert_ptr_eq(copy->order[0], copy->values + 2);
    ck_assert_ptr_null(copy->order[1]);
    ck_assert_ptr_eq(copy->order[2], copy->values);
}

TEST(reference_that_nothing_covers)
{
    int *values = source_ints(8, 0) + 1;
    int *strays[] = {wild_pointer(), values - 1, values + 5, source_ints(1, 0)};
    for (size_t i = 0; i < LENGTH(strays); i++)
        ASSERT_BAD_DATA(Span, ONE(Span, strays[i], values, values + 4), "Span.cursor");
    ASSERT_BAD_DATA(Index, ONE(Index, 2, values, LIST(int *, values, strays[0])), "Index.order[1]");
}

TEST(span_that_ends_before_it_begins)
{
    int *values = source_ints(4, 0);
    ASSERT_BAD_DATA(Span, ONE(Span, NULL, values + 2, values), "Span.begin: count -2 is negative");
}

IDIOM(half_filled_array_of_children)
{
    Branch *root = ONE(Branch, .used = 2);
    for (int i = 0; i < 2; i++)
        root->children[i] = ONE(Branch, 0, root, {wild_pointer()});
    root->children[2] = wild_pointer();
    root->children[3] = root->children[0];
    Branch *copy = COPY(Branch, root);
    for (int i = 0; i < 2; i++) {
        ck_assert_ptr_eq(copy->children[i]->parent, copy);
        ck_assert_ptr_null(copy->children[i]->children[0]);
    }
    ck_assert_ptr_null(copy->children[2]);
    ck_assert_ptr_eq(copy->children[3], copy->children[0]);
}

TEST(subtree_refers_to_a_parent_that_is_not_copied)
{
    ASSERT_BAD_DATA(Branch, ONE(Branch, .parent = NEW(Branch, 1)), "Branch.parent");
}

IDIOM(true_condition)
{
    Optional *copy =
        COPY(Optional, ONE(Optional, 2, source_ints(3, 1), .nested = *new_vector(2, 7)));
    ASSERT_INTS(copy->maybe, 3, 1);
    ASSERT_INTS(copy->nested.values, 2, 7);
}

IDIOM(false_condition_beside_garbage)
{
    Optional *copy =
        COPY(Optional, ONE(Optional, 0, wild_pointer(), .nested = {-9, wild_pointer()}));
    ck_assert_ptr_null(copy->maybe);
    ck_assert_ptr_null(copy->nested.values);
    ck_assert_int_eq(copy->nested.n, -9);
}

IDIOM(false_condition_is_translated_into_a_block_but_not_at_its_end)
{
    int *values = source_ints(4, 0);
    Optional *copy = COPY(Optional, ONE(Optional, 0, values + 3, {1, values + 4}, {4, values}));
    ck_assert_ptr_eq(copy->maybe, copy->always.values + 3);
    ck_assert_ptr_null(copy->nested.values);
}

IDIOM(slot_under_plain_bytes_is_left_as_bytes)
{
    Vector *vector = ONE(Vector, 0, wild_pointer());
    Covered *copy = COPY(Covered, ONE(Covered, vector, vector));
    ck_assert_ptr_eq(copy->bytes, copy->vector);
    ck_assert_ptr_eq(copy->vector->values, wild_pointer());
}

static StaysBehind *new_stays_behind(void)
{
    void *wild = wild_pointer();
    StaysBehind *source = ONE(StaysBehind, wild, abs, LIST(void *, wild, wild), {4, wild}, NULL, 5);
    source->inside = &source->plain;
    return source;
}

IDIOM(host_pointers_are_null_but_in_a_clone)
{
    StaysBehind *source = new_stays_behind();
    uintptr_t inside = (uintptr_t)source->inside;
    StaysBehind *copy = COPY(StaysBehind, source);
    bool kept = current_route() == ROUTE_CLONE;
    void *expected = kept ? wild_pointer() : NULL;
    ck_assert_ptr_eq(copy->file, expected);
    ck_assert_ptr_eq(copy->handles[1], expected);
    ck_assert_ptr_eq(copy->cache.values, expected);
    ck_assert(copy->callback == (kept ? abs : NULL));
    ck_assert_uint_eq((uintptr_t)copy->inside, kept ? inside : 0);
    ck_assert_int_eq(copy->cache.n, 4);
}

MIRROR_TEST(host_pointers_are_never_overwritten)
{
    StaysBehind *source = new_stays_behind();
    dc_mirror *mirror = MIRROR(StaysBehind, source);
    StaysBehind *device = dc_device_ptr(mirror);
    POKE(device->file, (void *)device);
    POKE(device->cache.values, (int *)8);
    POKE(device->cache.n, 6);
    POKE(PEEK(device->handles)[0], device);
    ASSERT_OK(dc_to_host(mirror));
    ck_assert_ptr_eq(source->file, wild_pointer());
    ck_assert_ptr_eq(source->cache.values, wild_pointer());
    ck_assert_ptr_eq(source->handles[0], wild_pointer());
    ck_assert(source->callback == abs);
    ck_assert_int_eq(source->cache.n, 6);
}

IDIOM(raw_pointers_keep_their_bits)
{
    void *wild = wild_pointer();
    Raw *copy = COPY(Raw, ONE(Raw, wild, abs, LIST(void *, (void *)3, wild), {-1, wild}));
    ck_assert_ptr_eq(copy->handle, wild);
    ck_assert(copy->callback == abs);
    ck_assert_ptr_eq(copy->handles[0], (void *)3);
    ck_assert_ptr_eq(copy->foreign.values, wild);
}

MIRROR_TEST(raw_pointers_are_translated_neither_way)
{
    Raw *source = NEW(Raw, 1);
    source->handle = (void *)source;
    dc_mirror *mirror = MIRROR(Raw, source);
    Raw *device = dc_device_ptr(mirror);
    ck_assert_ptr_eq(PEEK(device->handle), source);
    POKE(device->handle, (void *)device);
    ASSERT_OK(dc_to_host(mirror));
    ck_assert_ptr_eq(source->handle, device);
}
