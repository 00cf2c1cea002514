// What C++ adds to a struct, short of what can't be copied.
#pragma once

#include <deepcopy/annotate.h>

#include <algorithm>
#include <array>
#include <complex>
#include <cstddef>
#include <utility>

namespace geometry
{
constexpr int corners = 3;
enum class Kind : unsigned char { flat, curved };

struct Point {
    float x = 0, y = 0;
};

template <class T> struct Span {
    std::size_t length;
    T *items DC_COUNT(length);
};

template <class T, int N> struct Fixed {
    T *items DC_BYTES(N * sizeof(T));
    std::pair<int, float> tag;
};

struct Named {
    const char *name DC_STRING;
};

struct Counted {
    long count;
};

struct Mesh : Named, Counted {
    static constexpr int sides = 2;
    enum Detail { coarse = 1, fine };
    Kind kind;
    std::array<int, 2> shape;
    std::complex<float> phase;
    Span<Point> points;
    void *normals DC_COUNT(count *corners) DC_AS(Point) DC_WHEN(kind == Kind::curved);
    int *cells DC_COUNT(area() * sides);
    int *edges DC_COUNT(std::min(shape[0] + 1, static_cast<int>(fine)));
    int area() const
    {
        return shape[0] * shape[1];
    }
};

class Buffer
{
    struct Sizes {
        int spare, used;
    } sizes;
    short *samples DC_COUNT(sizes.used) DC_WHEN(samples != nullptr);

  public:
    Buffer(short *first, int count) : sizes{0, count}, samples(first)
    {
    }
    int size() const
    {
        return sizes.used;
    }
    const short *data() const
    {
        return samples;
    }
};
} // namespace geometry

using Weights = geometry::Span<double>;
using Triple = geometry::Fixed<short, 3>;
