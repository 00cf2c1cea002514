/* Binds a device variable to a mirror: to hold its address, or its first root. */
#include "mirror.h"

static bool is_one_pointer(const dc_mirror *mirror)
{
    const dci_type *type = mirror->catalog.root_forms[0]->type;
    return mirror->roots->count == 1 && !dci_is_nested(mirror->roots) && type &&
           type->kind == DC_KIND_ALIAS && type->members->level_count &&
           !dci_is_array(type->members->levels->word);
}

static dc_status bind_pointer(dc_mirror *mirror, const void *argument)
{
    dc_var variable = *(const dc_var *)argument;
    DCI_TRY(dci_check_variable(variable));
    DCI_TRY(dci_check_holder(&mirror->device, variable.address));
    if (variable.bytes != sizeof(void *))
        return DCI_FAIL(DC_ERR_ARGUMENT, "the variable has %zu bytes, but a pointer has %zu",
                        variable.bytes, sizeof(void *));
    if (is_one_pointer(mirror))
        return DCI_FAIL(DC_ERR_ARGUMENT,
                        "%s is itself a pointer, so the variable would point to a pointer: use "
                        "dc_bind_value",
                        dci_root_name(mirror->roots));
    DCI_TRY(dci_finish_pending(mirror));
    if (!DCI_RESERVE(&mirror->pointer_variables, mirror->pointer_variables.count + 1))
        return DCI_NO_MEMORY();
    DCI_TRY(dci_write_pointer(mirror, variable.address, dci_root_address(mirror)));
    bool is_new = true;
    DCI_EACH (bound, &mirror->pointer_variables)
        is_new &= *bound != variable.address;
    if (is_new)
        (void)DCI_PUSH(&mirror->pointer_variables, variable.address);
    return dci_finish_call(mirror);
}

dc_status dc_bind_pointer(dc_mirror *mirror, dc_var variable)
{
    return dci_on_device(mirror, __func__, bind_pointer, &variable);
}

static dc_status move_in(dc_mirror *mirror)
{
    DCI_TRY(dci_publish(mirror));
    return dci_finish_call(mirror);
}

static dc_status bind_value(dc_mirror *mirror, const void *argument)
{
    dc_var variable = *(const dc_var *)argument;
    const char *name = dci_root_name(mirror->roots);
    DCI_TRY(dci_check_variable(variable));
    DCI_TRY(dci_check_holder(&mirror->device, variable.address));
    if (mirror->catalog.root_forms[0]->flexible)
        return DCI_FAIL(DC_ERR_ARGUMENT, "%s ends in a flexible array: use dc_bind_pointer", name);
    if (variable.bytes != dci_root_bytes(mirror) || !variable.bytes)
        return DCI_FAIL(DC_ERR_ARGUMENT, "the variable has %zu bytes, but the root, %s, has %zu",
                        variable.bytes, name, dci_root_bytes(mirror));
    DCI_TRY(dci_finish_pending(mirror));
    DCI_TRY(dci_need_record(mirror));
    DCI_TRY(dci_check_movable_root(mirror, &mirror->record, DCI_EVERYTHING));
    DCI_TRY(dci_root_from_variable(mirror, DCI_EVERYTHING));
    char *before = mirror->root_variable;
    mirror->root_variable = variable.address;
    dc_status status = move_in(mirror);
    if (status) {
        mirror->root_variable = before;
        DCI_QUIETLY((void)dci_update_pointer_variables(mirror));
    }
    return status;
}

dc_status dc_bind_value(dc_mirror *mirror, dc_var variable)
{
    return dci_on_device(mirror, __func__, bind_value, &variable);
}
