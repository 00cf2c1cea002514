/* Standard containers and classes with destructors, on every route. One file, since C++ is slow to
 * compile. Under ASan, each case also shows that the host's objects destruct cleanly. */
#include "structs.dc.h"
#include "support.h"

#include <cstring>
#include <numeric>
#include <random>

static std::vector<int> ints(size_t count, int first)
{
    std::vector<int> values(count);
    std::iota(values.begin(), values.end(), first);
    return values;
}

static const char long_name[] = "a name that is too long to lie in its string";

static std::unique_ptr<Tree> new_tree(int key)
{
    auto tree = std::make_unique<Tree>();
    tree->key = key;
    return tree;
}

static void fill(Shelf &s)
{
    auto weight = std::make_shared<double>(2.5);
    s.items = {{"short", ints(3, 0), weight}, {long_name, ints(5, 10), weight}, {"", {}, nullptr}};
    s.items[0].values.reserve(100);
    s.rows = {ints(2, 1), {}, ints(300, 5)};
    s.empty.reserve(8);
    s.window = std::span(s.rows[2]).subspan(10, 4);
    s.maybe = ints(2, 40);
    s.maybe_not = ints(50, 0);
    s.maybe_not.reset();
    s.names = {"first", long_name};
    s.tree = new_tree(1);
    s.tree->low = new_tree(0);
    s.tree->high = new_tree(2);
    s.bag.items[s.bag.used++] = 99;
}

/* For a copy that the host can read. */
static void assert_copy(const Shelf &copy, const Shelf &s)
{
    ck_assert_uint_eq(copy.items.size(), s.items.size());
    for (size_t i = 0; i < s.items.size(); i++) {
        const Item &item = copy.items[i];
        ck_assert_str_eq(item.name.c_str(), s.items[i].name.c_str());
        ck_assert(item.name == s.items[i].name && item.values == s.items[i].values);
        ck_assert(item.name.data() != s.items[i].name.data());
        ck_assert_uint_eq(item.values.capacity(), item.values.size());
        ck_assert_int_eq(item.weight.use_count(), 0);
    }
    ck_assert(copy.items[0].weight == copy.items[1].weight && *copy.items[0].weight == 2.5);
    ck_assert(copy.rows == s.rows && copy.empty == s.empty && copy.names == s.names);
    ck_assert(copy.window.data() == &copy.rows[2][10] && copy.window.size() == 4);
    ck_assert(copy.maybe == s.maybe && copy.maybe_not == s.maybe_not);
    ck_assert(copy.tree->low->key == 0 && copy.tree->high->key == 2 && !copy.tree->high->low);
    ck_assert(copy.bag.items != s.bag.items && copy.bag.items[0] == 99);
    ck_assert(copy.handle.number == 0 && copy.handles.all[0].number == 0 &&
              copy.handles.all[2].number == 0);
    ck_assert(copy.step == s.step && copy.after == s.after);
}

template <class T> static const T &on_device(dc_mirror *mirror)
{
    dc_graph *graph;
    ASSERT_OK(dc_from_device(dc::root(*static_cast<T *>(dc_device_ptr(mirror))), nullptr, &graph));
    return *static_cast<const T *>(keep_graph(graph));
}

template <class T> static T *twin(dc_mirror *mirror, const T *host)
{
    return static_cast<T *>(dc_device_address(mirror, host));
}

/* The device's copy of a word of the host's object. */
template <class T> static uintptr_t *word_of(dc_mirror *mirror, const T &object, size_t word)
{
    return reinterpret_cast<uintptr_t *>(twin(mirror, &object)) + word;
}

template <class T> static void set(T *device, T value)
{
    poke(device, &value, sizeof value);
}

static dc_mirror *mirror_with(dc_root root, unsigned flags)
{
    dc_options options{};
    options.flags = flags;
    return mirror_of(root, &options);
}

/* ---- Copies ---- */

static const struct {
    const char *label, *debug;
    unsigned flags;
} modes[] = {{"plain", "", 0},
             {"general", "general", 0},
             {"pipeline", "chunk=256", DC_PIPELINE},
             {"checked", "", DC_CHECK},
             {"pinned", "", DC_PIN}};

