/* Written by dcgen from words.h. Don't edit it: run dcgen again. */
#ifndef DC_GENERATED_Row_TO_Matrix
#define DC_GENERATED_Row_TO_Matrix

#include "words.h"

#include <deepcopy/deepcopy.h>

#ifdef __cplusplus
extern "C" {
#endif

/* DC_TYPE(Row), DC_ROOT(Row, ...) and DC_ROOT_IN(Row, ...) */
extern const dc_type dc_type_of_Row;
typedef Row dc_element_of_Row;
static inline dc_root dc_root_of_Row(dc_element_of_Row *dc_first, size_t dc_count)
{
    return dc_make_root(&dc_type_of_Row, dc_first, dc_count, 0, 0, 0);
}
static inline dc_root dc_input_of_Row(const dc_element_of_Row *dc_first, size_t dc_count)
{
    return dc_make_root(&dc_type_of_Row, dc_first, dc_count, 0, 0, 1);
}

/* DC_TYPE(Grid), DC_ROOT(Grid, ...) and DC_ROOT_IN(Grid, ...) */
extern const dc_type dc_type_of_Grid;
typedef Grid dc_element_of_Grid;
static inline dc_root dc_root_of_Grid(dc_element_of_Grid *dc_first, size_t dc_count)
{
    return dc_make_root(&dc_type_of_Grid, dc_first, dc_count, 0, 0, 0);
}
static inline dc_root dc_input_of_Grid(const dc_element_of_Grid *dc_first, size_t dc_count)
{
    return dc_make_root(&dc_type_of_Grid, dc_first, dc_count, 0, 0, 1);
}

/* DC_TYPE(grid), DC_ROOT(grid, ...) and DC_ROOT_IN(grid, ...) */
extern const dc_type dc_type_of_grid;
typedef struct grid dc_element_of_grid;
static inline dc_root dc_root_of_grid(dc_element_of_grid *dc_first, size_t dc_count)
{
    return dc_make_root(&dc_type_of_grid, dc_first, dc_count, 0, 0, 0);
}
static inline dc_root dc_input_of_grid(const dc_element_of_grid *dc_first, size_t dc_count)
{
    return dc_make_root(&dc_type_of_grid, dc_first, dc_count, 0, 0, 1);
}

/* DC_TYPE(Matrix), DC_ROOT(Matrix, ...) and DC_ROOT_IN(Matrix, ...) */
extern const dc_type dc_type_of_Matrix;
typedef Matrix dc_element_of_Matrix;
static inline dc_root dc_root_of_Matrix(dc_element_of_Matrix *dc_first, size_t dc_count)
{
    return dc_make_root(&dc_type_of_Matrix, dc_first, dc_count, 0, 0, 0);
}
static inline dc_root dc_input_of_Matrix(const dc_element_of_Matrix *dc_first, size_t dc_count)
{
    return dc_make_root(&dc_type_of_Matrix, dc_first, dc_count, 0, 0, 1);
}

#ifdef __cplusplus
}
#endif

#ifdef __cplusplus
extern "C++" {
static inline const dc_type *dc_table_for_(const dc_type *, const volatile dc_element_of_Row **,
    struct dc_name_of_Row ** = NULL)
{
    return &dc_type_of_Row;
}
static inline const dc_type *dc_table_for_(const dc_type *, const volatile dc_element_of_Grid **,
    struct dc_name_of_Grid ** = NULL)
{
    return &dc_type_of_Grid;
}
static inline const dc_type *dc_table_for_(const dc_type *, const volatile dc_element_of_Matrix **,
    struct dc_name_of_Matrix ** = NULL)
{
    return &dc_type_of_Matrix;
}
}
#endif

#endif
