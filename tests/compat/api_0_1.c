/* A program written for version 0.1 that uses every public name, on the host backend.
 * It is frozen: if it stops building or passing, mend the library, not this file. */
#include "api_0_1.dc.h"

#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition) require(condition, #condition, __LINE__)

static void require(int holds, const char *condition, int line)
{
    if (holds)
        return;
    (void)fprintf(stderr, "line %d: %s (last error: %s)\n", line, condition, dc_last_error());
    exit(EXIT_FAILURE);
}

/* Programs that are already compiled hold these numbers. */
_Static_assert(DC_OK == 0 && DC_ERR_ARGUMENT == 1 && DC_ERR_NO_DEVICE == 2 && DC_ERR_CUDA == 3 &&
                   DC_ERR_MEMORY == 4 && DC_ERR_DATA == 5 && DC_ERR_SHAPE == 6 &&
                   DC_ERR_LIMIT == 7 && DC_ERR_IO == 8 && DC_ERR_FORMAT == 9 &&
                   DC_ERR_SCHEMA == 10 && DC_ERR_MPI == 11,
               "dc_status");
_Static_assert(DC_BACKEND_DEFAULT == 0 && DC_BACKEND_CUDA == 1 && DC_BACKEND_HOST == 2,
               "dc_backend");
_Static_assert(DC_PIPELINE == 1 && DC_FIXED_SHAPE == 2 && DC_CHECK == 4, "flags");
_Static_assert(DC_DUMP_TEXT == 0 && DC_DUMP_DOT == 1, "dc_dump_format");
_Static_assert(sizeof(dc_options) == 112 && offsetof(dc_options, threads) == 40, "dc_options");
_Static_assert(sizeof(dc_stats) == 152 && offsetof(dc_stats, layouts) == 80, "dc_stats");
_Static_assert(sizeof(dc_var) == 48 && offsetof(dc_var, lookup) == 16, "dc_var");
_Static_assert(sizeof(dc_root) == 64 && sizeof(dc_allocator) == 24, "dc_root and dc_allocator");

static void *allocate(void *live, size_t bytes, struct CUstream_st *stream)
{
    (void)stream;
    *(size_t *)live += bytes;
    return aligned_alloc(256, (bytes + 255) / 256 * 256);
}

static void release(void *live, void *memory, size_t bytes, struct CUstream_st *stream)
{
    (void)stream;
    *(size_t *)live -= bytes;
    free(memory);
}

static size_t live_bytes;
static const dc_allocator allocator = {
    .allocate = allocate, .release = release, .state = &live_bytes};
static const Context context = {2};
static const dc_options options = {.backend = DC_BACKEND_HOST,
                                   .flags = DC_CHECK,
                                   .stream = NULL,
                                   .allocator = &allocator,
                                   .context = &context,
                                   .max_bytes = 1 << 20,
                                   .threads = 1};

static int ints[] = {10, 11, 12, -1}, room[] = {20, 21, 22, 23}, results[2];
static Item last = {2, {NULL}, NULL}, first = {1, {&last.link}, NULL};
static Model model = {.n = 2,
                      .kind = 1,
                      .items = &first,
                      .part = {ints},
                      .indexed = {{{{ints}}}},
                      .bytes = ints,
                      .one_based = ints,
                      .name = "model",
                      .terminated = ints,
                      .cursor = ints + 2,
                      .handle = &live_bytes,
                      .payload = ints + 1,
                      .growing = room,
                      .input = ints,
                      .output = results};

static void require_copy(const Model *copy)
{
    REQUIRE(copy != &model && copy->terminated != ints && copy->terminated[3] == -1);
    REQUIRE(((Item *)((char *)copy->items->link.next - offsetof(Item, link)))->value == 2);
    REQUIRE(copy->part.values[1] == 11 && copy->indexed[0][0][0][0][1] == 11);
    REQUIRE(copy->bytes[1] == 11 && copy->one_based[2] == 12 && copy->input[1] == 11);
    REQUIRE(strcmp(copy->name, "model") == 0 && *(int *)copy->payload == 11);
    REQUIRE(copy->cursor == copy->terminated + 2 && copy->handle == &live_bytes);
    REQUIRE(copy->growing[3] == 23 && (uintptr_t)copy->growing % 64 == 0);
}

static void require_graph(dc_graph *graph)
{
    REQUIRE(dc_graph_count(graph) == 1);
    require_copy(dc_graph_root(graph));
    dc_graph_free(graph);
}