TEST_EACH(mirror_has_all_and_leaves_the_host_whole, modes)
{
    add_debug_words(modes[_i].debug);
    Shelf s, expected;
    fill(s);
    fill(expected);
    dc_mirror *mirror = mirror_with(dc::root(s), modes[_i].flags);
    assert_copy(on_device<Shelf>(mirror), s);
    ck_assert_uint_eq(PEEK(*word_of(mirror, s.items[0].values, 2)),
                      PEEK(*word_of(mirror, s.items[0].values, 1)));
    ASSERT_DEVICE_ZEROS(twin(mirror, &s.handle.number), 4);
    ASSERT_DEVICE_ZEROS(word_of(mirror, s.items[0].weight, 1), 1);

    set(twin(mirror, &s.items[0].values[1]), expected.items[0].values[1] = -1);
    set(twin(mirror, &s.items[0].name[0]), expected.items[0].name[0] = 'S');
    set(twin(mirror, &s.names[1][0]), expected.names[1][0] = 'A');
    set(twin(mirror, &s.after), expected.after = 12);
    set(twin(mirror, &s.bag.used), 3);
    set(twin(mirror, &s.handle.number), 1);
    set(twin(mirror, &s.handles.all[2].number), 1);
    ASSERT_OK(dc_to_host(mirror));
    ck_assert(s.items[0].values == expected.items[0].values && s.items[0].values.capacity() == 100);
    ck_assert(s.items[0].name == "Short" && s.names == expected.names && s.empty.capacity() == 8);
    ck_assert(s.after == 12 && s.bag.used == 3 && s.items[0].weight.use_count() == 2);
    ck_assert(s.handle.number == 7 && s.handles.all[2].number == 7);

    s.step = s.rows[0][0] = 5;
    ASSERT_OK(dc_update_device(mirror));
    assert_copy(on_device<Shelf>(mirror), s);
    ASSERT_DEVICE_ZEROS(twin(mirror, &s.handle.number), 4);
    release_now(mirror);
}

/* Enough to fill whole tiles with vectors, some of which start in one tile and end in the next. */
TEST_EACH(many_rows_go_there_and_back, modes)
{
    add_debug_words(modes[_i].debug);
    Shelf s;
    fill(s);
    s.rows.resize(4000);
    for (size_t i = 3; i < s.rows.size(); i++)
        s.rows[i] = ints(i % 13 ? 1 + i % 9 : 0, int(i));
    s.rows[3000].clear();
    dc_mirror *mirror = mirror_with(dc::root(s), modes[_i].flags);
    const std::vector<uintptr_t> words = [&] {
        std::vector<uintptr_t> all(3 * s.rows.size());
        peek(all.data(), twin(mirror, s.rows.data()), all.size() * sizeof all[0]);
        return all;
    }();
    for (size_t i = 0; i < s.rows.size(); i++) {
        const uintptr_t data = s.rows[i].empty() ? 0 : uintptr_t(twin(mirror, s.rows[i].data()));
        const uintptr_t end = data + s.rows[i].size() * sizeof(int);
        if (words[3 * i] != data || words[3 * i + 1] != end || words[3 * i + 2] != end)
            ck_abort_msg("row %zu is wrong", i);
    }
    assert_copy(on_device<Shelf>(mirror), s);
    set(twin(mirror, s.rows[2000].data()), -1);
    ASSERT_OK(dc_to_host(mirror));
    ck_assert_int_eq(s.rows[2000][0], -1);

    s.rows[2005].pop_back();
    ASSERT_FAILS(dc_to_host(mirror), DC_ERR_SHAPE, "Shelf.rows[2005]:");
    s.rows[2005].push_back(0);
    set(word_of(mirror, s.rows[2500], 2), uintptr_t(0));
    ASSERT_FAILS(dc_to_host(mirror), DC_ERR_SHAPE, "Shelf.rows[2500]:");
}

