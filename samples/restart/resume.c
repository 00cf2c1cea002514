/* The second build. Its structs have changed, so it loads each checkpoint with DC_CONVERT, straight
 * onto the GPU, and goes on from there.
 *
 * Usage: restart-resume CHECKPOINT... */
#include "advance.h"
#include "motion.h"
#include "sample.h"
#include "second.dc.h"
#include <string.h>

enum { MORE_STEPS = 40 };

static void advance_on_device(Domain *device)
{
#ifdef HAVE_CUDA
    const char *backend = getenv("DEEPCOPY_BACKEND");
    if (!backend || strcmp(backend, "host") != 0) {
        advance_on_gpu(device);
        return;
    }
#endif
    advance(device, 0, 1);
}

static void check(const Domain *domain)
{
    int saved_step = domain->step - MORE_STEPS;
    EXPECT(saved_step > 0 && domain->count > 0);
    for (const Particle *p = domain->particles; p < domain->particles + domain->count; p++) {
        EXPECT(p->position == position_of(p->id, domain->step));
        EXPECT(p->distance == MORE_STEPS * speed_of(p->id));
        int first_cell = cell_at(position_of(p->id, 0));
        EXPECT(p->visits == cell_at(position_of(p->id, saved_step)) - first_cell + 1);
        for (int i = 0; i < p->visits; i++)
            EXPECT(p->cells[i] == first_cell + i);
    }
}

static void resume(const char *path)
{
    /* Unless it is asked to convert, a load refuses the file and says what differs. */
    dc_graph *graph;
    EXPECT(dc_load(path, DC_TYPE(Domain), NULL, &graph) == DC_ERR_SCHEMA);

    dc_mirror *mirror;
    CHECK_DC(dc_load_to_device(path, DC_TYPE(Domain), &(dc_options){.flags = DC_CONVERT}, &mirror));
    for (int step = 0; step < MORE_STEPS; step++)
        advance_on_device(dc_device_ptr(mirror));
    CHECK_DC(dc_from_device(DC_ROOT(Domain, dc_device_ptr(mirror), 1), NULL, &graph));
    dc_release(mirror);

    const Domain *domain = dc_graph_root(graph);
    check(domain);
    printf("%s: %d particles resumed, now at step %d\n", path, domain->count, domain->step);
    dc_graph_free(graph);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fprintf(stderr, "usage: %s CHECKPOINT...\n", argv[0]);
        return EXIT_FAILURE;
    }
    for (int i = 1; i < argc; i++)
        resume(argv[i]);
    return 0;
}
