/* Loading an image from the page cache. */
#include "groups.h"
#include "report.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const Workload *workload;
    const dc_type *type;
    dc_options options;
    const char *path;
    char *bytes;
    size_t size;
    dc_graph *graph;
    dc_mirror *mirror;
} Load;

static void read_file(void *state)
{
    Load *load = state;
    struct stat facts;
    int file = open(load->path, O_RDONLY);
    if (file < 0 || fstat(file, &facts) != 0)
        fail("%s: %s", load->path, strerror(errno));
    load->bytes = must_malloc(facts.st_size);
    for (load->size = 0; load->size < (size_t)facts.st_size;) {
        ssize_t got = read(file, load->bytes + load->size, facts.st_size - load->size);
        if (got <= 0)
            fail("%s: can't read all of it", load->path);
        load->size += got;
    }
    close(file);
}

static void check_loaded(void *state)
{
    Load *load = state;
    check_host_copy(load->workload, dc_graph_root(load->graph));
    dc_graph_free(load->graph);
}

static void check_read(void *state)
{
    Load *load = state;
    check_dc(dc_deserialize(load->bytes, load->size, load->type, &load->options, &load->graph),
             "dc_deserialize");
    check_loaded(load);
    free(load->bytes);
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
    Trial plain = {"read", NULL, read_file, check_read, &load, flags};
    Trial to_graph = {"dc_load", NULL, load_graph, check_loaded, &load, flags};
    Trial to_device = {"dc_load_to_device", NULL, load_mirror, check_loaded_mirror, &load, flags};
    Result reference = measure(&workload, &plain);
    report_value(reference, NO_TARGET);
    report_ratio(measure(&workload, &to_graph), &reference, 1.5);
    report_ratio(measure(&workload, &to_device), &reference, NO_TARGET);
}

static void run_both(void *path)
{
    settings.device->start(false);
    run_image(rows_shape(), path);
    run_image(polygons_shape(), path);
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
    int status = run_in_child(run_both, path);
    unlink(path);
    if (status != EXIT_SUCCESS)
        fail("the images could not be timed");
}
