/* <deepcopy/deepcopy.hpp>, and DC_NESTED as C++ sees it, in a file that holds its own types. On a
 * GPU the steps below run in kernels. On the host backend, the CPU runs them on the copy. */
#include <deepcopy/deepcopy.hpp>

/* After the standard library, which Check's macro `fail` would break. */
#include "expect.h"
#include "pool.h"

#ifdef __CUDACC__
#define ANYWHERE __host__ __device__
#else
#define ANYWHERE
#endif

namespace shop
{
struct Counter {
    int length, step;
    int *values DC_COUNT(length);
};

struct Derived : Counter {
    int more;
};

struct Shelf {
    std::vector<std::vector<int>> rows;
    std::string brief, lengthy;
    std::array<short, 3> fixed;
    std::span<int> window;
    std::unique_ptr<int> owned, unowned;
    int many_count;
    std::unique_ptr<int[]> many DC_COUNT(many_count);
    std::shared_ptr<int> shared, shared_again;
    std::optional<char> letter, no_letter;
    std::optional<std::vector<int>> maybe;
    long sum = 0;
    std::span<int, 2> pair; /* last, since nvcc's device code misplaces what follows it */

    explicit Shelf(std::span<int, 2> two) : pair(two)
    {
    }
};
} // namespace shop

DC_GENERATE(std::vector<std::pair<int, float>>);
#include "hpp.dc.h"

using shop::Counter;
using shop::Shelf;

static_assert(!std::is_copy_constructible_v<dc::mirror<Counter>> &&
              std::is_nothrow_move_constructible_v<dc::mirror<Counter>>);
static_assert(!std::is_constructible_v<dc::mirror<Counter>, Counter> &&
                  !std::is_constructible_v<dc::mirror<const Counter>, const Counter>,
              "a temporary would be gone before the way back");
static_assert(!std::is_constructible_v<dc::mirror<Counter>, shop::Derived &> &&
                  !std::is_constructible_v<dc::mirror<Counter>, shop::Derived *, size_t>,
              "it would be cut down to its base");
static_assert(
    std::is_same_v<decltype(dc::view(std::declval<const std::string &>())[0]), const char &>);

ANYWHERE static void step(Counter *counter)
{
    for (int i = 0; i < counter->length; i++)
        counter->values[i] += counter->step;
}

/* Adds up all that it can read through const, and then writes to each kind of container. */
ANYWHERE static void step(Shelf *shelf)
{
    const Shelf &read = *shelf;
    long sum = 0;
    for (const auto &row : dc::view(read.rows))
        for (int value : dc::view(row))
            sum += value;
    sum += long(dc::view(read.brief).size()) + dc::view(read.lengthy).end()[-1];
    sum += dc::view(read.fixed).data()[2] + long(dc::view(read.window).size());
    sum += *dc::get(read.letter) + !dc::get(read.no_letter) + !dc::get(read.unowned);
    shelf->sum = sum + (dc::get(read.shared) == dc::get(read.shared_again));

    dc::view(dc::view(shelf->rows)[2])[0] = -1;
    dc::view(shelf->brief)[0] = dc::view(shelf->lengthy)[0] = '*';
    dc::view(shelf->fixed)[1] = -2;
    dc::view(shelf->window)[2] = -3;
    dc::view(shelf->pair).end()[-1] = -4;
    *dc::get(shelf->owned) = -5;
    dc::get(shelf->many)[1] = -6;
    *dc::get(shelf->shared) = -7;
    *dc::get(shelf->letter) = 'z';
    dc::view(*dc::get(shelf->maybe))[0] = -8;
}

ANYWHERE static void step(float ***cube)
{
    for (int i = 0; i < 12; i++)
        cube[i / 6][i / 3 % 2][i % 3] *= 2;
}

#ifdef __CUDACC__
template <class T> __global__ void step_kernel(T *copy)
{
    step(copy);
}
#endif

template <class T> static void step_on_device(T *copy)
{
    if (!on_gpu())
        return step(copy);
#ifdef __CUDACC__
    step_kernel<<<1, 1>>>(copy);
    ck_assert_str_eq(cudaGetErrorName(cudaDeviceSynchronize()), "cudaSuccess");
#endif
}

template <class Call> static void assert_throws(dc_status status, const char *text, Call call)
{
    try {
        call();
    } catch (const dc::error &error) {
        ck_assert_int_eq(error.status(), status);
        ck_assert_msg(std::string(error.what()).find(text) != std::string::npos, "%s",
                      error.what());
        return;
    }
    ck_abort_msg("nothing was thrown");
}

