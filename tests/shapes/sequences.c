/* DC_STRING, DC_UNTIL, DC_SECTION and DC_CAPACITY. */
#include "routes.h"
#include "sequences.dc.h"

#include <limits.h>
#include <string.h>
#include <wchar.h>

IDIOM(strings_of_many_lengths)
{
    static const size_t lengths[] = {0, 1, 7, 8, 15, 16, 31, 32, 33, 255, 4095, 4096, 70000};
    Label *labels = NEW(Label, LENGTH(lengths));
    for (size_t i = 0; i < LENGTH(lengths); i++)
        labels[i].text = memset(NEW(char, lengths[i] + 1), 'a', lengths[i]);
    Label *copy = copy_of(DC_ROOT(Label, labels, LENGTH(lengths)), NULL);
    for (size_t i = 0; i < LENGTH(lengths); i++) {
        ck_assert_uint_eq(strspn(copy[i].text, "a"), lengths[i]);
        ck_assert_int_eq(copy[i].text[lengths[i]], 0);
    }
}

IDIOM(strings_of_other_characters)
{
    OtherStrings *copy = COPY(OtherStrings, ONE(OtherStrings, LIST(wchar_t, 0x100, 'b', 0x20000, 0),
                                                LIST(unsigned char, 255, 128, 0)));
    ck_assert_int_eq(wcscmp(copy->wide, (wchar_t[]){0x100, 'b', 0x20000, 0}), 0);
    ck_assert_str_eq((char *)copy->bytes, "\xff\x80");
}

IDIOM(suffix_of_a_string)
{
    char *text = source_string("deepcopy");
    Label *copy = copy_of(DC_ROOT(Label, LIST(Label, {text + 4}, {text}, {text + 8}), 3), NULL);
    ck_assert_str_eq(copy[1].text, "deepcopy");
    ck_assert_ptr_eq(copy[0].text, copy[1].text + 4);
    ck_assert_ptr_eq(copy[2].text, copy[1].text + 8);
}

IDIOM(argv_and_envp)
{
    char **argv = LIST(char *, source_string("ls"), NULL, source_string(""));
    char **envp = LIST(char *, source_string("A=1"), source_string("B=2"), NULL);
    Command *copy = COPY(Command, ONE(Command, 3, argv, envp));
    ck_assert_str_eq(copy->argv[0], "ls");
    ck_assert_ptr_null(copy->argv[1]);
    ck_assert_str_eq(copy->argv[2], "");
    ck_assert_str_eq(copy->envp[0], "A=1");
    ck_assert_str_eq(copy->envp[1], "B=2");
    ck_assert_ptr_null(copy->envp[2]);
}

IDIOM(rows_that_end_in_a_terminator)
{
    Feature **x = LIST(Feature *, LIST(Feature, {1, 0.5}, {4, 2.5}, {-1, 9}), ONE(Feature, -1, 8));
    Sparse *copy = COPY(Sparse, ONE(Sparse, 2, x));
    ck_assert_double_eq(copy->x[0][1].value, 2.5);
    ck_assert_int_eq(copy->x[0][2].index, -1);
    ck_assert_double_eq(copy->x[0][2].value, 9);
    ck_assert_double_eq(copy->x[1][0].value, 8);
}

IDIOM(terminator_test_names_a_member)
{
    ASSERT_INTS(COPY(UpTo, ONE(UpTo, 300, source_ints(301, 0)))->values, 301, 0);
}

IDIOM(terminator_is_copied_but_not_followed)
{
    Vector *vectors = LIST(Vector, *new_vector(2, 5), {-7, wild_pointer()});
    VectorRun *copy = COPY(VectorRun, ONE(VectorRun, vectors));
    ASSERT_INTS(copy->vectors[0].values, 2, 5);
    ck_assert_int_eq(copy->vectors[1].n, -7);
    ck_assert_ptr_null(copy->vectors[1].values);
}

IDIOM(terminator_that_points_into_a_block)
{
    int *values = source_ints(3, 5);
    VectorRun *copy = COPY(VectorRun, ONE(VectorRun, LIST(Vector, {3, values}, {-1, values + 2})));
    ck_assert_ptr_eq(copy->vectors[1].values, copy->vectors[0].values + 2);
}

IDIOM(one_based_matrix)
{
    int **cells = LIST(int *, source_ints(3, 10) - 1, source_ints(3, 20) - 1);
    OneBased *copy = COPY(OneBased, ONE(OneBased, 2, 3, cells - 1));
    ASSERT_INTS(&copy->cells[1][1], 3, 10);
    ASSERT_INTS(&copy->cells[2][1], 3, 20);
}

IDIOM(ghost_cells)
{
    Halo *copy = COPY(Halo, ONE(Halo, 5, 2, source_ints(9, -2) + 2));
    ASSERT_INTS(&copy->cells[-2], 9, -2);
}

