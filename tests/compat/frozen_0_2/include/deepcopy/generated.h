/* Helpers for the code that dcgen writes. Nothing else includes this: it turns warnings off. */
#ifndef DEEPCOPY_GENERATED_H
#define DEEPCOPY_GENERATED_H

#include <deepcopy/schema.h>

/* Expressions are the user's own C, and only the addresses of packed members are taken. */
#pragma GCC diagnostic ignored "-Waddress"
#pragma GCC diagnostic ignored "-Waddress-of-packed-member"
#pragma GCC diagnostic ignored "-Warray-bounds"
#pragma GCC diagnostic ignored "-Wcast-align"
#pragma GCC diagnostic ignored "-Wcast-qual"
#pragma GCC diagnostic ignored "-Wchar-subscripts"
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#pragma GCC diagnostic ignored "-Wfloat-equal"
#pragma GCC diagnostic ignored "-Wignored-qualifiers"
#pragma GCC diagnostic ignored "-Wint-in-bool-context"
#pragma GCC diagnostic ignored "-Wparentheses"
#pragma GCC diagnostic ignored "-Wpointer-arith"
#pragma GCC diagnostic ignored "-Wshadow"
#pragma GCC diagnostic ignored "-Wsign-compare"
#pragma GCC diagnostic ignored "-Wtautological-compare"
#pragma GCC diagnostic ignored "-Wtype-limits"

#ifdef __cplusplus
/* Designated initializers, and offsetof in a derived class, are extensions that all compilers have.
 */
#pragma GCC diagnostic ignored "-Winvalid-offsetof"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#pragma GCC diagnostic ignored "-Wpedantic"
#if defined __clang__
#pragma GCC diagnostic ignored "-Wc++20-designator"
#elif __GNUC__ >= 12
#pragma GCC diagnostic ignored "-Wc++20-extensions"
#endif
#ifdef __NVCC__
#pragma nv_diag_suppress 177, 186, 191, 1215, 1427
#endif

