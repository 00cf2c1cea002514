/* deepcopy for C++17: a mirror that releases itself, and standard containers as kernels read them.
 *
 *     dc::mirror<Scene> m(scene);
 *     render<<<blocks, 256>>>(m.get());
 *     m.fetch(scene.pixels);
 *
 * Template parameters start with dc_, since programs often have macros named T or N. */
#ifndef DEEPCOPY_DEEPCOPY_HPP
#define DEEPCOPY_DEEPCOPY_HPP

#if __cplusplus < 201703L
#error "<deepcopy/deepcopy.hpp> needs C++17; <deepcopy/deepcopy.h> serves earlier standards"
#endif

#include <deepcopy/annotate.h>
#include <deepcopy/deepcopy.h>

#include <array>
#include <cstdlib>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>
#if __cplusplus >= 202002L
#include <span>
#endif

#ifdef __CUDACC__
#define DC_ANYWHERE_ __host__ __device__
#else
#define DC_ANYWHERE_
#endif

/* Generated headers add an overload of this for each root. It is declared here too, for types that
 * have none. The first argument makes the compiler look in the global namespace. */
void dc_table_for_(...);

namespace dc
{

/* ---- Errors ---- */

class error : public std::runtime_error
{
  public:
    error(dc_status status, const char *message) : std::runtime_error(message), status_(status)
    {
    }
    dc_status status() const noexcept
    {
        return status_;
    }