TEST_EACH(graphs_and_images_have_all, modes)
{
    add_debug_words(modes[_i].debug);
    dc_options options{};
    options.flags = modes[_i].flags & DC_CHECK;
    Shelf s;
    fill(s);
    dc_graph *graph;
    ASSERT_OK(dc_clone(dc::root(s), &options, &graph));
    assert_copy(*static_cast<Shelf *>(keep_graph(graph)), s);
    void *image;
    size_t bytes;
    ASSERT_OK(dc_serialize(dc::root(s), &options, &image, &bytes));
    defer(free, image);
    ASSERT_OK(dc_deserialize(image, bytes, dc::type<Shelf>(), &options, &graph));
    assert_copy(*static_cast<Shelf *>(keep_graph(graph)), s);
    dc_mirror *mirror;
    ASSERT_OK(dc_deserialize_to_device(image, bytes, dc::type<Shelf>(), &options, &mirror));
    assert_copy(on_device<Shelf>(keep_mirror(mirror)), s);
}

HOST_TEST(converts_an_image)
{
    Crate crate{"short", {1, 2}, {}, {{std::string(40, 'x'), {}, std::vector<int>{3}, {}}, {}}};
    crate.values.reserve(10);
    void *image;
    size_t bytes;
    ASSERT_OK(dc_serialize(dc::root(crate), nullptr, &image, &bytes));
    dc_options options = {};
    options.flags = DC_CONVERT;
    dc_graph *graph;
    ASSERT_OK(dc_deserialize(defer(free, image), bytes, dc::type<LaterCrate>(), &options, &graph));
    const auto &later = *static_cast<LaterCrate *>(keep_graph(graph));
    ck_assert(later.label == "short" && !later.extra && later.added.empty());
    ck_assert(later.weights == std::vector<double>({1, 2}) && later.weights.capacity() == 2);
    ck_assert(later.inner.size() == 2 && later.inner[0].label == crate.inner[0].label);
    ck_assert(later.inner[0].extra == std::vector<long>{3} && later.inner[0].weights.empty());
}

static dc_status narrow(Readings &readings)
{
    void *image;
    size_t bytes;
    ASSERT_OK(dc_serialize(dc::root(readings), nullptr, &image, &bytes));
    dc_options options = {};
    options.flags = DC_CONVERT;
    dc_graph *graph;
    const dc_status status =
        dc_deserialize(defer(free, image), bytes, dc::type<NarrowReadings>(), &options, &graph);
    dc_graph_free(graph);
    return status;
}

HOST_TEST(conversion_names_the_container_whose_value_does_not_fit)
{
    Readings readings{{1}, {1}, 0.1};
    ASSERT_FAILS(narrow(readings), DC_ERR_SCHEMA, "NarrowReadings.least was f64");
    readings.least.reset();
    ASSERT_OK(narrow(readings));
    readings.second[0] = 0.1;
    ASSERT_FAILS(narrow(readings), DC_ERR_SCHEMA, "NarrowReadings.second was f64");
}

/* Some of the vectors lie across the edges of tiles. */
TEST_EACH(many_rows, modes)
{
    add_debug_words(modes[_i].debug);
    Rows rows(5000);
    for (size_t i = 0; i < rows.size(); i++) {
        rows[i].reserve(i % 9);
        rows[i].resize(i % 7, int(i));
    }
    dc_mirror *mirror = mirror_with(dc::root(rows), modes[_i].flags);
    const Rows &copy = on_device<Rows>(mirror);
    ck_assert(copy == rows);
    for (const auto &row : copy)
        ck_assert(row.capacity() == row.size());
    set(twin(mirror, &rows[4999][0]), -1);
    ASSERT_OK(dc_to_host(mirror));
    ck_assert_int_eq(rows[4999][0], -1);
    rows[4001].pop_back();
    ASSERT_FAILS(dc_to_host(mirror), DC_ERR_SHAPE, "[4001]: ");
    release_now(mirror);
}

