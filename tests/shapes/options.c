/* dc_options, statuses and messages, and calls that are wrong in themselves. */
#include "routes.h"

#include <deepcopy/schema.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

TEST(status_names)
{
    static const char *const names[] = {"DC_OK",         "DC_ERR_ARGUMENT", "DC_ERR_NO_DEVICE",
                                        "DC_ERR_CUDA",   "DC_ERR_MEMORY",   "DC_ERR_DATA",
                                        "DC_ERR_SHAPE",  "DC_ERR_LIMIT",    "DC_ERR_IO",
                                        "DC_ERR_FORMAT", "DC_ERR_SCHEMA",   "DC_ERR_MPI"};
    for (size_t i = 0; i < LENGTH(names); i++)
        ck_assert_str_eq(dc_status_name((dc_status)i), names[i]);
    ck_assert_ptr_nonnull(dc_status_name((dc_status)1000));
}

static void *fail_on_a_net(void *net)
{
    dc_graph *graph;
    bool fresh = strstr(dc_last_error(), "Vector") == NULL;
    bool failed = dc_clone(DC_ROOT(Net, net, 1), NULL, &graph) == DC_ERR_DATA;
    return fresh && failed && strstr(dc_last_error(), "Net.layers") ? net : NULL;
}

TEST(last_error_is_per_thread)
{
    ASSERT_BAD_DATA(Vector, ONE(Vector, -1, LIST(int, 0)), "Vector.values");
    pthread_t thread;
    void *result = NULL;
    ck_assert_int_eq(pthread_create(&thread, NULL, fail_on_a_net, ONE(Net, -1, NEW(Layer, 1))), 0);
    ck_assert_int_eq(pthread_join(thread, &result), 0);
    ck_assert_ptr_nonnull(result);
    ck_assert_ptr_nonnull(strstr(dc_last_error(), "Vector.values"));
}

HOST_TEST(library_never_prints)
{
    FILE *capture = tmpfile();
    ck_assert_ptr_nonnull(capture);
    int out = dup(STDOUT_FILENO), err = dup(STDERR_FILENO);
    dup2(fileno(capture), STDOUT_FILENO);
    dup2(fileno(capture), STDERR_FILENO);
    ASSERT_OK(dc_to_host(mirror_of(DC_ROOT(Job, new_job(3), 1), &(dc_options){.flags = DC_CHECK})));
    ASSERT_BAD_DATA(Vector, ONE(Vector, -1, LIST(int, 0)), "");
    (void)fflush(NULL);
    dup2(out, STDOUT_FILENO);
    dup2(err, STDERR_FILENO);
    ck_assert_int_eq(lseek(fileno(capture), 0, SEEK_END), 0);
    close(out);
    close(err);
    (void)fclose(capture);
}

static dc_status try_backend(const char *variable, dc_backend backend)
{
    set_variable("DEEPCOPY_BACKEND", variable);
    dc_mirror *mirror = wild_pointer();
    dc_status status = dc_to_device(DC_ROOT(Vector, new_vector(2, 0), 1),
                                    &(dc_options){.backend = backend}, &mirror);
    ck_assert((status == DC_OK) == (mirror != NULL));
    dc_release(mirror);
    return status;
}

HOST_TEST(host_backend_is_never_chosen_silently)
{
    set_variable("CUDA_VISIBLE_DEVICES", "");
    ASSERT_FAILS(try_backend(NULL, DC_BACKEND_DEFAULT), DC_ERR_NO_DEVICE, "DEEPCOPY_BACKEND=host");
    ASSERT_FAILS(try_backend("cuda", DC_BACKEND_DEFAULT), DC_ERR_NO_DEVICE, "");
    ASSERT_FAILS(try_backend("host", DC_BACKEND_CUDA), DC_ERR_NO_DEVICE, "");
    ASSERT_OK(try_backend("host", DC_BACKEND_DEFAULT));
    ASSERT_OK(try_backend("cuda", DC_BACKEND_HOST));
}

HOST_TEST(only_clones_do_without_a_device)
{
    set_variable("CUDA_VISIBLE_DEVICES", "");
    set_variable("DEEPCOPY_BACKEND", NULL);
    int value = 0;
    dc_var variable = {.address = &value, .bytes = sizeof value};
    dc_graph *graph;
    ASSERT_FAILS(dc_from_device(DC_ARRAY(&value, 1), NULL, &graph), DC_ERR_NO_DEVICE, "");
    ASSERT_FAILS(dc_read(DC_ARRAY(&value, 1), variable, 0, NULL), DC_ERR_NO_DEVICE, "");
    ASSERT_FAILS(dc_write(variable, 0, DC_ARRAY(&value, 1), NULL), DC_ERR_NO_DEVICE, "");
    ASSERT_OK(dc_clone(DC_ARRAY(&value, 1), NULL, &graph));
    dc_graph_free(graph);
}

