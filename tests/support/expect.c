#include "expect.h"

#include "device.h"
#include "source.h"

#include <stdlib.h>
#include <string.h>

static char mismatch[2048];

bool counts_up(const int *values, size_t count, int first)
{
    for (size_t i = 0; i < count; i++)
        if (!values || values[i] != first + (int)i)
            return false;
    return true;
}

static void *fetch(const void *device, size_t bytes)
{
    void *copy = malloc(bytes);
    if (!copy)
        abort();
    peek(copy, device, bytes);
    return copy;
}

bool device_counts_up(const int *device, size_t count, int first)
{
    int *values = fetch(device, count * sizeof *values);
    bool holds = counts_up(values, count, first);
    free(values);
    return holds;
}

bool device_is_zero(const void *device, size_t bytes)
{
    char *copy = fetch(device, bytes);
    bool holds = copy[0] == 0 && memcmp(copy, copy + 1, bytes - 1) == 0;
    free(copy);
    return holds;
}

bool outcome_is(dc_status actual, dc_status expected, const char *text)
{
    const char *message = actual == DC_OK ? "" : dc_last_error();
    if (actual == expected && (actual == DC_OK || (*message && strstr(message, text))))
        return true;
    (void)snprintf(mismatch, sizeof mismatch, "gave %s \"%s\", not %s \"%s\"",
                   dc_status_name(actual), message, dc_status_name(expected), text ? text : "");
    return false;
}

const char *outcome_mismatch(void)
{
    return mismatch;
}

static void release_mirror(void *mirror)
{
    dc_release(mirror);
}

static void free_graph(void *graph)
{
    dc_graph_free(graph);
}

dc_mirror *keep_mirror(dc_mirror *mirror)
{
    return defer(release_mirror, mirror);
}

void *keep_graph(dc_graph *graph)
{
    return dc_graph_root(defer(free_graph, graph));
}

dc_mirror *mirror_of(dc_root root, const dc_options *options)
{
    dc_mirror *mirror = NULL;
    ASSERT_OK(dc_to_device(root, options, &mirror));
    return keep_mirror(mirror);
}

void assert_to_host_fails(dc_mirror *mirror, dc_status status, const char *text)
{
    uint64_t digest = source_digest();
    ASSERT_FAILS(dc_to_host(mirror), status, text);
    ck_assert_msg(source_digest() == digest, "a failed dc_to_host changed the host's data");
}
