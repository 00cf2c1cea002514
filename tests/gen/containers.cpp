// What dcgen makes of containers and classes, seen through its tables and through dc_clone.
#include "containers.dc.h"
#include "runner.h"

#include <deepcopy/schema.h>

#include <algorithm>
#include <cstring>

template <class T> static T *clone_of(dc_root root)
{
    dc_graph *graph;
    ck_assert_msg(dc_clone(root, nullptr, &graph) == DC_OK, "%s", dc_last_error());
    defer([](void *each) { dc_graph_free(static_cast<dc_graph *>(each)); }, graph);
    return static_cast<T *>(dc_graph_root(graph));
}

#define CLONE(T, object) clone_of<T>(DC_ROOT(T, &(object), 1))

template <class T> static bool is_copy(const T *copy, const T *original, std::size_t count)
{
    return copy != original && std::equal(original, original + count, copy);
}

template <class C> static bool is_copy(const C &copy, const C &original)
{
    return copy.size() == original.size() && is_copy(copy.data(), original.data(), original.size());
}

template <class T> static bool is_zero(const T &member)
{
    const char *bytes = reinterpret_cast<const char *>(&member);
    return std::all_of(bytes, bytes + sizeof member, [](char byte) { return !byte; });
}

static const dc_member &member_of(const dc_type *type, const char *name)
{
    const dc_member *end = type->members + type->member_count;
    const dc_member *found = std::find_if(
        type->members, end, [&](const dc_member &each) { return !std::strcmp(each.name, name); });
    ck_assert_msg(found != end, "%s has no member %s", type->name, name);
    return *found;
}

TEST(containers_nest_in_each_other_in_arrays_and_behind_pointers)
{
    int numbers[] = {1, 2, 3};
    std::vector<int> behind[] = {{4}, {5, 6}};
    auto item = std::make_shared<geo::Item>(geo::Item{7});
    Nested nested{.cube = {{{1, 2}, {}}, {{3}}},
                  .names = {{"short"}, {"", "too long to lie within the string itself"}},
                  .halves = {{{8}, {9, 10}}},
                  .series = {"time", {0.5}},
                  .some = std::vector<int>{11},
                  .none = std::vector<int>{12},
                  .number = 1.5,
                  .first = item,
                  .second = item,
                  .window = numbers,
                  .ends = std::span<int, 2>(numbers + 1, 2),
                  .wide = u"more than seven",
                  .three = std::shared_ptr<int[3]>(new int[3]{13, 14, 15}),
                  .behind = behind};
    nested.none.reset(); // Its bytes still hold the freed vector.
    nested.cube.reserve(50);
    const Nested *copy = CLONE(Nested, nested);
    ck_assert(copy->cube == nested.cube && is_copy(copy->cube[1][0], nested.cube[1][0]));
    ck_assert_uint_eq(copy->cube.capacity(), 2);
    ck_assert(is_copy(copy->names[0][0], nested.names[0][0]));
    ck_assert_uint_eq(copy->names[0][0].capacity(), 15); // It is still a short string.
    ck_assert_str_eq(copy->names[1][0].c_str(), "");
    ck_assert_str_eq(copy->names[1][1].c_str(), nested.names[1][1].c_str());
    ck_assert(is_copy(copy->names[1][1], nested.names[1][1]));
    ck_assert(is_copy(copy->halves[1], nested.halves[1]));
    ck_assert(is_copy(copy->series.second, nested.series.second));
    ck_assert(is_copy(*copy->some, *nested.some) && !copy->none && copy->number == 1.5);
    ck_assert(copy->first != item && copy->first == copy->second && copy->first->id == 7);
    ck_assert(is_copy(copy->window, nested.window));
    ck_assert_ptr_eq(copy->ends.data(), copy->window.data() + 1);
    ck_assert(is_copy(copy->wide, nested.wide));
    ck_assert(is_copy(copy->three.get(), nested.three.get(), 3));
    ck_assert(is_copy(copy->behind[1], behind[1]));
    ck_assert_int_eq(item.use_count(), 3);
}

TEST(a_type_may_hold_itself_through_containers)
{
    Tree tree{};
    tree.left = std::make_unique<Tree>();
    tree.left->others.emplace_back().left = std::make_unique<Tree>(Tree{4, {}, {}});
    const Tree *leaf = CLONE(Tree, tree)->left->others.at(0).left.get();
    ck_assert(leaf != tree.left->others[0].left.get() && leaf->value == 4 && !leaf->left);
}

TEST(any_type_can_be_a_root)
{
    std::vector<geo::Grid<float, 3>> grids{{{1, 1, 2}, {0.5F, 1.5F}}};
    ck_assert(is_copy(clone_of<decltype(grids)>(dc::root(grids))->at(0).cells, grids[0].cells));
    ck_assert_int_eq(dc::type<std::span<float>>()->container, DC_CONTAINER_SPAN);
    ck_assert_uint_eq(DC_TYPE(Unused)->align, alignof(Unused));
    ck_assert_str_eq(dc::type<geo::Item>()->members[0].name, "id");
    ck_assert_str_eq(dc::type<shop::Item>()->members[0].name, "name");
}

