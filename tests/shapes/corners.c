/* Where two features meet. */
#include "corners.dc.h"
#include "routes.h"

#include <string.h>

static const dc_options checked = {.flags = DC_CHECK};

static Value text_value(char *text)
{
    return (Value){VALUE_TEXT, {.text = text}};
}

MIRROR_TEST(end_of_an_array_that_ends_a_struct_is_not_the_next_struct)
{
    Chunk *apart = NEW(Chunk, 7);
    for (int i = 0; i < 6; i += 2)
        apart[i].next = &apart[i + 2];
    dc_mirror *mirror = MIRROR(Chunk, apart);
    for (Chunk *chunk = dc_device_ptr(mirror); chunk; chunk = PEEK(chunk->next))
        POKE(chunk->cursor, chunk->tail.items + 4);
    ASSERT_OK(dc_to_host(mirror));
    for (Chunk *chunk = apart; chunk; chunk = chunk->next)
        ck_assert_ptr_eq(chunk->cursor, chunk->tail.items + 4);
}

MIRROR_TEST(union_cut_off_from_a_flexible_array_keeps_its_pointer)
{
    Tuple *tuple = source_alloc(sizeof(Tuple) + 2 * sizeof(Value), __alignof__(Tuple));
    char *text = source_string("text");
    tuple->count = 2;
    tuple->values[1] = text_value(text);
    dc_mirror *mirror = MIRROR(Tuple, tuple);
    POKE(((Tuple *)dc_device_ptr(mirror))->count, 1);
    ASSERT_OK(dc_to_host(mirror));
    ck_assert_int_eq(tuple->count, 1);
    ck_assert_ptr_eq(tuple->values[1].as.text, text);
}

MIRROR_TEST(union_appended_to_a_node_that_the_kernel_unlinked)
{
    Scope *inner = ONE(Scope, NULL, 0, 2, NEW(Value, 2), source_string("text"));
    dc_mirror *mirror = MIRROR(Scope, ONE(Scope, .next = inner));
    Scope *device = dc_device_address(mirror, inner);
    POKE(*PEEK(device->values), text_value(PEEK(device->text)));
    POKE(device->count, 1);
    POKE(((Scope *)dc_device_ptr(mirror))->next, NULL);
    ASSERT_OK(dc_to_host(mirror));
    ck_assert_ptr_eq(inner->values->as.text, inner->text);
}

MIRROR_TEST(union_switched_to_a_number_and_popped)
{
    char *text = source_string("text");
    Scope *scope = ONE(Scope, NULL, 2, 2, LIST(Value, text_value(text), text_value(text)), text);
    dc_mirror *mirror = MIRROR(Scope, scope);
    Scope *device = dc_device_ptr(mirror);
    POKE(*PEEK(device->values), ((Value){VALUE_NUMBER, {42}}));
    POKE(device->count, 0);
    ASSERT_OK(dc_to_host(mirror));
    ck_assert_int_eq(scope->values[0].as.number, 42);
    ck_assert_ptr_eq(scope->values[1].as.text, text);
}

TEST(expressions_read_what_stayed_behind_on_the_way_back)
{
    Tuned *source = ONE(Tuned, ONE(Settings, 3, 1), source_ints(3, 0), source_ints(3, 0),
                        .pointer = LIST(int, 7));
    for (int check = 0; check < 2; check++) {
        dc_mirror *mirror = mirror_of(DC_ROOT(Tuned, source, 1), check ? &checked : NULL);
        Tuned *device = dc_device_ptr(mirror);
        POKE(device->pointer, PEEK(device->read) + check);
        ASSERT_OK(dc_to_host(mirror));
        ck_assert_ptr_eq(source->pointer, source->read + check);
    }
}

int opaque_holds_pointer(const Opaque *opaque)
{
    return opaque->kind == opaque->settings->holds_pointers;
}

static Opaque *new_opaque(void)
{
    return ONE(Opaque, ONE(Settings, 0, 1), LIST(int, 0), 0, {5});
}

MIRROR_TEST(function_reads_what_stayed_behind_on_the_way_back)
{
    Opaque *source = new_opaque();
    dc_mirror *mirror = MIRROR(Opaque, source);
    Opaque *device = dc_device_ptr(mirror);
    POKE(device->kind, 1);
    POKE(device->pointer, &device->kind);
    ASSERT_OK(dc_to_host(mirror));
    ck_assert_ptr_eq(source->pointer, &source->kind);
}

TEST(queued_copy_back_is_judged_by_the_tags_that_it_brought)
{
    Opaque *source = new_opaque();
    dc_mirror *mirror = mirror_of(DC_ROOT(Opaque, source, 1), NULL);
    Opaque *device = dc_device_ptr(mirror);
    POKE(device->kind, 1);
    POKE(device->pointer, &device->kind);
    ASSERT_OK(dc_to_host_async(mirror));
    POKE(device->kind, 0);
    ASSERT_OK(dc_wait(mirror));
    ck_assert_int_eq(source->kind, 1);
    ck_assert_ptr_eq(source->pointer, &source->kind);
}