TEST(member_that_is_left_behind_may_be_all_that_there_is)
{
    std::vector<Tiny> all(3);
    dc_mirror *mirror = mirror_of(dc::root(all.data(), 3), nullptr);
    ASSERT_DEVICE_ZEROS(twin(mirror, all.data()), 3);
    poke_ints(&twin(mirror, all.data())->handle.number, 3, 1);
    ASSERT_OK(dc_to_host(mirror));
    ASSERT_OK(dc_to_host_range(mirror, &all[1], sizeof(Tiny)));
    ASSERT_OK(dc_fetch(mirror, DC_PART(all[2])));
    ck_assert(all[0].handle.number == 7 && all[1].handle.number == 7 && all[2].handle.number == 7);
    ASSERT_OK(dc_send(mirror, DC_SLICE(&all[1], 2)));
    ASSERT_DEVICE_ZEROS(twin(mirror, &all[1]), 2);
    ASSERT_OK(dc_update_device(mirror));
    ASSERT_DEVICE_ZEROS(twin(mirror, all.data()), 3);
}

static void assert_dumped(dc_root root, dc_dump_format format,
                          std::initializer_list<const char *> parts)
{
    char *text;
    size_t bytes;
    FILE *out = open_memstream(&text, &bytes);
    ASSERT_OK(dc_dump(root, nullptr, format, out));
    ck_assert_int_eq(fclose(out), 0);
    defer(free, text);
    for (const char *part : parts)
        ck_assert_msg(strstr(text, part), "no \"%s\" in %.2000s", part, text);
    ck_assert_msg(!strstr(text, ".data"), "%.2000s", text);
}

HOST_TEST(dump_calls_containers_by_their_members)
{
    Shelf s;
    fill(s);
    /* The last three lines are all of vectors of int. */
    assert_dumped(dc::root(s), DC_DUMP_TEXT,
                  {"  72          1          0  both       Shelf.rows\n",
                   "1208          2          1  both       Shelf.rows[]\n",
                   "  32          2          0  both       Item.values\n",
                   "   8          1          0  both       Shelf.maybe\n"});
    assert_dumped(dc::root(s), DC_DUMP_DOT, {"\"maybe\"", "\"[1].values\"", "\"[2]\""});
}

TEST(std_array_is_named_as_the_source_indexes_it)
{
    Shelf s;
    fill(s);
    dc_mirror *mirror = mirror_of(dc::root(s), nullptr);
    s.names[1].assign(100, 'x');
    ASSERT_FAILS(dc_to_host(mirror), DC_ERR_SHAPE, "Shelf.names[1]:");
    assert_dumped(dc::root(s), DC_DUMP_TEXT, {" Shelf.names[]\n"});
}

HOST_TEST(malloc_flags_refuse_a_destructor_unless_it_is_left_behind)
{
    dc_options options = {};
    options.flags = DC_MALLOC_EXTENTS;
    dc_graph *graph;
    Bag bag;
    Crate crate;
    ASSERT_FAILS(dc_clone(dc::root(bag), &options, &graph), DC_ERR_ARGUMENT,
                 "Bag has a destructor");
    ASSERT_FAILS(dc_clone(dc::root(crate), &options, &graph), DC_ERR_ARGUMENT, "Crate.label");
    std::vector<Tiny> all(3);
    ASSERT_OK(dc_clone(dc::root(all.data(), 3), &options, &graph));
    const Tiny *copy = static_cast<Tiny *>(defer(free, keep_graph(graph)));
    ck_assert(copy[0].handle.number == 0 && copy[2].handle.number == 0);
}

/* ---- What neither side may change ---- */

enum Way { WHOLE, ASYNC, RANGE, PART };
static const struct {
    const char *label;
    Way way;
    unsigned flags;
} ways[] = {{"whole", WHOLE, 0}, {"async", ASYNC, 0}, {"pinned", WHOLE, DC_PIN},
            {"range", RANGE, 0}, {"part", PART, 0},   {"pinned part", PART, DC_PIN}};

