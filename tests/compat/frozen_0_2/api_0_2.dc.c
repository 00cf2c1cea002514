/* Written by dcgen from api_0_2.h. Don't edit it: run dcgen again. */
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-variable"
#include "api_0_2.dc.h"

#include <deepcopy/generated.h>

DC_CHECK_VERSION(3);

/* What else the annotations depend on. */
DC_CHECK_SIZE(int, 4, "int");

DC_BEGIN_PRIVATE

static const dc_type dc_i32_table = {
    .version = 3, .kind = DC_KIND_SCALAR, .name = "i32", .size = 4, .align = 4,
};
static const dc_type dc_i16_table = {
    .version = 3, .kind = DC_KIND_SCALAR, .name = "i16", .size = 2, .align = 2,
};
static const dc_type dc_i64_table = {
    .version = 3, .kind = DC_KIND_SCALAR, .name = "i64", .size = 8, .align = 8,
};

/* ---- Spot ---- */

DC_CHECK_TYPE(Spot, 8, 4);
DC_CHECK_MEMBER(Spot, x, 0, 4);
DC_CHECK_MEMBER(Spot, y, 4, 4);

static const dc_member dc_Spot_members[] = {
    {.name = "x", .offset = offsetof(Spot, x), .size = DC_SIZE_OF(Spot, x), .type = &dc_i32_table},
    {.name = "y", .offset = offsetof(Spot, y), .size = DC_SIZE_OF(Spot, y), .type = &dc_i32_table},
};

static const char *const dc_Spot_spellings[] = {"Spot", NULL};

/* ---- Loop ---- */

DC_CHECK_TYPE(Loop, 56, 8);
DC_CHECK_MEMBER(Loop, step, 0, 4);
DC_CHECK_MEMBER(Loop, n, 4, 4);
DC_CHECK_MEMBER(Loop, hits, 8, 4);
DC_CHECK_MEMBER(Loop, elsewhere, 12, 4);
DC_CHECK_MEMBER(Loop, state, 16, 8);
DC_CHECK_SIZE(DC_MEMBER_OF(Loop, state)[0], 4, "Loop.state");
DC_CHECK_MEMBER(Loop, found, 24, 8);
DC_CHECK_SIZE(DC_MEMBER_OF(Loop, found)[0], 4, "Loop.found");
DC_CHECK_MEMBER(Loop, placed, 32, 8);
DC_CHECK_SIZE(DC_MEMBER_OF(Loop, placed)[0], 4, "Loop.placed");
DC_CHECK_MEMBER(Loop, link, 40, 8);
DC_CHECK_MEMBER(Loop, spots, 48, 8);
DC_CHECK_SIZE(DC_MEMBER_OF(Loop, spots)[0], 8, "Loop.spots");

static const dc_expression dc_Loop_expressions[] = {
    {.text = "n", .id = 0, .traits = DC_TRAIT_LOCAL | DC_TRAIT_MEMBER | DC_TRAIT_SIGNED,
     .offset = offsetof(Loop, n), .size = DC_SIZE_OF(Loop, n)},
    {.text = "hits", .id = 1, .traits = DC_TRAIT_LOCAL | DC_TRAIT_MEMBER | DC_TRAIT_SIGNED,
     .offset = offsetof(Loop, hits), .size = DC_SIZE_OF(Loop, hits)},
    {.text = "4", .id = 2, .traits = DC_TRAIT_LOCAL},
    {.text = "n", .id = 3, .traits = DC_TRAIT_LOCAL | DC_TRAIT_MEMBER | DC_TRAIT_SIGNED,
     .offset = offsetof(Loop, n), .size = DC_SIZE_OF(Loop, n)},
    {.text = "elsewhere", .id = 4, .traits = DC_TRAIT_LOCAL | DC_TRAIT_MEMBER | DC_TRAIT_SIGNED,
     .offset = offsetof(Loop, elsewhere), .size = DC_SIZE_OF(Loop, elsewhere)},
    {.text = "n", .id = 5, .traits = DC_TRAIT_LOCAL | DC_TRAIT_MEMBER | DC_TRAIT_SIGNED,
     .offset = offsetof(Loop, n), .size = DC_SIZE_OF(Loop, n)},
};

