/* deepcopy: move an annotated C struct, and all that it reaches, to a CUDA GPU and back.
 *
 * Every call that can fail returns a dc_status, and dc_last_error() then says why. A failed call
 * leaves the host's data as it was, leaks nothing and sets its output handle to NULL. Different
 * mirrors may be used from different threads at once. */
#ifndef DEEPCOPY_DEEPCOPY_H
#define DEEPCOPY_DEEPCOPY_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* Of these headers: major * 10000 + minor * 100 + patch. */
#define DC_VERSION 200

#define DC_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

struct CUstream_st;

/* What dcgen knows about a type. */
typedef struct dc_type dc_type;
/* A copy on the device, and its link to the host memory that it came from. */
typedef struct dc_mirror dc_mirror;
/* A copy in host memory, which the library owns unless a malloc flag says otherwise. */
typedef struct dc_graph dc_graph;

/* The DC_VERSION of the library that the program runs with. */
DC_API int dc_version(void);

/* ---- Errors ---- */

typedef enum {
    DC_OK,
    DC_ERR_ARGUMENT,  /* the call itself is wrong */
    DC_ERR_NO_DEVICE, /* no usable GPU */
    DC_ERR_CUDA,      /* a CUDA call, or earlier work on the stream, failed */
    DC_ERR_MEMORY,    /* out of host or device memory */
    DC_ERR_DATA,      /* the source contradicts its annotations */
    DC_ERR_SHAPE,     /* a pointer or count changed in a way that can't be brought back */
    DC_ERR_LIMIT,     /* the copy would exceed max_bytes */
    DC_ERR_IO,        /* a file could not be read or written */
    DC_ERR_FORMAT,    /* an image is damaged, or not an image */
    DC_ERR_SCHEMA,    /* an image holds other layouts, names or annotations */
    DC_ERR_MPI        /* an MPI call failed */
} dc_status;

