/* Annotations from outside the member: DC_FIELD, DC_DEFAULT and typedefs. */
#include "foreign.dc.h"
#include "routes.h"

int theta_models;

/* A path holds for its own embedding only, and sees the innermost `length`. */
IDIOM(fields_of_a_header_that_cannot_be_edited)
{
    struct lib_model *model = ONE(struct lib_model, 1000, 4, {2, source_ints(2, 10)},
                                  {2, source_ints(6, 20)}, .borrowed = {9, wild_pointer()});
    struct lib_model *copy = copy_of(DC_ROOT(lib_model, model, 1), NULL);
    ASSERT_INTS(copy->plain.data, 2, 10);
    ASSERT_INTS(copy->padded.data, 6, 20);
    ck_assert_ptr_eq(copy->borrowed.data, wild_pointer());
}

IDIOM(default_covers_the_pointers_without_an_annotation)
{
    void *wild = wild_pointer();
    struct lib_settings *settings = ONE(struct lib_settings, 3, wild, wild, source_string("title"));
    struct lib_settings *copy = copy_of(DC_ROOT(lib_settings, settings, 1), NULL);
    void *expected = current_route() == ROUTE_CLONE ? wild : NULL;
    ck_assert_ptr_eq(copy->log_path, expected);
    ck_assert_ptr_eq(copy->user_data, expected);
    ck_assert_str_eq(copy->title, "title");
}

IDIOM(lines_along_a_path_combine)
{
    struct lib_event *events =
        LIST(struct lib_event, {1, {{4, source_ints(4, 1)}}}, {2, {{4, wild_pointer()}}});
    struct lib_event *copy = copy_of(DC_ROOT(lib_event, events, 2), NULL);
    ASSERT_INTS(copy[0].data.scalar.value, 4, 1);
    ck_assert_ptr_eq(copy[1].data.scalar.value, wild_pointer());
}

IDIOM(field_over_member_over_typedef_over_default)
{
    Precedence *copy = COPY(Precedence, ONE(Precedence, source_ints(4, 40), source_ints(3, 30),
                                            source_ints(2, 20), source_ints(1, 10)));
    ASSERT_INTS(copy->by_field, 4, 40);
    ASSERT_INTS(copy->by_member, 3, 30);
    ASSERT_INTS(copy->by_typedef, 2, 20);
    ASSERT_INTS(copy->by_default, 1, 10);
}

IDIOM(typedef_gives_the_levels_that_a_member_leaves_unsaid)
{
    Text *words = LIST(Text, source_string("a"), source_string("bc"), source_string("def"));
    Unsaid *copy = COPY(Unsaid, ONE(Unsaid, 3, words, new_matrix(3, 3)->cells));
    ck_assert_str_eq(copy->words[2], "def");
    for (int i = 0; i < 3; i++)
        ASSERT_INTS(copy->rows[i], 3, 3 * i);
}

IDIOM(bare_pointer_with_a_length_in_a_global)
{
    theta_models = 2;
    Theta3 theta =
        LIST(float **, LIST(float *, LIST(float, 1, 2)), LIST(float *, LIST(float, 3, 4)));
    Theta3 copy = *COPY(Theta3, &theta);
    ck_assert_float_eq(copy[0][0][0], 1);
    ck_assert_float_eq(copy[1][0][1], 4);
}