static void use_mirrors(void)
{
    dc_mirror *mirror;
    REQUIRE(dc_to_device(DC_ROOT(Model, &model, 1), &options, &mirror) == DC_OK);
    Model *device = dc_device_ptr(mirror), value;
    require_copy(device);
    REQUIRE(dc_device_address(mirror, results) == device->output);
    REQUIRE(dc_host_address(mirror, device->output) == results);
    REQUIRE(dc_device_value(mirror, &value, sizeof value) == DC_OK && value.work == device->work);

    device->output[0] = device->work[1] + 5;
    REQUIRE(dc_to_host(mirror) == DC_OK && results[0] == 5);
    device->output[1] = 6;
    REQUIRE(dc_to_host_range(mirror, &results[1], sizeof(int)) == DC_OK && results[1] == 6);
    room[0] = 7;
    REQUIRE(dc_update_device(mirror) == DC_OK && device->growing[0] == 7);
    room[0] = 8;
    REQUIRE(dc_update_device_range(mirror, room, sizeof(int)) == DC_OK && device->growing[0] == 8);

    dc_stats stats = dc_get_stats(mirror);
    REQUIRE(stats.arena_bytes == live_bytes && stats.payload_bytes && stats.blocks &&
            stats.pointers);
    REQUIRE(stats.device_allocations == 1 && stats.layouts == 1 && stats.kernel_launches <= 3);
    REQUIRE(stats.copies_to_device && stats.copies_to_host && stats.bytes_to_device &&
            stats.bytes_to_host);

    dc_graph *graph;
    REQUIRE(dc_from_device(DC_ROOT(Model, device, 1), &options, &graph) == DC_OK);
    require_graph(graph);
    dc_release(mirror);
}

static void use_streams(void)
{
    dc_options queued = options;
    queued.flags = DC_PIPELINE | DC_FIXED_SHAPE;
    dc_mirror *mirror;
    REQUIRE(dc_to_device_async(DC_ROOT(Model, &model, 1), &queued, &mirror) == DC_OK);
    REQUIRE(dc_update_device_async(mirror) == DC_OK && dc_to_host_async(mirror) == DC_OK);
    REQUIRE(dc_wait(mirror) == DC_OK && results[0] == 0);
    dc_release(mirror);
}

static void use_variables(void)
{
    Pair pair = room, pair_variable = NULL;
    dc_root roots[] = {DC_ROOT_IN(Model, &model, 1), DC_ARRAY(room, 4)};
    Model *model_variable = NULL;
    dc_mirror *mirror;
    REQUIRE(dc_to_device_many(roots, 2, &options, &mirror) == DC_OK);
    dc_var variable = {.address = &model_variable, .bytes = sizeof model_variable, .lookup = DC_OK};
    REQUIRE(dc_bind_pointer(mirror, variable) == DC_OK);
    require_copy(model_variable);
    dc_release(mirror);

    REQUIRE(dc_to_device(DC_ROOT(Pair, &pair, 1), &options, &mirror) == DC_OK);
    REQUIRE(dc_bind_value(mirror, (dc_var){.address = &pair_variable, .bytes = sizeof pair}) ==
            DC_OK);
    variable = (dc_var){.address = pair_variable, .bytes = 2 * sizeof(int)};
    REQUIRE(dc_write(variable, 0, DC_ARRAY(ints, 1), &options) == DC_OK);
    REQUIRE(dc_read(DC_ARRAY(results, 2), variable, 0, &options) == DC_OK);
    REQUIRE(results[0] == 10 && results[1] == 21);
    dc_release(mirror);
}

static void use_images(const char *path)
{
    dc_root root = DC_ROOT(Model, &model, 1);
    const dc_type *type = DC_TYPE(Model);
    dc_graph *graph;
    REQUIRE(dc_clone(root, &options, &graph) == DC_OK);
    require_graph(graph);

    void *image;
    size_t bytes;
    REQUIRE(dc_serialize(root, &options, &image, &bytes) == DC_OK);
    REQUIRE(dc_deserialize(image, bytes, type, &options, &graph) == DC_OK);
    require_graph(graph);
    dc_status status = dc_deserialize(image, bytes - 1, type, &options, &graph);
    REQUIRE(strcmp(dc_status_name(status), "DC_ERR_FORMAT") == 0 && *dc_last_error());
    free(image);

    dc_mirror *mirror;
    REQUIRE(dc_save(root, path, &options) == DC_OK);
    REQUIRE(dc_load(path, type, &options, &graph) == DC_OK);
    require_graph(graph);
    REQUIRE(dc_load_to_device(path, type, &options, &mirror) == DC_OK);
    require_copy(dc_device_ptr(mirror));
    dc_release(mirror);
    REQUIRE(remove(path) == 0);
}

static void use_dump(dc_dump_format format)
{
    FILE *file = tmpfile();
    REQUIRE(file && dc_dump(DC_ROOT(Model, &model, 1), &options, format, file) == DC_OK);
    REQUIRE(ftell(file) > 0 && fclose(file) == 0);
}

/* The argument names a file that the program may make. */
int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    use_mirrors();
    use_streams();
    use_variables();
    use_images(argv[1]);
    use_dump(DC_DUMP_TEXT);
    use_dump(DC_DUMP_DOT);
    dc_trim();
    REQUIRE(live_bytes == 0);
    return EXIT_SUCCESS;
}