TEST(unknown_backends)
{
    ASSERT_FAILS(try_backend("opencl", DC_BACKEND_DEFAULT), DC_ERR_ARGUMENT, "DEEPCOPY_BACKEND");
    ASSERT_FAILS(try_backend("host", (dc_backend)77), DC_ERR_ARGUMENT, "backend");
}

TEST(host_backend_gives_memory_that_the_cpu_can_use)
{
    Matrix *matrix = new_matrix(2, 3);
    dc_mirror *mirror =
        mirror_of(DC_ROOT(Matrix, matrix, 1), &(dc_options){.backend = DC_BACKEND_HOST});
    Matrix *device = dc_device_ptr(mirror);
    assert_matrix(device, 2, 3);
    device->cells[1][2] = 99;
    ck_assert_int_eq(matrix->cells[1][2], 5);
    ASSERT_OK(dc_to_host(mirror));
    ck_assert_int_eq(matrix->cells[1][2], 99);
}

TEST(options_are_copied)
{
    dc_options options = {0};
    dc_mirror *mirror = mirror_of(DC_ROOT(Matrix, new_matrix(2, 3), 1), &options);
    memset(&options, 0x01, sizeof options);
    ASSERT_OK(dc_update_device(mirror));
    ASSERT_OK(dc_to_host(mirror));
}

TEST(options_that_mean_nothing)
{
    dc_root root = DC_ROOT(Vector, new_vector(1, 0), 1);
    assert_refused(root, &(dc_options){.flags = 1u << 20}, DC_ERR_ARGUMENT, "flags");
    assert_refused(root, &(dc_options){.threads = -1}, DC_ERR_ARGUMENT, "threads");
    assert_refused(root, &(dc_options){.reserved[7] = 1}, DC_ERR_ARGUMENT, "reserved");
    assert_refused(root, &(dc_options){.allocator = &(dc_allocator){0}}, DC_ERR_ARGUMENT,
                   "allocator");
}

TEST(allocator_gets_the_stream_and_the_size_back)
{
    test_pool *pool = new_pool();
    dc_options options = {.allocator = &pool->allocator, .stream = new_stream()};
    Matrix *matrix = new_matrix(2, 3);
    dc_mirror *mirror = mirror_of(DC_ROOT(Matrix, matrix, 1), &options);
    ck_assert_int_eq(pool->allocations, 1);
    ck_assert_ptr_eq(pool->stream, options.stream);
    ck_assert_uint_eq(pool->latest.bytes, dc_get_stats(mirror).arena_bytes);

    *matrix = *new_matrix(50, 300);
    ASSERT_OK(dc_update_device(mirror));
    assert_device_matrix(dc_device_ptr(mirror), 50, 300);
    ck_assert_int_eq(pool->allocations, 2);
    ck_assert_uint_eq(dc_get_stats(mirror).device_allocations, 2);
    pool->stream = NULL;
    release_now(mirror);
    ck_assert_int_eq(pool->releases, 2);
    ck_assert_ptr_eq(pool->stream, options.stream);
}

TEST(exhausted_allocator)
{
    test_pool *pool = new_pool();
    pool->exhausted = true;
    dc_mirror *mirror = wild_pointer();
    ASSERT_FAILS(dc_to_device(DC_ROOT(Net, new_net(2, 2), 1),
                              &(dc_options){.allocator = &pool->allocator}, &mirror),
                 DC_ERR_MEMORY, "allocator");
    ck_assert_ptr_null(mirror);
}

static void *allocate_misaligned(void *state, size_t bytes, struct CUstream_st *stream)
{
    (void)stream;
    *(char **)state = device_alloc(bytes + 8);
    return *(char **)state + 8;
}

static void release_misaligned(void *state, void *memory, size_t bytes, struct CUstream_st *stream)
{
    (void)bytes, (void)stream;
    device_free((char *)memory - 8);
    *(char **)state = NULL;
}

TEST(misaligned_allocator)
{
    char *live = NULL;
    dc_options options = {.allocator =
                              &(dc_allocator){allocate_misaligned, release_misaligned, &live}};
    dc_mirror *mirror;
    ASSERT_FAILS(dc_to_device(DC_ROOT(Net, new_net(2, 2), 1), &options, &mirror), DC_ERR_ARGUMENT,
                 "256");
    ck_assert_ptr_null(live);
}

TEST(limit_is_met_before_the_extent_is_read)
{
    Net *net = ONE(Net, 1 << 20, wild_pointer());
    assert_refused(DC_ROOT(Net, net, 1), &(dc_options){.max_bytes = 1 << 20}, DC_ERR_LIMIT,
                   "Net.layers");
    assert_refused(DC_ROOT(Layer, wild_pointer(), 1000), &(dc_options){.max_bytes = 100},
                   DC_ERR_LIMIT, "");
}

TEST(limit_is_on_the_whole_copy)
{
    dc_root root = DC_ROOT(Matrix, new_matrix(100, 256), 1);
    assert_refused(root, &(dc_options){.max_bytes = 100000}, DC_ERR_LIMIT, "Matrix.cells");
    mirror_of(root, &(dc_options){.max_bytes = 200000});
}

