/* A .cuh is read as plain C++, as a host compiler would read it.
 *
 * A .cu needs more: launches must parse, and a member may stand under #ifdef __CUDACC__. So it is
 * read in clang's CUDA mode, but only for the syntax. clang's own CUDA headers are left out, since
 * they fit only the toolkits that came before it. The toolkit's headers are told that this is nvcc.
 * __host__ and __device__ are dropped, since clang overloads functions by them and nvcc doesn't. */
#include "cuda.h"

static const char *const source_flags[] = {
    "-xcuda",
    "--cuda-host-only",
    "-nocudainc",
    "-nocudalib",
    "-nobuiltininc",
    "-Xclang",
    "-fno-cuda-host-device-constexpr",
};

#define WITHOUT_A_TOOLKIT                                                                          \
    "#define __host__\n"                                                                           \
    "#define __device__\n"                                                                         \
    "#define __global__\n"                                                                         \
    "#define __constant__\n"                                                                       \
    "#define __shared__\n"                                                                         \
    "#define __managed__\n"                                                                        \
    "#define __forceinline__ inline\n"                                                             \
    "#define __align__(n) __attribute__((aligned(n)))\n"

#define IGNORED_ATTRIBUTES                                                                         \
    "#define __noinline__\n"                                                                       \
    "#define __launch_bounds__(...)\n"                                                             \
    "#define __cluster_dims__(...)\n"                                                              \
    "#define __maxnreg__(...)\n"

static const char header_prelude[] = "#if __has_include(<cuda_runtime.h>)\n"
                                     "#include <cuda_runtime.h>\n"
                                     "#include <device_launch_parameters.h>\n"
                                     "#else\n" WITHOUT_A_TOOLKIT "#endif\n" IGNORED_ATTRIBUTES;

static const char source_prelude[] =
    "#pragma clang system_header\n"
    "#undef __CUDA__\n"
    "#define __CUDACC__ 1\n"
    "#define __NVCC__ 1\n"
    "#if __has_include(<cuda_runtime.h>)\n"
    "#include <cuda_runtime_api.h>\n"
    "#define __CUDACC_VER_MAJOR__ (CUDART_VERSION / 1000)\n"
    "#define __CUDACC_VER_MINOR__ (CUDART_VERSION % 1000 / 10)\n"
    "#define __CUDACC_VER_BUILD__ 0\n"
    "#ifndef __CUDA_ARCH_LIST__\n"
    "#define __CUDA_ARCH_LIST__ 750\n"
    "#endif\n"
    "#define __host__\n"
    "#define __device__\n"
    "#define __constant__\n"
    "#define __shared__\n"
    "#define __managed__\n"
    "#define __grid_constant__\n"
    "#include <cuda_runtime.h>\n"
    "extern \"C\" int cudaConfigureCall(dim3, dim3, size_t = 0, cudaStream_t = 0);\n"
    "#else\n" WITHOUT_A_TOOLKIT "#endif\n" IGNORED_ATTRIBUTES;

void add_cuda_flags(const Options *options, List *flags)
{
    if (!options->one_file)
        push(flags, "-xc++");
    for (size_t i = 0; options->one_file && i < COUNT_OF(source_flags); i++)
        push(flags, source_flags[i]);
}

const char *cuda_prelude(const Options *options)
{
    return options->one_file ? source_prelude : header_prelude;
}
