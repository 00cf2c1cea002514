/* Written by dcgen from motif.h. Don't edit it: run dcgen again. */
#ifndef DC_GENERATED_Motif
#define DC_GENERATED_Motif

#include "motif.h"

#include <deepcopy/deepcopy.h>

#ifdef __cplusplus
extern "C" {
#endif

/* DC_TYPE(Motif), DC_ROOT(Motif, ...) and DC_ROOT_IN(Motif, ...) */
extern const dc_type dc_type_of_Motif;
typedef Motif dc_element_of_Motif;
static inline dc_root dc_root_of_Motif(dc_element_of_Motif *dc_first, size_t dc_count)
{
    return dc_make_root(&dc_type_of_Motif, dc_first, dc_count, 0, 0, 0);
}
static inline dc_root dc_input_of_Motif(const dc_element_of_Motif *dc_first, size_t dc_count)
{
    return dc_make_root(&dc_type_of_Motif, dc_first, dc_count, 0, 0, 1);
}

#ifdef __cplusplus
}
#endif

#ifdef __cplusplus
extern "C++" {
static inline const dc_type *dc_table_for_(const dc_type *, const volatile dc_element_of_Motif **,
    struct dc_name_of_Motif ** = NULL)
{
    return &dc_type_of_Motif;
}
}
#endif

#endif
