/* Written by dcgen from api_0_2.h. Don't edit it: run dcgen again. */
#ifndef DC_GENERATED_Spot_TO_After
#define DC_GENERATED_Spot_TO_After

#include "../api_0_2.h"

#include <deepcopy/deepcopy.h>

#ifdef __cplusplus
extern "C" {
#endif

/* DC_TYPE(Spot), DC_ROOT(Spot, ...) and DC_ROOT_IN(Spot, ...) */
extern const dc_type dc_type_of_Spot;
typedef Spot dc_element_of_Spot;
static inline dc_root dc_root_of_Spot(dc_element_of_Spot *dc_first, size_t dc_count)
{
    return dc_make_root(&dc_type_of_Spot, dc_first, dc_count, 0, 0, 0);
}
static inline dc_root dc_input_of_Spot(const dc_element_of_Spot *dc_first, size_t dc_count)
{
    return dc_make_root(&dc_type_of_Spot, dc_first, dc_count, 0, 0, 1);
}

/* DC_TYPE(Loop), DC_ROOT(Loop, ...) and DC_ROOT_IN(Loop, ...) */
extern const dc_type dc_type_of_Loop;
typedef Loop dc_element_of_Loop;
static inline dc_root dc_root_of_Loop(dc_element_of_Loop *dc_first, size_t dc_count)
{
    return dc_make_root(&dc_type_of_Loop, dc_first, dc_count, 0, 0, 0);
}
static inline dc_root dc_input_of_Loop(const dc_element_of_Loop *dc_first, size_t dc_count)
{
    return dc_make_root(&dc_type_of_Loop, dc_first, dc_count, 0, 0, 1);
}

/* DC_TYPE(Before), DC_ROOT(Before, ...) and DC_ROOT_IN(Before, ...) */
extern const dc_type dc_type_of_Before;
typedef Before dc_element_of_Before;
static inline dc_root dc_root_of_Before(dc_element_of_Before *dc_first, size_t dc_count)
{
    return dc_make_root(&dc_type_of_Before, dc_first, dc_count, 0, 0, 0);
}
static inline dc_root dc_input_of_Before(const dc_element_of_Before *dc_first, size_t dc_count)
{
    return dc_make_root(&dc_type_of_Before, dc_first, dc_count, 0, 0, 1);
}

/* DC_TYPE(After), DC_ROOT(After, ...) and DC_ROOT_IN(After, ...) */
extern const dc_type dc_type_of_After;
typedef After dc_element_of_After;
static inline dc_root dc_root_of_After(dc_element_of_After *dc_first, size_t dc_count)
{
    return dc_make_root(&dc_type_of_After, dc_first, dc_count, 0, 0, 0);
}
static inline dc_root dc_input_of_After(const dc_element_of_After *dc_first, size_t dc_count)
{
    return dc_make_root(&dc_type_of_After, dc_first, dc_count, 0, 0, 1);
}

#ifdef __cplusplus
}
#endif

#ifdef __cplusplus
extern "C++" {
static inline const dc_type *dc_table_for_(const dc_type *, const volatile dc_element_of_Spot **,
    struct dc_name_of_Spot ** = NULL)
{
    return &dc_type_of_Spot;
}
static inline const dc_type *dc_table_for_(const dc_type *, const volatile dc_element_of_Loop **,
    struct dc_name_of_Loop ** = NULL)
{
    return &dc_type_of_Loop;
}
static inline const dc_type *dc_table_for_(const dc_type *, const volatile dc_element_of_Before **,
    struct dc_name_of_Before ** = NULL)
{
    return &dc_type_of_Before;
}
static inline const dc_type *dc_table_for_(const dc_type *, const volatile dc_element_of_After **,
    struct dc_name_of_After ** = NULL)
{
    return &dc_type_of_After;
}
}
#endif

#endif
