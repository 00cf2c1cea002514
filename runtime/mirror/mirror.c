/* A mirror's life: made, asked about and released. */
#include "pinned.h"

/* Far more than a kernel can take by value. */
enum { LARGEST_ROOT_VALUE = 1 << 20 };

static void free_mirror(dc_mirror *mirror)
{
    dci_close_device(&mirror->device);
    dci_inventory_free(mirror->inventory);
    dci_record_free(&mirror->record);
    dci_catalog_free(&mirror->catalog);
    DCI_FREE(&mirror->pointer_variables);
    dci_table_free(&mirror->host_shape);
    dci_history_free(&mirror->history);
    dci_free(mirror->root_value);
    dci_free(mirror->roots);
    dci_free(mirror);
}

static dc_status set_up(dc_mirror *mirror, const dc_root *roots, size_t count,
                        const dci_options *options)
{
    mirror->roots = count <= SIZE_MAX / sizeof *roots ? dci_allocate(count * sizeof *roots) : NULL;
    if (!mirror->roots)
        return DCI_NO_MEMORY();
    for (; mirror->root_count < count; mirror->root_count++) {
        mirror->roots[mirror->root_count] = roots[mirror->root_count];
        DCI_TRY(dci_resolve_root(&mirror->roots[mirror->root_count]));
    }
    DCI_TRY(dci_open_device(&mirror->device, options));
    mirror->staging.keep = mirror->device.options.stream;
    if (dci_root_bytes(mirror) <= LARGEST_ROOT_VALUE) {
        mirror->root_value = dci_allocate_zeroed(dci_root_bytes(mirror));
        if (!mirror->root_value)
            return DCI_NO_MEMORY();
    }
    return dci_catalog_build(&mirror->catalog, mirror->roots, count, DCI_DIRECTED);
}

dc_status dci_new_mirror(const dc_root *roots, size_t count, const dci_options *options,
                         dc_mirror **mirror)
{
    *mirror = NULL;
    if (dci_mallocs(options))
        return DCI_FAIL(DC_ERR_ARGUMENT, "%s is for graphs, and can't be used on a mirror",
                        options->flags & DC_MALLOC_BLOCKS ? "DC_MALLOC_BLOCKS"
                                                          : "DC_MALLOC_EXTENTS");
    dc_mirror *made = dci_allocate_zeroed(sizeof *made);
    if (!made)
        return DCI_NO_MEMORY();
    dc_status status = set_up(made, roots, count, options);
    if (status)
        free_mirror(made);
    else
        *mirror = made;
    return status;
}

static void release_device_side(dc_mirror *mirror)
{
    dci_device *device = &mirror->device;
    int previous = dci_enter_device_anyway(device);
    dci_clear_pointer_variables(mirror);
    (void)device->backend->wait(device);
    dci_drop_fetches(mirror);
    dci_unpin_source(mirror);
    dci_free_staging(&mirror->staging, device);
    dci_free_staging(&mirror->tables, device);
    dci_device_release(device, mirror->arena.memory, mirror->arena.bytes);
    dci_leave_device(device, previous);
}

void dc_release(dc_mirror *mirror)
{
    if (!mirror)
        return;
    const bool is_logged = dci_begin_logged_call(mirror, __func__);
    DCI_QUIETLY(release_device_side(mirror));
    free_mirror(mirror);
    if (is_logged)
        (void)dc_log_end(DC_OK, 0);
}

dc_status dci_send_first(dc_mirror *mirror, dci_record *record, dci_timing timing)
{
    int previous;
    dc_status status = dci_enter_device(&mirror->device, &previous);
    if (status) {
        dci_record_free(record);
        return status;
    }
    status = dci_pin_source(mirror, &record->layout);
    if (status)
        dci_record_free(record);
    else
        status = dci_send_anew(mirror, record, &(dci_moves){0}, timing);
    dci_leave_device(&mirror->device, previous);
    return status;
}

