/* Written by dcgen from api_0_2_cpp.cpp. Don't edit it: run dcgen again. */
#ifndef DC_GENERATED_std_vector_int_f083fcb6_TO_Scene
#define DC_GENERATED_std_vector_int_f083fcb6_TO_Scene

#pragma pack(push)
#pragma pack()
#include <deepcopy/deepcopy.h>

#pragma GCC system_header
#pragma GCC diagnostic push
#ifdef __NVCC__
#pragma nv_diagnostic push
#endif

#ifdef __cplusplus
#include <stdbool.h>
#endif
#include <deepcopy/generated.h>

#pragma push_macro("sched_priority")
#undef sched_priority
DC_CHECK_VERSION(3);

DC_BEGIN_PRIVATE

DC_DECLARE_TABLE(dc_type_of_std_vector_int_f083fcb6);
DC_DECLARE_TABLE(dc_type_of_Scene);
DC_DECLARE_TABLE(dc2_std__vector_table);
DC_DECLARE_TABLE(dc_pair_table);
DC_DECLARE_TABLE(dc_array_table);
DC_DECLARE_TABLE(dc_std__unique_ptr_table);
DC_DECLARE_TABLE(dc_std__shared_ptr_table);
DC_DECLARE_TABLE(dc_std__optional_table);
DC_DECLARE_TABLE(dc_Bag_table);
DC_DECLARE_TABLE(dc_Counted_table);
DC_DECLARE_TABLE(dc_std__string_table);
static const dc_type dc_i32_table = {
    .version = 3, .kind = DC_KIND_SCALAR, .name = "i32", .size = 4, .align = 4,
};
static const dc_type dc_bool_table = {
    .version = 3, .kind = DC_KIND_SCALAR, .name = "bool", .size = 1, .align = 1,
};
static const dc_type dc_char_table = {
    .version = 3, .kind = DC_KIND_SCALAR, .name = "char", .size = 1, .align = 1,
};
static const dc_type dc_u64_table = {
    .version = 3, .kind = DC_KIND_SCALAR, .name = "u64", .size = 8, .align = 8,
};

/* ---- std::vector ---- */

DC_CHECK_TYPE(__typeof__((*(__typeof__(std::vector<int>) *)0)), 24, 8);
DC_CHECK_LIBRARY(VECTOR);
DC_CHECK_CONTAINER(VECTOR, (*(__typeof__((*(__typeof__(std::vector<int>) *)0)) *)0), "std::vector<int>");
DC_CHECK_SIZE((*(std::decay<decltype((*(__typeof__((*(__typeof__(std::vector<int>) *)0)) *)0))>::type::value_type *)0), 4, "std::vector<int>");

static const dc_expression dc_std__vector_expressions[] = {
    {.text = "end - data", .id = 0, .traits = DC_TRAIT_LOCAL},
};

DC_EVALUATOR int64_t dc_std__vector_evaluate(dc_scope *dc_here, unsigned dc_id)
{
    switch (dc_id) {
    case 0: { /* std::vector<int>, DC_COUNT: end - data */
        return dc_vector_size(dc_here, dc_frame_at(dc_here, 0), 4);
    }
    default:
        (void)dc_here;
        return 0;
    }
}

static const dc_level dc_std__vector_levels[] = {
    {.word = DC_WORD_COUNT, .size = 4, .align = 4, .count = &dc_std__vector_expressions[0]}, /* std::vector<int> */
    {.word = DC_WORD_END, .size = 4, .length = DC_TARGET_SCALAR}, /* std::vector<int> */
    {.word = DC_WORD_END, .size = 4, .length = DC_TARGET_SCALAR}, /* std::vector<int> */
};

static const dc_member dc_std__vector_members[] = {
    {.name = "data", .offset = 0, .size = 8, .type = &dc_i32_table,
     .levels = &dc_std__vector_levels[0], .level_count = 1},
    {.name = "end", .offset = 8, .size = 8,
     .levels = &dc_std__vector_levels[1], .level_count = 1},
    {.name = "capacity", .offset = 16, .size = 8,
     .levels = &dc_std__vector_levels[2], .level_count = 1},
};

