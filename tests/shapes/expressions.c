/* What the expressions in annotations may name, and how they compute. */
#include "expressions.dc.h"
#include "routes.h"

int global_width;

IDIOM(length_read_through_another_pointer)
{
    Csr *copy = COPY(Csr, ONE(Csr, 3, source_ints(7, 50), LIST(int, 0, 2, 2, 7)));
    ck_assert_int_eq(copy->row_starts[3], 7);
    ASSERT_INTS(copy->values, 7, 50);
}

IDIOM(length_read_through_two_pointers)
{
    Node *shape = ONE(Node, 0, ONE(Node, 6, NULL));
    ASSERT_INTS(COPY(FarCount, ONE(FarCount, source_ints(6, 1), shape))->values, 6, 1);
}

IDIOM(expressions_of_a_null_pointer_are_not_evaluated)
{
    FarCount *copy = COPY(FarCount, NEW(FarCount, 1));
    ck_assert_ptr_null(copy->values);
    ck_assert_ptr_null(COPY(Configured, NEW(Configured, 1))->values);
    ck_assert_ptr_null(COPY(GridRow, NEW(GridRow, 1))->cells);
}

TEST(expression_that_reads_through_null)
{
    ASSERT_BAD_DATA(FarCount, ONE(FarCount, source_ints(1, 0), NULL), "FarCount.values");
}

IDIOM(members_come_before_globals_constants_and_functions)
{
    global_width = 9;
    Names *copy = COPY(Names, ONE(Names, 2, source_ints(9, 10), source_ints(6, 20),
                                  source_ints(2, 30), source_ints(4, 40), source_ints(3, 50)));
    ASSERT_INTS(copy->by_global, 9, 10);
    ASSERT_INTS(copy->by_constant, 6, 20);
    ASSERT_INTS(copy->by_member, 2, 30);
    ASSERT_INTS(copy->by_function, 4, 40);
    ASSERT_INTS(copy->by_self, 3, 50);
}

IDIOM(names_resolve_from_an_unnamed_struct_outward)
{
    Scopes *copy = COPY(Scopes, ONE(Scopes, 2, 5, {8, source_ints(8, 10), source_ints(5, 20)},
                                    {source_ints(2, 30)}));
    ASSERT_INTS(copy->inner.own, 8, 10);
    ASSERT_INTS(copy->inner.outer, 5, 20);
    ASSERT_INTS(copy->anonymous, 2, 30);
}

IDIOM_ON(pointer_handed_to_a_function, ALL_ROUTES & ~FROM_DEVICE_ROUTES)
{
    Marked *copy = COPY(Marked, ONE(Marked, source_string("seven.."), source_ints(7, 1)));
    ASSERT_INTS(copy->marks, 7, 1);
}

TEST(device_pointer_is_not_handed_to_a_function)
{
    Marked *source = ONE(Marked, source_string("abc"), source_ints(3, 1));
    Marked *device = dc_device_ptr(mirror_of(DC_ROOT(Marked, source, 1), NULL));
    dc_graph *graph = wild_pointer();
    ck_assert_int_ne(dc_from_device(DC_ROOT(Marked, device, 1), NULL, &graph), DC_OK);
    ck_assert_ptr_nonnull(strstr(dc_last_error(), "Marked.marks"));
    ck_assert_ptr_null(graph);
}

IDIOM(length_in_the_context)
{
    static const Settings settings = {12};
    Configured *source = ONE(Configured, source_ints(12, 3));
    Configured *copy = copy_of(DC_ROOT(Configured, source, 1), &(dc_options){.context = &settings});
    ASSERT_INTS(copy->values, 12, 3);
}

TEST(missing_context)
{
    Configured *source = ONE(Configured, source_ints(1, 0));
    assert_refused(DC_ROOT(Configured, source, 1), NULL, DC_ERR_ARGUMENT, "Configured.values");
}

static int **two_rows(int first_width, int second_width)
{
    return LIST(int *, source_ints(first_width, 10), source_ints(second_width, 20));
}

IDIOM(row_length_in_an_array_of_its_parent)
{
    GridRow *rows = LIST(GridRow, {source_ints(3, 1)}, {source_ints(5, 2)});
    Grid *copy = COPY(Grid, ONE(Grid, 2, rows, ONE(GridSheet, two_rows(3, 5)), {two_rows(3, 5)},
                                LIST(int, 3, 5)));
    ASSERT_INTS(copy->rows[0].cells, 3, 1);
    ASSERT_INTS(copy->rows[1].cells, 5, 2);
    ASSERT_INTS(copy->sheet->cells[0], 3, 10);
    ASSERT_INTS(copy->sheet->cells[1], 5, 20);
    ASSERT_INTS(copy->held.cells[1], 5, 20);
}

