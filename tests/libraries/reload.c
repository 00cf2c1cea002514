#include "reload.h"

#include <stdlib.h>
#include <unistd.h>

static void remove_file(void *path)
{
    (void)unlink(path);
    free(path);
}

const char *temporary_file(void)
{
    const char *folder = getenv("TMPDIR");
    char *path;
    ck_assert_int_gt(asprintf(&path, "%s/deepcopy-XXXXXX", folder ? folder : "/tmp"), 0);
    ck_assert_int_eq(close(mkstemp(path)), 0);
    return defer(remove_file, path);
}

void *reload(dc_root root, unsigned flags)
{
    const char *path = temporary_file();
    dc_graph *graph;
    ASSERT_OK(dc_save(root, path, NULL));
    ASSERT_OK(dc_load(path, root.type, &(dc_options){.flags = flags}, &graph));
    void *copy = dc_graph_root(graph);
    dc_graph_free(graph);
    return copy;
}