/* "DC_ERR_DATA" for DC_ERR_DATA. */
DC_API const char *dc_status_name(dc_status status);
/* Why this thread's latest failed call failed: "Net.layers[3].weights: count -5 is negative". */
DC_API const char *dc_last_error(void);
/* For libraries that build on this one. The arguments may include dc_last_error(). */
DC_API void dc_set_last_error(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Likewise. The calls that a thread makes between these two have one line in DEEPCOPY_LOG, under
 * the name `call`. `type` and `route` may be NULL, and `bytes` 0. dc_log_end gives `status`. */
DC_API void dc_log_begin(const char *call, const dc_type *type, const char *route);
DC_API dc_status dc_log_end(dc_status status, uint64_t bytes);

/* ---- Options ---- */

typedef enum { DC_BACKEND_DEFAULT, DC_BACKEND_CUDA, DC_BACKEND_HOST } dc_backend;

/* Trade the single copy for chunks that overlap packing, through at most 64 MiB of staging, and
 * for copies of large blocks straight from the source. */
#define DC_PIPELINE 1u
/* Only dc_to_host changes the host's pointers and counts, so updates skip the walk. */
#define DC_FIXED_SHAPE 2u
/* Be slow and suspicious. DEEPCOPY_CHECK=1 in the environment does the same. */
#define DC_CHECK 4u
/* Pin the source until dc_release, so that the GPU reads and writes it and the host packs nothing.
 * It includes DC_FIXED_SHAPE, and lets a CUDA graph capture the asynchronous transfers. */
#define DC_PIN 8u
/* A graph's memory is the program's, to free and realloc: one malloc for the root and for each
 * extent, shared by those that overlap. Pointers that are not followed are NULL. */
#define DC_MALLOC_EXTENTS 16u
/* Likewise, but rows that touch and hang from one array of pointers share one malloc too. */
#define DC_MALLOC_BLOCKS 32u
/* A load takes an image of an earlier form of the structs. Members are matched by name or DC_WAS.
 */
#define DC_CONVERT 64u

/* Where arenas come from. `allocate` gives 256-byte aligned memory, or NULL. */
typedef struct {
    void *(*allocate)(void *state, size_t bytes, struct CUstream_st *stream);
    void (*release)(void *state, void *memory, size_t bytes, struct CUstream_st *stream);
    void *state;
} dc_allocator;

/* Zero is every field's default, and NULL stands for all defaults. Options are copied; what they
 * point to must outlive the mirror. */
typedef struct {
    dc_backend backend; /* default: $DEEPCOPY_BACKEND (cuda or host), else CUDA */
    unsigned flags;     /* those above, ored */
    struct CUstream_st *stream;
    const dc_allocator *allocator;
    const void *context; /* what DC_CONTEXT(T) gives */
    size_t max_bytes;    /* of a copy; default: the memory that the process may use */
    int threads;         /* default: the program's number, and one for small work */
    uint64_t reserved[8];
} dc_options;

/* ---- Roots ---- */

/* Where a copy starts. Make one with the macros below. */
typedef struct {
    const dc_type *type; /* NULL for plain bytes */
    void *first;
    size_t count;
    size_t size, align;   /* of one element of plain bytes */
    int input;            /* as DC_IN; if DC_CONST_ROOT_, for these elements alone */
    dc_status lookup;     /* how DC_SYMBOL_ROOT fared */
    uint64_t reserved[2]; /* zeros, except from dc_make_nested */
} dc_root;

/* T is one identifier, a typedef name or a struct tag, that dcgen was run on. */
#define DC_TYPE(T) (&dc_type_of_##T)
#define DC_ROOT(T, first, count) dc_root_of_##T(first, count)
#define DC_ROOT_IN(T, first, count) dc_input_of_##T(first, count)
/* Elements without pointers. Needs no dcgen. Elements that are const never come back. */
#define DC_ARRAY(first, count)                                                                     \
    dc_make_root(NULL, first, count, sizeof *(first), __alignof__(*(first)),                       \
                 DC_POINTS_TO_CONST_(first))
/* DC_NESTED(pointer, n1, n2, ...): a T **, T *** or T **** of elements without pointers, with a
 * count for each level. Needs no dcgen. The copy's root has the same type as `pointer`. */
#define DC_NESTED(pointer, ...)                                                                    \
    DC_SIXTH_(__VA_ARGS__, DC_NESTED_takes_2_to_4_counts, DC_NESTED_4_, DC_NESTED_3_,              \
              DC_NESTED_2_, DC_NESTED_takes_2_to_4_counts, )                                       \
    (pointer, __VA_ARGS__)

/* These serve the root macros. */
#define DC_CONST_ROOT_ 2
static inline dc_root dc_make_root(const dc_type *type, const volatile void *first, size_t count,
                                   size_t size, size_t align, int input)
{
    dc_root root = {type, (void *)(uintptr_t)first, count, size, align, input, DC_OK, {0, 0}};
    return root;
}

/* `size` and `align` are the innermost elements'. The reserved words hold the rest:
 *
 *     reserved[0]   n2 in bits 0 to 31, n3 in bits 32 to 63
 *     reserved[1]   n4 in bits 0 to 31, and then a byte for each of: the number of levels; a bit
 *                   for each level that leads to const, outermost first; which count did not fit */
static inline dc_root dc_make_nested(const volatile void *first, size_t size, size_t align,
                                     uint64_t dc_depth, uint64_t dc_const_levels, size_t dc_n1,
                                     size_t dc_n2, size_t dc_n3, size_t dc_n4)
{
    dc_root root =
        dc_make_root(NULL, first, dc_n1, size, align, dc_const_levels & 1 ? DC_CONST_ROOT_ : 0);
    uint64_t dc_too_large = dc_n2 >> 32 ? 2 : dc_n3 >> 32 ? 3 : dc_n4 >> 32 ? 4 : 0;
    root.reserved[0] = (dc_n2 & UINT32_MAX) | dc_n3 << 32;
    root.reserved[1] =
        (dc_n4 & UINT32_MAX) | dc_depth << 32 | dc_const_levels << 40 | dc_too_large << 48;
    return root;
}

#define DC_SIXTH_(a, b, c, d, e, f, ...) f
#define DC_NESTED_2_(p, n1, n2)                                                                    \
    DC_NESTED_(p, **(p), DC_IS_POINTER_(*(p)), 2, DC_CONST_2_(p), n1, n2, 0, 0)
#define DC_NESTED_3_(p, n1, n2, n3)                                                                \
    DC_NESTED_(p, ***(p), DC_IS_POINTER_(*(p)) && DC_IS_POINTER_(**(p)), 3, DC_CONST_3_(p), n1,    \
               n2, n3, 0)
#define DC_NESTED_4_(p, n1, n2, n3, n4)                                                            \
    DC_NESTED_(p, ****(p),                                                                         \
               DC_IS_POINTER_(*(p)) && DC_IS_POINTER_(**(p)) && DC_IS_POINTER_(***(p)), 4,         \
               DC_CONST_4_(p), n1, n2, n3, n4)
#define DC_NESTED_(p, element, has_levels, ...)                                                    \
    (DC_CHECK_NESTED_((has_levels) && DC_IS_PLAIN_(element)),                                      \
     dc_make_nested((const volatile void *)(p), sizeof(element), __alignof__(element),             \
                    __VA_ARGS__))
#define DC_CONST_1_(p) (DC_IS_CONST_(*(p)) ? 1u : 0u)
#define DC_CONST_2_(p) (DC_CONST_1_(p) | DC_CONST_1_(*(p)) << 1)
#define DC_CONST_3_(p) (DC_CONST_1_(p) | DC_CONST_2_(*(p)) << 1)
#define DC_CONST_4_(p) (DC_CONST_1_(p) | DC_CONST_3_(*(p)) << 1)
#define DC_NESTED_MISMATCH_                                                                        \
    "DC_NESTED needs one pointer level for each count, and then elements without pointers"

/* ---- To the device and back ---- */

/* Copies all that `root` reaches into one new arena on the current device. */
DC_API dc_status dc_to_device(dc_root root, const dc_options *options, dc_mirror **mirror);
/* The same for several roots, which may share memory. */
DC_API dc_status dc_to_device_many(const dc_root *roots, size_t count, const dc_options *options,
                                   dc_mirror **mirror);
/* Waits for the stream, then puts each byte that comes back where it came from. */
DC_API dc_status dc_to_host(dc_mirror *mirror);
/* Waits for the stream and frees the arena. NULL is fine. */
DC_API void dc_release(dc_mirror *mirror);
/* Frees the staging and working memory that the library keeps between calls. */
DC_API void dc_trim(void);

/* The device address of the first root. */
DC_API void *dc_device_ptr(const dc_mirror *mirror);
/* Translate an address either way. NULL if it is not mirrored. */
DC_API void *dc_device_address(const dc_mirror *mirror, const void *host);
DC_API void *dc_host_address(const dc_mirror *mirror, const void *device);
/* The first root as last sent, with device pointers, to pass to a kernel by value. */
DC_API dc_status dc_device_value(const dc_mirror *mirror, void *out, size_t bytes);

typedef struct {
    uint64_t arena_bytes;   /* the device allocation */
    uint64_t payload_bytes; /* in extents; shared bytes count once */
    uint64_t blocks;
    uint64_t pointers; /* that lead into the arena */
    /* Running totals. */
    uint64_t device_allocations, copies_to_device, copies_to_host, bytes_to_device, bytes_to_host;
    uint64_t kernel_launches, layouts;
    uint64_t reserved[8];
} dc_stats;

DC_API dc_stats dc_get_stats(const dc_mirror *mirror);

/* ---- Staying in step ---- */

/* Walks the source again and sends it. With the same blocks at the same addresses, device
 * addresses stay and nothing is allocated; otherwise the mirror is laid out anew. Either way,
 * DC_OUT and scratch extents of unchanged place and size keep their contents. */
DC_API dc_status dc_update_device(dc_mirror *mirror);
/* Move these bytes only. They lie in one block and cut no pointer in two. */
DC_API dc_status dc_update_device_range(dc_mirror *mirror, const void *host, size_t bytes);
DC_API dc_status dc_to_host_range(dc_mirror *mirror, void *host, size_t bytes);

/* These return once the work is queued on options->stream. After the first two the source may
 * change at once; after the third it is up to date when dc_wait returns. A call that allocates or
 * frees, or has DC_PIPELINE, may block. With DC_PIN, these and the parts' reach the source when the
 * stream gets there, so leave it alone until then. */
DC_API dc_status dc_to_device_async(dc_root root, const dc_options *options, dc_mirror **mirror);
DC_API dc_status dc_update_device_async(dc_mirror *mirror);
DC_API dc_status dc_to_host_async(dc_mirror *mirror);
DC_API dc_status dc_wait(dc_mirror *mirror);

/* ---- Parts ---- */

typedef enum {
    DC_NAMED_BY_PART = 1,
    DC_NAMED_BY_SLICE,
    DC_NAMED_BY_STRIDED,
    DC_NAMED_BY_EVERY,
    DC_NAMED_BY_PARTS
} dc_named_by;

/* Some bytes of a mirror, and all that their pointers reach. Make one with the macros below. */
typedef struct {
    dc_named_by named_by;
    const char *source_text; /* the lvalue, first element or member as written, for messages */
    /* `count` runs of `run_length` elements of `size` bytes, `run_stride` elements apart. For
     * DC_PARTS, `count` parts. For DC_EVERY, only the member's `size`. */
    const void *first;
    size_t size, count, run_length, run_stride;
    /* For DC_EVERY. C++ also tells which type the name stands for, in a function's signature. */
    const char *type_name, *type_signature;
    size_t type_size, member_offset;
    uint64_t reserved[3];
} dc_part;

/* DC_PART(lvalue): a member or an element, such as sim.dt, sim.inbox or net.layers[i]. */
#define DC_PART(...)                                                                               \
    dc_make_part(DC_NAMED_BY_PART, #__VA_ARGS__, DC_ADDRESS_OF_(__VA_ARGS__),                      \
                 sizeof(__typeof__(__VA_ARGS__)), 1, 1, 1)
/* `count` elements, from the one that `first` points to. */
#define DC_SLICE(first, count)                                                                     \
    dc_make_part(DC_NAMED_BY_SLICE, #first, first, sizeof *(first), count, 1, 0)
/* `count` runs of `run` elements, which start `stride` elements apart. */
#define DC_STRIDED(first, run, count, stride)                                                      \
    dc_make_part(DC_NAMED_BY_STRIDED, #first, first, sizeof *(first), run, count, stride)
/* That member, or path such as position.x, of every T in the mirror. In C, T is the struct's tag or
 * one of the typedefs that dcgen saw. */
#define DC_EVERY(T, member)                                                                        \
    dc_make_every(DC_TEXT_OF_(T), DC_SIGNATURE_OF_(T), sizeof(T), DC_TEXT_OF_(member),             \
                  DC_OFFSET_OF_(T, member), sizeof(__typeof__(((T *)0)->member)))
/* DC_PARTS(parts, count): several, as one transfer. They may overlap. The array is not copied. */
#define DC_PARTS(...) dc_make_parts(__VA_ARGS__)

/* Follows the host's pointers and counts as they are now. Every other byte keeps its value. */
DC_API dc_status dc_send(dc_mirror *mirror, dc_part part);
/* Follows the pointers as kernels left them, with the checks of dc_to_host. */
DC_API dc_status dc_fetch(dc_mirror *mirror, dc_part part);
/* On return the source may change. */
DC_API dc_status dc_send_async(dc_mirror *mirror, dc_part part);
/* Complete when dc_wait returns. Several may be pending. */
DC_API dc_status dc_fetch_async(dc_mirror *mirror, dc_part part);
/* These mirrored bytes as the host has them, with each pointer as it last travelled either way: to
 * pass an inner struct to a kernel by value. */
DC_API dc_status dc_device_value_of(const dc_mirror *mirror, const void *host, void *out,
                                    size_t bytes);

/* These serve the part macros. They multiply nothing, so the library sees every overflow. */
#define DC_TEXT_OF_(...) #__VA_ARGS__
static inline dc_part dc_make_part(dc_named_by named_by, const char *source_text,
                                   const volatile void *first, size_t size, size_t run_length,
                                   size_t count, size_t run_stride)
{
    const void *address = (const void *)(uintptr_t)first;
    dc_part made = {named_by,   source_text, address, size, count, run_length,
                    run_stride, NULL,        NULL,    0,    0,     {0, 0, 0}};
    return made;
}

static inline dc_part dc_make_every(const char *type_name, const char *type_signature,
                                    size_t type_size, const char *source_text, size_t member_offset,
                                    size_t size)
{
    dc_part made = dc_make_part(DC_NAMED_BY_EVERY, source_text, NULL, size, 0, 0, 0);
    made.type_name = type_name;
    made.type_signature = type_signature;
    made.type_size = type_size;
    made.member_offset = member_offset;
    return made;
}

static inline dc_part dc_make_parts(const dc_part *first, size_t count)
{
    return dc_make_part(DC_NAMED_BY_PARTS, "DC_PARTS", first, sizeof *first, 0, count, 0);
}

/* ---- Device variables ---- */

/* A __device__ or __constant__ variable (DC_SYMBOL in <deepcopy/cuda.h>), or any device range. */
typedef struct {
    void *address;
    size_t bytes;
    dc_status lookup;
    uint64_t reserved[3];
} dc_var;

/* The variable holds dc_device_ptr, wherever that moves. dc_release clears it if it still does. */
DC_API dc_status dc_bind_pointer(dc_mirror *mirror, dc_var variable);
/* The first root lives in the variable from now on. Refused if the copy points to its root. */
DC_API dc_status dc_bind_value(dc_mirror *mirror, dc_var variable);
/* Copy elements without pointers out of a variable, or into it. */
DC_API dc_status dc_read(dc_root to, dc_var from, size_t first_element, const dc_options *options);
DC_API dc_status dc_write(dc_var to, size_t first_element, dc_root from, const dc_options *options);

/* ---- New host copies ---- */

/* `root` holds a device address. Follows pointers from in-kernel malloc, cudaMalloc and arenas. */
DC_API dc_status dc_from_device(dc_root root, const dc_options *options, dc_graph **graph);
DC_API dc_status dc_clone(dc_root root, const dc_options *options, dc_graph **graph);
DC_API void *dc_graph_root(const dc_graph *graph);
/* The number of root elements. */
DC_API size_t dc_graph_count(const dc_graph *graph);
/* With DC_MALLOC_EXTENTS or DC_MALLOC_BLOCKS, it frees the handle alone. NULL is fine. */
DC_API void dc_graph_free(dc_graph *graph);

/* ---- Images ---- */

/* Release `*image` with free(). */
DC_API dc_status dc_serialize(dc_root root, const dc_options *options, void **image, size_t *bytes);
DC_API dc_status dc_deserialize(const void *image, size_t bytes, const dc_type *type,
                                const dc_options *options, dc_graph **graph);
/* All or nothing: after a failure or a crash, `path` holds what it held before. */
DC_API dc_status dc_save(dc_root root, const char *path, const dc_options *options);
DC_API dc_status dc_load(const char *path, const dc_type *type, const dc_options *options,
                         dc_graph **graph);
/* The mirror has no host side: read it with dc_from_device. */
DC_API dc_status dc_load_to_device(const char *path, const dc_type *type, const dc_options *options,
                                   dc_mirror **mirror);
DC_API dc_status dc_deserialize_to_device(const void *image, size_t bytes, const dc_type *type,
                                          const dc_options *options, dc_mirror **mirror);

/* ---- Seeing a copy ---- */

typedef enum { DC_DUMP_TEXT, DC_DUMP_DOT } dc_dump_format;

DC_API dc_status dc_dump(dc_root root, const dc_options *options, dc_dump_format format, FILE *out);

#ifdef __cplusplus
}

extern "C++" {
char (&dc_constness_(volatile void *))[1];
char (&dc_constness_(const volatile void *))[2];
template <typename dc_T> const char *dc_signature_()
{
    return __PRETTY_FUNCTION__;
}
#if __cplusplus >= 201103L
template <typename dc_T> char (&dc_pointerness_(dc_T *))[2];
char (&dc_pointerness_(...))[1];
template <typename dc_T> struct dc_traits_ {
    static constexpr bool dc_is_pointer =
        sizeof dc_pointerness_(*static_cast<dc_T *>(nullptr)) == 2;
    static constexpr bool dc_is_plain = !dc_is_pointer && __is_trivially_copyable(dc_T);
};
template <typename dc_T, size_t dc_n> struct dc_traits_<dc_T[dc_n]> {
    static constexpr bool dc_is_pointer = false, dc_is_plain = dc_traits_<dc_T>::dc_is_plain;
};
template <typename dc_T> char (&dc_const_test_(const dc_T *))[2];
template <typename dc_T> char (&dc_const_test_(dc_T *))[1];
template <bool dc_matches> struct dc_nested_check_ {
    static_assert(dc_matches, DC_NESTED_MISMATCH_);
};
#endif
}
/* offsetof is right in a derived class too, but compilers warn of it there. */
// clang-format off
#ifdef __NVCC__
#define DC_FOR_NVCC_(pragmas) pragmas
#else
#define DC_FOR_NVCC_(pragmas)
#endif
#define DC_OFFSET_OF_(T, member)                                                                   \
    __extension__({                                                                                \
        _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Winvalid-offsetof\"")    \
        DC_FOR_NVCC_(_Pragma("nv_diagnostic push") _Pragma("nv_diag_suppress 1427"))               \
        size_t dc_offset_ = offsetof(T, member);                                                   \
        DC_FOR_NVCC_(_Pragma("nv_diagnostic pop"))                                                 \
        _Pragma("GCC diagnostic pop")                                                              \
        dc_offset_;                                                                                \
    })
// clang-format on
#define DC_SIGNATURE_OF_(T) dc_signature_<T>()
#define DC_ADDRESS_OF_(...) __builtin_addressof(__VA_ARGS__)
#define DC_POINTS_TO_CONST_(pointer) (sizeof dc_constness_(pointer) == 2)
#define DC_IS_POINTER_(x) dc_traits_<__typeof__(x)>::dc_is_pointer
#define DC_IS_CONST_(x) (sizeof dc_const_test_(__builtin_addressof(x)) == 2)
#define DC_IS_PLAIN_(x) dc_traits_<__typeof__(x)>::dc_is_plain
#define DC_CHECK_NESTED_(matches) static_cast<void>(sizeof(dc_nested_check_<(matches)>))
#else
#define DC_OFFSET_OF_(T, member) offsetof(T, member)
#define DC_SIGNATURE_OF_(T) NULL
#define DC_ADDRESS_OF_(...) (&(__VA_ARGS__))
/* The conditional has type void *, with the qualifiers of what `pointer` points to. */
#define DC_POINTS_TO_CONST_(pointer)                                                               \
    _Generic(1 ? (pointer) : (volatile void *)0, const volatile void * : 1, default : 0)
/* An array is classified as a pointer too, but only an array changes its type behind a comma. */
#define DC_IS_POINTER_(x)                                                                          \
    (__builtin_classify_type(x) == __builtin_classify_type((void *)0) &&                           \
     __builtin_types_compatible_p(__typeof__(x), __typeof__((void)0, x)))
#define DC_IS_CONST_(x) __builtin_types_compatible_p(__typeof__(x) *, const __typeof__(x) *)
#define DC_IS_PLAIN_(x) (!DC_IS_POINTER_(x))
#define DC_CHECK_NESTED_(matches)                                                                  \
    (void)__extension__ sizeof(struct {                                                            \
        _Static_assert(matches, DC_NESTED_MISMATCH_);                                              \
        char dc_unused;                                                                            \
    })
#endif

#endif
