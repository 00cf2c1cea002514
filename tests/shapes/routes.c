#include "routes.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    PAGE = 4096,
    SHIFT_MARGIN = 256, /* how far outside the arena a DC_SECTION pointer may lie */
    SCRIBBLE_BYTES = 8192,
    LARGE_ARENA = 1 << 20
};

const transfer_mode transfer_modes[2] = {{"default", {.flags = 0}},
                                         {"pipeline", {.flags = DC_PIPELINE}}};

static void use_small_chunks(void)
{
    const char *words = getenv("DEEPCOPY_DEBUG");
    if (!words || !strstr(words, "chunk="))
        add_debug_words("chunk=256");
}

const dc_options *mode_options(size_t mode)
{
    if (transfer_modes[mode].options.flags & DC_PIPELINE)
        use_small_chunks();
    return &transfer_modes[mode].options;
}

/* Moves each pointer into the arena, aligned or not, to the same place in `snapshot`. */
static void rebase(char *snapshot, pool_range arena)
{
    uintptr_t lowest = (uintptr_t)arena.first - SHIFT_MARGIN;
    /* The top 16 bits may be a tag. In a large arena, 48 bits alone would match by chance. */
    const uintptr_t address_bits = arena.bytes <= PAGE ? UINT64_MAX >> 16 : UINT64_MAX;
    for (size_t i = 0; i + sizeof(uintptr_t) <= arena.bytes; i++) {
        uintptr_t word;
        memcpy(&word, snapshot + i, sizeof word);
        if ((word & address_bits) - lowest > arena.bytes + 2 * SHIFT_MARGIN)
            continue;
        word += (uintptr_t)snapshot - (uintptr_t)arena.first;
        memcpy(snapshot + i, &word, sizeof word);
        i += sizeof word - 1;
    }
}

/* The root, in a snapshot of the arena. A pointer that leads elsewhere leads to freed memory. */
static void *view(dc_mirror *mirror, pool_range arena)
{
    char *root = dc_device_ptr(mirror);
    ck_assert(root >= arena.first && root < arena.first + arena.bytes);
    if (!on_gpu() && arena.bytes > LARGE_ARENA)
        return root;
    char *pages = defer(free, aligned_alloc(PAGE, (arena.bytes / PAGE + 3) * PAGE));
    char *snapshot = pages + PAGE + (uintptr_t)arena.first % PAGE;
    peek(snapshot, arena.first, arena.bytes);
    rebase(snapshot, arena);
    release_now(mirror);
    return snapshot + (root - arena.first);
}

typedef struct {
    dc_mirror *mirror;
    size_t budget;
} scribbler;

static void scribble_on_copy(char *first, size_t bytes, void *state)
{
    scribbler *pen = state;
    if (bytes > pen->budget)
        return;
    pen->budget -= bytes;
    for (size_t i = 0, run; i < bytes; i += run) {
        char *device = dc_device_address(pen->mirror, first + i);
        for (run = 1; device && i + run < bytes; run++)
            if (dc_device_address(pen->mirror, first + i + run) != device + run)
                break;
        if (device)
            device_fill(device, 0xEE, run);
    }
}

static void *through_mirror(dc_root root, dc_options options, bool update)
{
    test_pool *pool = new_pool();
    options.allocator = &pool->allocator;
    dc_mirror *mirror = mirror_of(root, &options);
    if (update) {
        source_each(scribble_on_copy, &(scribbler){mirror, SCRIBBLE_BYTES});
        ASSERT_OK(dc_update_device(mirror));
    }
    source_protect(false);
    ASSERT_OK(dc_to_host(mirror));
    ck_assert_int_eq(pool->allocations, 1);
    return view(mirror, pool->latest);
}

static void *to_device(dc_root root, dc_options options)
{
    return through_mirror(root, options, false);
}

static void *by_update(dc_root root, dc_options options)
{
    return through_mirror(root, options, true);
}

typedef dc_status graph_maker(dc_root, const dc_options *, dc_graph **);

static void *through_graph(graph_maker *make, dc_root root, const dc_options *options)
{
    dc_graph *graph = NULL;
    ASSERT_OK(make(root, options, &graph));
    ck_assert_uint_eq(dc_graph_count(graph), root.count);
    return keep_graph(graph);
}

static void *by_clone(dc_root root, dc_options options)
{
    return through_graph(dc_clone, root, &options);
}

/* On the host backend, any memory is device memory. */
static void *from_memory(dc_root root, dc_options options)
{
    return through_graph(dc_from_device, root, &options);
}

static void *from_mirror(dc_root root, dc_options options)
{
    dc_mirror *mirror = mirror_of(root, &options);
    root.first = dc_device_ptr(mirror);
    void *copy = through_graph(dc_from_device, root, &options);
    release_now(mirror);
    return copy;
}

static void *serialize(dc_root root, const dc_options *options, size_t *bytes)
{
    void *image;
    ASSERT_OK(dc_serialize(root, options, &image, bytes));
    return defer(free, image);
}

