// The standard containers, and classes that own their buffers.
#pragma once

#include <deepcopy/annotate.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace geo
{
template <class T, int N> struct Grid {
    std::array<int, N> shape;
    std::vector<T> cells;
};

struct Item {
    int id;
};
} // namespace geo

namespace shop
{
struct Item {
    std::string name;
};
} // namespace shop

DC_GENERATE(std::vector<geo::Grid<float, 3>>);
DC_GENERATE(std::span<float>);
using Unused = std::vector<long>; // Nothing instantiates it.
DC_GENERATE(std::vector<long>);
DC_GENERATE(geo::Item);
DC_GENERATE(shop::Item);

struct Nested {
    std::vector<std::vector<std::vector<short>>> cube;
    std::vector<std::string> names[2];
    std::array<std::vector<int>, 2> halves;
    std::pair<std::string, std::vector<double>> series;
    std::optional<std::vector<int>> some, none;
    std::optional<double> number;
    std::shared_ptr<geo::Item> first, second;
    std::span<const int> window;
    std::span<int, 2> ends;
    std::u16string wide;
    std::shared_ptr<int[3]> three;
    std::vector<int> *behind DC_COUNT(2);
};

struct Tree {
    int value;
    std::unique_ptr<Tree> left;
    std::vector<Tree> others;
};
DC_GENERATE(Tree);

// The names that describe a vector must not hide these members.
struct Rows {
    int size, data;
    int lengths[2][2];
    std::vector<int> widths;
    std::vector<float *> even DC_COUNT(size);
    std::vector<float *> ragged DC_COUNT(widths[dc_i]);
    std::vector<std::vector<float *>> deep DC_COUNT(lengths[dc_i][dc_j]);
    std::vector<std::unique_ptr<int[]>> owned DC_COUNT(data + dc_i);
    std::unique_ptr<int[]> pair[2] DC_COUNT(dc_i + 1);
    std::shared_ptr<float[]> weights DC_COUNT(widths.size());
    std::array<const char *, 1> words DC_STRING;
    std::pair<int, float *> tagged DC_COUNT(size);
    std::vector<void *> handles DC_RAW;
};

struct Directed {
    std::vector<int> in DC_IN;
    std::vector<std::vector<int>> out DC_OUT;
    std::vector<int> kept DC_RESIDENT;
};

// What the words meant before spans and arrays were containers.
struct AsStructs {
    std::span<float> device DC_RAW;
    std::span<float> host DC_HOST;
    std::array<FILE *, 2> files DC_HOST;
};

struct Shape {
    virtual ~Shape() = default;
};

struct Logged {
    int lines;
    std::string path;
};

struct Partly {
    int before;
    std::map<int, int> cache DC_HOST;
    std::vector<float> history[2] DC_HOST;
    Logged log DC_HOST;
    Shape shape DC_HOST;
    char &letter DC_HOST;
    int descriptor DC_HOST;
    int after;
};

namespace own
{
template <class T> class Bag
{
    T *items;
    int used;

  public:
    static inline int calls; // of the constructors and the destructor
    Bag(int count, T value) : items(new T[count]), used(count)
    {
        calls++;
        for (int i = 0; i < used; i++)
            items[i] = value;
    }
    Bag(const Bag &other) : Bag(other.used, other.items[0])
    {
    }
    ~Bag()
    {
        calls++;
        delete[] items;
    }
    const T *data() const
    {
        return items;
    }
    int size() const
    {
        return used;
    }
};
} // namespace own
DC_FIELD(own::Bag, items, DC_COUNT(used));

struct Counter {
    std::atomic<int> hits;
    ~Counter()
    {
    }
};
DC_BITWISE(Counter);

class Vault
{
    own::Bag<short> hidden{2, 7};

  public:
    own::Bag<double> open{3, 0.5};
    Counter counter{4};
    const char *marks DC_COUNT(open.size()) = "abc";
    const short *secret() const
    {
        return hidden.data();
    }
};

// Generated code must spell this base to call its method, with a string among the arguments.
template <class T> struct Window {
    T *first DC_COUNT(length());
    int length() const
    {
        return 2;
    }
};
template <class T> struct Pane : Window<T> {
};

struct Sparse {
    std::vector<int> offsets;
    int *columns DC_COUNT(offsets.back() - offsets.front());
};
struct Labels {
    Pane<std::string> pane;
};

// Each base of a Layers<T> depends on T.
namespace mix
{
template <class Derived> struct Printable {
};
template <class T> struct Storage {
    T *values DC_COUNT(count);
    char count;
};
template <class T> struct Choose {
    using type = Storage<T>;
};
template <class T> struct Flagged {
    T flag;
};
template <class T> struct Middle : Choose<T>::type, Printable<Middle<T>> {
};
template <class T, class... Mixins> struct Layers : Flagged<char>, Middle<T>, Mixins... {
    int *doubled DC_COUNT(2 * this->count);
};
} // namespace mix
using Layered = mix::Layers<int, shop::Item>;

// The base is found through a trait, whose argument is from another namespace.
namespace mix
{
template <class T, class = void> struct Picked;
template <class T> struct Picked<T *> final : Choose<T>::type {
};
} // namespace mix
using Picked = mix::Picked<geo::Item *>;

// Generated code can name neither the node nor the base's member.
class Sized
{
  protected:
    int length = 3;
};

class Chain : Sized
{
    struct Node {
        int count;
        std::unique_ptr<char[]> text DC_COUNT(count);
        std::vector<std::vector<const char *>> rows DC_COUNT(count);
    };
    std::unique_ptr<Node> head;
    const char *title DC_COUNT(length) = "abc";

  public:
    Chain() : head(new Node{2, std::unique_ptr<char[]>(new char[2]{'d', 'e'}), {{"fg"}}})
    {
    }
    std::array<const char *, 3> texts() const
    {
        return {title, head->text.get(), head->rows[0][0]};
    }
};

typedef const char *Name DC_STRING;
typedef const short *Row DC_COUNT(columns);
typedef std::vector<int *> Pairs DC_COUNT(2);

struct Typedefs {
    int columns;
    std::vector<std::array<Name, 2>> names;
    std::vector<Row> rows;
    Pairs pairs;
};

template <class T, int N = 2, class Unit = short> struct Defaulted {
    T *items;
};
DC_FIELD(Defaulted, items, DC_COUNT(N * sizeof(Unit)));
using Bytes = Defaulted<char>;
