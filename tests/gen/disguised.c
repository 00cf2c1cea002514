/* The tables and expressions for tagged pointers, integers as pointers, DC_RAW_IF and DC_WAS. */
#include "disguised.dc.h"
#include "runner.h"

#include <deepcopy/schema.h>

static size_t index_in(const dc_type *type, const char *name)
{
    size_t index = 0;
    while (strcmp(type->members[index].name, name) != 0)
        index++;
    return index;
}

#define MEMBER(type, name) (&(type)->members[index_in(type, name)])
#define EXTRA(type, name) (&(type)->extras[index_in(type, name)])

static const void *pass(dc_scope *scope, const void *address)
{
    (void)scope;
    ck_assert(((uintptr_t)address & 0xffff000000000003) == 0);
    return address;
}

static const void *see(dc_scope *scope, const void *address, size_t bytes)
{
    (void)bytes;
    return pass(scope, address);
}

static int64_t value_in(const Knot *knot, const dc_expression *expression)
{
    dc_frame frame = {knot, NULL};
    dc_scope scope = {.frame = &frame, .it = &knot->chosen, .see = see, .pass = pass};
    return DC_TYPE(Knot)->evaluate(&scope, expression->id);
}

static int64_t count_in(const Knot *knot, const char *name)
{
    return value_in(knot, MEMBER(DC_TYPE(Knot), name)->levels[0].count);
}

TEST(expressions_follow_a_pointer_without_its_tag_and_can_ask_for_the_tag)
{
    Knot other = {.depth = 42};
    uintptr_t address = (uintptr_t)&other;
    Branch branch = (Knot *)(address | 2);
    Knot knot = {.parent = (Knot *)(address | 0x8001000000000003),
                 .sibling = address | 5,
                 .handles = {0, address | 1},
                 .branches = &branch,
                 .chosen = (void *)(address | 1)};
    ck_assert_int_eq(count_in(&knot, "through_pointer"), 42);
    ck_assert_int_eq(count_in(&knot, "through_integer"), 42);
    ck_assert_int_eq(count_in(&knot, "through_array"), 42);
    ck_assert_int_eq(count_in(&knot, "through_typedef"), 42);
    ck_assert_int_eq(count_in(&knot, "of_tags"), 35);
    ck_assert_int_eq(count_in(&knot, "by_function"), 42);
    ck_assert_int_eq(value_in(&knot, MEMBER(DC_TYPE(Knot), "chosen")->choices[0].test), 1);
    knot.parent = (Knot *)2;
    ck_assert_int_eq(count_in(&knot, "through_pointer"), 100);
}

TEST(masks_and_tests_reach_the_tables_from_every_place)
{
    const dc_type *knot = DC_TYPE(Knot), *forest = DC_TYPE(Forest);
    ck_assert(EXTRA(knot, "parent")->tag_mask == 0xffff000000000003);
    ck_assert(EXTRA(knot, "handles")->tag_mask == 1);
    ck_assert(EXTRA(knot, "branches")->tag_mask == 0);
    ck_assert(MEMBER(knot, "branches")->type->extras[0].tag_mask == 2);
    ck_assert(MEMBER(forest, "red")->type->extras[0].tag_mask == 3);
    ck_assert_str_eq(EXTRA(forest, "numbers")->raw_if->text, "remote");
    ck_assert_int_eq(value_in(&(Knot){.on_device = 1}, EXTRA(knot, "either")->raw_if), 1);
}

TEST(an_integer_is_a_pointer_only_where_an_extent_word_says_so)
{
    const dc_type *knot = DC_TYPE(Knot), *forest = DC_TYPE(Forest);
    const dc_member *sibling = MEMBER(knot, "sibling");
    ck_assert(sibling->levels[0].word == DC_WORD_ONE && sibling->levels[0].size == sizeof(Knot));
    ck_assert(MEMBER(knot, "window")->levels[0].word == DC_WORD_HOST);
    ck_assert(MEMBER(knot, "cookie")->level_count == 0);
    ck_assert(MEMBER(forest, "red")->type->walked && !MEMBER(forest, "bare")->type->walked);
    ck_assert(MEMBER(forest, "hidden")->type->members[0].levels[0].word == DC_WORD_HOST);
}

TEST(former_names_are_as_written_and_add_up)
{
    const dc_type *knot = DC_TYPE(Knot);
    const char *const *names = EXTRA(knot, "depth")->former_names;
    ck_assert(!strcmp(names[0], "levels_above") && !strcmp(names[1], "height") && !names[2]);
    names = EXTRA(knot, "replaced")->former_names;
    ck_assert(!strcmp(names[0], "first") && !strcmp(names[1], "second") && !names[2]);
    ck_assert_str_eq(EXTRA(knot, "on_device")->former_names[0], "remote");
    ck_assert(!EXTRA(knot, "parent")->former_names);
}
