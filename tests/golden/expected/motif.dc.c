/* Written by dcgen from motif.h. Don't edit it: run dcgen again. */
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-variable"
#include "motif.dc.h"

#include <deepcopy/generated.h>

DC_CHECK_VERSION(3);

DC_BEGIN_PRIVATE

static const dc_type dc_i32_table = {
    .version = 3, .kind = DC_KIND_SCALAR, .name = "i32", .size = 4, .align = 4,
};
static const dc_type dc_f32_table = {
    .version = 3, .kind = DC_KIND_SCALAR, .name = "f32", .size = 4, .align = 4,
};
static const dc_type dc_char_table = {
    .version = 3, .kind = DC_KIND_SCALAR, .name = "char", .size = 1, .align = 1,
};

/* ---- Motif ---- */

DC_CHECK_TYPE(Motif, 32, 8);
DC_CHECK_MEMBER(Motif, models, 0, 4);
DC_CHECK_MEMBER(Motif, letters, 4, 4);
DC_CHECK_MEMBER(Motif, width, 8, 4);
DC_CHECK_MEMBER(Motif, theta, 16, 8);
DC_CHECK_SIZE(DC_MEMBER_OF(Motif, theta)[0][0][0], 4, "Motif.theta");
DC_CHECK_MEMBER(Motif, name, 24, 8);
DC_CHECK_SIZE(DC_MEMBER_OF(Motif, name)[0], 1, "Motif.name");

static const dc_expression dc_Motif_expressions[] = {
    {.text = "models", .id = 0, .traits = DC_TRAIT_LOCAL | DC_TRAIT_MEMBER | DC_TRAIT_SIGNED,
     .offset = offsetof(Motif, models), .size = DC_SIZE_OF(Motif, models)},
    {.text = "letters", .id = 1, .traits = DC_TRAIT_LOCAL | DC_TRAIT_MEMBER | DC_TRAIT_SIGNED,
     .offset = offsetof(Motif, letters), .size = DC_SIZE_OF(Motif, letters)},
    {.text = "width", .id = 2, .traits = DC_TRAIT_LOCAL | DC_TRAIT_MEMBER | DC_TRAIT_SIGNED,
     .offset = offsetof(Motif, width), .size = DC_SIZE_OF(Motif, width)},
};

DC_EVALUATOR int64_t dc_Motif_evaluate(dc_scope *dc_here, unsigned dc_id)
{
    switch (dc_id) {
    case 0: { /* Motif.theta, DC_COUNT: models */
        Motif *dc_0 = (Motif *)dc_frame_at(dc_here, 0);
        return (int64_t)DC_READ(dc_0->models);
    }
    case 1: { /* Motif.theta, DC_COUNT: letters */
        Motif *dc_0 = (Motif *)dc_frame_at(dc_here, 0);
        return (int64_t)DC_READ(dc_0->letters);
    }
    case 2: { /* Motif.theta, DC_COUNT: width */
        Motif *dc_0 = (Motif *)dc_frame_at(dc_here, 0);
        return (int64_t)DC_READ(dc_0->width);
    }
    default:
        (void)dc_here;
        return 0;
    }
}

static const dc_level dc_Motif_levels[] = {
    {.word = DC_WORD_COUNT, .size = 8, .align = 8, .count = &dc_Motif_expressions[0]}, /* Motif.theta */
    {.word = DC_WORD_COUNT, .size = 8, .align = 8, .count = &dc_Motif_expressions[1]}, /* Motif.theta */
    {.word = DC_WORD_COUNT, .size = 4, .align = 4, .count = &dc_Motif_expressions[2]}, /* Motif.theta */
    {.word = DC_WORD_STRING, .constant = 1, .size = 1, .align = 1}, /* Motif.name */
};

static const dc_member dc_Motif_members[] = {
    {.name = "models", .offset = offsetof(Motif, models), .size = DC_SIZE_OF(Motif, models), .type = &dc_i32_table},
    {.name = "letters", .offset = offsetof(Motif, letters), .size = DC_SIZE_OF(Motif, letters), .type = &dc_i32_table},
    {.name = "width", .offset = offsetof(Motif, width), .size = DC_SIZE_OF(Motif, width), .type = &dc_i32_table},
    {.name = "theta", .offset = offsetof(Motif, theta), .size = DC_SIZE_OF(Motif, theta), .type = &dc_f32_table,
     .levels = &dc_Motif_levels[0], .level_count = 3},
    {.name = "name", .offset = offsetof(Motif, name), .size = DC_SIZE_OF(Motif, name), .type = &dc_char_table,
     .levels = &dc_Motif_levels[3], .level_count = 1},
};

static const char *const dc_Motif_spellings[] = {"Motif", NULL};

DC_END_PRIVATE

/* ---- The roots ---- */

const dc_type dc_type_of_Motif = {
    .version = 3, .kind = DC_KIND_STRUCT, .name = "Motif", .size = sizeof(Motif), .align = 8,
    .members = dc_Motif_members, .member_count = 5, .walked = 1,
    .evaluate = dc_Motif_evaluate,
    .spellings = dc_Motif_spellings,
};