template <class T> static std::unique_ptr<T[]> counting(int count)
{
    auto numbers = std::make_unique<T[]>(count);
    for (int i = 0; i < count; i++)
        numbers[i] = static_cast<T>(i + 1);
    return numbers;
}

// Each row is an allocation of exactly its count, so ASan reports a count that is too long.
TEST(extent_words_apply_to_the_pointers_in_a_container)
{
    std::vector<std::unique_ptr<float[]>> owners;
    auto row = [&](int count) { return owners.emplace_back(counting<float>(count)).get(); };
    Rows rows{.size = 3,
              .data = 2,
              .lengths = {{1, 2}, {30, 40}},
              .widths = {5, 20},
              .even = {row(3), row(3)},
              .ragged = {row(5), row(20)},
              .deep = {{row(1), row(2)}, {row(30), row(40)}},
              .owned = {},
              .pair = {counting<int>(1), counting<int>(2)},
              .weights = counting<float>(2),
              .words = {"word"},
              .tagged = {0, row(3)},
              .handles = {&owners}};
    rows.owned.push_back(counting<int>(2));
    rows.owned.push_back(counting<int>(3));
    const Rows *copy = CLONE(Rows, rows);
    for (int i = 0; i < 2; i++) {
        ck_assert(is_copy(copy->even[i], rows.even[i], 3));
        ck_assert(is_copy(copy->ragged[i], rows.ragged[i], rows.widths[i]));
        for (int j = 0; j < 2; j++)
            ck_assert(is_copy(copy->deep[i][j], rows.deep[i][j], rows.lengths[i][j]));
        ck_assert(is_copy(copy->owned[i].get(), rows.owned[i].get(), 2 + i));
        ck_assert(is_copy(copy->pair[i].get(), rows.pair[i].get(), 1 + i));
    }
    ck_assert(is_copy(copy->weights.get(), rows.weights.get(), 2));
    ck_assert(is_copy(copy->words[0], rows.words[0], 5));
    ck_assert(is_copy(copy->tagged.second, rows.tagged.second, 3));
    ck_assert(is_copy(copy->handles, rows.handles));
}

TEST(a_vector_of_garbage_is_an_error)
{
    Directed directed;
    directed.in = {1, 2, 3};
    char *saved[3];
    std::memcpy(saved, static_cast<void *>(&directed.in), sizeof saved);
    // It ends before it starts, and then within an element.
    char *const garbage[][3] = {{saved[1], saved[0], saved[2]}, {saved[0], saved[1] - 1, saved[2]}};
    for (const auto &words : garbage) {
        std::memcpy(static_cast<void *>(&directed.in), words, sizeof words);
        dc_graph *graph;
        ck_assert_int_eq(dc_clone(DC_ROOT(Directed, &directed, 1), nullptr, &graph), DC_ERR_DATA);
        ck_assert_msg(std::strstr(dc_last_error(), ".in"), "%s", dc_last_error());
    }
    std::memcpy(static_cast<void *>(&directed.in), saved, sizeof saved);
}

TEST(dc_out_goes_to_the_innermost_vector_and_other_directions_stay_on_the_member)
{
    const dc_type *type = DC_TYPE(Directed);
    ck_assert_uint_eq(member_of(type, "in").flags, DC_MEMBER_IN);
    ck_assert_uint_eq(member_of(type, "kept").flags, DC_MEMBER_RESIDENT);
    const dc_member &rows = member_of(member_of(type, "out").type, "data");
    ck_assert_uint_eq(member_of(type, "out").flags | rows.flags, 0);
    ck_assert_uint_eq(member_of(rows.type, "data").flags, DC_MEMBER_OUT);
    ck_assert_uint_eq(member_of(member_of(type, "in").type, "data").flags, 0);
}

TEST(dc_raw_and_dc_host_cover_the_pointers_of_a_span_or_an_array)
{
    float numbers[2];
    AsStructs structs{numbers, numbers, {stdin, stdout}};
    const AsStructs *copy = CLONE(AsStructs, structs);
    ck_assert(copy->device.data() == numbers && copy->host.size() == 2);
    const dc_type *span = member_of(DC_TYPE(AsStructs), "host").type;
    ck_assert(span->container == DC_CONTAINER_NONE && !std::strcmp(span->name, "span"));
    ck_assert_int_eq(member_of(span, "_M_ptr").levels[0].word, DC_WORD_HOST);
    // Stored images hold these names.
    const dc_type *array = member_of(DC_TYPE(AsStructs), "files").type;
    ck_assert_str_eq(array->name, "array");
    ck_assert_int_eq(member_of(array, "_M_elems").levels[1].word, DC_WORD_HOST);
}