IDIOM(index_in_a_section_is_the_real_subscript)
{
    int **rows = LIST(int *, source_ints(2, 20), source_ints(3, 30), source_ints(4, 40));
    Triangle *copy = COPY(Triangle, ONE(Triangle, rows - 2));
    for (int i = 2; i <= 4; i++)
        ASSERT_INTS(copy->rows[i], i, 10 * i);
}

IDIOM(null_section_stays_null)
{
    ck_assert_ptr_null(COPY(Window, ONE(Window, 5, 10, NULL))->values);
}

IDIOM(empty_section_is_not_followed)
{
    ck_assert_ptr_null(COPY(Window, ONE(Window, 1, 0, wild_pointer()))->values);
}

IDIOM(sections_of_one_array_keep_one_origin)
{
    int *values = source_ints(10, 0);
    Window *copy = copy_of(DC_ROOT(Window, LIST(Window, {2, 4, values}, {5, 5, values}), 2), NULL);
    ck_assert_ptr_eq(copy[0].values, copy[1].values);
    ASSERT_INTS(copy[0].values + 2, 8, 2);
}

MIRROR_TEST(section_far_from_its_pointer)
{
    int *values = source_ints(4, 7);
    Window *window = ONE(Window, 1000000, 4, values - 1000000);
    dc_mirror *mirror = MIRROR(Window, window);
    int *device = PEEK(((Window *)dc_device_ptr(mirror))->values) + 1000000;
    ASSERT_DEVICE_INTS(device, 4, 7);
    poke_ints(device, 4, 70);
    ASSERT_OK(dc_to_host(mirror));
    ck_assert_ptr_eq(window->values + 1000000, values);
    ASSERT_INTS(values, 4, 70);
}

TEST(bad_sections)
{
    int *values = source_ints(4, 0);
    ASSERT_BAD_DATA(Window, ONE(Window, 1, -1, values), "Window.values");
    ASSERT_BAD_DATA(Window, ONE(Window, LONG_MAX, 2, values), "Window.values");
    ASSERT_BAD_DATA(Window, ONE(Window, LONG_MIN / 2, 2, values), "Window.values");
}

TEST(path_through_a_section_has_the_real_subscript)
{
    int **cells = LIST(int *, NULL, source_ints(1, 0));
    ASSERT_BAD_DATA(OneBased, ONE(OneBased, 2, -1, cells - 1), "OneBased.cells[2]");
}

IDIOM(whole_capacity_is_copied)
{
    ASSERT_INTS(COPY(Growable, ONE(Growable, 2, 9, source_ints(9, 1)))->values, 9, 1);
}

IDIOM(capacity_is_followed_at_count_zero)
{
    ASSERT_INTS(COPY(Growable, ONE(Growable, 0, 4, source_ints(4, 1)))->values, 4, 1);
}

IDIOM(no_capacity_is_not_followed)
{
    ck_assert_ptr_null(COPY(Growable, ONE(Growable, 0, 0, wild_pointer()))->values);
}

IDIOM(only_counted_elements_are_followed)
{
    Stack *stack = new_stack(2, 5);
    stack->items[1] = LIST(int, 77);
    stack->items[3] = LIST(int, 88);
    stack->items[4] = &stack->pool[2];
    Stack *copy = COPY(Stack, stack);
    ck_assert_ptr_eq(copy->items[0], copy->pool);
    ck_assert_int_eq(*copy->items[1], 77);
    ck_assert_ptr_null(copy->items[2]);
    ck_assert_ptr_null(copy->items[3]);
    ck_assert_ptr_eq(copy->items[4], &copy->pool[2]);
}

IDIOM(array_that_one_owner_counts_and_another_does_not)
{
    enum { ROOM = 300 };
    int **items = NEW(int *, ROOM);
    items[0] = LIST(int, 5);
    items[ROOM - 1] = LIST(int, 6);
    Stack empty = {0, ROOM, items, NULL}, full = {ROOM, ROOM, items, NULL};
    Stack *copy = copy_of(DC_ROOT(Stack, LIST(Stack, empty, full, empty), 3), NULL);
    ASSERT_INTS(copy[1].items[0], 1, 5);
    ASSERT_INTS(copy[1].items[ROOM - 1], 1, 6);
}

TEST(bad_capacities)
{
    int *values = source_ints(8, 0);
    ASSERT_BAD_DATA(Growable, ONE(Growable, 5, 4, values), "Growable.values");
    ASSERT_BAD_DATA(Growable, ONE(Growable, 1, 0, values), "Growable.values");
    ASSERT_BAD_DATA(Growable, ONE(Growable, 0, -1, values), "Growable.values");
    ASSERT_BAD_DATA(Growable, ONE(Growable, -1, 4, values), "Growable.values");
}
