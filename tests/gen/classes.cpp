// Namespaces, templates, base classes and private members, from the header to a copy.
#include "classes.dc.h"
#include "runner.h"

#include <cstring>

using namespace geometry;

template <class T> static const T *clone_of(dc_root root)
{
    dc_graph *graph;
    ck_assert_msg(dc_clone(root, nullptr, &graph) == DC_OK, "%s", dc_last_error());
    defer([](void *each) { dc_graph_free(static_cast<dc_graph *>(each)); }, graph);
    return static_cast<const T *>(dc_graph_root(graph));
}

template <class T, std::size_t N> static bool is_copy(const void *copy, const T (&array)[N])
{
    const void *bytes = array;
    return copy != bytes && std::memcmp(copy, bytes, sizeof array) == 0;
}

TEST(a_class_is_copied_with_its_bases)
{
    const char name[] = "cube";
    Point points[] = {{1, 2}, {3, 4}}, normals[] = {{5, 6}, {7, 8}, {9, 10}};
    int cells[] = {1, 2, 3, 4, 5, 6}, edges[] = {7, 8};
    Mesh mesh{{name}, {1}, Kind::curved, {3, 1}, {}, {2, points}, normals, cells, edges};
    const Mesh *copy = clone_of<Mesh>(DC_ROOT(Mesh, &mesh, 1));
    ck_assert(is_copy(copy->name, name));
    ck_assert(is_copy(copy->points.items, points));
    ck_assert(is_copy(copy->normals, normals));
    ck_assert(is_copy(copy->cells, cells));
    ck_assert(is_copy(copy->edges, edges));
}

TEST(private_members_are_copied)
{
    short samples[] = {1, 2, 3};
    Buffer buffer(samples, 3);
    ck_assert(is_copy(clone_of<Buffer>(DC_ROOT(Buffer, &buffer, 1))->data(), samples));
}

TEST(an_alias_of_a_template_is_a_root)
{
    double values[] = {0.5, 1.5};
    Weights weights{2, values};
    ck_assert(is_copy(clone_of<Weights>(DC_ROOT(Weights, &weights, 1))->items, values));
}

TEST(a_count_may_name_the_arguments_of_a_template)
{
    short values[] = {1, 2, 3};
    Triple triple{values, {}};
    ck_assert(is_copy(clone_of<Triple>(DC_ROOT(Triple, &triple, 1))->items, values));
}
