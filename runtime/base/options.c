#include "options.h"

#include "buffer.h"
#include "error.h"
#include "parallel.h"

#include <stdlib.h>

static dc_status choose_backend(dc_backend *backend)
{
    if (*backend == DC_BACKEND_CUDA || *backend == DC_BACKEND_HOST)
        return DC_OK;
    if (*backend != DC_BACKEND_DEFAULT)
        return DCI_FAIL(DC_ERR_ARGUMENT, "options->backend is %d, which is no dc_backend",
                        (int)*backend);
    const char *name = getenv("DEEPCOPY_BACKEND");
    if (!name || !*name || strcmp(name, "cuda") == 0)
        *backend = DC_BACKEND_CUDA;
    else if (strcmp(name, "host") == 0)
        *backend = DC_BACKEND_HOST;
    else
        return DCI_FAIL(DC_ERR_ARGUMENT, "DEEPCOPY_BACKEND is \"%s\"; it must be cuda or host",
                        name);
    return DC_OK;
}

static dc_status check_fields(const dc_options *options)
{
    unsigned unknown = options->flags & ~(DC_PIPELINE | DC_FIXED_SHAPE | DC_CHECK);
    if (unknown)
        return DCI_FAIL(DC_ERR_ARGUMENT, "options->flags holds unknown flags, %#x", unknown);
    if (options->threads < 0)
        return DCI_FAIL(DC_ERR_ARGUMENT, "options->threads is negative, %d", options->threads);
    if (options->allocator && (!options->allocator->allocate || !options->allocator->release))
        return DCI_FAIL(DC_ERR_ARGUMENT, "options->allocator needs both allocate and release");
    for (size_t i = 0; i < sizeof options->reserved / sizeof *options->reserved; i++)
        if (options->reserved[i])
            return DCI_FAIL(DC_ERR_ARGUMENT, "options->reserved is not zero: start from {0}");
    return DC_OK;
}

dc_status dci_resolve_options(const dc_options *given, dc_options *options)
{
    *options = given ? *given : (dc_options){0};
    DCI_TRY(check_fields(options));
    DCI_TRY(choose_backend(&options->backend));
    const char *check = getenv("DEEPCOPY_CHECK");
    if (check && *check && strcmp(check, "0") != 0)
        options->flags |= DC_CHECK;
    if (!options->max_bytes)
        options->max_bytes = dci_machine_ram();
    options->threads = dci_team_size(options->threads);
    return DC_OK;
}

dc_status dci_check_type(const dc_type *type)
{
    if (type && (type->version < 1 || type->version > DC_SCHEMA_VERSION))
        return DCI_FAIL(DC_ERR_ARGUMENT,
                        "the generated code has schema version %u and this library reads up to "
                        "%d: use the dcgen that came with the library",
                        type->version, DC_SCHEMA_VERSION);
    return DC_OK;
}

dc_status dci_check_lookup(dc_status lookup)
{
    if (lookup == DC_OK)
        return DC_OK;
    return DCI_FAIL(lookup, "the device variable was not found: %s",
                    lookup == DC_ERR_NO_DEVICE  ? "there is no usable GPU"
                    : lookup == DC_ERR_ARGUMENT ? "it is no __device__ or __constant__ variable, "
                                                  "or not of the type named"
                                                : "cudaGetSymbolAddress failed");
}

const char *dci_root_name(const dc_root *root)
{
    return root->type ? root->type->name : "DC_ARRAY";
}

dc_status dci_resolve_root(dc_root *root)
{
    DCI_TRY(dci_check_lookup(root->lookup));
    DCI_TRY(dci_check_type(root->type));
    if (root->type) {
        root->size = root->type->size;
        root->align = root->type->align;
    }
    const char *name = dci_root_name(root);
    if (!root->align || root->align & (root->align - 1))
        return DCI_FAIL(DC_ERR_ARGUMENT, "the root was not made by DC_ROOT or DC_ARRAY");
    if (!root->first && root->count)
        return DCI_FAIL(DC_ERR_ARGUMENT, "%s: the root is NULL, with count %zu", name, root->count);
    int64_t bytes;
    if ((int64_t)root->count < 0)
        return DCI_FAIL(DC_ERR_DATA, "%s: count %lld is negative", name, (long long)root->count);
    if (__builtin_mul_overflow(root->count, root->size, &bytes))
        return DCI_FAIL(DC_ERR_DATA, "%s: count %zu overflows with elements of %zu bytes", name,
                        root->count, root->size);
    return DC_OK;
}
