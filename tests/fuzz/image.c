/* Loads mutations of the images in tests/compat. Each is given the right checksums first, so that
 * it reaches the checks behind them. */
#include "abridged.dc.h"
#include "image_1.dc.h"
#include "image_2.dc.h"
#include "seal.h"

#include <stdlib.h>
#include <string.h>

static const dc_options plain = {.backend = DC_BACKEND_HOST, .max_bytes = 1 << 16, .threads = 1};

static void require(int holds, const char *what)
{
    if (holds)
        return;
    (void)fprintf(stderr, "%s: %s\n", what, dc_last_error());
    abort();
}

static int is_verdict(dc_status status)
{
    return status == DC_OK || status == DC_ERR_FORMAT || status == DC_ERR_SCHEMA ||
           status == DC_ERR_LIMIT;
}

/* What DC_CHECK accepts is safe to follow without it. */
static void check_and_follow(const char *image, size_t bytes, dc_root root)
{
    dc_options checked = plain;
    checked.flags = DC_CHECK;
    dc_graph *graph, *clone;
    dc_status status = dc_deserialize(image, bytes, root.type, &checked, &graph);
    require(status == DC_OK || status == DC_ERR_DATA || status == DC_ERR_LIMIT, "DC_CHECK");
    if (status)
        return;
    root.first = dc_graph_root(graph);
    root.count = dc_graph_count(graph);
    require(dc_clone(root, &plain, &clone) == DC_OK, "dc_clone");
    dc_graph_free(clone);
    dc_graph_free(graph);
}

/* Whatever the image, the result of a conversion is safe to follow. */
static void convert_and_follow(const char *image, size_t bytes, unsigned flags)
{
    dc_options converting = plain;
    converting.flags = DC_CONVERT | flags;
    dc_graph *graph, *clone;
    dc_status status = dc_deserialize(image, bytes, DC_TYPE(LaterVault), &converting, &graph);
    require(is_verdict(status) && !graph == !!status, "DC_CONVERT");
    if (status)
        return;
    status =
        dc_clone(DC_ROOT(LaterVault, dc_graph_root(graph), dc_graph_count(graph)), &plain, &clone);
    /* A forged DC_REF may still lead nowhere. */
    require(status == DC_OK || status == DC_ERR_DATA, "dc_clone after DC_CONVERT");
    dc_graph_free(clone);
    dc_graph_free(graph);
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t bytes)
{
    char *image = malloc(bytes);
    require(image != NULL, "malloc");
    memcpy(image, input, bytes);
    if (bytes >= HEADER_BYTES)
        set_word(image, AT_IMAGE_BYTES, bytes);
    seal(image, bytes);

    bool is_ledger = memmem(image, bytes, "Ledger", strlen("Ledger"));
    dc_root root = is_ledger ? DC_ROOT(Ledger, NULL, 0) : DC_ROOT(Archive, NULL, 0);
    if (memmem(image, bytes, "slices", strlen("slices"))) {
        root = DC_ROOT(Vault, NULL, 0);
        convert_and_follow(image, bytes, 0);
        convert_and_follow(image, bytes, DC_CHECK);
    }
    dc_graph *graph;
    dc_mirror *mirror;
    dc_status on_host = dc_deserialize(image, bytes, root.type, &plain, &graph);
    require(is_verdict(on_host) && !graph == !!on_host, "dc_deserialize");
    dc_status on_device = dc_deserialize_to_device(image, bytes, root.type, &plain, &mirror);
    require(on_device == on_host || on_device == DC_ERR_LIMIT, "dc_deserialize_to_device");
    dc_graph_free(graph);
    dc_release(mirror);
    if (!on_host)
        check_and_follow(image, bytes, root);
    free(image);
    return 0;
}