DC_EVALUATOR int64_t dc_Loop_evaluate(dc_scope *dc_here, unsigned dc_id)
{
    switch (dc_id) {
    case 0: { /* Loop.state, DC_COUNT: n */
        Loop *dc_0 = (Loop *)dc_frame_at(dc_here, 0);
        return (int64_t)DC_READ(dc_0->n);
    }
    case 1: { /* Loop.found, DC_COUNT: hits */
        Loop *dc_0 = (Loop *)dc_frame_at(dc_here, 0);
        return (int64_t)DC_READ(dc_0->hits);
    }
    case 2: { /* Loop.found, DC_RESERVE: 4 */
        return (int64_t)4;
    }
    case 3: { /* Loop.placed, DC_COUNT: n */
        Loop *dc_0 = (Loop *)dc_frame_at(dc_here, 0);
        return (int64_t)DC_READ(dc_0->n);
    }
    case 4: { /* Loop.placed, DC_RAW_IF: elsewhere */
        Loop *dc_0 = (Loop *)dc_frame_at(dc_here, 0);
        return DC_READ(dc_0->elsewhere) != 0;
    }
    case 5: { /* Loop.spots, DC_COUNT: n */
        Loop *dc_0 = (Loop *)dc_frame_at(dc_here, 0);
        return (int64_t)DC_READ(dc_0->n);
    }
    default:
        (void)dc_here;
        return 0;
    }
}

static const dc_level dc_Loop_levels[] = {
    {.word = DC_WORD_COUNT, .size = 4, .align = 4, .count = &dc_Loop_expressions[0]}, /* Loop.state */
    {.word = DC_WORD_RESERVE, .size = 4, .align = 4, .count = &dc_Loop_expressions[1], .capacity = &dc_Loop_expressions[2]}, /* Loop.found */
    {.word = DC_WORD_COUNT, .size = 4, .align = 4, .count = &dc_Loop_expressions[3]}, /* Loop.placed */
    {.word = DC_WORD_ONE, .size = 4, .align = 4}, /* Loop.link */
    {.word = DC_WORD_COUNT, .size = 8, .align = 4, .count = &dc_Loop_expressions[5]}, /* Loop.spots */
};

static const dc_member dc_Loop_members[] = {
    {.name = "step", .offset = offsetof(Loop, step), .size = DC_SIZE_OF(Loop, step), .type = &dc_i32_table},
    {.name = "n", .offset = offsetof(Loop, n), .size = DC_SIZE_OF(Loop, n), .type = &dc_i32_table},
    {.name = "hits", .offset = offsetof(Loop, hits), .size = DC_SIZE_OF(Loop, hits), .type = &dc_i32_table},
    {.name = "elsewhere", .offset = offsetof(Loop, elsewhere), .size = DC_SIZE_OF(Loop, elsewhere), .type = &dc_i32_table},
    {.name = "state", .offset = offsetof(Loop, state), .size = DC_SIZE_OF(Loop, state), .type = &dc_i32_table,
     .levels = &dc_Loop_levels[0], .level_count = 1, .flags = DC_MEMBER_RESIDENT},
    {.name = "found", .offset = offsetof(Loop, found), .size = DC_SIZE_OF(Loop, found), .type = &dc_i32_table,
     .levels = &dc_Loop_levels[1], .level_count = 1},
    {.name = "placed", .offset = offsetof(Loop, placed), .size = DC_SIZE_OF(Loop, placed), .type = &dc_i32_table,
     .levels = &dc_Loop_levels[2], .level_count = 1},
    {.name = "link", .offset = offsetof(Loop, link), .size = DC_SIZE_OF(Loop, link), .type = &dc_i32_table,
     .levels = &dc_Loop_levels[3], .level_count = 1},
    {.name = "spots", .offset = offsetof(Loop, spots), .size = DC_SIZE_OF(Loop, spots), .type = &dc_type_of_Spot,
     .levels = &dc_Loop_levels[4], .level_count = 1},
};

static const dc_member_extra dc_Loop_extras[] = {
    {.tag_mask = 0}, /* Loop.step */
    {.tag_mask = 0}, /* Loop.n */
    {.tag_mask = 0}, /* Loop.hits */
    {.tag_mask = 0}, /* Loop.elsewhere */
    {.tag_mask = 0}, /* Loop.state */
    {.tag_mask = 0}, /* Loop.found */
    {.tag_mask = 0, .raw_if = &dc_Loop_expressions[4]}, /* Loop.placed */
    {.tag_mask = 0x3}, /* Loop.link */
    {.tag_mask = 0}, /* Loop.spots */
};

static const char *const dc_Loop_spellings[] = {"Loop", NULL};

/* ---- Before ---- */

DC_CHECK_TYPE(Before, 16, 8);
DC_CHECK_MEMBER(Before, width, 0, 2);
DC_CHECK_MEMBER(Before, dropped, 4, 4);
DC_CHECK_MEMBER(Before, values, 8, 8);
DC_CHECK_SIZE(DC_MEMBER_OF(Before, values)[0], 4, "Before.values");

static const dc_expression dc_Before_expressions[] = {
    {.text = "width", .id = 0, .traits = DC_TRAIT_LOCAL | DC_TRAIT_MEMBER | DC_TRAIT_SIGNED,
     .offset = offsetof(Before, width), .size = DC_SIZE_OF(Before, width)},
};

