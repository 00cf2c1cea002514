/* Unions, and pointers whose type is decided by DC_AS and DC_AS_IF. */
#include "routes.h"
#include "variants.dc.h"

IDIOM(tagged_union)
{
    Value *values =
        LIST(Value, {VALUE_NUMBER, {.number = -1}}, {VALUE_TEXT, {.text = source_string("text")}},
             {VALUE_VECTOR, {.vector = *new_vector(3, 4)}});
    Value *copy = copy_of(DC_ROOT(Value, values, 3), NULL);
    ck_assert_int_eq(copy[0].as.number, -1);
    ck_assert_str_eq(copy[1].as.text, "text");
    ASSERT_INTS(copy[2].as.vector.values, 3, 4);
}

IDIOM(inactive_member_is_left_as_bytes)
{
    Value *value = ONE(Value, VALUE_NUMBER, {.vector = {7, wild_pointer()}});
    ck_assert_ptr_eq(COPY(Value, value)->as.vector.values, wild_pointer());
}

MIRROR_TEST(number_that_equals_a_mirrored_address)
{
    Value *value = NEW(Value, 1);
    value->as.number = (long)value;
    dc_mirror *mirror = MIRROR(Value, value);
    Value *device = dc_device_ptr(mirror);
    ck_assert_int_eq(PEEK(device->as.number), (long)value);
    POKE(device->as.number, (long)device);
    ASSERT_OK(dc_to_host(mirror));
    ck_assert_int_eq(value->as.number, (long)device);
}

IDIOM(members_of_an_anonymous_union_share_a_slot)
{
    Choice *choices =
        LIST(Choice, {1, .one = LIST(int, 1)}, {3, .three = source_ints(3, 30)},
             {2, .pair = {LIST(int, 20), LIST(int, 21)}}, {0, .handle = wild_pointer()});
    Choice *copy = copy_of(DC_ROOT(Choice, choices, 4), NULL);
    ck_assert_int_eq(*copy[0].one, 1);
    ASSERT_INTS(copy[1].three, 3, 30);
    ck_assert_int_eq(*copy[2].pair.left, 20);
    ck_assert_int_eq(*copy[2].pair.right, 21);
    ck_assert_ptr_eq(copy[3].handle, wild_pointer());
}

IDIOM(whole_unions_that_stay_behind_or_are_raw)
{
    Cookies *copy = COPY(Cookies, ONE(Cookies, {wild_pointer()}, {12345}));
    ck_assert_ptr_eq(copy->cookie.text, current_route() == ROUTE_CLONE ? wild_pointer() : NULL);
    ck_assert_int_eq(copy->bits.number, 12345);
}

TEST(bad_count_in_the_active_member)
{
    ASSERT_BAD_DATA(Value, ONE(Value, VALUE_VECTOR, {.vector = {-2, LIST(int, 0)}}),
                    "Value.as.vector.values");
}

IDIOM(innermost_pointer_as_another_type)
{
    Vector *vectors = LIST(Vector, *new_vector(1, 10), *new_vector(2, 20));
    void **rows = LIST(void *, source_ints(2, 30), source_ints(2, 40));
    Erased *copy = COPY(Erased, ONE(Erased, 2, vectors, rows, (char *)new_vector(5, 50)));
    ASSERT_INTS(((Vector *)copy->vectors)[1].values, 2, 20);
    ASSERT_INTS(copy->rows[0], 2, 30);
    ASSERT_INTS(copy->rows[1], 2, 40);
    ASSERT_INTS(((Vector *)copy->disguised)->values, 5, 50);
}

IDIOM(first_choice_that_holds_wins_and_then_the_fallback)
{
    Tensor *tensors = LIST(Tensor, {1, 1, new_vector(4, 10)}, {2, 3, source_ints(3, 20)},
                           {0, 3, source_string("ab")});
    Tensor *copy = copy_of(DC_ROOT(Tensor, tensors, 3), NULL);
    ASSERT_INTS(((Vector *)copy[0].data)->values, 4, 10);
    ASSERT_INTS(copy[1].data, 3, 20);
    ck_assert_str_eq(copy[2].data, "ab");
}

static Term *number(int value)
{
    return &ONE(Number, {TERM_NUMBER}, value)->term;
}

static Sum *sum(Term *left, Term *right)
{
    return ONE(Sum, {TERM_SUM}, left, right);
}

static int evaluate(const Term *term)
{
    if (!term)
        return 0;
    if (term->kind == TERM_NUMBER)
        return ((const Number *)term)->value;
    return evaluate(((const Sum *)term)->left) + evaluate(((const Sum *)term)->right);
}

IDIOM(tree_whose_node_type_is_tagged_inside_the_node)
{
    Term *shared = &sum(number(1), number(20))->term;
    Sum *copy = COPY(Sum, sum(&sum(shared, number(300))->term, &sum(NULL, shared)->term));
    ck_assert_int_eq(evaluate(&copy->term), 342);
    ck_assert_ptr_eq(((Sum *)copy->left)->left, ((Sum *)copy->right)->right);
}

TEST(no_choice_holds)
{
    ASSERT_BAD_DATA(Sum, sum(number(1), &sum(ONE(Term, 9), NULL)->term), "Sum.right");
}