static const char *const dc_std__vector_spellings[] = {"std::vector<int>", NULL};

/* ---- Scene ---- */

DC_CHECK_TYPE(struct Scene, 120, 8);
DC_CHECK_MEMBER(struct Scene, step, 0, 4);
DC_CHECK_MEMBER(struct Scene, names, 8, 24);
DC_CHECK_CONTAINER(VECTOR, DC_MEMBER_OF(struct Scene, names), "Scene.names");
DC_CHECK_SIZE((*(std::decay<decltype(DC_MEMBER_OF(struct Scene, names))>::type::value_type *)0), 40, "Scene.names");
DC_CHECK_MEMBER(struct Scene, size, 32, 8);
DC_CHECK_MEMBER(struct Scene, owned, 40, 8);
DC_CHECK_CONTAINER(UNIQUE, DC_MEMBER_OF(struct Scene, owned), "Scene.owned");
DC_CHECK_SIZE((*(std::decay<decltype(DC_MEMBER_OF(struct Scene, owned))>::type::element_type *)0), 4, "Scene.owned");
DC_CHECK_MEMBER(struct Scene, shared, 48, 16);
DC_CHECK_CONTAINER(SHARED, DC_MEMBER_OF(struct Scene, shared), "Scene.shared");
DC_CHECK_SIZE((*(std::decay<decltype(DC_MEMBER_OF(struct Scene, shared))>::type::element_type *)0), 4, "Scene.shared");
DC_CHECK_MEMBER(struct Scene, maybe, 64, 8);
DC_CHECK_CONTAINER(OPTIONAL, DC_MEMBER_OF(struct Scene, maybe), "Scene.maybe");
DC_CHECK_SIZE((*(std::decay<decltype(DC_MEMBER_OF(struct Scene, maybe))>::type::value_type *)0), 4, "Scene.maybe");
DC_CHECK_MEMBER(struct Scene, behind, 72, 24);
DC_CHECK_MEMBER(struct Scene, bag, 96, 16);
DC_CHECK_MEMBER(struct Scene, counted, 112, 4);

static const dc_member dc_Scene_members[] = {
    {.name = "step", .offset = offsetof(struct Scene, step), .size = DC_SIZE_OF(struct Scene, step), .type = &dc_i32_table},
    {.name = "names", .offset = offsetof(struct Scene, names), .size = DC_SIZE_OF(struct Scene, names), .type = &dc2_std__vector_table},
    {.name = "size", .offset = offsetof(struct Scene, size), .size = DC_SIZE_OF(struct Scene, size), .type = &dc_array_table},
    {.name = "owned", .offset = offsetof(struct Scene, owned), .size = DC_SIZE_OF(struct Scene, owned), .type = &dc_std__unique_ptr_table},
    {.name = "shared", .offset = offsetof(struct Scene, shared), .size = DC_SIZE_OF(struct Scene, shared), .type = &dc_std__shared_ptr_table},
    {.name = "maybe", .offset = offsetof(struct Scene, maybe), .size = DC_SIZE_OF(struct Scene, maybe), .type = &dc_std__optional_table},
    {.name = "behind", .offset = 72, .size = 24, .flags = DC_MEMBER_LEFT_BEHIND},
    {.name = "bag", .offset = offsetof(struct Scene, bag), .size = DC_SIZE_OF(struct Scene, bag), .type = &dc_Bag_table},
    {.name = "counted", .offset = offsetof(struct Scene, counted), .size = DC_SIZE_OF(struct Scene, counted), .type = &dc_Counted_table},
};

static const char *const dc_Scene_spellings[] = {"struct Scene", NULL};

/* ---- std::vector ---- */

