/* dc_read and dc_write: plain elements out of a device variable, or into it. They need no mirror.
 */
#include "backend/backend.h"
#include "base/cache.h"
#include "base/copy.h"
#include "base/error.h"
#include "base/log.h"
#include "source/check.h"

static dc_status check_elements(const dc_root *root, dc_var variable, size_t first)
{
    const char *name = dci_root_name(root);
    if (dci_root_has_pointers(root))
        return DCI_FAIL(DC_ERR_ARGUMENT,
                        "%s holds pointers, which dc_read and dc_write don't follow: use "
                        "dc_from_device or dc_bind_value",
                        name);
    if (!root->size || variable.bytes % root->size)
        return DCI_FAIL(DC_ERR_ARGUMENT,
                        "the variable's %zu bytes are no whole number of %zu-byte elements",
                        variable.bytes, root->size);
    size_t length = variable.bytes / root->size;
    if (first > length || root->count > length - first)
        return DCI_FAIL(DC_ERR_ARGUMENT,
                        "%zu elements from element %zu are out of bounds: the variable has %zu",
                        root->count, first, length);
    return DC_OK;
}

static dc_status copy_elements(dci_device *device, dc_root root, char *elements, dci_way way)
{
    size_t bytes = root.count * root.size;
    if (way == DCI_TO_DEVICE) {
        DCI_TRY(dci_device_copy(device, elements, root.first, bytes, way));
        return dci_device_wait(device);
    }
    /* By way of a buffer, so that a failure leaves the host's data as it was. */
    dci_note_copy(bytes, 0);
    char *buffer = dci_allocate(bytes);
    if (!buffer)
        return DCI_NO_MEMORY();
    dc_status status = dci_device_copy(device, buffer, elements, bytes, way);
    if (!status)
        status = dci_device_wait(device);
    if (!status)
        dci_copy_in_parallel(root.first, buffer, bytes, device->options.threads);
    dci_free(buffer);
    return status;
}

static dc_status transfer(dc_root root, dc_var variable, size_t first, const dc_options *options,
                          dci_way way)
{
    if (way == DCI_TO_HOST && root.input)
        return DCI_FAIL(DC_ERR_ARGUMENT, "dc_read can't write to elements that are const or DC_IN");
    DCI_TRY(dci_check_variable(variable));
    DCI_TRY(dci_resolve_root(&root));
    DCI_TRY(check_elements(&root, variable, first));
    dci_device device;
    dci_options resolved;
    DCI_TRY(dci_resolve_options(options, &resolved));
    const uintptr_t host = (uintptr_t)root.first;
    DCI_TRY(dci_check_elements(&resolved, dci_root_name(&root),
                               (dci_range){host, host + root.count * root.size}));
    dc_status status = dci_open_device_at(&device, &resolved, variable.address);
    if (!status)
        status = copy_elements(&device, root, (char *)variable.address + first * root.size, way);
    dci_close_device(&device);
    return status;
}

dc_status dc_read(dc_root to, dc_var from, size_t first_element, const dc_options *options)
{
    return DCI_LOGGED(to.type, NULL, transfer(to, from, first_element, options, DCI_TO_HOST));
}

dc_status dc_write(dc_var to, size_t first_element, dc_root from, const dc_options *options)
{
    return DCI_LOGGED(from.type, NULL, transfer(from, to, first_element, options, DCI_TO_DEVICE));
}
