/* Written by dcgen from words.h. Don't edit it: run dcgen again. */
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-variable"
#include "words.dc.h"

#include <deepcopy/generated.h>

DC_CHECK_VERSION(3);

/* What else the annotations depend on. */
DC_CHECK_SIZE(char, 1, "char");
DC_CHECK_SIZE(long, 8, "long");
#ifdef GHOSTS
DC_CHECK_VALUE(GHOSTS, 2);
#endif
DC_CHECK_VALUE(TEXT, 0);
DC_CHECK_VALUE(BLOB, 1);

DC_BEGIN_PRIVATE

DC_DECLARE_TABLE(dc_Grid_all_table);
DC_DECLARE_TABLE(dc_Grid_foreign_table);
DC_DECLARE_TABLE(dc_Grid_unnamed_table);
static const dc_type dc_f64_table = {
    .version = 3, .kind = DC_KIND_SCALAR, .name = "f64", .size = 8, .align = 8,
};
static const dc_type dc_i32_table = {
    .version = 3, .kind = DC_KIND_SCALAR, .name = "i32", .size = 4, .align = 4,
};
static const dc_type dc_i16_table = {
    .version = 3, .kind = DC_KIND_SCALAR, .name = "i16", .size = 2, .align = 2,
};
static const dc_type dc_u32_table = {
    .version = 3, .kind = DC_KIND_SCALAR, .name = "u32", .size = 4, .align = 4,
};
static const dc_type dc_f32_table = {
    .version = 3, .kind = DC_KIND_SCALAR, .name = "f32", .size = 4, .align = 4,
};
static const dc_type dc_char_table = {
    .version = 3, .kind = DC_KIND_SCALAR, .name = "char", .size = 1, .align = 1,
};
static const dc_type dc_i64_table = {
    .version = 3, .kind = DC_KIND_SCALAR, .name = "i64", .size = 8, .align = 8,
};
static const dc_type dc_void_table = {
    .version = 3, .kind = DC_KIND_SCALAR, .name = "void", .size = 1, .align = 1,
};

/* ---- Row ---- */

DC_CHECK_TYPE(Row, 16, 8);
DC_CHECK_MEMBER(Row, cells, 0, 8);
DC_CHECK_SIZE(DC_MEMBER_OF(Row, cells)[0], 8, "Row.cells");
DC_CHECK_MEMBER(Row, length, 8, 4);
DC_CHECK_MEMBER(Row, tail, 12, 2);
DC_CHECK_SIZE(DC_MEMBER_OF(Row, tail)[0], 2, "Row.tail");

static const dc_expression dc_Row_expressions[] = {
    {.text = "-2", .id = 0, .traits = DC_TRAIT_LOCAL},
    {.text = "DC_UP(Grid)->width + 2 * 2", .id = 1, .traits = 0},
    {.text = "length", .id = 2, .traits = DC_TRAIT_LOCAL | DC_TRAIT_MEMBER | DC_TRAIT_SIGNED,
     .offset = offsetof(Row, length), .size = DC_SIZE_OF(Row, length)},
};

DC_EVALUATOR int64_t dc_Row_evaluate(dc_scope *dc_here, unsigned dc_id)
{
    switch (dc_id) {
    case 0: { /* Row.cells, DC_SECTION: -2 */
        return dc_subtract(dc_here, 0, (int64_t)2);
    }
    case 1: { /* Row.cells, DC_SECTION: DC_UP(Grid)->width + 2 * 2 */
        return dc_add(dc_here, (int64_t)DC_READ(((Grid *)dc_here->up(dc_here, 1, 0, "Grid"))->width), dc_multiply(dc_here, (int64_t)2, (int64_t)2));
    }
    case 2: { /* Row.tail, DC_COUNT: length */
        Row *dc_0 = (Row *)dc_frame_at(dc_here, 0);
        return (int64_t)DC_READ(dc_0->length);
    }
    default:
        (void)dc_here;
        return 0;
    }
}