DC_CHECK_TYPE(__typeof__(((struct Scene *)0)->names), 24, 8);

static const dc_expression dc2_std__vector_expressions[] = {
    {.text = "end - data", .id = 0, .traits = DC_TRAIT_LOCAL},
};

DC_EVALUATOR int64_t dc2_std__vector_evaluate(dc_scope *dc_here, unsigned dc_id)
{
    switch (dc_id) {
    case 0: { /* Scene.names, DC_COUNT: end - data */
        return dc_vector_size(dc_here, dc_frame_at(dc_here, 0), 40);
    }
    default:
        (void)dc_here;
        return 0;
    }
}

static const dc_level dc2_std__vector_levels[] = {
    {.word = DC_WORD_COUNT, .size = 40, .align = 8, .count = &dc2_std__vector_expressions[0]}, /* Scene.names */
    {.word = DC_WORD_END, .size = 40, .length = DC_TARGET_ANY}, /* Scene.names */
    {.word = DC_WORD_END, .size = 40, .length = DC_TARGET_ANY}, /* Scene.names */
};

static const dc_member dc2_std__vector_members[] = {
    {.name = "data", .offset = 0, .size = 8, .type = &dc_pair_table,
     .levels = &dc2_std__vector_levels[0], .level_count = 1},
    {.name = "end", .offset = 8, .size = 8,
     .levels = &dc2_std__vector_levels[1], .level_count = 1},
    {.name = "capacity", .offset = 16, .size = 8,
     .levels = &dc2_std__vector_levels[2], .level_count = 1},
};

static const char *const dc2_std__vector_spellings[] = {"std::vector<std::pair<int, std::basic_string<char>>>", NULL};

DC_DEFINE_TABLE(dc2_std__vector_table) = {
    .version = 3, .kind = DC_KIND_STRUCT, .name = "std::vector", .size = sizeof(__typeof__(((struct Scene *)0)->names)), .align = 8,
    .members = dc2_std__vector_members, .member_count = 3, .walked = 1,
    .evaluate = dc2_std__vector_evaluate,
    .spellings = dc2_std__vector_spellings,
    .container = DC_CONTAINER_VECTOR,
    .has_destructor = 1,
};

/* ---- pair ---- */

DC_CHECK_TYPE(__typeof__((*(std::decay<decltype((*(__typeof__(((struct Scene *)0)->names) *)0))>::type::value_type *)0)), 40, 8);

static const dc_member dc_pair_members[] = {
    {.name = "first", .offset = 0, .size = 4, .type = &dc_i32_table},
    {.name = "second", .offset = 8, .size = 32, .type = &dc_std__string_table},
};

static const char *const dc_pair_spellings[] = {"std::pair<int, std::basic_string<char>>", NULL};

DC_DEFINE_TABLE(dc_pair_table) = {
    .version = 3, .kind = DC_KIND_STRUCT, .name = "pair", .size = sizeof(__typeof__((*(std::decay<decltype((*(__typeof__(((struct Scene *)0)->names) *)0))>::type::value_type *)0))), .align = 8,
    .members = dc_pair_members, .member_count = 2, .walked = 1,
    .spellings = dc_pair_spellings,
};

/* ---- array ---- */

DC_CHECK_TYPE(__typeof__(((struct Scene *)0)->size), 8, 4);

static const dc_level dc_array_levels[] = {
    {.word = DC_WORD_ARRAY, .size = 4, .align = 4, .length = 2}, /* Scene.size */
};

static const dc_member dc_array_members[] = {
    {.name = "_M_elems", .offset = 0, .size = 8, .type = &dc_i32_table,
     .levels = &dc_array_levels[0], .level_count = 1},
};

static const char *const dc_array_spellings[] = {"std::array<int, 2>", NULL};

DC_DEFINE_TABLE(dc_array_table) = {
    .version = 3, .kind = DC_KIND_STRUCT, .name = "array", .size = sizeof(__typeof__(((struct Scene *)0)->size)), .align = 4,
    .members = dc_array_members, .member_count = 1, .walked = 0,
    .spellings = dc_array_spellings,
};

