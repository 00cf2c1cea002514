/* The calls that load an image, and what they check before they make a copy. */
#include "load.h"

#include "base/error.h"
#include "base/log.h"
#include "base/options.h"
#include "describe.h"
#include "image/convert/convert.h"
#include "listing.h"

#include <inttypes.h>

static dc_status explain(const dci_image *image, const dci_schema *schema)
{
    dci_listing stored, wanted = {0};
    dc_status status =
        dci_read_listing(&stored, image->schema, image->header.schema_bytes, image->name);
    if (!status)
        status = dci_read_listing(&wanted, schema->data, schema->count, "the type");
    if (!status)
        status = dci_explain_mismatch(&stored, &wanted, image->name);
    dci_listing_free(&stored);
    dci_listing_free(&wanted);
    return status;
}

static dc_status refuse_schema(const dci_loading *l, const dci_schema *schema)
{
    dc_status status = explain(&l->image, schema);
    if (status == DC_ERR_SCHEMA && l->image.header.version == 1 && l->options.flags & DC_CONVERT)
        return DCI_FAIL(status, "%s. DC_CONVERT can't help, since the image has format version 1",
                        dc_last_error());
    return status;
}

static dc_status check_schema(dci_loading *l, const dci_type *type)
{
    dci_image *image = &l->image;
    DCI_TRY(dci_read_schema(image));
    dci_schema schema = {0};
    dc_status status = dci_describe_like(type, image->schema, image->header.schema_bytes, &schema);
    bool differs = !status && (schema.count != image->header.schema_bytes ||
                               memcmp(schema.data, image->schema, schema.count) != 0);
    l->converts = differs && type && l->options.flags & DC_CONVERT && image->header.version > 1;
    if (differs && !l->converts)
        status = refuse_schema(l, &schema);
    DCI_FREE(&schema);
    return status;
}

static dc_status prepare(dci_loading *l, const dc_type *type, const dc_options *options,
                         bool with_scratch)
{
    const dci_image_header *h = &l->image.header;
    DCI_TRY(dci_resolve_options(options, &l->options));
    DCI_TRY(dci_check_type(type));
    uint64_t bytes = h->data_bytes + (with_scratch ? h->scratch_bytes : 0);
    if (bytes > l->options.max_bytes)
        return DCI_FAIL(DC_ERR_LIMIT,
                        "%s holds a copy of %" PRIu64 " bytes, which exceeds max_bytes, %zu",
                        l->image.name, bytes, l->options.max_bytes);

    dci_log_bytes(h->image_bytes);
    dci_note_copy(h->image_bytes - dci_image_section(h, DCI_DATA).bytes + bytes, 0);
    l->root = dc_make_root(type, NULL, h->root_count, type ? type->size : h->root_size,
                           type ? type->align : 1, 0);
    DCI_TRY(dci_catalog_build(&l->catalog, &l->root, 1, DCI_UNDIRECTED));
    const dci_form *form = l->catalog.root_forms[0];
    DCI_TRY(check_schema(l, form->type));
    if (l->converts)
        return dci_read_excerpts(&l->image);
    if (h->root_size != form->size || (form->flexible && h->root_count > 1))
        return DCI_FAIL(DC_ERR_FORMAT, "%s is damaged: its root does not fit its schema",
                        l->image.name);
    /* Without room to make, a load needs no more memory than the image's length suggests. */
    if (h->flags & DCI_IMAGE_ABRIDGED && !l->catalog.has_reserve)
        return DCI_FAIL(DC_ERR_FORMAT, "%s is damaged: it is abridged, but has no DC_RESERVE",
                        l->image.name);
    return dci_read_excerpts(&l->image);
}

static dc_status finish(dci_loading *l, dc_status status)
{
    dci_catalog_free(&l->catalog);
    dci_close_image(&l->image);
    return status;
}

/* In both, `status` is that of opening the image. */
static dc_status to_graph(dci_loading *l, dc_status status, const dc_type *type,
                          const dc_options *options, dc_graph **graph)
{
    if (!graph)
        return finish(l, DCI_FAIL(DC_ERR_ARGUMENT, "the place for the new graph is NULL"));
    *graph = NULL;
    if (!status)
        status = prepare(l, type, options, false);
    if (!status)
        status = l->converts ? dci_convert(l, graph, NULL) : dci_load_graph(l, graph);
    return finish(l, status);
}

static dc_status to_mirror(dci_loading *l, dc_status status, const dc_type *type,
                           const dc_options *options, dc_mirror **mirror)
{
    if (!mirror)
        return finish(l, DCI_FAIL(DC_ERR_ARGUMENT, "the place for the new mirror is NULL"));
    *mirror = NULL;
    if (!status)
        status = prepare(l, type, options, true);
    if (!status)
        status = l->converts ? dci_convert(l, NULL, mirror) : dci_load_mirror(l, mirror);
    return finish(l, status);
}

static dc_status open_file(dci_loading *l, const char *path)
{
    dci_log_subject(path);
    return dci_open_image_file(&l->image, path);
}

dc_status dc_deserialize(const void *image, size_t bytes, const dc_type *type,
                         const dc_options *options, dc_graph **graph)
{
    dci_loading l = {0};
    return DCI_LOGGED(type, "image",
                      to_graph(&l, dci_open_image(&l.image, image, bytes), type, options, graph));
}

dc_status dc_load(const char *path, const dc_type *type, const dc_options *options,
                  dc_graph **graph)
{
    dci_loading l = {0};
    return DCI_LOGGED(type, "file", to_graph(&l, open_file(&l, path), type, options, graph));
}

dc_status dc_deserialize_to_device(const void *image, size_t bytes, const dc_type *type,
                                   const dc_options *options, dc_mirror **mirror)
{
    dci_loading l = {0};
    return DCI_LOGGED(type, "image",
                      to_mirror(&l, dci_open_image(&l.image, image, bytes), type, options, mirror));
}

dc_status dc_load_to_device(const char *path, const dc_type *type, const dc_options *options,
                            dc_mirror **mirror)
{
    dci_loading l = {0};
    return DCI_LOGGED(type, "file", to_mirror(&l, open_file(&l, path), type, options, mirror));
}
