/* __device__ and __constant__ variables, for the calls that take a dc_var or a device root.
 *
 * All of it is inline, because a symbol is known only to the CUDA runtime that registered it:
 * the caller's. */
#ifndef DEEPCOPY_CUDA_H
#define DEEPCOPY_CUDA_H

#include <cuda_runtime_api.h>
#include <deepcopy/deepcopy.h>

/* The variable, as a dc_var. Each GPU has its own, and this is the current GPU's. If it can't be
 * found, the call that it is passed to says so. */
#define DC_SYMBOL(variable) dc_find_symbol((const void *)&(variable), sizeof(variable))
/* The variable, which is a T or an array of them, as a root for dc_from_device. */
#define DC_SYMBOL_ROOT(T, variable)                                                                \
    dc_symbol_root(DC_TYPE(T), DC_ELEMENT_SIZE_(dc_element_of_##T, variable), DC_SYMBOL(variable))

static inline dc_var dc_find_symbol(const void *symbol, size_t bytes)
{
    dc_var variable = {NULL, bytes, DC_OK, {0, 0, 0}};
    cudaError_t error = cudaGetSymbolAddress(&variable.address, symbol);
    if (error == cudaSuccess)
        return variable;
    (void)cudaGetLastError();
    variable.address = NULL;
    if (error == cudaErrorNoDevice || error == cudaErrorInsufficientDriver ||
        error == cudaErrorStubLibrary || error == cudaErrorDevicesUnavailable ||
        error == cudaErrorSystemDriverMismatch)
        variable.lookup = DC_ERR_NO_DEVICE;
    else
        variable.lookup = error == cudaErrorInvalidSymbol ? DC_ERR_ARGUMENT : DC_ERR_CUDA;
    return variable;
}

static inline dc_root dc_symbol_root(const dc_type *type, size_t size, dc_var variable)
{
    dc_root root = dc_make_root(type, variable.address, variable.bytes / size, 0, 0, 0);
    root.lookup = variable.lookup;
    if (variable.bytes % size != 0)
        root.lookup = DC_ERR_ARGUMENT;
    return root;
}

#ifdef __cplusplus
#include <type_traits>
extern "C++" {
template <typename dc_Element, typename dc_Variable> struct dc_element_size_ {
    template <typename dc_T>
    using bare = typename std::remove_cv<
        typename std::remove_all_extents<typename std::remove_reference<dc_T>::type>::type>::type;
    static_assert(std::is_same<bare<dc_Element>, bare<dc_Variable>>::value,
                  "DC_SYMBOL_ROOT(T, variable): the variable is neither a T nor an array of T");
    static constexpr size_t value = sizeof(dc_Element);
};
}
#define DC_ELEMENT_SIZE_(Element, variable) (dc_element_size_<Element, decltype(variable)>::value)
#else
#define DC_ELEMENT_SIZE_(Element, variable) sizeof(Element)
#endif

#endif
