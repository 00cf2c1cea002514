#ifndef TESTS_CONTAINERS_STRUCTS_HPP
#define TESTS_CONTAINERS_STRUCTS_HPP

#include <array>
#include <deepcopy/annotate.h>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

struct Tree {
    int key;
    std::unique_ptr<Tree> low, high;
};

struct Item {
    std::string name;
    std::vector<int> values;
    std::shared_ptr<double> weight;
};

/* Owns its array. */
struct Bag {
    int *items DC_COUNT(used) DC_CAPACITY(room);
    int used = 0, room = 4;
    Bag() : items(new int[4]())
    {
    }
    Bag(const Bag &) = delete;
    ~Bag()
    {
        delete[] items;
    }
};

/* Owns what its vector points to. */
struct Herd {
    std::vector<int *> animals DC_ONE;
    ~Herd()
    {
        for (int *animal : animals)
            delete animal;
    }
};

struct Matrix {
    int rows = 0, columns = 0;
    std::unique_ptr<float[]> cells DC_COUNT(rows *columns);
};

/* These stay behind. Their sizes are no whole words. */
struct Handle {
    int number = 7;
    ~Handle()
    {
        number = 0;
    }
};
struct Handles {
    Handle all[3];
};

struct Shelf {
    int step = 0;
    Handle handle DC_HOST;
    Handles handles DC_HOST;
    int after = 11;
    std::vector<Item> items;
    std::vector<std::vector<int>> rows;
    std::vector<int> empty;
    std::span<int> window;
    std::optional<std::vector<int>> maybe, maybe_not;
    std::array<std::string, 2> names;
    std::unique_ptr<Tree> tree;
    Bag bag;
    int *cursor DC_REF = nullptr;
};

struct Loop {
    std::vector<int> input DC_IN;
    std::vector<int> output DC_OUT;
    std::vector<int> state DC_RESIDENT;
    std::vector<int> inbox;
    const Item *item DC_ONE = nullptr;
    std::vector<int *> links DC_ONE;
};

struct Crate {
    std::string label;
    std::vector<int> values;
    std::optional<std::vector<int>> extra;
    std::vector<Crate> inner;
    bool operator==(const Crate &) const = default;
};

/* A Crate, some releases later. */
struct LaterCrate {
    std::vector<LaterCrate> inner;
    std::vector<double> weights DC_WAS(values);
    std::optional<std::vector<long>> extra;
    std::vector<int> added;
    std::string label;
};

struct Readings {
    std::vector<double> first, second;
    std::optional<double> least;
};

struct NarrowReadings {
    std::vector<float> first, second;
    std::optional<float> least;
};

struct Workshop {
    std::vector<int> work DC_SCRATCH;
    std::vector<int> inbox;
};

/* It is shorter than a pointer. */
struct Tiny {
    Handle handle DC_HOST;
};

using Rows = std::vector<std::vector<int>>;
DC_GENERATE(Rows);
DC_GENERATE(Crate);
DC_GENERATE(Readings);
DC_GENERATE(NarrowReadings);

#endif
