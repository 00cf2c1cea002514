/* Loading an image from the page cache. */
#include "groups.h"
#include "report.h"
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const Workload *workload;
    const dc_type *type;
    dc_options options;
    const char *path;
    dc_graph *graph;
    dc_mirror *mirror;
} Load;

static void check_loaded(void *state)
{
    Load *load = state;
    check_host_copy(load->workload, dc_graph_root(load->graph));
    dc_graph_free(load->graph);
}

static void load_graph(void *state)
{
    Load *load = state;
    check_dc(dc_load(load->path, load->type, &load->options, &load->graph), "dc_load");
}

static void load_mirror(void *state)
{
    Load *load = state;
    check_dc(dc_load_to_device(load->path, load->type, &load->options, &load->mirror),
             "dc_load_to_device");
}

static void check_loaded_mirror(void *state)
{
    Load *load = state;
    check_mirror(load->workload, load->mirror);
    dc_release(load->mirror);
}

static void run_image(Shape shape, const char *path)
{
    Workload workload = build_workload(shape, IN_ORDER);
    Load load = {
        &workload, root_of(&workload).type, {.backend = settings.device->backend}, .path = path};
    check_dc(dc_save(root_of(&workload), path, &load.options), "dc_save");

    unsigned flags = TRIAL_WARM_UP | TRIAL_SLOW;
    Trial to_graph = {"dc_load", NULL, load_graph, check_loaded, &load, flags};
    Trial to_device = {"dc_load_to_device", NULL, load_mirror, check_loaded_mirror, &load, flags};
    report_value(measure(&workload, &to_graph), NO_TARGET);
    report_value(measure(&workload, &to_device), NO_TARGET);
}

static void run_all(void *path)
{
    settings.device->start(false);
    run_image(rows_shape(), path);
    run_image(polygons_shape(), path);
    run_conversions(path);
}

/* The work is in a child, so that the file is removed however it ends. */
void run_images(void)
{
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/deepcopy-bench-XXXXXX", folder && *folder ? folder : "/tmp");
    int file = mkstemp(path);
    if (file < 0)
        fail("%s: %s", path, strerror(errno));
    close(file);
    alarm(0); /* the child has its own */
    int status = run_in_child(run_all, path);
    unlink(path);
    if (status != EXIT_SUCCESS)
        fail("the images could not be timed");
}