static void *by_image(dc_root root, dc_options options)
{
    size_t bytes;
    void *image = serialize(root, &options, &bytes);
    dc_graph *graph;
    ASSERT_OK(dc_deserialize(image, bytes, root.type, &options, &graph));
    release_now(image);
    return keep_graph(graph);
}

/* Through a file in memory, which spares each case dc_save's wait for the disk. */
static void *by_loading(dc_root root, dc_options options)
{
    size_t bytes;
    void *image = serialize(root, &options, &bytes);
    int file = memfd_create("image", 0);
    ck_assert_int_eq(write(file, image, bytes), bytes);
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    test_pool *pool = new_pool();
    options.allocator = &pool->allocator;
    dc_mirror *mirror;
    ASSERT_OK(dc_load_to_device(path, root.type, &options, &mirror));
    close(file);
    return view(keep_mirror(mirror), pool->latest);
}

/* A source that lies against guard pages is also read-only while it is copied. */
static const struct {
    const char *label;
    void *(*copy)(dc_root root, dc_options options);
    unsigned flags;
    source_place place;
    test_backends backends;
} route_table[ROUTE_COUNT] = {
    [ROUTE_DEVICE] = {"device", to_device, 0, SOURCE_BEFORE_GUARD, ON_BOTH},
    [ROUTE_PIPELINE] = {"pipeline", to_device, DC_PIPELINE, SOURCE_AFTER_GUARD, ON_BOTH},
    [ROUTE_CHECKED] = {"checked", to_device, DC_CHECK, SOURCE_IN_HEAP, ON_BOTH},
    [ROUTE_GENERAL] = {"general", to_device, 0, SOURCE_BEFORE_GUARD, ON_HOST},
    [ROUTE_UPDATE] = {"update", by_update, 0, SOURCE_AFTER_GUARD, ON_BOTH},
    [ROUTE_FIXED_SHAPE] = {"fixed_shape", by_update, DC_FIXED_SHAPE, SOURCE_IN_HEAP, ON_BOTH},
    [ROUTE_PINNED] = {"pinned", by_update, DC_PIN, SOURCE_IN_HEAP, ON_BOTH},
    [ROUTE_CLONE] = {"clone", by_clone, 0, SOURCE_BEFORE_GUARD, ON_BOTH},
    [ROUTE_FROM_MIRROR] = {"from_mirror", from_mirror, 0, SOURCE_IN_HEAP, ON_BOTH},
    [ROUTE_FROM_MEMORY] = {"from_memory", from_memory, 0, SOURCE_BEFORE_GUARD, ON_HOST},
    [ROUTE_IMAGE] = {"image", by_image, 0, SOURCE_BEFORE_GUARD, ON_HOST},
    [ROUTE_LOADED] = {"loaded", by_loading, 0, SOURCE_IN_HEAP, ON_BOTH},
};

static route_id route;

void add_routes(const TTest *test, unsigned routes)
{
    for (int id = 0; id < ROUTE_COUNT; id++)
        if (routes & 1u << id)
            test_add(test, route_table[id].label, id, route_table[id].backends);
}

void begin_route(route_id id)
{
    route = id;
    if (id == ROUTE_PIPELINE)
        use_small_chunks();
    if (id == ROUTE_GENERAL)
        add_debug_words("general");
    source_place_next(route_table[id].place);
}

route_id current_route(void)
{
    return route;
}

void *copy_of(dc_root root, const dc_options *options)
{
    dc_options chosen = options ? *options : (dc_options){0};
    chosen.flags |= route_table[route].flags;
    uint64_t digest = source_digest();
    source_protect(true);
    void *copy = route_table[route].copy(root, chosen);
    ck_assert_msg(source_digest() == digest, "the source changed");
    source_destroy();
    return copy;
}

static dc_status to_device_as_one_of_many(dc_root root, const dc_options *options,
                                          dc_mirror **mirror)
{
    return dc_to_device_many(&root, 1, options, mirror);
}

void assert_refused(dc_root root, const dc_options *options, dc_status status, const char *text)
{
    dc_status (*const mirror_makers[])(dc_root, const dc_options *, dc_mirror **) = {
        dc_to_device, dc_to_device_async, to_device_as_one_of_many};
    graph_maker *const graph_makers[] = {dc_clone, dc_from_device};
    uint64_t digest = source_digest();

    for (size_t i = 0; i < LENGTH(mirror_makers); i++) {
        dc_mirror *mirror = wild_pointer();
        ASSERT_FAILS(mirror_makers[i](root, options, &mirror), status, text);
        ck_assert_ptr_null(mirror);
    }
    /* The source is device memory on the host backend only. */
    for (size_t i = 0; i < (on_gpu() ? 1 : LENGTH(graph_makers)); i++) {
        dc_graph *graph = wild_pointer();
        ASSERT_FAILS(graph_makers[i](root, options, &graph), status, text);
        ck_assert_ptr_null(graph);
    }
    ck_assert_msg(source_digest() == digest, "a refused copy changed the source");
}
