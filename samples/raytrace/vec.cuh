/* Points, directions and colours. */
#pragma once

#include <cmath>

#define ANYWHERE __host__ __device__ inline

struct Vec {
    float x, y, z;

    ANYWHERE float operator[](int axis) const
    {
        return axis == 0 ? x : axis == 1 ? y : z;
    }
};

ANYWHERE Vec operator+(Vec a, Vec b)
{
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}
ANYWHERE Vec operator-(Vec a, Vec b)
{
    return {a.x - b.x, a.y - b.y, a.z - b.z};
}
ANYWHERE Vec operator*(Vec a, Vec b)
{
    return {a.x * b.x, a.y * b.y, a.z * b.z};
}
ANYWHERE Vec operator*(Vec a, float factor)
{
    return a * Vec{factor, factor, factor};
}
ANYWHERE float dot(Vec a, Vec b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
ANYWHERE Vec cross(Vec a, Vec b)
{
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
ANYWHERE Vec unit(Vec a)
{
    return a * (1 / sqrtf(dot(a, a)));
}
ANYWHERE Vec lower(Vec a, Vec b)
{
    return {a.x < b.x ? a.x : b.x, a.y < b.y ? a.y : b.y, a.z < b.z ? a.z : b.z};
}
ANYWHERE Vec upper(Vec a, Vec b)
{
    return {a.x > b.x ? a.x : b.x, a.y > b.y ? a.y : b.y, a.z > b.z ? a.z : b.z};
}