TEST(root_whose_end_is_pointed_to_cannot_be_bound)
{
    Chunk *chunk = NEW(Chunk, 1);
    chunk->cursor = chunk->tail.items + 4;
    dc_var variable = {.address = DEVICE_NEW(Chunk, 1), .bytes = sizeof(Chunk)};
    ASSERT_FAILS(dc_bind_value(mirror_of(DC_ROOT(Chunk, chunk, 1), NULL), variable),
                 DC_ERR_ARGUMENT, "Chunk.cursor points to the root");
}

TEST(range_is_judged_by_the_tag_in_a_bound_root)
{
    Row *row = ONE(Row, 0, NEW(Field, 1), LIST(int, 7)), *home = DEVICE_NEW(Row, 1);
    dc_mirror *mirror = mirror_of(DC_ROOT(Row, row, 1), NULL);
    ASSERT_OK(dc_bind_value(mirror, (dc_var){.address = home, .bytes = sizeof *home}));
    POKE(home->holds_pointer, 1);
    POKE(PEEK(home->field)->pointer, PEEK(home->target));
    ASSERT_OK(dc_to_host_range(mirror, row->field, sizeof *row->field));
    ck_assert_ptr_eq(row->field->pointer, row->target);
}

/* The stack is further from the heap than a slot can say. */
HOST_TEST(update_after_a_kernel_pointed_to_a_bound_root_is_refused)
{
    Chunk *chunk = NEW(Chunk, 1), home;
    dc_mirror *mirror = mirror_of(DC_ROOT(Chunk, chunk, 1), &(dc_options){.flags = DC_FIXED_SHAPE});
    ASSERT_OK(dc_bind_value(mirror, (dc_var){.address = &home, .bytes = sizeof home}));
    home.cursor = home.tail.items;
    ASSERT_OK(dc_to_host(mirror));
    ck_assert_ptr_eq(chunk->cursor, chunk->tail.items);
    ASSERT_FAILS(dc_update_device(mirror), DC_ERR_ARGUMENT, "Chunk.cursor points to the root");
    ASSERT_FAILS(dc_update_device_range(mirror, chunk, sizeof *chunk), DC_ERR_ARGUMENT,
                 "Chunk.cursor points to the root");

    home.cursor = NULL;
    ASSERT_OK(dc_to_host(mirror));
    ASSERT_OK(dc_update_device(mirror));
}

TEST(checked_range_refuses_a_count_that_outgrew_the_mirror)
{
    Vector *vector = ONE(Vector, 2, source_ints(4, 0));
    dc_mirror *mirror = mirror_of(DC_ROOT(Vector, vector, 1), &checked);
    vector->n = 3;
    ASSERT_FAILS(dc_update_device_range(mirror, vector, sizeof *vector), DC_ERR_SHAPE,
                 "Vector.values");
    vector->n = 1;
    ASSERT_OK(dc_update_device_range(mirror, vector, sizeof *vector));
    ASSERT_OK(dc_to_host(mirror));
}

TEST(checked_range_does_not_hide_a_row_that_moved_elsewhere)
{
    Vector *vectors = LIST(Vector, {2, source_ints(2, 0)}, {2, source_ints(2, 0)});
    dc_mirror *mirror = mirror_of(DC_ROOT(Vector, vectors, 2), &checked);
    vectors[1].values = source_ints(2, 0);
    ASSERT_FAILS(dc_update_device_range(mirror, vectors, sizeof *vectors), DC_ERR_SHAPE,
                 "Vector[1].values");
    assert_to_host_fails(mirror, DC_ERR_SHAPE, "Vector[1].values");
}

/* To measure each by itself would be to read half a terabyte. */
TEST(suffixes_of_long_strings_are_measured_once)
{
    enum { BYTES = 16 << 20, STEP = 128, COUNT = BYTES / STEP };
    char *text = memset(NEW(char, BYTES), 'a', BYTES - 1);
    text[BYTES / 2 - 2] = '\0';
    Suffixes *source = ONE(Suffixes, COUNT, NEW(const char *, COUNT));
    for (size_t i = 0; i < COUNT; i++)
        source->suffixes[i] = text + i * 7919 % COUNT * STEP;
    dc_mirror *mirror = mirror_of(DC_ROOT(Suffixes, source, 1), NULL);
    ck_assert_uint_eq(dc_get_stats(mirror).payload_bytes,
                      sizeof *source + COUNT * sizeof(char *) + BYTES - 1);
}

MIRROR_TEST(outputs_cut_anew_from_the_same_block_start_as_zeros)
{
    int *pool = NEW(int, 6);
    Parts *parts = ONE(Parts, {2, 2, 2}, LIST(int *, pool, pool + 2, pool + 4));
    dc_mirror *mirror = MIRROR(Parts, parts);
    int *device = dc_device_address(mirror, pool);
    poke_ints(device, 6, 1);
    parts->sizes[1] = 1;
    parts->sizes[2] = 3;
    parts->parts[2] = pool + 3;
    ASSERT_OK(dc_update_device(mirror));
    ck_assert_uint_eq(dc_get_stats(mirror).layouts, 1);
    ASSERT_DEVICE_INTS(device, 2, 1);
    ASSERT_DEVICE_ZEROS(device + 2, 4);
}
