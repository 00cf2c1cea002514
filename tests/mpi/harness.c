/* How both programs start MPI, run a case and give up. */
#include "ranks.h"

int rank;

void start_mpi(int *argc, char ***argv, int wanted_threads)
{
    int level, ranks;
    MPI_Init_thread(argc, argv, wanted_threads, &level);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
    REQUIRE(ranks == RANKS);
}

_Noreturn void give_up(const char *condition, const char *file, int line)
{
    (void)fprintf(stderr, "rank %d, %s:%d: %s (%s)\n", rank, file, line, condition,
                  dc_last_error());
    MPI_Abort(WORLD, EXIT_FAILURE);
    abort();
}

void run_case(void (*test)(void))
{
    test();
    MPI_Barrier(WORLD);
}