static const dc_level dc_Row_levels[] = {
    {.word = DC_WORD_SECTION, .size = 8, .align = 8, .count = &dc_Row_expressions[1], .first = &dc_Row_expressions[0]}, /* Row.cells */
    {.word = DC_WORD_FLEXIBLE, .size = 2, .align = 2, .count = &dc_Row_expressions[2]}, /* Row.tail */
};

static const dc_member dc_Row_members[] = {
    {.name = "cells", .offset = offsetof(Row, cells), .size = DC_SIZE_OF(Row, cells), .type = &dc_f64_table,
     .levels = &dc_Row_levels[0], .level_count = 1},
    {.name = "length", .offset = offsetof(Row, length), .size = DC_SIZE_OF(Row, length), .type = &dc_i32_table},
    {.name = "tail", .offset = offsetof(Row, tail), .size = 0, .type = &dc_i16_table,
     .levels = &dc_Row_levels[1], .level_count = 1},
};

static const unsigned dc_Row_ups[] = {
    1, /* Grid */
    0,
};

static const char *const dc_Row_spellings[] = {"Row", NULL};

/* ---- Grid ---- */

DC_CHECK_TYPE(Grid, 128, 8);
DC_CHECK_MEMBER(Grid, width, 0, 4);
DC_CHECK_MEMBER(Grid, height, 4, 4);
DC_CHECK_MEMBER(Grid, room, 8, 4);
DC_CHECK_MEMBER(Grid, kind, 12, 4);
DC_CHECK_MEMBER(Grid, all, 24, 8);
DC_CHECK_MEMBER(Grid, foreign, 32, 8);
DC_CHECK_MEMBER(Grid, rows, 40, 8);
DC_CHECK_SIZE(DC_MEMBER_OF(Grid, rows)[0][0], 16, "Grid.rows");
DC_CHECK_MEMBER(Grid, cursor, 48, 8);
DC_CHECK_MEMBER(Grid, marks, 56, 16);
DC_CHECK_SIZE(DC_MEMBER_OF(Grid, marks)[0][0], 4, "Grid.marks");
DC_CHECK_MEMBER(Grid, sums, 72, 8);
DC_CHECK_SIZE(DC_MEMBER_OF(Grid, sums)[0], 4, "Grid.sums");
DC_CHECK_MEMBER(Grid, work, 80, 8);
DC_CHECK_SIZE(DC_MEMBER_OF(Grid, work)[0], 4, "Grid.work");
DC_CHECK_MEMBER(Grid, state, 88, 8);
DC_CHECK_SIZE(DC_MEMBER_OF(Grid, state)[0], 4, "Grid.state");
DC_CHECK_MEMBER(Grid, queue, 96, 8);
DC_CHECK_SIZE(DC_MEMBER_OF(Grid, queue)[0], 4, "Grid.queue");
DC_CHECK_MEMBER(Grid, any, 104, 8);
DC_CHECK_MEMBER(Grid, handle, 112, 8);

static const dc_expression dc_Grid_expressions[] = {
    {.text = "height", .id = 0, .traits = DC_TRAIT_LOCAL | DC_TRAIT_MEMBER | DC_TRAIT_SIGNED,
     .offset = offsetof(Grid, height), .size = DC_SIZE_OF(Grid, height)},
    {.text = "room", .id = 1, .traits = DC_TRAIT_LOCAL | DC_TRAIT_MEMBER | DC_TRAIT_SIGNED,
     .offset = offsetof(Grid, room), .size = DC_SIZE_OF(Grid, room)},
    {.text = "dc_it < 0", .id = 2, .traits = DC_TRAIT_INDEXED},
    {.text = "dc_i == 0 || dirty", .id = 3, .traits = DC_TRAIT_LOCAL | DC_TRAIT_INDEXED},
    {.text = "DC_CONTEXT(Settings)->width", .id = 4, .traits = 0},
    {.text = "width", .id = 5, .traits = DC_TRAIT_LOCAL | DC_TRAIT_MEMBER | DC_TRAIT_SIGNED,
     .offset = offsetof(Grid, width), .size = DC_SIZE_OF(Grid, width)},
    {.text = "width", .id = 6, .traits = DC_TRAIT_LOCAL | DC_TRAIT_MEMBER | DC_TRAIT_SIGNED,
     .offset = offsetof(Grid, width), .size = DC_SIZE_OF(Grid, width)},
    {.text = "height", .id = 7, .traits = DC_TRAIT_LOCAL | DC_TRAIT_MEMBER | DC_TRAIT_SIGNED,
     .offset = offsetof(Grid, height), .size = DC_SIZE_OF(Grid, height)},
    {.text = "2 * room", .id = 8, .traits = DC_TRAIT_LOCAL},
    {.text = "kind == 0", .id = 9, .traits = DC_TRAIT_LOCAL},
};