template <class T> static dc_status bring_back(dc_mirror *mirror, Way way, T &object)
{
    if (way == RANGE)
        return dc_to_host_range(mirror, &object, sizeof object);
    if (way == PART)
        return dc_fetch(mirror, DC_PART(object));
    dc_status status = way == WHOLE ? dc_to_host(mirror) : dc_to_host_async(mirror);
    return status ? status : dc_wait(mirror);
}

/* A kernel adds to a word of the object. The way back is refused until it takes that back. */
template <class T>
static void assert_locked(dc_mirror *mirror, Way way, T &object, size_t word, long change,
                          const char *name)
{
    uintptr_t *device = word_of(mirror, object, word);
    const uintptr_t value = PEEK(*device);
    char before[sizeof object];
    memcpy(before, static_cast<void *>(&object), sizeof before);
    set(device, value + change);
    ASSERT_FAILS(bring_back(mirror, way, object), DC_ERR_SHAPE, name);
    ck_assert_ptr_nonnull(strstr(dc_last_error(), "a kernel has changed"));
    ck_assert_mem_eq(before, &object, sizeof before);
    set(device, value);
    ASSERT_OK(bring_back(mirror, way, object));
}

TEST_EACH(kernel_may_change_no_container, ways)
{
    Shelf s;
    fill(s);
    dc_mirror *mirror = mirror_with(dc::root(s), ways[_i].flags);
    const Way way = ways[_i].way;
    assert_locked(mirror, way, s.rows[2], 0, 4, "Shelf.rows[2]:");
    assert_locked(mirror, way, s.rows[2], 1, -4, "Shelf.rows[2]:");
    assert_locked(mirror, way, s.rows[2], 2, -4, "Shelf.rows[2]:");
    assert_locked(mirror, way, s.empty, 1, 4, "Shelf.empty:");
    assert_locked(mirror, way, s.items[0].name, 1, -1, "Shelf.items[0].name:");
    assert_locked(mirror, way, s.names[1], 1, -1, "Shelf.names");
    assert_locked(mirror, way, s.names[1], 2, 100, "Shelf.names");
    assert_locked(mirror, way, s.window, 1, -1, "Shelf.window:");
    assert_locked(mirror, way, s.maybe, 3, -1, "Shelf.maybe:");
    assert_locked(mirror, way, s.maybe_not, 3, 1, "Shelf.maybe_not:");
    assert_locked(mirror, way, s.tree->low, 0, -long(PEEK(*word_of(mirror, s.tree->low, 0))),
                  "Shelf.tree.low:");
    assert_locked(mirror, way, s.items[2].weight, 0, long(twin(mirror, s.items[0].weight.get())),
                  "Shelf.items[2].weight:");
    assert_locked(mirror, way, s.bag, 0, 4, "Shelf.bag.items:");
    release_now(mirror);
}

TEST_EACH(kernel_may_change_what_nothing_owns, ways)
{
    Shelf s;
    fill(s);
    dc_mirror *mirror = mirror_with(dc::root(s), ways[_i].flags);
    set(twin(mirror, &s.cursor), twin(mirror, &s.rows[0][1]));
    set(word_of(mirror, s.window, 0), uintptr_t(twin(mirror, &s.rows[2][0])));
    ASSERT_OK(bring_back(mirror, ways[_i].way, s));
    ck_assert(s.cursor == &s.rows[0][1] && s.window.data() == s.rows[2].data());
    release_now(mirror);
}

