/* A program written for version 0.2 that uses every name that it added for C, on the host backend.
 * It is frozen: if it stops building or passing, fix the library, not this file. */
#include "api_0_2.dc.h"

#include <stdlib.h>
#ifdef WITH_MPI
#include <deepcopy/mpi.h>
#endif

#define REQUIRE(condition) require(condition, #condition, __LINE__)

static void require(int holds, const char *condition, int line)
{
    if (holds)
        return;
    (void)fprintf(stderr, "line %d: %s (last error: %s)\n", line, condition, dc_last_error());
    exit(EXIT_FAILURE);
}

/* Programs that are already compiled hold these numbers. */
_Static_assert(DC_VERSION >= 200, "DC_VERSION");
_Static_assert(DC_PIN == 8 && DC_MALLOC_EXTENTS == 16 && DC_MALLOC_BLOCKS == 32 && DC_CONVERT == 64,
               "flags");
_Static_assert(sizeof(dc_part) == 112 && offsetof(dc_part, type_name) == 56, "dc_part");

static dc_options with(unsigned flags)
{
    return (dc_options){.backend = DC_BACKEND_HOST, .flags = flags};
}

static void use_parts(unsigned flags)
{
    int state[] = {1, 2}, found[4] = {0}, placed[] = {3, 4}, linked = 5;
    Spot spots[] = {{1, 2}, {3, 4}};
    Loop loop = {0, 2, 0, 1, state, found, placed, (uintptr_t)&linked | 2, spots}, value;
    const dc_options options = with(flags);
    dc_mirror *mirror;
    REQUIRE(dc_to_device(DC_ROOT(Loop, &loop, 1), &options, &mirror) == DC_OK);
    Loop *device = dc_device_ptr(mirror);
    REQUIRE(device->placed == placed && *(int *)(device->link - 2) == 5);

    device->state[0] = 10;
    device->found[device->hits++] = 20;
    REQUIRE(dc_fetch(mirror, DC_PART(loop.found)) == DC_OK && loop.hits == 1 && found[0] == 20);
    REQUIRE(dc_update_device(mirror) == DC_OK && device->state[0] == 10);
    REQUIRE(dc_fetch_async(mirror, DC_SLICE(state, 1)) == DC_OK && dc_wait(mirror) == DC_OK);
    REQUIRE(state[0] == 10);

    loop.step = spots[1].x = spots[0].y = spots[1].y = 7;
    const dc_part parts[] = {DC_PART(loop.step), DC_EVERY(Spot, x)};
    REQUIRE(dc_send(mirror, DC_PARTS(parts, 2)) == DC_OK);
    REQUIRE(device->step == 7 && device->spots[1].x == 7 && device->spots[1].y == 4);
    REQUIRE(dc_send_async(mirror, DC_STRIDED(&spots->y, 1, 2, 2)) == DC_OK);
    REQUIRE(dc_wait(mirror) == DC_OK && device->spots[1].y == 7);
    REQUIRE(dc_device_value_of(mirror, &loop, &value, sizeof value) == DC_OK);
    REQUIRE(value.spots == device->spots);
    dc_release(mirror);
}

static void use_nested_arrays(void)
{
    int cells[] = {1, 2, 3, 4}, *rows[] = {cells, cells + 2}, **planes[] = {rows},
        ***cubes[] = {planes};
    const dc_options blocks = with(DC_MALLOC_BLOCKS), plain = with(0);
    dc_graph *graph;
    REQUIRE(dc_clone(DC_NESTED(rows, 2, 2), &blocks, &graph) == DC_OK);
    int **copy = dc_graph_root(graph);
    dc_graph_free(graph);
    REQUIRE(copy[1] == copy[0] + 2 && copy[1][1] == 4);
    free(copy[0]);
    free((void *)copy);

    dc_mirror *mirror;
    const dc_root roots[] = {DC_NESTED(cubes, 1, 1, 2, 2), DC_NESTED(planes, 1, 2, 2)};
    REQUIRE(dc_to_device_many(roots, 2, &plain, &mirror) == DC_OK);
    REQUIRE(((int ****)dc_device_ptr(mirror))[0][0][1][0] == 3);
    dc_release(mirror);
}

static void use_conversion(void)
{
    Before before = {2, 9, (int[]){5, 6}};
    const dc_options options = with(DC_CONVERT | DC_MALLOC_EXTENTS);
    void *image;
    size_t bytes;
    dc_graph *graph;
    dc_log_begin("round_trip", DC_TYPE(Spot), "image");
    REQUIRE(dc_serialize(DC_ROOT(Before, &before, 1), &options, &image, &bytes) == DC_OK);
    REQUIRE(dc_log_end(dc_deserialize(image, bytes, DC_TYPE(After), &options, &graph), bytes) ==
            DC_OK);
    After *after = dc_graph_root(graph);
    dc_graph_free(graph);
    REQUIRE(!after->added && after->length == 2 && after->values[1] == 6);
    free(after->values);
    free(after);
    free(image);
}

int main(void)
{
    REQUIRE(dc_version() >= DC_VERSION);
    use_parts(0);
    use_parts(DC_PIN);
    use_nested_arrays();
    use_conversion();
#ifdef WITH_MPI
    /* Starting MPI is slow, and the signature and the symbol are what must last. */
    dc_status (*volatile sendrecv)(dc_root, int, int, const dc_type *, int, int, MPI_Comm,
                                   MPI_Status *, const dc_options *, dc_graph **) = dc_mpi_sendrecv;
    REQUIRE(sendrecv != NULL);
#endif
    return EXIT_SUCCESS;
}