TEST(dc_host_leaves_a_whole_member_behind)
{
    char letter = 'a';
    Partly partly{1, {{2, 3}}, {{4}, {5}}, {6, "log"}, {}, letter, 7, 8};
    const Partly *copy = CLONE(Partly, partly);
    ck_assert(is_zero(copy->cache) && is_zero(copy->history) && is_zero(copy->log));
    ck_assert(is_zero(copy->shape) && is_zero(copy->descriptor));
    ck_assert(copy->before == 1 && copy->after == 8);
    ck_assert_uint_eq(member_of(DC_TYPE(Partly), "letter").size, sizeof(void *));
}

TEST(a_class_with_a_destructor_is_copied_without_running_it)
{
    Vault vault;
    const Vault *copy = CLONE(Vault, vault);
    ck_assert(is_copy(copy->open, vault.open) && is_copy(copy->secret(), vault.secret(), 2));
    ck_assert(is_copy(copy->marks, vault.marks, 3));
    ck_assert_int_eq(copy->counter.hits, 4);
    ck_assert_int_eq(own::Bag<double>::calls, 1);
    ck_assert(member_of(DC_TYPE(Vault), "open").type->has_destructor);
    ck_assert(!member_of(DC_TYPE(Vault), "counter").type->has_destructor);
    ck_assert(!DC_TYPE(Vault)->has_destructor);
}

TEST(bases_may_depend_on_the_arguments_of_a_template)
{
    int values[] = {1, 2}, doubled[] = {3, 4, 5, 6};
    Layered layered{};
    layered.flag = 'f';
    layered.values = values;
    layered.count = 2;
    layered.name = "a name that is too long to be short";
    layered.doubled = doubled;
    const Layered *copy = CLONE(Layered, layered);
    ck_assert(copy->flag == 'f' && is_copy(copy->name, layered.name));
    ck_assert(is_copy(copy->values, values, 2) && is_copy(copy->doubled, doubled, 4));
}

TEST(a_partial_specialization_may_find_its_base_through_a_trait)
{
    geo::Item items[] = {{1}, {2}};
    Picked picked{{items, 2}};
    const geo::Item *copy = CLONE(Picked, picked)->values;
    ck_assert(copy != items && copy[1].id == 2);
}

TEST(counts_may_lie_in_private_structs_and_protected_bases)
{
    Chain chain;
    auto texts = chain.texts(), copies = CLONE(Chain, chain)->texts();
    ck_assert(is_copy(copies[0], texts[0], 3));
    ck_assert(is_copy(copies[1], texts[1], 2) && is_copy(copies[2], texts[2], 2));
}

TEST(typedefs_may_annotate_a_container_or_its_elements)
{
    const short row[] = {1, 2, 3};
    int pair[] = {4, 5};
    Typedefs typedefs{3, {{"one", "three"}}, {row}, {pair}};
    const Typedefs *copy = CLONE(Typedefs, typedefs);
    ck_assert(is_copy(copy->names[0][1], typedefs.names[0][1], 6));
    ck_assert(is_copy(copy->rows[0], row, 3) && is_copy(copy->pairs[0], pair, 2));
}

TEST(a_subscript_past_the_end_of_a_vector_is_an_error)
{
    float row[1];
    Rows rows{};
    rows.widths = {1};
    rows.ragged = {row, row};
    dc_graph *graph;
    ck_assert_int_eq(dc_clone(DC_ROOT(Rows, &rows, 1), nullptr, &graph), DC_ERR_DATA);
    ck_assert_msg(std::strstr(dc_last_error(), "past the end"), "%s", dc_last_error());
}

TEST(front_and_back_are_checked_reads)
{
    int columns[] = {1, 2, 3};
    Sparse sparse{{2, 4, 5}, columns};
    dc_graph *graph;
    ck_assert_int_eq(dc_from_device(dc::root(sparse), nullptr, &graph), DC_OK);
    ck_assert(is_copy(static_cast<Sparse *>(dc_graph_root(graph))->columns, columns, 3));
    dc_graph_free(graph);
    sparse.offsets.clear();
    ck_assert_int_eq(dc_clone(dc::root(sparse), nullptr, &graph), DC_ERR_DATA);
}

TEST(an_expression_may_call_a_method_of_a_base_of_strings)
{
    std::string texts[] = {"one", "two"};
    Labels labels{{{texts}}};
    const std::string *copy = CLONE(Labels, labels)->pane.first;
    ck_assert(copy != texts && copy[1] == "two");
}

TEST(a_line_on_a_template_may_name_arguments_that_have_their_default)
{
    char items[] = "abc";
    Bytes bytes{items};
    ck_assert(is_copy(CLONE(Bytes, bytes)->items, items, 4));
}