/* ---- std::unique_ptr ---- */

DC_CHECK_TYPE(__typeof__(((struct Scene *)0)->owned), 8, 8);
DC_CHECK_LIBRARY(UNIQUE);

static const dc_level dc_std__unique_ptr_levels[] = {
    {.word = DC_WORD_ONE, .size = 4, .align = 4}, /* Scene.owned */
};

static const dc_member dc_std__unique_ptr_members[] = {
    {.name = "data", .offset = 0, .size = 8, .type = &dc_i32_table,
     .levels = &dc_std__unique_ptr_levels[0], .level_count = 1},
};

static const char *const dc_std__unique_ptr_spellings[] = {"std::unique_ptr<int>", NULL};

DC_DEFINE_TABLE(dc_std__unique_ptr_table) = {
    .version = 3, .kind = DC_KIND_STRUCT, .name = "std::unique_ptr", .size = sizeof(__typeof__(((struct Scene *)0)->owned)), .align = 8,
    .members = dc_std__unique_ptr_members, .member_count = 1, .walked = 1,
    .spellings = dc_std__unique_ptr_spellings,
    .container = DC_CONTAINER_UNIQUE,
    .has_destructor = 1,
};

/* ---- std::shared_ptr ---- */

DC_CHECK_TYPE(__typeof__(((struct Scene *)0)->shared), 16, 8);
DC_CHECK_LIBRARY(SHARED);

static const dc_level dc_std__shared_ptr_levels[] = {
    {.word = DC_WORD_ONE, .size = 4, .align = 4}, /* Scene.shared */
    {.word = DC_WORD_HOST}, /* Scene.shared */
};

static const dc_member dc_std__shared_ptr_members[] = {
    {.name = "data", .offset = 0, .size = 8, .type = &dc_i32_table,
     .levels = &dc_std__shared_ptr_levels[0], .level_count = 1},
    {.name = "owners", .offset = 8, .size = 8,
     .levels = &dc_std__shared_ptr_levels[1], .level_count = 1},
};

static const char *const dc_std__shared_ptr_spellings[] = {"std::shared_ptr<int>", NULL};

DC_DEFINE_TABLE(dc_std__shared_ptr_table) = {
    .version = 3, .kind = DC_KIND_STRUCT, .name = "std::shared_ptr", .size = sizeof(__typeof__(((struct Scene *)0)->shared)), .align = 8,
    .members = dc_std__shared_ptr_members, .member_count = 2, .walked = 1,
    .spellings = dc_std__shared_ptr_spellings,
    .container = DC_CONTAINER_SHARED,
    .has_destructor = 1,
};

/* ---- std::optional ---- */

DC_CHECK_TYPE(__typeof__(((struct Scene *)0)->maybe), 8, 4);
DC_CHECK_LIBRARY(OPTIONAL);

static const dc_member dc_std__optional_members[] = {
    {.name = "value", .offset = 0, .size = 4, .type = &dc_i32_table},
    {.name = "engaged", .offset = 4, .size = 1, .type = &dc_bool_table},
};

static const char *const dc_std__optional_spellings[] = {"std::optional<int>", NULL};

DC_DEFINE_TABLE(dc_std__optional_table) = {
    .version = 3, .kind = DC_KIND_STRUCT, .name = "std::optional", .size = sizeof(__typeof__(((struct Scene *)0)->maybe)), .align = 4,
    .members = dc_std__optional_members, .member_count = 2, .walked = 0,
    .spellings = dc_std__optional_spellings,
    .container = DC_CONTAINER_OPTIONAL,
};

/* ---- Bag ---- */

DC_CHECK_TYPE(__typeof__(((struct Scene *)0)->bag), 16, 8);

