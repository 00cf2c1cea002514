/* The scene is ordinary C++. No member needs an annotation. */
#pragma once

#include "vec.cuh"

#include <array>
#include <memory>
#include <string>
#include <vector>

struct Material {
    Vec colour;
    float reflectance;
};

struct Vertex {
    Vec position, normal;
};

struct Triangle {
    Vertex a, b, c;
};

struct Mesh {
    std::string name;
    std::vector<Triangle> triangles;
    std::shared_ptr<Material> material;
};

struct TriangleId {
    int mesh, index;
};

/* A box of the bounding volume hierarchy. It has two children, or else triangles. */
struct Node {
    Vec low, high;
    std::unique_ptr<Node> left, right;
    std::vector<TriangleId> triangles;
};

struct Camera {
    Vec eye, target;
};

struct Pixel {
    unsigned char red, green, blue;
};

struct Picture {
    int width, height;
    std::vector<Pixel> pixels;
    std::array<char, 32> subject; /* the name of the mesh in the middle */
};

struct Scene {
    std::vector<Mesh> meshes;
    std::unique_ptr<Node> hierarchy;
    Vec sun;
    Camera camera;
    Picture picture;
};