TEST_EACH(host_may_change_no_container_before_the_way_back, ways)
{
    static const struct {
        const char *name;
        void (*change)(Shelf &);
    } changes[] = {
        {"Shelf.items:", [](Shelf &s) { s.items.reserve(5000); }},
        {"Shelf.items:", [](Shelf &s) { s.items.pop_back(); }},
        {"Shelf.items:", [](Shelf &s) { s.items = std::vector<Item>(); }},
        {"Shelf.empty:", [](Shelf &s) { s.empty.push_back(1); }},
        {"Shelf.names", [](Shelf &s) { s.names[0] += "!"; }},
        {"Shelf.names", [](Shelf &s) { s.names[1].reserve(500); }},
        {"Shelf.window:", [](Shelf &s) { s.window = s.window.first(1); }},
        {"Shelf.maybe:", [](Shelf &s) { s.maybe.reset(); }},
        {"Shelf.maybe_not:", [](Shelf &s) { s.maybe_not.emplace(); }},
        {"Shelf.tree:", [](Shelf &s) { s.tree.reset(); }},
    };
    for (const auto &[name, change] : changes) {
        Shelf s;
        fill(s);
        /* On a GPU, what is pinned must stay allocated. */
        dc_mirror *mirror = mirror_with(dc::root(s), on_gpu() ? 0 : ways[_i].flags);
        set(twin(mirror, &s.step), 1);
        change(s);
        ASSERT_FAILS(bring_back(mirror, ways[_i].way, s), DC_ERR_SHAPE, name);
        ck_assert_int_eq(s.step, 0);
        release_now(mirror);
    }
}

TEST_EACH(host_may_not_resize_an_owned_array_before_the_way_back, ways)
{
    /* It starts as NULL, as empty but allocated, and as longer than it ends. */
    for (int rows : {-1, 0, 3}) {
        Matrix m;
        if (rows >= 0)
            m = {rows, 2, std::make_unique<float[]>(6)};
        dc_mirror *mirror = mirror_with(dc::root(m), ways[_i].flags);
        ASSERT_OK(bring_back(mirror, ways[_i].way, m));
        m.rows = m.columns = 2;
        if (!m.cells)
            m.cells = std::make_unique<float[]>(4);
        ASSERT_FAILS(bring_back(mirror, ways[_i].way, m), DC_ERR_SHAPE, "Matrix.cells:");
        ck_assert_int_eq(m.rows, 2);
        release_now(mirror);
    }
}

TEST_EACH(kernel_may_not_change_pointers_in_an_owner_s_vector, ways)
{
    Herd herd{{new int(1), new int(2)}};
    dc_mirror *mirror = mirror_with(dc::root(herd), ways[_i].flags);
    set(twin(mirror, &herd.animals[0]), twin(mirror, herd.animals[1]));
    ASSERT_FAILS(ways[_i].way == RANGE ? bring_back(mirror, RANGE, herd.animals[0])
                                       : bring_back(mirror, ways[_i].way, herd),
                 DC_ERR_SHAPE, "Herd.animals[0]:");
    ck_assert_int_eq(*herd.animals[0], 1);
    release_now(mirror);
}

/* ---- Loops ---- */

TEST(sends_follow_containers_that_change)
{
    Shelf s;
    fill(s);
    dc_mirror *mirror = mirror_of(dc::root(s), nullptr);
    for (int step = 0; step < 12; step++) {
        s.items.push_back(
            {std::string(3 * size_t(step), 'x'), ints(size_t(1) << (step + 5), step), nullptr});
        s.items[0].values.push_back(step);
        s.empty.resize(step % 3, step);
        s.names[0] = step % 2 ? long_name : "brief";
        s.maybe_not = step % 2 ? std::optional(ints(3, step)) : std::nullopt;
        const dc_part parts[] = {DC_PART(s.items), DC_PART(s.empty), DC_PART(s.names),
                                 DC_PART(s.maybe_not)};
        ASSERT_OK(step % 4 == 3 ? dc_update_device(mirror) : dc_send(mirror, DC_PARTS(parts, 4)));
        assert_copy(on_device<Shelf>(mirror), s);
        set(twin(mirror, &s.items.back().values[3]), -step);
        ASSERT_OK(step % 2 ? dc_to_host(mirror) : dc_fetch(mirror, DC_PART(s.items)));
        ck_assert_int_eq(s.items.back().values[3], -step);
    }
    ck_assert_uint_gt(dc_get_stats(mirror).layouts, 1);
}