static const dc_expression dc_Bag_expressions[] = {
    {.text = "used", .id = 0, .traits = DC_TRAIT_LOCAL | DC_TRAIT_MEMBER | DC_TRAIT_SIGNED,
     .offset = 8, .size = 4},
};

DC_EVALUATOR int64_t dc_Bag_evaluate(dc_scope *dc_here, unsigned dc_id)
{
    switch (dc_id) {
    case 0: { /* Bag.items, DC_COUNT: used */
        __typeof__(((struct Scene *)0)->bag) *dc_0 = (__typeof__(((struct Scene *)0)->bag) *)dc_frame_at(dc_here, 0);
        return (int64_t)DC_READ((*(int *)((char *)dc_0 + 8)));
    }
    default:
        (void)dc_here;
        return 0;
    }
}

static const dc_level dc_Bag_levels[] = {
    {.word = DC_WORD_COUNT, .size = 4, .align = 4, .count = &dc_Bag_expressions[0]}, /* Bag.items */
};

static const dc_member dc_Bag_members[] = {
    {.name = "items", .offset = 0, .size = 8, .type = &dc_i32_table,
     .levels = &dc_Bag_levels[0], .level_count = 1},
    {.name = "used", .offset = 8, .size = 4, .type = &dc_i32_table},
};

static const char *const dc_Bag_spellings[] = {"Bag<int>", NULL};

DC_DEFINE_TABLE(dc_Bag_table) = {
    .version = 3, .kind = DC_KIND_STRUCT, .name = "Bag", .size = sizeof(__typeof__(((struct Scene *)0)->bag)), .align = 8,
    .members = dc_Bag_members, .member_count = 2, .walked = 1,
    .evaluate = dc_Bag_evaluate,
    .spellings = dc_Bag_spellings,
    .has_destructor = 1,
};

/* ---- Counted ---- */

DC_CHECK_TYPE(struct Counted, 4, 4);
DC_CHECK_MEMBER(struct Counted, number, 0, 4);

static const dc_member dc_Counted_members[] = {
    {.name = "number", .offset = offsetof(struct Counted, number), .size = DC_SIZE_OF(struct Counted, number), .type = &dc_i32_table},
};

static const char *const dc_Counted_spellings[] = {"struct Counted", NULL};

DC_DEFINE_TABLE(dc_Counted_table) = {
    .version = 3, .kind = DC_KIND_STRUCT, .name = "Counted", .size = sizeof(struct Counted), .align = 4,
    .members = dc_Counted_members, .member_count = 1, .walked = 0,
    .spellings = dc_Counted_spellings,
};

/* ---- std::string ---- */

DC_CHECK_TYPE(__typeof__((*(std::string *)0)), 32, 8);
DC_CHECK_LIBRARY(STRING);

static const dc_expression dc_std__string_expressions[] = {
    {.text = "size + 1", .id = 0, .traits = DC_TRAIT_LOCAL},
};

DC_EVALUATOR int64_t dc_std__string_evaluate(dc_scope *dc_here, unsigned dc_id)
{
    switch (dc_id) {
    case 0: { /* Scene.names, DC_COUNT: size + 1 */
        return dc_add(dc_here, dc_size_word(dc_here, dc_frame_at(dc_here, 0)), 1);
    }
    default:
        (void)dc_here;
        return 0;
    }
}

static const dc_level dc_std__string_levels[] = {
    {.word = DC_WORD_COUNT, .size = 1, .align = 1, .count = &dc_std__string_expressions[0]}, /* Scene.names */
    {.word = DC_WORD_ARRAY, .size = 1, .align = 1, .length = 16}, /* Scene.names */
};

static const dc_member dc_std__string_members[] = {
    {.name = "data", .offset = 0, .size = 8, .type = &dc_char_table,
     .levels = &dc_std__string_levels[0], .level_count = 1},
    {.name = "size", .offset = 8, .size = 8, .type = &dc_u64_table},
    {.name = "local", .offset = 16, .size = 16, .type = &dc_char_table,
     .levels = &dc_std__string_levels[1], .level_count = 1},
};

