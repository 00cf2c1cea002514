/* The names that <deepcopy/cuda.h> had in version 0.1. Frozen, as api_0_1.c is. */
#include "api_0_1.dc.h"

#include <deepcopy/cuda.h>

enum { SKIPPED = 77 };

static __device__ Pair pair_variable;

int main()
{
    int ints[] = {4, 5};
    Pair pair = ints;
    dc_options options = {};
    options.backend = DC_BACKEND_CUDA;
    dc_mirror *mirror;
    dc_status status = dc_to_device(DC_ROOT(Pair, &pair, 1), &options, &mirror);
    if (status == DC_ERR_NO_DEVICE)
        return SKIPPED;
    dc_graph *graph;
    if (status || dc_bind_value(mirror, DC_SYMBOL(pair_variable)) ||
        dc_from_device(DC_SYMBOL_ROOT(Pair, pair_variable), &options, &graph)) {
        fprintf(stderr, "%s\n", dc_last_error());
        return 1;
    }
    bool right = (*static_cast<Pair *>(dc_graph_root(graph)))[1] == 5;
    dc_graph_free(graph);
    dc_release(mirror);
    return !right;
}
