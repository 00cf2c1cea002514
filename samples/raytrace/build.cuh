/* Makes the scene on the host: a tiled floor, three balls and a ring. */
#pragma once

#include "scene.cuh"

#include <algorithm>

using MaterialPointer = std::shared_ptr<Material>;

inline void add_quad(Mesh &mesh, Vertex a, Vertex b, Vertex c, Vertex d)
{
    mesh.triangles.push_back({a, b, c});
    mesh.triangles.push_back({a, c, d});
}

/* Every second square of a chessboard. */
inline Mesh make_tiles(const char *name, int parity, const MaterialPointer &material)
{
    Mesh mesh{name, {}, material};
    auto corner = [](int x, int z) { return Vertex{{float(x), 0, float(z)}, {0, 1, 0}}; };
    for (int x = -6; x < 6; x++)
        for (int z = -6 + ((x + parity) & 1); z < 6; z += 2)
            add_quad(mesh, corner(x, z), corner(x + 1, z), corner(x + 1, z + 1), corner(x, z + 1));
    return mesh;
}

/* A circle of radius `tube`, swept round an upright axis at distance `ring`. If that is 0, half of
 * the circle makes a ball. */
inline Mesh make_round(const char *name, Vec centre, float ring, float tube,
                       const MaterialPointer &material)
{
    constexpr int steps = 32;
    constexpr float pi = 3.14159265f;
    auto vertex = [&](int i, int j) {
        float around = 2 * pi * i / steps, up = (ring > 0 ? 2 : 1) * pi * j / steps - pi / 2;
        Vec outward = {cosf(around), 0, sinf(around)};
        Vec normal = outward * cosf(up) + Vec{0, sinf(up), 0};
        return Vertex{centre + outward * ring + normal * tube, normal};
    };
    Mesh mesh{name, {}, material};
    for (int i = 0; i < steps; i++)
        for (int j = 0; j < steps; j++)
            add_quad(mesh, vertex(i, j), vertex(i + 1, j), vertex(i + 1, j + 1), vertex(i, j + 1));
    return mesh;
}

/* Halves the triangles along the longest side of their box, until a few are left. */
inline std::unique_ptr<Node> make_node(const std::vector<Mesh> &meshes, TriangleId *first,
                                       TriangleId *end)
{
    auto triangle = [&](TriangleId id) { return meshes[id.mesh].triangles[id.index]; };
    auto node = std::make_unique<Node>();
    node->low = node->high = triangle(*first).a.position;
    for (const TriangleId *id = first; id < end; id++) {
        for (const Vertex &vertex : {triangle(*id).a, triangle(*id).b, triangle(*id).c}) {
            node->low = lower(node->low, vertex.position - Vec{1e-3f, 1e-3f, 1e-3f});
            node->high = upper(node->high, vertex.position + Vec{1e-3f, 1e-3f, 1e-3f});
        }
    }
    if (end - first <= 4) {
        node->triangles.assign(first, end);
        return node;
    }
    Vec sides = node->high - node->low;
    int axis = sides.x > sides.y && sides.x > sides.z ? 0 : sides.y > sides.z ? 1 : 2;
    TriangleId *middle = first + (end - first) / 2;
    std::nth_element(first, middle, end, [&](TriangleId one, TriangleId other) {
        return triangle(one).a.position[axis] < triangle(other).a.position[axis];
    });
    node->left = make_node(meshes, first, middle);
    node->right = make_node(meshes, middle, end);
    return node;
}

inline Scene make_scene(int width, int height)
{
    auto material = [](Vec colour, float reflectance) {
        return std::make_shared<Material>(Material{colour, reflectance});
    };
    const MaterialPointer red = material({0.8f, 0.06f, 0.05f}, 0.08f);
    Scene scene{};
    scene.meshes = {
        make_tiles("light tiles", 0, material({0.8f, 0.8f, 0.75f}, 0.1f)),
        make_tiles("dark tiles", 1, material({0.08f, 0.12f, 0.2f}, 0.1f)),
        make_round("the ball of polished steel", {0, 1, 0}, 0, 1,
                   material({0.6f, 0.6f, 0.6f}, 0.8f)),
        make_round("large red ball", {-2, 0.7f, 0.6f}, 0, 0.7f, red),
        make_round("small red ball", {-0.3f, 0.35f, 2}, 0, 0.35f, red),
        make_round("gold ring", {2, 0.3f, 1}, 0.7f, 0.3f, material({0.9f, 0.55f, 0.08f}, 0.15f)),
    };
    std::vector<TriangleId> all;
    for (int mesh = 0; mesh < int(scene.meshes.size()); mesh++)
        for (int index = 0; index < int(scene.meshes[mesh].triangles.size()); index++)
            all.push_back({mesh, index});
    scene.hierarchy = make_node(scene.meshes, all.data(), all.data() + all.size());
    scene.sun = unit({-0.6f, 1, 0.5f});
    scene.camera = {{-5, 2.5f, 4}, {-2, 0.7f, 0.6f}};
    scene.picture = {width, height, std::vector<Pixel>(size_t(width) * height), {}};
    return scene;
}