TEST(range_sends_a_vector_that_has_shrunk_but_not_one_that_has_grown)
{
    Shelf s;
    fill(s);
    dc_mirror *mirror = mirror_of(dc::root(s), nullptr);
    std::vector<int> &values = s.items[0].values;
    values.pop_back();
    ASSERT_OK(dc_update_device_range(mirror, &values, sizeof(std::vector<int>)));
    assert_copy(on_device<Shelf>(mirror), s);
    ASSERT_OK(dc_to_host(mirror));
    values.resize(50);
    ASSERT_FAILS(dc_update_device_range(mirror, &values, sizeof(std::vector<int>)), DC_ERR_SHAPE,
                 "Shelf.items[0].values:");
}

TEST(every_member_of_the_elements)
{
    Shelf s;
    fill(s);
    dc_mirror *mirror = mirror_of(dc::root(s), nullptr);
    s.items[2].values = ints(9, 0);
    s.items[0].values.clear();
    ASSERT_OK(dc_send(mirror, DC_EVERY(Item, values)));
    assert_copy(on_device<Shelf>(mirror), s);
}

TEST(fixed_shape_refuses_a_send_of_another_size)
{
    Shelf s;
    fill(s);
    dc_mirror *mirror = mirror_with(dc::root(s), DC_FIXED_SHAPE);
    ASSERT_OK(dc_send(mirror, DC_PART(s.items)));
    s.items[0].values.push_back(1);
    ASSERT_FAILS(dc_send(mirror, DC_PART(s.items)), DC_ERR_SHAPE, "Shelf.items[0].values:");
}

TEST(directions_and_residence)
{
    Item item{"item", ints(4, 0), nullptr};
    int numbers[] = {1, 2};
    Loop loop{ints(4, 0), ints(4, 10), ints(4, 20), ints(1, 0), &item, {&numbers[0], &numbers[1]}};
    dc_mirror *mirror = mirror_of(dc::root(loop), nullptr);
    ASSERT_DEVICE_ZEROS(twin(mirror, loop.output.data()), 4);
    for (auto *vector : {&loop.input, &loop.output, &loop.state, &item.values})
        poke_ints(twin(mirror, vector->data()), 4, 50);
    set(twin(mirror, &loop.links[0]), twin(mirror, &numbers[1]));
    ASSERT_OK(dc_to_host(mirror));
    ck_assert(loop.input == ints(4, 0) && loop.output == ints(4, 50) && loop.state == ints(4, 50));
    ck_assert(item.values == ints(4, 50) && loop.links[0] == &numbers[1]);

    poke_ints(twin(mirror, loop.state.data()), 4, 70);
    loop.inbox = ints(200000, 0);
    ASSERT_OK(dc_update_device(mirror));
    ck_assert(on_device<Loop>(mirror).state == ints(4, 70));
    loop.state.pop_back();
    ASSERT_FAILS(dc_update_device(mirror), DC_ERR_SHAPE, "Loop.state:");
    ASSERT_OK(dc_send(mirror, DC_PART(loop.state)));
    ck_assert(on_device<Loop>(mirror).state == ints(3, 50));

    /* The item is const and stays, but its elements would come back. */
    item.values = ints(100, 0);
    ASSERT_FAILS(dc_to_host(mirror), DC_ERR_SHAPE, "Loop.item.values:");
}

/* The size of a vector on the device, which also has that capacity. */
static size_t size_on_device(dc_mirror *mirror, const std::vector<int> &host)
{
    ck_assert_uint_eq(PEEK(*word_of(mirror, host, 2)), PEEK(*word_of(mirror, host, 1)));
    return (PEEK(*word_of(mirror, host, 1)) - PEEK(*word_of(mirror, host, 0))) / sizeof(int);
}