static dc_status to_device(const dc_root *roots, size_t count, const dc_options *options,
                           dci_timing timing, dc_mirror **mirror)
{
    if (!mirror)
        return DCI_FAIL(DC_ERR_ARGUMENT, "the place for the new mirror is NULL");
    *mirror = NULL;
    if (!roots || !count)
        return DCI_FAIL(DC_ERR_ARGUMENT, "there are no roots");
    dc_mirror *made;
    dci_options resolved;
    DCI_TRY(dci_resolve_options(options, &resolved));
    DCI_TRY(dci_new_mirror(roots, count, &resolved, &made));
    dci_record record;
    dc_status status = dci_make_record(&record, dci_host_request(made), NULL, NULL);
    if (status) {
        free_mirror(made);
        return status;
    }
    made->staging.keep |= timing == DCI_ASYNC;
    status = dci_send_first(made, &record, timing);
    if (status) {
        dc_release(made);
        return status;
    }
    dci_keep_host_shape(made);
    dci_note_new_arena(made);
    /* Making the record has audited it. */
    dci_end_history_of_call(&made->history);
    if (resolved.is_logged)
        dci_give_hint(made);
    *mirror = made;
    return DC_OK;
}

dc_status dc_to_device(dc_root root, const dc_options *options, dc_mirror **mirror)
{
    return DCI_LOGGED(root.type, NULL, to_device(&root, 1, options, DCI_WAIT, mirror));
}

dc_status dc_to_device_async(dc_root root, const dc_options *options, dc_mirror **mirror)
{
    return DCI_LOGGED(root.type, NULL, to_device(&root, 1, options, DCI_ASYNC, mirror));
}

dc_status dc_to_device_many(const dc_root *roots, size_t count, const dc_options *options,
                            dc_mirror **mirror)
{
    return DCI_LOGGED(NULL, NULL, to_device(roots, count, options, DCI_WAIT, mirror));
}

void *dc_device_ptr(const dc_mirror *mirror)
{
    return mirror ? dci_root_address(mirror) : NULL;
}

void *dc_device_address(const dc_mirror *mirror, const void *host)
{
    if (!mirror || mirror->has_no_host)
        return NULL;
    uintptr_t in_root = (uintptr_t)host - (uintptr_t)mirror->roots->first;
    if (mirror->root_variable && in_root < dci_root_bytes(mirror))
        return mirror->root_variable + in_root;
    return dci_device_address(mirror, (uintptr_t)host);
}

void *dc_host_address(const dc_mirror *mirror, const void *device)
{
    if (!mirror || mirror->has_no_host)
        return NULL;
    uintptr_t in_root = (uintptr_t)device - (uintptr_t)mirror->root_variable;
    if (mirror->root_variable && in_root < dci_root_bytes(mirror))
        return (char *)mirror->roots->first + in_root;
    return (void *)dci_host_address(mirror, (uintptr_t)device);
}

static dc_status device_value(const dc_mirror *mirror, void *out, size_t bytes)
{
    if (!mirror || !out)
        return DCI_FAIL(DC_ERR_ARGUMENT, "dc_device_value: %s is NULL",
                        mirror ? "`out`" : "the mirror");
    const char *name = dci_root_name(mirror->roots);
    if (mirror->catalog.root_forms[0]->flexible)
        return DCI_FAIL(DC_ERR_ARGUMENT, "%s ends in a flexible array, so it is no value", name);
    if (bytes != dci_root_bytes(mirror))
        return DCI_FAIL(DC_ERR_ARGUMENT, "%s: the root has %zu bytes, not %zu", name,
                        dci_root_bytes(mirror), bytes);
    if (!mirror->root_value)
        return DCI_FAIL(DC_ERR_LIMIT, "%s: a root of more than 1 MiB is not kept as a value", name);
    memcpy(out, mirror->root_value, bytes);
    return DC_OK;
}

dc_status dc_device_value(const dc_mirror *mirror, void *out, size_t bytes)
{
    const bool is_logged = dci_begin_logged_call(mirror, __func__);
    dc_status status = device_value(mirror, out, bytes);
    return is_logged ? dc_log_end(status, bytes) : status;
}