IDIOM(each_parent_serves_its_own_children)
{
    Grid *grids = NEW(Grid, 2);
    for (int i = 0; i < 2; i++)
        grids[i] = (Grid){.n = 2,
                          .sheet = ONE(GridSheet, two_rows(1 + i, 7 - i)),
                          .widths = LIST(int, 1 + i, 7 - i)};
    Grid *copy = copy_of(DC_ROOT(Grid, grids, 2), NULL);
    for (int i = 0; i < 2; i++) {
        ASSERT_INTS(copy[i].sheet->cells[0], 1 + i, 10);
        ASSERT_INTS(copy[i].sheet->cells[1], 7 - i, 20);
    }
}

IDIOM(up_is_the_nearest_above_and_never_self)
{
    Level *bottom = ONE(Level, 1000, source_ints(2, 20), NULL);
    Level *copy = COPY(Level, ONE(Level, 6, NULL, ONE(Level, 2, source_ints(6, 10), bottom)));
    ASSERT_INTS(copy->below->values, 6, 10);
    ASSERT_INTS(copy->below->below->values, 2, 20);
}

TEST(nothing_above)
{
    ASSERT_BAD_DATA(GridSheet, ONE(GridSheet, two_rows(1, 1)), "GridSheet.cells");
    ASSERT_BAD_DATA(Level, ONE(Level, 1, source_ints(1, 0), NULL), "Level.values");
}

TEST(two_ways_give_two_parents)
{
    Grid shared = {.n = 2, .sheet = ONE(GridSheet, two_rows(1, 1)), .widths = LIST(int, 1, 1)};
    assert_refused(DC_ROOT(Grid, LIST(Grid, shared, shared), 2), NULL, DC_ERR_DATA, "sheet");
}

IDIOM(two_ways_give_one_parent)
{
    Grid *grid = ONE(Grid, .n = 2, .held = {two_rows(2, 3)}, .widths = LIST(int, 2, 3));
    grid->sheet = &grid->held;
    Grid *copy = COPY(Grid, grid);
    ck_assert_ptr_eq(copy->sheet, &copy->held);
    ASSERT_INTS(copy->sheet->cells[1], 3, 20);
}

IDIOM(counts_are_computed_in_64_bits_and_tests_in_plain_c)
{
    Arithmetic *copy =
        COPY(Arithmetic, ONE(Arithmetic, {1 << 16, 5 << 16}, 0, 40, source_ints(5, 10),
                             source_ints(3, 20), source_ints(4, 30), LIST(int, 40), NULL));
    ASSERT_INTS(copy->product, 5, 10);
    ASSERT_INTS(copy->difference, 3, 20);
    ASSERT_INTS(copy->shifted, 4, 30);
    ASSERT_INTS(copy->wrapped, 1, 40);
}

TEST(unsigned_count_can_go_negative)
{
    ASSERT_BAD_DATA(Arithmetic, ONE(Arithmetic, .one_less = source_ints(1, 0)),
                    "Arithmetic.one_less: count -1 is negative");
}

TEST(overflow_at_any_step)
{
    int *one = LIST(int, 1);
    ASSERT_BAD_DATA(Steps, ONE(Steps, INT64_MAX, 1, .sum = one), "Steps.sum");
    ASSERT_BAD_DATA(Steps, ONE(Steps, INT64_MIN, 1, .difference = one), "Steps.difference");
    ASSERT_BAD_DATA(Steps, ONE(Steps, INT64_MAX, 2, .product = one), "Steps.product");
    ASSERT_BAD_DATA(Steps, ONE(Steps, 1, 63, .shifted = one), "Steps.shifted");
    ASSERT_BAD_DATA(Steps, ONE(Steps, 1, 64, .shifted = one), "Steps.shifted");
    ASSERT_BAD_DATA(Steps, ONE(Steps, 1, -1, .shifted = one), "Steps.shifted");
    ASSERT_BAD_DATA(Steps, ONE(Steps, INT64_MIN, -1, .quotient = one), "Steps.quotient");
}

TEST(division_by_zero)
{
    ASSERT_BAD_DATA(Steps, ONE(Steps, 1, 0, .quotient = LIST(int, 1)), "Steps.quotient");
}