DC_EVALUATOR int64_t dc_Grid_evaluate(dc_scope *dc_here, unsigned dc_id)
{
    switch (dc_id) {
    case 0: { /* Grid.rows, DC_COUNT: height */
        Grid *dc_0 = (Grid *)dc_frame_at(dc_here, 0);
        return (int64_t)DC_READ(dc_0->height);
    }
    case 1: { /* Grid.rows, DC_CAPACITY: room */
        Grid *dc_0 = (Grid *)dc_frame_at(dc_here, 0);
        return (int64_t)DC_READ(dc_0->room);
    }
    case 2: { /* Grid.marks, DC_UNTIL: dc_it < 0 */
        int *dc_it = (int *)dc_here->it;
        return DC_READ((*dc_it)) < 0;
    }
    case 3: { /* Grid.marks, DC_WHEN: dc_i == 0 || dirty */
        Grid *dc_0 = (Grid *)dc_frame_at(dc_here, 0);
        return (dc_here->index[0] == 0) || ((int)dc_read_bits(dc_here, dc_0, 128, 1, 0));
    }
    case 4: { /* Grid.sums, DC_COUNT: DC_CONTEXT(Settings)->width */
        return (int64_t)((Settings const *)dc_context(dc_here))->width;
    }
    case 5: { /* Grid.work, DC_COUNT: width */
        Grid *dc_0 = (Grid *)dc_frame_at(dc_here, 0);
        return (int64_t)DC_READ(dc_0->width);
    }
    case 6: { /* Grid.state, DC_COUNT: width */
        Grid *dc_0 = (Grid *)dc_frame_at(dc_here, 0);
        return (int64_t)DC_READ(dc_0->width);
    }
    case 7: { /* Grid.queue, DC_COUNT: height */
        Grid *dc_0 = (Grid *)dc_frame_at(dc_here, 0);
        return (int64_t)DC_READ(dc_0->height);
    }
    case 8: { /* Grid.queue, DC_RESERVE: 2 * room */
        Grid *dc_0 = (Grid *)dc_frame_at(dc_here, 0);
        return dc_multiply(dc_here, (int64_t)2, (int64_t)DC_READ(dc_0->room));
    }
    case 9: { /* Grid.any, DC_AS_IF: kind == 0 */
        Grid *dc_0 = (Grid *)dc_frame_at(dc_here, 0);
        return DC_READ(dc_0->kind) == TEXT;
    }
    default:
        (void)dc_here;
        return 0;
    }
}

