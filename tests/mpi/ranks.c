/* The MPI calls, on three ranks. With the argument `large`, an image beyond 2 GiB instead. */
#include "ranks.h"

enum { SKIPPED = 77 };

static void all_cases(void)
{
    test_sends();
    test_exchanges();
    test_broadcasts();
    run_case(test_spare_room);
    test_other_messages();
    test_log();
    test_threads();
    int left_over;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &left_over, MPI_STATUS_IGNORE);
    REQUIRE(!left_over);
}

static bool has_device(void)
{
    dc_mirror *mirror;
    dc_status status = dc_to_device(DC_ARRAY(&rank, 1), NULL, &mirror);
    dc_release(mirror);
    return status != DC_ERR_NO_DEVICE;
}

int main(int argc, char **argv)
{
    bool refused_before = dc_mpi_send(net_of(0), 0, 0, WORLD, NULL) == DC_ERR_MPI;
    start_mpi(&argc, &argv, MPI_THREAD_MULTIPLE);
    REQUIRE(refused_before);
    bool runs = has_device();
    if (runs)
        (argc > 1 && strcmp(argv[1], "large") == 0 ? test_large : all_cases)();
    MPI_Finalize();
    if (dc_mpi_send(net_of(0), 0, 0, WORLD, NULL) != DC_ERR_MPI)
        return EXIT_FAILURE;
    return runs ? EXIT_SUCCESS : SKIPPED;
}
