/* Rank 0 builds a model. One call puts it on every rank's GPU, where each computes its share.
 *
 * Usage: mpirun -n 2 mpi_broadcast */
#include "model.dc.h"
#include "sample.h"
#include "score.h"
#include <deepcopy/mpi.h>

enum { POLYNOMIALS = 5000, X = 3 };

static Model make_model(void)
{
    Model model = {POLYNOMIALS, allocate(POLYNOMIALS, sizeof(Polynomial))};
    for (int i = 0; i < model.count; i++) {
        Polynomial *polynomial = &model.polynomials[i];
        polynomial->degree = i % 12;
        polynomial->coefficients = allocate(polynomial->degree + 1, sizeof(long));
        for (int power = 0; power <= polynomial->degree; power++)
            polynomial->coefficients[power] = (i + 7 * power) % 23;
    }
    return model;
}

static void free_model(Model *model)
{
    for (int i = 0; i < model->count; i++)
        free(model->polynomials[i].coefficients);
    free(model->polynomials);
}

static long score_on_cpu(const Model *model, long x)
{
    long score = 0;
    for (int i = 0; i < model->count; i++) {
        long x_to_power = 1;
        for (int power = 0; power <= model->polynomials[i].degree; power++, x_to_power *= x)
            score += model->polynomials[i].coefficients[power] * x_to_power;
    }
    return score;
}

static int rank_on_this_machine(void)
{
    MPI_Comm machine;
    int rank;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &rank);
    MPI_Comm_free(&machine);
    return rank;
}

int main(int argc, char **argv)
{
    /* The library packs on several threads, but calls MPI from the caller's alone. */
    int provided, rank, ranks;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int gpu = choose_gpu(rank_on_this_machine());

    Model model = {0, NULL};
    dc_root root = DC_ROOT(Model, NULL, 0);
    if (rank == 0) {
        model = make_model();
        root = DC_ROOT(Model, &model, 1);
    }
    dc_mirror *mirror;
    CHECK_DC(dc_mpi_bcast_to_device(root, 0, MPI_COMM_WORLD, NULL, &mirror));
    long share = score_share(dc_device_ptr(mirror), X, rank, ranks);
    dc_release(mirror);
    printf("rank %d on GPU %d: share %ld\n", rank, gpu, share);

    long score = 0;
    MPI_Reduce(&share, &score, 1, MPI_LONG, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0) {
        EXPECT(score == score_on_cpu(&model, X));
        printf("score %ld from %d ranks, as on the CPU\n", score, ranks);
    }
    free_model(&model);
    MPI_Finalize();
    return 0;
}