static const dc_level dc_Grid_levels[] = {
    {.word = DC_WORD_COUNT, .size = 8, .align = 8, .count = &dc_Grid_expressions[0], .capacity = &dc_Grid_expressions[1]}, /* Grid.rows */
    {.word = DC_WORD_ONE, .size = 16, .align = 8}, /* Grid.rows */
    {.word = DC_WORD_REF, .size = 8, .length = DC_TARGET_SCALAR}, /* Grid.cursor */
    {.word = DC_WORD_ARRAY, .size = 8, .align = 8, .length = 2}, /* Grid.marks */
    {.word = DC_WORD_UNTIL, .size = 4, .align = 4, .count = &dc_Grid_expressions[2]}, /* Grid.marks */
    {.word = DC_WORD_COUNT, .size = 4, .align = 4, .count = &dc_Grid_expressions[4]}, /* Grid.sums */
    {.word = DC_WORD_COUNT, .size = 4, .align = 4, .count = &dc_Grid_expressions[5]}, /* Grid.work */
    {.word = DC_WORD_COUNT, .size = 4, .align = 4, .count = &dc_Grid_expressions[6]}, /* Grid.state */
    {.word = DC_WORD_RESERVE, .size = 4, .align = 4, .count = &dc_Grid_expressions[7], .capacity = &dc_Grid_expressions[8]}, /* Grid.queue */
    {.word = DC_WORD_ONE, .size = 8, .align = 8}, /* Grid.any */
    {.word = DC_WORD_RAW}, /* Grid.handle */
};

static const dc_choice dc_Grid_choices[] = {
    {.test = &dc_Grid_expressions[9], .type = &dc_char_table, .constant = 0},
};

static const dc_member dc_Grid_members[] = {
    {.name = "width", .offset = offsetof(Grid, width), .size = DC_SIZE_OF(Grid, width), .type = &dc_i32_table},
    {.name = "height", .offset = offsetof(Grid, height), .size = DC_SIZE_OF(Grid, height), .type = &dc_i32_table},
    {.name = "room", .offset = offsetof(Grid, room), .size = DC_SIZE_OF(Grid, room), .type = &dc_i32_table},
    {.name = "kind", .offset = offsetof(Grid, kind), .size = DC_SIZE_OF(Grid, kind), .type = &dc_u32_table},
    {.name = "dirty", .offset = 16, .size = 0, .bit = 0, .bits = 1, .type = &dc_u32_table},
    {.name = "all", .offset = offsetof(Grid, all), .size = DC_SIZE_OF(Grid, all), .type = &dc_Grid_all_table},
    {.name = "foreign", .offset = offsetof(Grid, foreign), .size = DC_SIZE_OF(Grid, foreign), .type = &dc_Grid_foreign_table},
    {.name = "rows", .offset = offsetof(Grid, rows), .size = DC_SIZE_OF(Grid, rows), .type = &dc_type_of_Row,
     .levels = &dc_Grid_levels[0], .level_count = 2, .flags = DC_MEMBER_IN},
    {.name = "cursor", .offset = offsetof(Grid, cursor), .size = DC_SIZE_OF(Grid, cursor),
     .levels = &dc_Grid_levels[2], .level_count = 1},
    {.name = "marks", .offset = offsetof(Grid, marks), .size = DC_SIZE_OF(Grid, marks), .type = &dc_i32_table,
     .levels = &dc_Grid_levels[3], .level_count = 2, .when = &dc_Grid_expressions[3]},
    {.name = "sums", .offset = offsetof(Grid, sums), .size = DC_SIZE_OF(Grid, sums), .type = &dc_f32_table,
     .levels = &dc_Grid_levels[5], .level_count = 1, .flags = DC_MEMBER_OUT, .align = 128},
    {.name = "work", .offset = offsetof(Grid, work), .size = DC_SIZE_OF(Grid, work), .type = &dc_f32_table,
     .levels = &dc_Grid_levels[6], .level_count = 1, .flags = DC_MEMBER_SCRATCH},
    {.name = "state", .offset = offsetof(Grid, state), .size = DC_SIZE_OF(Grid, state), .type = &dc_f32_table,
     .levels = &dc_Grid_levels[7], .level_count = 1, .flags = DC_MEMBER_RESIDENT},
    {.name = "queue", .offset = offsetof(Grid, queue), .size = DC_SIZE_OF(Grid, queue), .type = &dc_i32_table,
     .levels = &dc_Grid_levels[8], .level_count = 1, .flags = DC_MEMBER_OUT | DC_MEMBER_RESIDENT},
    {.name = "any", .offset = offsetof(Grid, any), .size = DC_SIZE_OF(Grid, any), .type = &dc_i64_table,
     .levels = &dc_Grid_levels[9], .level_count = 1,
     .choices = &dc_Grid_choices[0], .choice_count = 1},
    {.name = "handle", .offset = offsetof(Grid, handle), .size = DC_SIZE_OF(Grid, handle),
     .levels = &dc_Grid_levels[10], .level_count = 1},
    {.name = "", .offset = 120, .size = 8, .type = &dc_Grid_unnamed_table},
};