/* Tables refer to each other, and C++ can't declare a static object ahead of its definition. */
#define DC_BEGIN_PRIVATE                                                                           \
    namespace                                                                                      \
    {
#define DC_END_PRIVATE }
#define DC_DECLARE extern
#define DC_DEFINE
#define DC_ASSERT_ static_assert
#else
#define DC_BEGIN_PRIVATE
#define DC_END_PRIVATE
#define DC_DECLARE static
#define DC_DEFINE static
#define DC_ASSERT_ __extension__ _Static_assert
#endif

#if defined __NVCC__ && defined __cplusplus
/* nvcc gives the unnamed namespace a name, and so the linker would see what is `extern` in it. An
 * instance of a template stays hidden if its argument is static. */
DC_BEGIN_PRIVATE
template <const char *dc_key> struct dc_hidden_ {
    static const dc_type dc_table;
};
DC_END_PRIVATE
#define DC_DEFINE_TABLE(name) template <> const dc_type dc_hidden_<&dc_key_##name>::dc_table
#define DC_DECLARE_TABLE(name)                                                                     \
    static const char dc_key_##name = 0;                                                           \
    DC_DEFINE_TABLE(name);                                                                         \
    static constexpr const dc_type &name = dc_hidden_<&dc_key_##name>::dc_table
#else
#define DC_DECLARE_TABLE(name) DC_DECLARE const dc_type name
#define DC_DEFINE_TABLE(name) DC_DEFINE const dc_type name
#endif

/* Expressions compute addresses in packed structs, past a [1], and in a device's memory. */
#ifdef __NVCC__
#define DC_EVALUATOR static
#else
#define DC_EVALUATOR                                                                               \
    static __attribute__((no_sanitize("alignment", "bounds", "null", "object-size")))
#endif

/* ---- The layout is the one that dcgen saw ---- */

#define DC_MEMBER_OF(T, member) ((T *)0)->member
#define DC_SIZE_OF(T, member) sizeof(DC_MEMBER_OF(T, member))

#define DC_STALE_ " has changed since dcgen ran: run it again, with the -D and -I flags used here"
#define DC_CHECK_VERSION(version)                                                                  \
    DC_ASSERT_((version) <= DC_SCHEMA_VERSION, "this code is from a newer dcgen than these "       \
                                               "headers")
#define DC_CHECK_TYPE(T, size, align)                                                              \
    DC_ASSERT_(sizeof(T) == (size) && __alignof__(T) == (align), "the layout of " #T DC_STALE_)
#define DC_CHECK_OFFSET(T, member, offset)                                                         \
    DC_ASSERT_(offsetof(T, member) == (offset), "the layout of " #T "." #member DC_STALE_)
#define DC_CHECK_MEMBER(T, member, offset, size)                                                   \
    DC_ASSERT_(offsetof(T, member) == (offset) && DC_SIZE_OF(T, member) == (size),                 \
               "the layout of " #T "." #member DC_STALE_)
#define DC_CHECK_SIZE(element, size, name)                                                         \
    DC_ASSERT_(sizeof(element) == (size), "the element size of " name DC_STALE_)
#define DC_CHECK_VALUE(macro, value)                                                               \
    DC_ASSERT_((long long)(macro) == (long long)(value), "the value of " #macro DC_STALE_)
/* For this compiler the macro may call a function, and then its value can't be compared. */
#define DC_CHECK_CALL(call, value)                                                                 \
    DC_ASSERT_(__builtin_constant_p(call) ? (long long)(call) == (value) : 1,                      \
               "the value of " #call DC_STALE_)

/* ---- The standard library is the one that the tables describe ---- */

#ifdef __cplusplus
#ifdef __GLIBCXX__
#define DC_LIBSTDCXX_ 1
#else
#define DC_LIBSTDCXX_ 0
#endif
#ifdef _GLIBCXX_DEBUG
#define DC_KNOWS_VECTOR_ 0
#else
#define DC_KNOWS_VECTOR_ DC_LIBSTDCXX_
#endif
#if defined _GLIBCXX_USE_CXX11_ABI && _GLIBCXX_USE_CXX11_ABI
#define DC_KNOWS_STRING_ DC_LIBSTDCXX_
#else
#define DC_KNOWS_STRING_ 0
#endif
#if defined _GLIBCXX_RELEASE && _GLIBCXX_RELEASE >= 11 /* before that, the size came first */
#define DC_KNOWS_SPAN_ 1
#else
#define DC_KNOWS_SPAN_ 0
#endif
#define DC_KNOWS_UNIQUE_ DC_LIBSTDCXX_
#define DC_KNOWS_SHARED_ DC_LIBSTDCXX_
#define DC_KNOWS_OPTIONAL_ DC_LIBSTDCXX_
#define DC_CHECK_LIBRARY(kind)                                                                     \
    DC_ASSERT_(DC_KNOWS_##kind##_, "deepcopy knows the layout of containers only in libstdc++, "   \
                                   "with its C++11 ABI and without _GLIBCXX_DEBUG")

/* The standard's container of what a C holds, with the default allocator or deleter. */
#define DC_STANDARD_VECTOR_(C) std::vector<C::value_type>
#define DC_STANDARD_STRING_(C) std::basic_string<C::value_type>
#define DC_STANDARD_SPAN_(C) std::span<C::element_type, C::extent>
#define DC_STANDARD_OPTIONAL_(C) std::optional<C::value_type>
#define DC_STANDARD_UNIQUE_(C) std::unique_ptr<dc_argument_of_<C>::dc_is>
#define DC_STANDARD_SHARED_(C) std::shared_ptr<dc_argument_of_<C>::dc_is>
template <class dc_C> struct dc_argument_of_;
template <template <class...> class dc_C, class dc_T, class... dc_Rest>
struct dc_argument_of_<dc_C<dc_T, dc_Rest...>> {
    typedef dc_T dc_is;
};
#define DC_UNQUALIFIED_(lvalue) std::remove_cv<__typeof__(lvalue)>::type
#define DC_CHECK_CONTAINER(kind, lvalue, name)                                                     \
    DC_ASSERT_((std::is_same<DC_UNQUALIFIED_(lvalue),                                              \
                             DC_STANDARD_##kind##_(DC_UNQUALIFIED_(lvalue))>::value),              \
               "the container in " name DC_STALE_)
#endif

/* ---- Checked arithmetic ---- */

static inline int64_t dc_narrow(dc_scope *scope, uint64_t value)
{
    if (value > INT64_MAX)
        scope->fail(scope, DC_FAULT_OVERFLOW);
    return (int64_t)value;
}

static inline int64_t dc_add(dc_scope *scope, int64_t a, int64_t b)
{
    int64_t result;
    if (__builtin_add_overflow(a, b, &result))
        scope->fail(scope, DC_FAULT_OVERFLOW);
    return result;
}

static inline int64_t dc_subtract(dc_scope *scope, int64_t a, int64_t b)
{
    int64_t result;
    if (__builtin_sub_overflow(a, b, &result))
        scope->fail(scope, DC_FAULT_OVERFLOW);
    return result;
}

static inline int64_t dc_multiply(dc_scope *scope, int64_t a, int64_t b)
{
    int64_t result;
    if (__builtin_mul_overflow(a, b, &result))
        scope->fail(scope, DC_FAULT_OVERFLOW);
    return result;
}

static inline int64_t dc_shift(dc_scope *scope, int64_t a, int64_t bits)
{
    if (bits < 0 || bits > 63) {
        scope->fail(scope, DC_FAULT_OVERFLOW);
        return 0;
    }
    /* In two steps, since 1 << 63 is no int64_t. */
    return dc_multiply(scope, dc_multiply(scope, a, INT64_C(1) << bits / 2),
                       INT64_C(1) << (bits - bits / 2));
}

static inline uint64_t dc_divisor(dc_scope *scope, uint64_t value)
{
    if (value)
        return value;
    scope->fail(scope, DC_FAULT_DIVISION);
    return 1;
}

static inline int64_t dc_divide(dc_scope *scope, int64_t a, int64_t b)
{
    return b == -1 ? dc_subtract(scope, 0, a) : a / (int64_t)dc_divisor(scope, (uint64_t)b);
}

static inline int64_t dc_remainder(dc_scope *scope, int64_t a, int64_t b)
{
    return b == -1 ? 0 : a % (int64_t)dc_divisor(scope, (uint64_t)b);
}

/* ---- Reading the source ---- */

static inline const void *dc_frame_at(const dc_scope *scope, unsigned depth)
{
    const dc_frame *frame = scope->frame;
    while (depth--)
        frame = frame->outer;
    return frame->address;
}

static inline const void *dc_context(dc_scope *scope)
{
    if (!scope->context)
        scope->fail(scope, DC_FAULT_CONTEXT);
    return scope->context;
}

static inline const void *dc_see(dc_scope *scope, const volatile void *address, size_t bytes)
{
    return scope->see(scope, (const void *)address, bytes);
}

/* A bit-field that starts `bit` bits into the struct at `address`. */
static inline int64_t dc_read_bits(dc_scope *scope, const volatile void *address, size_t bit,
                                   unsigned bits, int is_signed)
{
    const unsigned char *bytes = (const unsigned char *)dc_see(
        scope, (const volatile char *)address + bit / 8, (bit % 8 + bits + 7) / 8);
    uint64_t value = 0;
    for (size_t at = bit % 8 + bits; at-- > bit % 8;)
        value = value << 1 | (bytes[at / 8] >> at % 8 & 1u);
    if (is_signed && bits && bits < 64 && value >> (bits - 1))
        value |= UINT64_MAX << bits;
    return (int64_t)value;
}

/* A tagged pointer for a function. Its address is passed as any other, and its tag is put back. */
static inline uintptr_t dc_pass_bits(dc_scope *scope, uint64_t dc_mask, uintptr_t value)
{
    uintptr_t address = value & ~dc_mask;
    return address ? (uintptr_t)scope->pass(scope, (const void *)address) | (value & dc_mask)
                   : value;
}

/* The size of the std::string or std::span at `address`. */
static inline int64_t dc_size_word(dc_scope *dc_here, const void *address)
{
    size_t size;
    __builtin_memcpy(&size, dc_see(dc_here, (const char *)address + sizeof size, sizeof size),
                     sizeof size);
    return dc_narrow(dc_here, size);
}

/* The size of the std::vector at `address`, whose elements have that many bytes. */
static inline int64_t dc_vector_size(dc_scope *dc_here, const void *address, size_t bytes)
{
    uintptr_t dc_at[3]; /* where the elements start and end, and where their room ends */
    __builtin_memcpy(dc_at, dc_see(dc_here, address, sizeof dc_at), sizeof dc_at);
    if (dc_at[1] < dc_at[0] || dc_at[2] < dc_at[1] || (!dc_at[0] && dc_at[2]) ||
        (dc_at[1] - dc_at[0]) % bytes)
        dc_here->fail(dc_here, DC_FAULT_CONTAINER);
    return dc_narrow(dc_here, (dc_at[1] - dc_at[0]) / bytes);
}

static inline int64_t dc_index_below(dc_scope *dc_here, int64_t index, int64_t size)
{
    if (index < 0 || index >= size)
        dc_here->fail(dc_here, DC_FAULT_INDEX);
    return index;
}

/* Within a function whose scope is dc_here: DC_READ loads an lvalue of the source, DC_FOLLOW is a
 * pointer that must not be NULL, and DC_PASS or DC_PASS_TAGGED one that a function gets. */
#ifdef __cplusplus
template <class dc_T> static inline dc_T dc_read_(dc_scope *scope, const volatile dc_T *address)
{
    union dc_Value {
        dc_T value;
        dc_Value()
        {
        }
    } result;
    __builtin_memcpy((void *)&result.value, dc_see(scope, address, sizeof(dc_T)), sizeof(dc_T));
    return result.value;
}

template <class dc_T> static inline dc_T *dc_follow_(dc_scope *scope, dc_T *address)
{
    if (!address)
        scope->fail(scope, DC_FAULT_NULL);
    return address;
}

template <class dc_T> static inline dc_T *dc_pass_(dc_scope *scope, dc_T *address)
{
    return address ? (dc_T *)scope->pass(scope, (const void *)address) : address;
}

template <class dc_T>
static inline dc_T *dc_pass_tagged_(dc_scope *scope, uint64_t dc_mask, dc_T *address)
{
    return (dc_T *)dc_pass_bits(scope, dc_mask, (uintptr_t)address);
}

#define DC_READ(...) dc_read_(dc_here, &(__VA_ARGS__))
#define DC_FOLLOW(...) dc_follow_(dc_here, __VA_ARGS__)
#define DC_PASS(...) dc_pass_(dc_here, __VA_ARGS__)
#define DC_PASS_TAGGED(mask, ...) dc_pass_tagged_(dc_here, mask, __VA_ARGS__)
#else
/* The comma drops const, volatile and _Atomic from the type. */
#define DC_READ(...)                                                                               \
    __extension__({                                                                                \
        __auto_type dc_from = &(__VA_ARGS__);                                                      \
        __typeof__((void)0, *dc_from) dc_value;                                                    \
        __builtin_memcpy((void *)&dc_value,                                                        \
                         dc_see(dc_here, (const volatile void *)dc_from, sizeof dc_value),         \
                         sizeof dc_value);                                                         \
        dc_value;                                                                                  \
    })
#define DC_FOLLOW(...)                                                                             \
    __extension__({                                                                                \
        __auto_type dc_followed = (__VA_ARGS__);                                                   \
        if (!dc_followed)                                                                          \
            dc_here->fail(dc_here, DC_FAULT_NULL);                                                 \
        dc_followed;                                                                               \
    })
#define DC_PASS(...)                                                                               \
    __extension__({                                                                                \
        __auto_type dc_passed = (__VA_ARGS__);                                                     \
        dc_passed ? (__typeof__(dc_passed))dc_here->pass(dc_here, (const void *)dc_passed)         \
                  : dc_passed;                                                                     \
    })
#define DC_PASS_TAGGED(mask, ...)                                                                  \
    __extension__({                                                                                \
        __auto_type dc_tagged = (__VA_ARGS__);                                                     \
        (__typeof__(dc_tagged))dc_pass_bits(dc_here, mask, (uintptr_t)dc_tagged);                  \
    })
#endif

#endif
