/* The ray tracer, for the CPU and the GPU alike. A kernel can't call a container's own methods, so
 * it reads them through dc::view and dc::get. */
#pragma once

#include "scene.cuh"

#include <deepcopy/deepcopy.hpp>

struct Ray {
    Vec origin, direction;
};

struct Hit {
    const Mesh *mesh; /* nullptr for the sky */
    float distance;
    Vec normal;
};

ANYWHERE bool enters(const Ray &ray, const Node &node, float within)
{
    Vec inverse = {1 / ray.direction.x, 1 / ray.direction.y, 1 / ray.direction.z};
    Vec to_low = (node.low - ray.origin) * inverse, to_high = (node.high - ray.origin) * inverse;
    Vec in = lower(to_low, to_high), out = upper(to_low, to_high);
    float first = 0, last = within;
    for (int axis = 0; axis < 3; axis++) {
        first = in[axis] > first ? in[axis] : first;
        last = out[axis] < last ? out[axis] : last;
    }
    return first <= last;
}

/* Solves origin + distance * direction = a + u * (b - a) + v * (c - a), by Cramer's rule. */
ANYWHERE void keep_if_nearer(const Ray &ray, const Mesh &mesh, const Triangle &t, Hit &hit)
{
    Vec ab = t.b.position - t.a.position, ac = t.c.position - t.a.position;
    Vec from_a = ray.origin - t.a.position, p = cross(ray.direction, ac), q = cross(from_a, ab);
    float determinant = dot(ab, p);
    if (fabsf(determinant) < 1e-7f)
        return;
    float u = dot(from_a, p) / determinant, v = dot(ray.direction, q) / determinant;
    float distance = dot(ac, q) / determinant;
    const float overlap = 1e-4f; /* so that no ray slips between two triangles */
    if (u >= -overlap && v >= -overlap && u + v <= 1 + overlap && distance > 0 &&
        distance < hit.distance)
        hit = {&mesh, distance, unit(t.a.normal * (1 - u - v) + t.b.normal * u + t.c.normal * v)};
}

ANYWHERE Hit cast(const Scene &scene, const Ray &ray)
{
    Hit hit = {nullptr, INFINITY, {}};
    const Node *waiting[32] = {dc::get(scene.hierarchy)}; /* the tree is balanced */
    for (int count = 1; count > 0;) {
        const Node &node = *waiting[--count];
        if (!enters(ray, node, hit.distance))
            continue;
        for (TriangleId id : dc::view(node.triangles)) {
            const Mesh &mesh = dc::view(scene.meshes)[id.mesh];
            keep_if_nearer(ray, mesh, dc::view(mesh.triangles)[id.index], hit);
        }
        if (dc::get(node.left)) {
            waiting[count++] = dc::get(node.left);
            waiting[count++] = dc::get(node.right);
        }
    }
    return hit;
}

/* Sunlight with shadows, some light from the sky, and reflections. */
ANYWHERE Vec colour_along(const Scene &scene, Ray ray)
{
    Vec colour = {};
    float share = 1;
    for (int bounce = 0; bounce < 4; bounce++) {
        Hit hit = cast(scene, ray);
        if (!hit.mesh) {
            float up = fabsf(ray.direction.y);
            return colour +
                   (Vec{0.7f, 0.8f, 0.95f} * (1 - up) + Vec{0.1f, 0.3f, 0.8f} * up) * share;
        }
        const Material &material = *dc::get(hit.mesh->material);
        Vec point = ray.origin + ray.direction * hit.distance + hit.normal * 5e-3f;
        float sunlight = dot(hit.normal, scene.sun);
        if (sunlight < 0 || cast(scene, {point, scene.sun}).mesh)
            sunlight = 0;
        float light = 0.15f + 0.05f * hit.normal.y + 0.85f * sunlight;
        colour = colour + material.colour * (light * share * (1 - material.reflectance));
        share *= material.reflectance;
        ray = {point, ray.direction - hit.normal * (2 * dot(ray.direction, hit.normal))};
    }
    return colour;
}

ANYWHERE unsigned char to_byte(float brightness)
{
    return static_cast<unsigned char>(255 * sqrtf(brightness < 1 ? brightness : 1));
}

ANYWHERE void render_pixel(Scene &scene, int x, int y)
{
    Picture &picture = scene.picture;
    Vec ahead = unit(scene.camera.target - scene.camera.eye);
    Vec right = unit(cross(ahead, {0, 1, 0})), down = cross(ahead, right);
    Vec aside = right * (x + 0.5f - picture.width / 2.f) + down * (y + 0.5f - picture.height / 2.f);
    Ray ray = {scene.camera.eye, unit(ahead + aside * (1.f / picture.width))};
    Vec colour = colour_along(scene, ray);
    dc::view(picture.pixels)[size_t(y) * picture.width + x] = {to_byte(colour.x), to_byte(colour.y),
                                                               to_byte(colour.z)};

    if (x != picture.width / 2 || y != picture.height / 2)
        return;
    const Mesh *mesh = cast(scene, ray).mesh;
    auto subject = dc::view(picture.subject);
    for (size_t i = 0; i + 1 < subject.size(); i++)
        subject[i] = mesh && i < dc::view(mesh->name).size() ? dc::view(mesh->name)[i] : '\0';
}