static const char *const dc_Grid_spellings[] = {"Grid", "struct grid", NULL};

/* ---- Matrix ---- */

DC_CHECK_SIZE(Matrix, 8, "Matrix");
DC_CHECK_SIZE((*(Matrix *)0)[0][0], 4, "Matrix");

static const dc_expression dc_Matrix_expressions[] = {
    {.text = "3", .id = 0, .traits = DC_TRAIT_LOCAL},
    {.text = "4", .id = 1, .traits = DC_TRAIT_LOCAL},
};

DC_EVALUATOR int64_t dc_Matrix_evaluate(dc_scope *dc_here, unsigned dc_id)
{
    switch (dc_id) {
    case 0: { /* Matrix, DC_COUNT: 3 */
        return (int64_t)3;
    }
    case 1: { /* Matrix, DC_COUNT: 4 */
        return (int64_t)4;
    }
    default:
        (void)dc_here;
        return 0;
    }
}

static const dc_level dc_Matrix_levels[] = {
    {.word = DC_WORD_COUNT, .size = 8, .align = 8, .count = &dc_Matrix_expressions[0]}, /* Matrix */
    {.word = DC_WORD_COUNT, .size = 4, .align = 4, .count = &dc_Matrix_expressions[1]}, /* Matrix */
};

static const dc_member dc_Matrix_members[] = {
    {.name = "", .offset = 0, .size = 8, .type = &dc_f32_table,
     .levels = &dc_Matrix_levels[0], .level_count = 2},
};

/* ---- Grid.all ---- */

DC_CHECK_TYPE(struct link, 8, 8);
DC_CHECK_MEMBER(struct link, next, 0, 8);

static const dc_level dc_Grid_all_levels[] = {
    {.word = DC_WORD_INSIDE, .size = 128, .align = 8, .length = 24}, /* link.next */
};

static const dc_member dc_Grid_all_members[] = {
    {.name = "next", .offset = offsetof(struct link, next), .size = DC_SIZE_OF(struct link, next), .type = &dc_type_of_Grid,
     .levels = &dc_Grid_all_levels[0], .level_count = 1},
};

static const char *const dc_Grid_all_spellings[] = {"struct link", NULL};

DC_DEFINE_TABLE(dc_Grid_all_table) = {
    .version = 3, .kind = DC_KIND_STRUCT, .name = "link", .size = sizeof(struct link), .align = 8,
    .members = dc_Grid_all_members, .member_count = 1, .walked = 1,
    .spellings = dc_Grid_all_spellings,
};

/* ---- Grid.foreign ---- */


static const dc_level dc_Grid_foreign_levels[] = {
    {.word = DC_WORD_HOST}, /* link.next */
};

static const dc_member dc_Grid_foreign_members[] = {
    {.name = "next", .offset = offsetof(struct link, next), .size = DC_SIZE_OF(struct link, next),
     .levels = &dc_Grid_foreign_levels[0], .level_count = 1},
};

static const char *const dc_Grid_foreign_spellings[] = {"struct link", NULL};

DC_DEFINE_TABLE(dc_Grid_foreign_table) = {
    .version = 3, .kind = DC_KIND_STRUCT, .name = "link", .size = sizeof(struct link), .align = 8,
    .members = dc_Grid_foreign_members, .member_count = 1, .walked = 1,
    .spellings = dc_Grid_foreign_spellings,
};

/* ---- Grid.unnamed ---- */

DC_CHECK_MEMBER(Grid, text, 120, 8);
DC_CHECK_SIZE(DC_MEMBER_OF(Grid, text)[0], 1, "Grid.text");
DC_CHECK_MEMBER(Grid, blob, 120, 8);

