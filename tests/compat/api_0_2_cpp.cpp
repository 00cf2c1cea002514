/* A program written for version 0.2 that uses every name that it added for C++, in one file and on
 * the host backend. It is frozen: if it stops building or passing, fix the library, not this file.
 */
#include <deepcopy/deepcopy.hpp>

#define REQUIRE(condition) ((condition) ? void() : throw std::logic_error(#condition))

template <class T> class Bag
{
    T *items = new T[2]{};
    int used = 2;

  public:
    Bag() = default;
    Bag(const Bag &) = delete;
    ~Bag()
    {
        delete[] items;
    }
    T &last()
    {
        return items[used - 1];
    }
};
DC_FIELD(Bag, items, DC_COUNT(used));

struct Counted {
    int number = 1;
    ~Counted()
    {
        number = 0;
    }
};
DC_BITWISE(Counted);

struct Scene {
    int step = 0;
    std::vector<std::pair<int, std::string>> names{{1, "one"}};
    std::array<int, 2> size{2, 3};
    std::unique_ptr<int> owned = std::make_unique<int>(4);
    std::shared_ptr<int> shared = std::make_shared<int>(5);
    std::optional<int> maybe = 6;
    std::vector<int> behind DC_HOST{7};
    Bag<int> bag;
    Counted counted;
};
DC_GENERATE(std::vector<int>);

#include "api_0_2_cpp.dc.h"

static void use_mirror(const dc_options &options)
{
    Scene scene;
    dc::mirror<Scene> first(scene, options), mirror = std::move(first);
    Scene &copy = *mirror.get();
    REQUIRE(dc::view(dc::view(copy.names)[0].second).size() == 3 && !dc::view(copy.behind).data());
    REQUIRE(dc::view(copy.size).end()[-1] == 3 && *dc::view(copy.size).begin() == 2);
    REQUIRE(*dc::get(copy.owned) + *dc::get(copy.shared) + *dc::get(copy.maybe) == 15);

    *dc::get(copy.owned) = copy.bag.last() = copy.counted.number = 8;
    mirror.fetch(scene.owned, DC_PART(scene.bag));
    REQUIRE(*scene.owned == 8 && scene.bag.last() == 8 && scene.counted.number == 1);
    mirror.to_host();
    REQUIRE(scene.counted.number == 8 && scene.behind[0] == 7);

    scene.step = 1;
    mirror.send(scene.step, scene.size);
    mirror.update();
    REQUIRE(static_cast<Scene *>(dc_device_ptr(mirror.handle()))->step == 1);

    dc_status status = DC_OK;
    scene.names.clear();
    try {
        mirror.to_host();
    } catch (const dc::error &error) {
        status = error.status();
    }
    REQUIRE(status == DC_ERR_SHAPE);
}

int main()
{
    dc_options options{};
    options.backend = DC_BACKEND_HOST;
    use_mirror(options);

    std::vector<int> rows[] = {{1}, {2, 3}};
    dc::mirror<std::vector<int>> mirror(rows, 2, options);
    REQUIRE(dc::view(mirror.get()[1])[1] == 3);
    REQUIRE(dc::root(rows[0]).type == dc::type<std::vector<int>>() && dc::root(rows, 2).count == 2);
}