TEST(views_read_and_write_every_container)
{
    int window[5] = {};
    Shelf shelf(std::span<int, 2>(window + 3, 2));
    shelf.rows = {{1, 2}, {}, {4}};
    shelf.rows.reserve(10);
    shelf.brief = "brief";
    shelf.lengthy = "too long to lie in the string itself";
    shelf.fixed = {0, 0, 100};
    shelf.window = {window, 3};
    shelf.owned = std::make_unique<int>();
    shelf.many = std::make_unique<int[]>(shelf.many_count = 2);
    shelf.shared = shelf.shared_again = std::make_shared<int>();
    shelf.letter = 'a';
    shelf.maybe.emplace(1);

    dc::mirror mirror(shelf);
    step_on_device(mirror.get());
    mirror.to_host();
    ck_assert_int_eq(shelf.sum, 7 + 5 + 'f' + 100 + 3 + 'a' + 3);
    ck_assert(shelf.rows[2][0] == -1 && shelf.brief == "*rief" && shelf.lengthy[0] == '*');
    ck_assert(shelf.fixed[1] == -2 && window[2] == -3 && window[4] == -4);
    ck_assert(*shelf.owned == -5 && shelf.many[1] == -6 && *shelf.shared_again == -7);
    ck_assert(shelf.letter == 'z' && shelf.maybe->at(0) == -8);
}

TEST(members_and_parts_travel_as_one_transfer)
{
    int values[] = {0, 10, 20}, others[] = {5, 6};
    Counter counter = {3, 1, values};
    dc::mirror<Counter> mirror(counter);
    counter = {2, 100, others};
    const uint64_t copies = dc_get_stats(mirror.handle()).copies_to_host;
    mirror.send(counter.step, counter.values);
    step_on_device(mirror.get());
    mirror.fetch(DC_SLICE(others + 1, 1), counter.step);
    ck_assert(others[0] == 5 && others[1] == 106);
    ck_assert_uint_le(dc_get_stats(mirror.handle()).copies_to_host, copies + 1);

    mirror.send();
    counter.step = 1;
    mirror.update();
    step_on_device(mirror.get());
    mirror.to_host();
    ck_assert(others[0] == 6 && others[1] == 107 && values[0] == 0);
}

TEST(a_const_root_never_comes_back)
{
    int value = 0;
    Counter counter = {1, 1, &value};
    dc::mirror<Counter> of_const(static_cast<const Counter &>(counter));
    dc::mirror<const Counter> as_const(&counter, 1);
    step_on_device(of_const.get());
    step_on_device(const_cast<Counter *>(as_const.get()));
    of_const.to_host();
    as_const.to_host();
    ck_assert_int_eq(value, 0);
}

TEST(a_mirror_moves_and_releases_itself)
{
    int values[2] = {};
    Counter counters[] = {{1, 1, values}, {1, 2, values + 1}};
    test_pool *pool = new_pool();
    dc_options options = {};
    options.allocator = &pool->allocator;
    {
        dc::mirror first(counters, 2, options);
        dc::mirror<Counter> second(counters[0], options);
        second = std::move(first);
        ck_assert(!first.handle() && !first.get() && pool->releases == 1);
        step_on_device(second.get() + 1);
        second.to_host();
        assert_throws(DC_ERR_ARGUMENT, "NULL", [&] { first.update(); });
    }
    ck_assert(values[1] == 2 && pool->releases == 2);
}

TEST(failures_throw)
{
    int value = 0;
    Counter counter = {-1, 0, &value};
    assert_throws(DC_ERR_DATA, "Counter.values", [&] { dc::mirror<Counter> mirror(counter); });
    counter.length = 0;
    dc::mirror mirror(counter);
    const int outside[4] = {};
    assert_throws(DC_ERR_ARGUMENT, "mirror", [&] { mirror.send(counter.step, outside); });
}

TEST(roots_and_types_serve_the_c_calls)
{
    ck_assert_ptr_eq(dc::type<const Counter>(), DC_TYPE(Counter));
    ck_assert_ptr_eq(dc::type<shop::Derived>(), DC_TYPE(Derived));
    using Pairs = std::vector<std::pair<int, float>>;
    const Pairs pairs = {{1, 0.5f}, {2, 1.5f}};
    void *image;
    size_t bytes;
    dc_graph *graph;
    ASSERT_OK(dc_serialize(dc::root(pairs), nullptr, &image, &bytes));
    ASSERT_OK(dc_deserialize(defer(free, image), bytes, dc::type<Pairs>(), nullptr, &graph));
    ck_assert(*static_cast<Pairs *>(keep_graph(graph)) == pairs);

    const double numbers[] = {1, 2, 3};
    ASSERT_OK(dc_clone(dc::root(numbers, 3), nullptr, &graph));
    ck_assert(static_cast<double *>(keep_graph(graph))[2] == 3);
}

TEST(nested_arrays_reach_a_kernel)
{
    float a[] = {1, 2, 3}, b[] = {4, 5, 6}, c[] = {7, 8, 9}, d[] = {10, 11, 12};
    float *near[] = {a, b}, *far[] = {c, d}, **cube[] = {near, far};
    dc_mirror *mirror = mirror_of(DC_NESTED(cube, 2, 2, 3), nullptr);
    float ***device = static_cast<float ***>(dc_device_ptr(mirror));
    step_on_device(device);
    dc_graph *graph;
    ASSERT_OK(dc_from_device(DC_NESTED(device, 2, 2, 3), nullptr, &graph));
    ck_assert(static_cast<float ***>(keep_graph(graph))[1][0][2] == 18 && c[2] == 9);
    ASSERT_OK(dc_to_host(mirror));
    ck_assert(a[0] == 2 && c[2] == 18 && d[2] == 24);
}