TEST(scratch_vector_has_the_size_of_the_hosts)
{
    Workshop shop{ints(4, 1), ints(1, 0)};
    dc_mirror *mirror = mirror_of(dc::root(shop), nullptr);
    const auto work = [&] { return reinterpret_cast<int *>(PEEK(*word_of(mirror, shop.work, 0))); };
    ck_assert_uint_eq(size_on_device(mirror, shop.work), 4);
    ASSERT_DEVICE_ZEROS(work(), 4);
    poke_ints(work(), 4, 50);
    ASSERT_OK(dc_to_host(mirror));
    ASSERT_OK(dc_update_device(mirror));
    ck_assert(shop.work == ints(4, 1) && dc_get_stats(mirror).layouts == 1);
    shop.inbox = ints(200000, 0);
    ASSERT_OK(dc_send(mirror, DC_PART(shop)));
    ASSERT_DEVICE_INTS(work(), 4, 50);
    ck_assert_uint_eq(size_on_device(mirror, shop.work), 4);
    for (size_t size : {9, 0, 300000, 2}) {
        shop.work.resize(size);
        ASSERT_OK(size == 2 ? dc_update_device(mirror) : dc_send(mirror, DC_PART(shop.work)));
        ck_assert_uint_eq(size_on_device(mirror, shop.work), size);
        ASSERT_OK(dc_fetch(mirror, DC_PART(shop)));
    }
    ck_assert(on_device<Workshop>(mirror).work.empty());
}

/* ---- A random life ---- */

static Crate &any_crate(Crate &top, std::mt19937 &random)
{
    return top.inner.empty() || random() % 3 == 0
               ? top
               : any_crate(top.inner[random() % top.inner.size()], random);
}

/* Changes one container, and gives the part that names it. */
static dc_part change(Crate &crate, std::mt19937 &random)
{
    const size_t size = random() % 50 == 0 ? 70000 : random() % 24;
    switch (random() % 9) {
    case 0:
        crate.label.assign(size, 'a');
        return DC_PART(crate.label);
    case 1:
        crate.values.resize(size, int(size));
        return DC_PART(crate.values);
    case 2:
        crate.values = ints(size, 0);
        return DC_PART(crate.values);
    case 3:
        crate.extra = size % 3 ? std::optional(ints(size / 4, 0)) : std::nullopt;
        return DC_PART(crate.extra);
    case 4:
        std::swap(crate.values, crate.extra ? *crate.extra : crate.extra.emplace());
        return DC_PART(crate);
    case 5:
        crate.inner.resize(size % 4);
        return DC_PART(crate.inner);
    case 6:
        if (!crate.inner.empty())
            crate.inner.erase(crate.inner.begin());
        crate.inner.shrink_to_fit();
        return DC_PART(crate.inner);
    default:
        crate.inner.push_back({"new", ints(size, 1), std::nullopt, {}});
        return DC_PART(crate.inner);
    }
}

static void live(unsigned seed)
{
    std::mt19937 random(seed);
    Crate top;
    dc_mirror *mirror = mirror_of(dc::root(top), nullptr);
    for (int step = 0; step < 60; step++) {
        const dc_part part = change(any_crate(top, random), random);
        const dc_status sent = random() % 6 ? dc_send(mirror, part) : dc_update_device(mirror);
        ck_assert_msg(!sent, "seed %u, step %d: %s", seed, step, dc_last_error());
        Crate &crate = any_crate(top, random);
        if (!crate.values.empty())
            set(twin(mirror, &crate.values.back()), -step);
        const unsigned way = random() % 4;
        const dc_status back =
            way ? dc_fetch(mirror, way == 1 ? DC_PART(crate.values) : DC_PART(crate))
                : dc_to_host(mirror);
        ck_assert_msg(!back, "seed %u, step %d: %s", seed, step, dc_last_error());
        dc_graph *graph;
        ASSERT_OK(dc_from_device(dc::root(*static_cast<Crate *>(dc_device_ptr(mirror))), nullptr,
                                 &graph));
        ck_assert_msg(*static_cast<Crate *>(dc_graph_root(graph)) == top &&
                          (crate.values.empty() || crate.values.back() == -step),
                      "seed %u, step %d: the two sides differ", seed, step);
        dc_graph_free(graph);
    }
    release_now(mirror);
}

/* $CONTAINER_LIVES asks for more. */
TEST(both_sides_agree_throughout_a_random_life)
{
    const char *lives = getenv("CONTAINER_LIVES");
    for (unsigned seed = 0; seed < (lives ? strtoul(lives, nullptr, 10) : 6); seed++)
        live(seed);
}