DC_EVALUATOR int64_t dc_Before_evaluate(dc_scope *dc_here, unsigned dc_id)
{
    switch (dc_id) {
    case 0: { /* Before.values, DC_COUNT: width */
        Before *dc_0 = (Before *)dc_frame_at(dc_here, 0);
        return (int64_t)DC_READ(dc_0->width);
    }
    default:
        (void)dc_here;
        return 0;
    }
}

static const dc_level dc_Before_levels[] = {
    {.word = DC_WORD_COUNT, .size = 4, .align = 4, .count = &dc_Before_expressions[0]}, /* Before.values */
};

static const dc_member dc_Before_members[] = {
    {.name = "width", .offset = offsetof(Before, width), .size = DC_SIZE_OF(Before, width), .type = &dc_i16_table},
    {.name = "dropped", .offset = offsetof(Before, dropped), .size = DC_SIZE_OF(Before, dropped), .type = &dc_i32_table},
    {.name = "values", .offset = offsetof(Before, values), .size = DC_SIZE_OF(Before, values), .type = &dc_i32_table,
     .levels = &dc_Before_levels[0], .level_count = 1},
};

static const char *const dc_Before_spellings[] = {"Before", NULL};

/* ---- After ---- */

DC_CHECK_TYPE(After, 24, 8);
DC_CHECK_MEMBER(After, added, 0, 4);
DC_CHECK_MEMBER(After, length, 8, 8);
DC_CHECK_MEMBER(After, values, 16, 8);
DC_CHECK_SIZE(DC_MEMBER_OF(After, values)[0], 4, "After.values");

static const dc_expression dc_After_expressions[] = {
    {.text = "length", .id = 0, .traits = DC_TRAIT_LOCAL | DC_TRAIT_MEMBER | DC_TRAIT_SIGNED,
     .offset = offsetof(After, length), .size = DC_SIZE_OF(After, length)},
};

DC_EVALUATOR int64_t dc_After_evaluate(dc_scope *dc_here, unsigned dc_id)
{
    switch (dc_id) {
    case 0: { /* After.values, DC_COUNT: length */
        After *dc_0 = (After *)dc_frame_at(dc_here, 0);
        return (int64_t)DC_READ(dc_0->length);
    }
    default:
        (void)dc_here;
        return 0;
    }
}

static const dc_level dc_After_levels[] = {
    {.word = DC_WORD_COUNT, .size = 4, .align = 4, .count = &dc_After_expressions[0]}, /* After.values */
};

static const dc_member dc_After_members[] = {
    {.name = "added", .offset = offsetof(After, added), .size = DC_SIZE_OF(After, added), .type = &dc_i32_table},
    {.name = "length", .offset = offsetof(After, length), .size = DC_SIZE_OF(After, length), .type = &dc_i64_table},
    {.name = "values", .offset = offsetof(After, values), .size = DC_SIZE_OF(After, values), .type = &dc_i32_table,
     .levels = &dc_After_levels[0], .level_count = 1},
};

static const char *const dc_After_former_names[] = {
    "width", NULL,
};

static const dc_member_extra dc_After_extras[] = {
    {.tag_mask = 0}, /* After.added */
    {.tag_mask = 0, .former_names = &dc_After_former_names[0]}, /* After.length */
    {.tag_mask = 0}, /* After.values */
};

static const char *const dc_After_spellings[] = {"After", NULL};

DC_END_PRIVATE

/* ---- The roots ---- */

const dc_type dc_type_of_Spot = {
    .version = 3, .kind = DC_KIND_STRUCT, .name = "Spot", .size = sizeof(Spot), .align = 4,
    .members = dc_Spot_members, .member_count = 2, .walked = 0,
    .spellings = dc_Spot_spellings,
};

const dc_type dc_type_of_Loop = {
    .version = 3, .kind = DC_KIND_STRUCT, .name = "Loop", .size = sizeof(Loop), .align = 8,
    .members = dc_Loop_members, .member_count = 9, .walked = 1,
    .evaluate = dc_Loop_evaluate,
    .spellings = dc_Loop_spellings,
    .extras = dc_Loop_extras,
};

const dc_type dc_type_of_Before = {
    .version = 3, .kind = DC_KIND_STRUCT, .name = "Before", .size = sizeof(Before), .align = 8,
    .members = dc_Before_members, .member_count = 3, .walked = 1,
    .evaluate = dc_Before_evaluate,
    .spellings = dc_Before_spellings,
};

const dc_type dc_type_of_After = {
    .version = 3, .kind = DC_KIND_STRUCT, .name = "After", .size = sizeof(After), .align = 8,
    .members = dc_After_members, .member_count = 3, .walked = 1,
    .evaluate = dc_After_evaluate,
    .spellings = dc_After_spellings,
    .extras = dc_After_extras,
};
