/* Generated expressions, against a source that only the scope's hooks can reach. */
#include "forms.dc.h"
#include "runner.h"

#include <deepcopy/schema.h>
#include <setjmp.h>

enum { NO_FAULT = -1 };

/* A real load from an address with this bit crashes, as one from a device's would. */
#define FAR_BIT ((uintptr_t)1 << 62)
#define FAR(pointer) ((void *)((uintptr_t)(pointer) | FAR_BIT))

static jmp_buf escape;
static int fault_seen;
static size_t bytes_seen;

static const void *pass(dc_scope *scope, const void *address)
{
    (void)scope;
    ck_assert((uintptr_t)address & FAR_BIT);
    return (const void *)((uintptr_t)address & ~FAR_BIT);
}

static const void *see(dc_scope *scope, const void *address, size_t bytes)
{
    bytes_seen += bytes;
    return pass(scope, address);
}

static void fail_with(dc_scope *scope, dc_fault fault)
{
    (void)scope;
    fault_seen = (int)fault;
    longjmp(escape, 1);
}

static const dc_expression *expression_of(const char *name)
{
    const dc_type *type = DC_TYPE(Sums);
    const dc_member *member = type->members;
    while (strcmp(member->name, name) != 0)
        member++;
    return member->when ? member->when : member->levels[0].count;
}

static int64_t evaluate(const char *member, const Sums *sums, const Shape *context)
{
    dc_frame frame = {FAR(sums), NULL};
    dc_scope scope = {
        .frame = &frame, .context = context, .see = see, .pass = pass, .fail = fail_with};
    fault_seen = NO_FAULT;
    bytes_seen = 0;
    if (setjmp(escape))
        return 0;
    return DC_TYPE(Sums)->evaluate(&scope, expression_of(member)->id);
}

static const struct {
    const char *label, *member;
    Sums sums;
    int64_t value;
    int fault;
} cases[] = {
    {"signed bit-field", "a", {.low = -3, .high = 8191}, 8188, NO_FAULT},
    {"wide bit-field", "b", {.high = 1, .wide = 1ULL << 39}, 1LL << 39, NO_FAULT},
    {"past 32 bits", "c", {.shaky = -65536, .atomic = 1U << 31}, -(1LL << 47), NO_FAULT},
    {"largest count", "d", {.huge = INT64_MAX}, INT64_MAX, NO_FAULT},
    {"unsigned overflow", "d", {.huge = 1ULL << 63}, 0, DC_FAULT_OVERFLOW},
    {"no wrap in a maximum", "e", {.atomic = 3}, 0, NO_FAULT},
    {"maximum", "e", {.atomic = 13}, 3, NO_FAULT},
    {"null base", "f", {.shape = NULL}, 0, DC_FAULT_NULL},
    {"division", "g", {.pair = {-7, 2}}, -3, NO_FAULT},
    {"division by zero", "g", {.pair = {7, 0}}, 0, DC_FAULT_DIVISION},
    {"shift", "h", {.ratio = 0.75F, .shaky = 40}, 3LL << 40, NO_FAULT},
    {"shift overflow", "h", {.ratio = 0.25F, .shaky = 63}, 0, DC_FAULT_OVERFLOW},
    {"negative shift", "h", {.ratio = 1, .shaky = -1}, 0, DC_FAULT_OVERFLOW},
    {"source in a branch", "j", {.flag = true, .pair = {1, 2}}, 2, NO_FAULT},
    {"global in a branch", "j", {.flag = false}, 8, NO_FAULT},
    {"no context", "k", {.flag = false}, 0, DC_FAULT_CONTEXT},
    {"negated unsigned", "l", {.atomic = 5}, -3, NO_FAULT},
    {"fallback unused", "p", {.pair = {2, 0}}, 2, NO_FAULT},
    {"fallback", "p", {.pair = {0, 0}}, 5, NO_FAULT},
    {"all bits equal -1", "q", {.atomic = UINT_MAX}, 0, NO_FAULT},
    {"a limit is no overflow", "q", {.huge = ULONG_MAX}, 0, NO_FAULT},
    {"below the limits", "q", {.atomic = 1, .huge = 1}, 1, NO_FAULT},
    {"compound literal", "r", {.flag = true}, SQUARE, NO_FAULT},
    {"product as a test", "s", {.pair = {2, 3}, .shaky = 1}, 1, NO_FAULT},
    {"lazy and", "m", {.shape = NULL}, 0, NO_FAULT},
    {"unsigned test", "n", {.huge = UINT64_MAX, .atomic = 2}, 1, NO_FAULT},
    {"remainder by zero", "n", {.huge = 1}, 0, DC_FAULT_DIVISION},
    {"a test is plain C", "o", {.atomic = 3}, 1, NO_FAULT},
};

TEST_EACH(expression_gives_its_value_or_its_fault, cases)
{
    ck_assert_int_eq(evaluate(cases[_i].member, &cases[_i].sums, NULL), cases[_i].value);
    ck_assert_int_eq(fault_seen, cases[_i].fault);
}

TEST(pointers_are_followed_through_the_scope)
{
    Shape second = {9, NULL}, first = {SQUARE, FAR(&second)};
    Sums sums = {.shape = FAR(&first), .key = FAR("four")};
    ck_assert_int_eq(evaluate("f", &sums, NULL), 9);
    ck_assert_uint_eq(bytes_seen, 2 * sizeof(Shape *) + sizeof(int));
    ck_assert_int_eq(evaluate("m", &sums, NULL), 1);
    ck_assert_int_eq(evaluate("i", &sums, NULL), SQUARE + 4);
}

TEST(addresses_are_compared_untouched)
{
    Sums sums = {.atomic = 11};
    sums.begin = FAR(&sums);
    sums.end = FAR(&sums.pair[1]);
    ck_assert_int_eq(evaluate("begin", &sums, NULL), offsetof(Sums, pair[1]));
    ck_assert_int_eq(evaluate("o", &sums, NULL), 0);
}

TEST(the_context_is_read_directly)
{
    ck_assert_int_eq(evaluate("k", &(Sums){0}, &(Shape){6, NULL}), 6);
    ck_assert_uint_eq(bytes_seen, 0);
}

TEST(a_bit_field_is_read_by_its_own_bytes)
{
    evaluate("b", &(Sums){0}, NULL);
    ck_assert_uint_eq(bytes_seen, 5);
}

/* Images hold these texts, so they must stay as they are. */
static const struct {
    const char *label, *text;
    unsigned traits;
} spellings[] = {
    {"d", "huge", DC_TRAIT_LOCAL | DC_TRAIT_MEMBER},
    {"b", "wide", DC_TRAIT_LOCAL},
    {"e", "atomic - 10 > 0 ? atomic - 10 : 0", DC_TRAIT_LOCAL},
    {"f", "shape->next->rank", 0},
    {"h", "(i32)(ratio * 4) << shaky", DC_TRAIT_LOCAL},
    {"i", "rank_of(shape) + strlen(key)", 0},
    {"k", "DC_CONTEXT(Shape)->rank", 0},
    {"m", "shape != 0 && shape->rank == 2", 0},
};

TEST_EACH(expression_has_its_text_and_traits, spellings)
{
    ck_assert_str_eq(expression_of(spellings[_i].label)->text, spellings[_i].text);
    ck_assert_uint_eq(expression_of(spellings[_i].label)->traits, spellings[_i].traits);
}
