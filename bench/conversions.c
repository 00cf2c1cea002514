/* Loading 1 GiB with DC_CONVERT, against a plain load of the same file from the page cache. */
#include "groups.h"
#include "report.h"
#include "types.dc.h"

#include <stdlib.h>

#define CONVERSION_TARGET 5.0

typedef struct {
    const char *path;
    const dc_type *type;
    dc_options options;
    size_t count;
    bool (*is_right)(const void *root, size_t count); /* NULL for the plain load */
    dc_graph *graph;
} Load;

static void load_graph(void *state)
{
    Load *load = state;
    check_dc(dc_load(load->path, load->type, &load->options, &load->graph), "dc_load");
}

static void check_graph(void *state)
{
    Load *load = state;
    if (load->is_right && !load->is_right(dc_graph_root(load->graph), load->count))
        fail("a converted value is wrong");
    dc_graph_free(load->graph);
}

static void compare_loads(const Workload *workload, dc_root root, Load later)
{
    Load plain = {.path = later.path, .type = root.type};
    later.options.flags = DC_CONVERT;
    check_dc(dc_save(root, later.path, NULL), "dc_save");
    const unsigned flags = TRIAL_WARM_UP | TRIAL_SLOW;
    const Result reference =
        measure(workload, &(Trial){"dc_load", NULL, load_graph, check_graph, &plain, flags});
    report_value(reference, NO_TARGET);
    report_ratio(measure(workload, &(Trial){"dc_load, DC_CONVERT", NULL, load_graph, check_graph,
                                            &later, flags}),
                 &reference, CONVERSION_TARGET);
}

static size_t image_bytes(void)
{
    return settings.quick ? MIB : 1024 * MIB;
}

static bool are_right_particles(const void *root, size_t count)
{
    const LaterParticle *p = ((const LaterSwarm *)root)->particles;
    bool right = true;
    for (size_t i = 0; i < count; i++)
        right &= p[i].heat == (double)i && p[i].position[2] == (double)(i % 1000) &&
                 p[i].velocity[0] == 1 && !p[i].charge;
    return right;
}

static void convert_particles(const char *path)
{
    const size_t count = image_bytes() / sizeof(Particle);
    Swarm swarm = {(long)count, must_malloc(count * sizeof(Particle))};
    for (size_t i = 0; i < count; i++)
        swarm.particles[i] = (Particle){{0, 0, (float)(i % 1000)}, {1, 2, 3}, (double)i};
    Workload workload = {.payload = image_bytes(), .extents = 2};
    char number[32];
    spell_count(number, sizeof number, count);
    snprintf(workload.name, sizeof workload.name, "%s particles", number);
    compare_loads(
        &workload, DC_ROOT(Swarm, &swarm, 1),
        (Load){path, DC_TYPE(LaterSwarm), .count = count, .is_right = are_right_particles});
    free(swarm.particles);
}

static bool are_right_polygons(const void *root, size_t count)
{
    const LaterPolygon *p = root;
    bool right = true;
    for (size_t i = 0; i < count; i++)
        right &= p[i].corners == corners_of(i) &&
                 p[i].points[3].x == (int)(scramble(i) % 1000000) + 3 && !p[i].colour;
    return right;
}

static void convert_polygons(const char *path)
{
    enum { MEAN_BYTES = sizeof(Polygon) + 8 * sizeof(Point) };
    const Shape shape = {.kind = SHAPE_POLYGONS, .items = image_bytes() / MEAN_BYTES};
    const Workload workload = build_workload(shape, IN_ORDER);
    compare_loads(
        &workload, root_of(&workload),
        (Load){path, DC_TYPE(LaterPolygon), .count = shape.items, .is_right = are_right_polygons});
}

void run_conversions(const char *path)
{
    convert_particles(path);
    convert_polygons(path);
}
