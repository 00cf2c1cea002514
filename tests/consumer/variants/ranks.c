/* A user's MPI program. Alone, it broadcasts to itself, and still gets a graph. */
#include "motif.dc.h"

#include <deepcopy/mpi.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    Motif motif = {.notes = {"a note"}};
    dc_graph *graph;
    MPI_Init(&argc, &argv);
    if (dc_mpi_bcast(DC_ROOT(Motif, &motif, 1), 0, MPI_COMM_WORLD, NULL, &graph)) {
        fprintf(stderr, "%s\n", dc_last_error());
        return 1;
    }
    const Motif *copy = dc_graph_root(graph);
    int right = copy->notes.author != motif.notes.author && !strcmp(copy->notes.author, "a note");
    dc_graph_free(graph);
    MPI_Finalize();
    return right ? 0 : 1;
}
