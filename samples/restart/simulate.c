/* The first build. Particles fly around a ring of ranks, and each takes its own heap data along.
 * Those that arrive are the rank's to reallocate and free, like those that it made. In the end each
 * rank writes a checkpoint.
 *
 * Usage: mpirun -n 3 restart-simulate FOLDER */
#include "first.dc.h"
#include "motion.h"
#include "sample.h"
#include <deepcopy/mpi.h>

enum { STEPS = 60, LABEL_BYTES = 32 };

static void *resize(void *memory, int count, size_t size)
{
    memory = realloc(memory, count * size);
    EXPECT(memory != NULL);
    return memory;
}

static void add(Domain *domain, Particle particle)
{
    domain->particles = resize(domain->particles, domain->count + 1, sizeof particle);
    domain->particles[domain->count++] = particle;
}

static void note_cell(Particle *particle)
{
    particle->cells = resize(particle->cells, particle->visits + 1, sizeof(int));
    particle->cells[particle->visits++] = cell_at(particle->position);
}

static void free_domain(Domain *domain)
{
    for (int i = 0; i < domain->count; i++) {
        free(domain->particles[i].label);
        free(domain->particles[i].cells);
    }
    free(domain->particles);
}

static Domain make_domain(int rank)
{
    Domain domain = {0};
    for (int id = rank * CELL_WIDTH; id < (rank + 1) * CELL_WIDTH; id++) {
        Particle particle = {id,  position_of(id, 0), speed_of(id), allocate(LABEL_BYTES, 1), 0,
                             NULL};
        snprintf(particle.label, LABEL_BYTES, "made by rank %d", rank);
        note_cell(&particle);
        add(&domain, particle);
    }
    return domain;
}

/* Takes out those that have left their cell. */
static Domain move(Domain *domain)
{
    Domain leaving = {0};
    int kept = 0;
    for (int i = 0; i < domain->count; i++) {
        Particle particle = domain->particles[i];
        particle.position += particle.speed;
        if (cell_at(particle.position) == particle.cells[particle.visits - 1])
            domain->particles[kept++] = particle;
        else
            add(&leaving, particle);
    }
    domain->count = kept;
    domain->step++;
    return leaving;
}

static void migrate(Domain *domain, Domain *leaving, int rank, int ranks)
{
    dc_graph *graph;
    CHECK_DC(dc_mpi_sendrecv(DC_ROOT(Particle, leaving->particles, leaving->count),
                             (rank + 1) % ranks, 0, DC_TYPE(Particle), (rank + ranks - 1) % ranks,
                             0, MPI_COMM_WORLD, MPI_STATUS_IGNORE,
                             &(dc_options){.flags = DC_MALLOC_EXTENTS}, &graph));
    Particle *arrived = dc_graph_root(graph);
    for (size_t i = 0; i < dc_graph_count(graph); i++) {
        note_cell(&arrived[i]);
        add(domain, arrived[i]);
    }
    free(arrived);
    dc_graph_free(graph);
}

static void check(const Domain *domain, int rank, int ranks)
{
    for (const Particle *p = domain->particles; p < domain->particles + domain->count; p++) {
        EXPECT(p->position == position_of(p->id, STEPS));
        EXPECT(cell_at(p->position) % ranks == rank);
    }
    int total;
    MPI_Allreduce(&domain->count, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    EXPECT(total == ranks * CELL_WIDTH);
}

int main(int argc, char **argv)
{
    int provided, rank, ranks;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    Domain domain = make_domain(rank);
    while (domain.step < STEPS) {
        Domain leaving = move(&domain);
        migrate(&domain, &leaving, rank, ranks);
        free_domain(&leaving);
    }
    check(&domain, rank, ranks);

    char path[FILENAME_MAX];
    snprintf(path, sizeof path, "%s/rank-%d.dci", argc > 1 ? argv[1] : ".", rank);
    CHECK_DC(dc_save(DC_ROOT(Domain, &domain, 1), path, NULL));
    printf("rank %d: saved %d particles at step %d\n", rank, domain.count, domain.step);
    free_domain(&domain);
    MPI_Finalize();
    return 0;
}