static const dc_expression dc_Grid_unnamed_expressions[] = {
    {.text = "kind == 0", .id = 0, .traits = DC_TRAIT_LOCAL},
    {.text = "room", .id = 1, .traits = DC_TRAIT_LOCAL},
    {.text = "kind == 1", .id = 2, .traits = DC_TRAIT_LOCAL},
};

DC_EVALUATOR int64_t dc_Grid_unnamed_evaluate(dc_scope *dc_here, unsigned dc_id)
{
    switch (dc_id) {
    case 0: { /* Grid.text, DC_WHEN: kind == 0 */
        Grid *dc_1 = (Grid *)dc_frame_at(dc_here, 1);
        return DC_READ(dc_1->kind) == TEXT;
    }
    case 1: { /* Grid.blob, DC_BYTES: room */
        Grid *dc_1 = (Grid *)dc_frame_at(dc_here, 1);
        return (int64_t)DC_READ(dc_1->room);
    }
    case 2: { /* Grid.blob, DC_WHEN: kind == 1 */
        Grid *dc_1 = (Grid *)dc_frame_at(dc_here, 1);
        return DC_READ(dc_1->kind) == BLOB;
    }
    default:
        (void)dc_here;
        return 0;
    }
}

static const dc_level dc_Grid_unnamed_levels[] = {
    {.word = DC_WORD_STRING, .size = 1, .align = 1}, /* Grid.text */
    {.word = DC_WORD_BYTES, .size = 1, .align = 1, .count = &dc_Grid_unnamed_expressions[1]}, /* Grid.blob */
};

static const dc_member dc_Grid_unnamed_members[] = {
    {.name = "text", .offset = 0, .size = 8, .type = &dc_char_table,
     .levels = &dc_Grid_unnamed_levels[0], .level_count = 1, .when = &dc_Grid_unnamed_expressions[0]},
    {.name = "blob", .offset = 0, .size = 8, .type = &dc_void_table,
     .levels = &dc_Grid_unnamed_levels[1], .level_count = 1, .when = &dc_Grid_unnamed_expressions[2]},
};

DC_DEFINE_TABLE(dc_Grid_unnamed_table) = {
    .version = 3, .kind = DC_KIND_UNION, .name = "", .size = 8, .align = 8,
    .members = dc_Grid_unnamed_members, .member_count = 2, .walked = 1,
    .evaluate = dc_Grid_unnamed_evaluate,
};

DC_END_PRIVATE

/* ---- The roots ---- */

const dc_type dc_type_of_Row = {
    .version = 3, .kind = DC_KIND_STRUCT, .name = "Row", .size = sizeof(Row), .align = 8,
    .members = dc_Row_members, .member_count = 3, .walked = 1,
    .ups = dc_Row_ups,
    .evaluate = dc_Row_evaluate,
    .spellings = dc_Row_spellings,
};

const dc_type dc_type_of_Grid = {
    .version = 3, .kind = DC_KIND_STRUCT, .name = "Grid", .size = sizeof(Grid), .align = 8,
    .members = dc_Grid_members, .member_count = 17, .walked = 1,
    .up_id = 1,
    .evaluate = dc_Grid_evaluate,
    .spellings = dc_Grid_spellings,
};

const dc_type dc_type_of_grid = {
    .version = 3, .kind = DC_KIND_STRUCT, .name = "Grid", .size = sizeof(Grid), .align = 8,
    .members = dc_Grid_members, .member_count = 17, .walked = 1,
    .up_id = 1,
    .evaluate = dc_Grid_evaluate,
    .spellings = dc_Grid_spellings,
};

const dc_type dc_type_of_Matrix = {
    .version = 3, .kind = DC_KIND_ALIAS, .name = "Matrix", .size = 8, .align = 8,
    .members = dc_Matrix_members, .member_count = 1, .walked = 1,
    .evaluate = dc_Matrix_evaluate,
};