static const char *const dc_std__string_spellings[] = {"std::string", "std::__sso_string", "std::basic_string<char>", NULL};

DC_DEFINE_TABLE(dc_std__string_table) = {
    .version = 3, .kind = DC_KIND_STRUCT, .name = "std::string", .size = sizeof(__typeof__((*(std::string *)0))), .align = 8,
    .members = dc_std__string_members, .member_count = 3, .walked = 1,
    .evaluate = dc_std__string_evaluate,
    .spellings = dc_std__string_spellings,
    .container = DC_CONTAINER_STRING,
    .has_destructor = 1,
};

/* ---- The roots ---- */

DC_DEFINE_TABLE(dc_type_of_std_vector_int_f083fcb6) = {
    .version = 3, .kind = DC_KIND_STRUCT, .name = "std::vector", .size = sizeof(__typeof__((*(__typeof__(std::vector<int>) *)0))), .align = 8,
    .members = dc_std__vector_members, .member_count = 3, .walked = 1,
    .evaluate = dc_std__vector_evaluate,
    .spellings = dc_std__vector_spellings,
    .container = DC_CONTAINER_VECTOR,
    .has_destructor = 1,
};

DC_DEFINE_TABLE(dc_type_of_Scene) = {
    .version = 3, .kind = DC_KIND_STRUCT, .name = "Scene", .size = sizeof(struct Scene), .align = 8,
    .members = dc_Scene_members, .member_count = 9, .walked = 1,
    .spellings = dc_Scene_spellings,
};

DC_END_PRIVATE

/* DC_TYPE(std_vector_int_f083fcb6), DC_ROOT(std_vector_int_f083fcb6, ...) and DC_ROOT_IN(std_vector_int_f083fcb6, ...) */
typedef __typeof__(std::vector<int>) dc_element_of_std_vector_int_f083fcb6;
static inline dc_root dc_root_of_std_vector_int_f083fcb6(dc_element_of_std_vector_int_f083fcb6 *dc_first, size_t dc_count)
{
    return dc_make_root(&dc_type_of_std_vector_int_f083fcb6, dc_first, dc_count, 0, 0, 0);
}
static inline dc_root dc_input_of_std_vector_int_f083fcb6(const dc_element_of_std_vector_int_f083fcb6 *dc_first, size_t dc_count)
{
    return dc_make_root(&dc_type_of_std_vector_int_f083fcb6, dc_first, dc_count, 0, 0, 1);
}

/* DC_TYPE(Scene), DC_ROOT(Scene, ...) and DC_ROOT_IN(Scene, ...) */
typedef struct Scene dc_element_of_Scene;
static inline dc_root dc_root_of_Scene(dc_element_of_Scene *dc_first, size_t dc_count)
{
    return dc_make_root(&dc_type_of_Scene, dc_first, dc_count, 0, 0, 0);
}
static inline dc_root dc_input_of_Scene(const dc_element_of_Scene *dc_first, size_t dc_count)
{
    return dc_make_root(&dc_type_of_Scene, dc_first, dc_count, 0, 0, 1);
}

#ifdef __cplusplus
extern "C++" {
static inline const dc_type *dc_table_for_(const dc_type *, const volatile dc_element_of_std_vector_int_f083fcb6 **,
    struct dc_name_of_std_vector_int_f083fcb6 ** = NULL)
{
    return &dc_type_of_std_vector_int_f083fcb6;
}
static inline const dc_type *dc_table_for_(const dc_type *, const volatile dc_element_of_Scene **,
    struct dc_name_of_Scene ** = NULL)
{
    return &dc_type_of_Scene;
}
}
#endif
#pragma pop_macro("sched_priority")

#ifdef __NVCC__
#pragma nv_diagnostic pop
#endif
#pragma GCC diagnostic pop
#pragma pack(pop)

#endif