  private:
    dc_status status_;
};

namespace detail
{
inline void throw_on_failure(dc_status status)
{
    if (status == DC_OK)
        return;
#ifdef __cpp_exceptions
    throw error(status, dc_last_error());
#else
    fprintf(stderr, "%s: %s\n", dc_status_name(status), dc_last_error());
    std::abort();
#endif
}
} // namespace detail

/* ---- Roots ---- */

/* These are static, and mirror's constructors are always inlined, because two files that each ran
 * dcgen have their own tables, perhaps for different types of one name. */

/* DC_TYPE, for any root. Numbers need no dcgen: theirs is NULL, as for DC_ARRAY. */
template <class dc_T> static const dc_type *type()
{
    constexpr const volatile dc_T **key = nullptr;
    constexpr const dc_type *global = nullptr;
    if constexpr (std::is_void_v<decltype(dc_table_for_(global, key))>) {
        using element = std::remove_all_extents_t<dc_T>;
        static_assert(std::is_arithmetic_v<element> || std::is_enum_v<element>,
                      "this type is no root: name it in DC_GENERATE(T), and include the header "
                      "that dcgen writes");
        return nullptr;
    } else {
        return dc_table_for_(global, key);
    }
}

/* DC_ROOT, or DC_ROOT_IN if the elements are const. */
template <class dc_T> static dc_root root(dc_T *first, size_t count)
{
    return dc_make_root(dc::type<dc_T>(), first, count, sizeof(dc_T), alignof(dc_T),
                        std::is_const_v<dc_T>);
}

template <class dc_T> static dc_root root(dc_T &object)
{
    return dc::root(std::addressof(object), 1);
}

template <class dc_T> void root(const dc_T &&temporary) = delete;

/* ---- Mirrors ---- */

template <class dc_T> class mirror
{
    /* A derived class would be cut down to its base, so only dc_T itself is taken. */
    template <class dc_U> using if_same = std::enable_if_t<std::is_same_v<const dc_U, const dc_T>>;

  public:
    mirror() = default;
    template <class dc_U, class = if_same<dc_U>>
    __attribute__((always_inline)) mirror(dc_U *first, size_t count, const dc_options &options = {})
    {
        std::conditional_t<std::is_const_v<dc_T>, dc_T, dc_U> *elements = first;
        dc_mirror *made = nullptr;
        detail::throw_on_failure(dc_to_device(dc::root(elements, count), &options, &made));
        handle_.reset(made);
    }
    template <class dc_U, class = if_same<dc_U>>
    __attribute__((always_inline)) explicit mirror(dc_U &object, const dc_options &options = {})
        : mirror(std::addressof(object), 1, options)
    {
    }
    explicit mirror(const dc_T &&temporary, const dc_options &options = {}) = delete;

    /* The root on the device. A send or an update may move it. */
    dc_T *get() const noexcept
    {
        return static_cast<dc_T *>(dc_device_ptr(handle()));
    }
    dc_mirror *handle() const noexcept
    {
        return handle_.get();
    }

    void update()
    {
        detail::throw_on_failure(dc_update_device(handle()));
    }
    void to_host()
    {
        detail::throw_on_failure(dc_to_host(handle()));
    }
    /* Members, as DC_PART takes them, or dc_parts. They travel as one transfer. */
    template <class... dc_Members> void send(const dc_Members &...members)
    {
        transfer(dc_send, {part_of(members)...});
    }
    template <class... dc_Members> void fetch(const dc_Members &...members)
    {
        transfer(dc_fetch, {part_of(members)...});
    }

  private:
    template <class dc_Member> static dc_part part_of(const dc_Member &member)
    {
        if constexpr (std::is_same_v<dc_Member, dc_part>)
            return member;
        else
            return DC_PART(member);
    }
    void transfer(dc_status (*call)(dc_mirror *, dc_part), std::initializer_list<dc_part> parts)
    {
        detail::throw_on_failure(call(handle(), DC_PARTS(parts.begin(), parts.size())));
    }

    struct releaser {
        void operator()(dc_mirror *released) const noexcept
        {
            dc_release(released);
        }
    };
    std::unique_ptr<dc_mirror, releaser> handle_;
};

template <class dc_T> mirror(dc_T &, const dc_options & = {}) -> mirror<dc_T>;
template <class dc_T> mirror(dc_T *, size_t, const dc_options & = {}) -> mirror<dc_T>;

/* ---- Containers in kernels ---- */

/* A container's own methods are host functions, so these read its bytes instead. They do the same
 * on the host, and one function can serve both sides. */

/* gcc 13 takes dc::view(v)[i] for a reference into the temporary view, unless told so here. */
#pragma GCC diagnostic push
#if __GNUC__ >= 13 && !defined __clang__
#pragma GCC diagnostic ignored "-Wdangling-reference"
#endif

/* What dc::view gives. */
template <class dc_T> struct elements {
    dc_T *first_;
    size_t size_;

    DC_ANYWHERE_ dc_T *data() const
    {
        return first_;
    }
    DC_ANYWHERE_ size_t size() const
    {
        return size_;
    }
    DC_ANYWHERE_ dc_T &operator[](size_t index) const
    {
        return first_[index];
    }
    DC_ANYWHERE_ dc_T *begin() const
    {
        return first_;
    }
    DC_ANYWHERE_ dc_T *end() const
    {
        return first_ + size_;
    }
};
#pragma GCC diagnostic pop

namespace detail
{
#if defined __GLIBCXX__ && !defined _GLIBCXX_DEBUG
constexpr bool is_known_library = true;
#else
constexpr bool is_known_library = false;
#endif

/* The value at `offset` in a container that must have `dc_bytes`. */
template <class dc_Value, size_t dc_bytes, class dc_Container>
DC_ANYWHERE_ dc_Value read_at(const dc_Container &container, size_t offset)
{
    static_assert(is_known_library && sizeof(dc_Container) == dc_bytes,
                  "deepcopy knows only libstdc++'s layout, without _GLIBCXX_DEBUG or the old "
                  "string ABI, and no std::vector<bool>");
    /* memcpy would be lawful too, but on the device it loads one byte at a time. */
    struct __attribute__((may_alias)) word {
        dc_Value value;
    };
    const void *address = &reinterpret_cast<const char &>(container) + offset;
    return static_cast<const word *>(address)->value;
}

template <class dc_T, class dc_Vector> DC_ANYWHERE_ elements<dc_T> of_vector(const dc_Vector &from)
{
    dc_T *first = read_at<dc_T *, 24>(from, 0);
    return {first, static_cast<size_t>(read_at<dc_T *, 24>(from, 8) - first)};
}

template <class dc_T, class dc_String> DC_ANYWHERE_ elements<dc_T> of_string(const dc_String &from)
{
    return {read_at<dc_T *, 32>(from, 0), read_at<size_t, 32>(from, 8)};
}

/* For an object that starts with a dc_T. */
template <class dc_T, class dc_Object> DC_ANYWHERE_ dc_T *start_of(const dc_Object &object)
{
    return static_cast<dc_T *>(
        static_cast<void *>(&const_cast<char &>(reinterpret_cast<const char &>(object))));
}

template <class dc_T, class dc_Optional> DC_ANYWHERE_ dc_T *of_optional(const dc_Optional &from)
{
    bool engaged = read_at<bool, sizeof(dc_T) + alignof(dc_T)>(from, sizeof(dc_T));
    return engaged ? start_of<dc_T>(from) : nullptr;
}
} // namespace detail

template <class dc_T> DC_ANYWHERE_ elements<dc_T> view(std::vector<dc_T> &from)
{
    return detail::of_vector<dc_T>(from);
}

template <class dc_T> DC_ANYWHERE_ elements<const dc_T> view(const std::vector<dc_T> &from)
{
    return detail::of_vector<const dc_T>(from);
}

template <class dc_T> DC_ANYWHERE_ elements<dc_T> view(std::basic_string<dc_T> &from)
{
    return detail::of_string<dc_T>(from);
}

template <class dc_T> DC_ANYWHERE_ elements<const dc_T> view(const std::basic_string<dc_T> &from)
{
    return detail::of_string<const dc_T>(from);
}

template <class dc_T, size_t dc_N> DC_ANYWHERE_ elements<dc_T> view(std::array<dc_T, dc_N> &from)
{
    return {detail::start_of<dc_T>(from), dc_N};
}

template <class dc_T, size_t dc_N>
DC_ANYWHERE_ elements<const dc_T> view(const std::array<dc_T, dc_N> &from)
{
    return {detail::start_of<const dc_T>(from), dc_N};
}

#if __cplusplus >= 202002L
template <class dc_T, size_t dc_N>
DC_ANYWHERE_ elements<dc_T> view(const std::span<dc_T, dc_N> &from)
{
#if defined _GLIBCXX_RELEASE && _GLIBCXX_RELEASE < 11
    static_assert(!sizeof(dc_T), "before gcc 11, a span's size came first");
#endif
    if constexpr (dc_N == std::dynamic_extent)
        return {detail::read_at<dc_T *, 16>(from, 0), detail::read_at<size_t, 16>(from, 8)};
    else
        return {detail::read_at<dc_T *, 8>(from, 0), dc_N};
}
#endif

/* What a smart pointer or an optional holds, or nullptr. */
template <class dc_T>
DC_ANYWHERE_ std::remove_extent_t<dc_T> *get(const std::unique_ptr<dc_T> &from)
{
    return detail::read_at<std::remove_extent_t<dc_T> *, 8>(from, 0);
}

template <class dc_T>
DC_ANYWHERE_ std::remove_extent_t<dc_T> *get(const std::shared_ptr<dc_T> &from)
{
    return detail::read_at<std::remove_extent_t<dc_T> *, 16>(from, 0);
}

template <class dc_T> DC_ANYWHERE_ dc_T *get(std::optional<dc_T> &from)
{
    return detail::of_optional<dc_T>(from);
}

template <class dc_T> DC_ANYWHERE_ const dc_T *get(const std::optional<dc_T> &from)
{
    return detail::of_optional<const dc_T>(from);
}

} // namespace dc

#endif