TEST(limit_counts_shared_bytes_once)
{
    int *shared = source_ints(11000, 0);
    Matrix *matrix = ONE(Matrix, 1000, 10000, NEW(int *, 1000));
    for (int i = 0; i < 1000; i++)
        matrix->cells[i] = shared + i / 2;
    dc_mirror *mirror = mirror_of(DC_ROOT(Matrix, matrix, 1), &(dc_options){.max_bytes = 100000});
    ASSERT_DEVICE_INTS(dc_device_address(mirror, shared), 10499, 0);
}

TEST(limit_stops_a_long_list)
{
    dc_root root = DC_ROOT(List, new_list(10000), 1);
    assert_refused(root, &(dc_options){.max_bytes = 100000}, DC_ERR_LIMIT, "max_bytes");
}

TEST(limit_counts_shared_bytes_once_all_along_the_walk)
{
    Net *nets = NEW(Net, 5000);
    int *shared = source_ints(15000, 0);
    for (int i = 0; i < 5000; i++)
        nets[i] = (Net){1, ONE(Layer, 10000, shared + i)};
    dc_mirror *mirror = mirror_of(DC_ROOT(Net, nets, 5000), &(dc_options){.max_bytes = 1 << 20});
    ASSERT_DEVICE_INTS(dc_device_address(mirror, shared), 14999, 0);
}

TEST(limit_stops_a_string_without_an_end)
{
    source_place_next(SOURCE_BEFORE_GUARD);
    Label *label = ONE(Label, memset(NEW(char, 1 << 16), 'a', 1 << 16));
    assert_refused(DC_ROOT(Label, label, 1), &(dc_options){.max_bytes = 1 << 15}, DC_ERR_LIMIT,
                   "Label.text");
}

TEST(default_limit_is_the_machines_memory)
{
    assert_refused(DC_ARRAY((char *)1, (size_t)1 << 46), NULL, DC_ERR_LIMIT, "");
}

TEST(roots_that_are_wrong)
{
    assert_refused(DC_ROOT(Vector, NULL, 3), NULL, DC_ERR_ARGUMENT, "NULL");
    assert_refused((dc_root){.first = LIST(int, 0), .count = 1}, NULL, DC_ERR_ARGUMENT, "");
    assert_refused(DC_ROOT(Vector, wild_pointer(), SIZE_MAX), NULL, DC_ERR_DATA, "Vector");
    assert_refused(DC_ROOT(Vector, wild_pointer(), SIZE_MAX / 4), NULL, DC_ERR_DATA, "Vector");
    dc_root lost = DC_ROOT(Vector, NULL, 1);
    lost.lookup = DC_ERR_NO_DEVICE;
    assert_refused(lost, NULL, DC_ERR_NO_DEVICE, "");
}

TEST(code_from_a_later_generator)
{
    dc_type type = *DC_TYPE(Vector);
    type.version++;
    dc_root root = DC_ROOT(Vector, new_vector(1, 0), 1);
    root.type = &type;
    assert_refused(root, NULL, DC_ERR_ARGUMENT, "dcgen");
}

TEST(null_where_a_handle_belongs)
{
    int value = 0;
    dc_root root = DC_ARRAY(&value, 1);
    dc_var variable = {.address = &value, .bytes = sizeof value};
    dc_mirror *mirror = wild_pointer();
    ASSERT_FAILS(dc_to_device_many(NULL, 1, NULL, &mirror), DC_ERR_ARGUMENT, "");
    ck_assert_ptr_null(mirror);
    const dc_status statuses[] = {
        dc_to_device(root, NULL, NULL),
        dc_to_device_async(root, NULL, NULL),
        dc_to_device_many(&root, 1, NULL, NULL),
        dc_clone(root, NULL, NULL),
        dc_from_device(root, NULL, NULL),
        dc_to_host(NULL),
        dc_to_host_async(NULL),
        dc_to_host_range(NULL, &value, sizeof value),
        dc_update_device(NULL),
        dc_update_device_async(NULL),
        dc_update_device_range(NULL, &value, sizeof value),
        dc_wait(NULL),
        dc_device_value(NULL, &value, sizeof value),
        dc_bind_pointer(NULL, variable),
        dc_bind_value(NULL, variable),
    };
    for (size_t i = 0; i < LENGTH(statuses); i++)
        ck_assert_msg(statuses[i] == DC_ERR_ARGUMENT, "call %zu gave %s", i,
                      dc_status_name(statuses[i]));
}

TEST(null_handle_holds_nothing)
{
    int value = 0;
    dc_release(NULL);
    dc_graph_free(NULL);
    ck_assert_ptr_null(dc_device_ptr(NULL));
    ck_assert_ptr_null(dc_device_address(NULL, &value));
    ck_assert_ptr_null(dc_host_address(NULL, &value));
    ck_assert_uint_eq(dc_get_stats(NULL).arena_bytes, 0);
    ck_assert_ptr_null(dc_graph_root(NULL));
    ck_assert_uint_eq(dc_graph_count(NULL), 0);
}
