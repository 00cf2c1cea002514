/* Says why a revision is refused, and names the member. */
#include "base/error.h"
#include "revision.h"

bool dci_request_for(const dci_revision *r, dci_side side, dci_pool *pool, dci_request *request)
{
    dc_root *roots = dci_pool_copy(pool, r->host.roots, r->host.root_count * sizeof *roots);
    for (size_t i = 0; roots && i < r->host.root_count; i++) {
        uint64_t offset;
        bool found =
            dci_locate((dci_side){side.layout, 0, NULL}, (uintptr_t)roots[i].first, NULL, &offset);
        roots[i].first = found ? (void *)dci_address_on(side, offset) : NULL;
    }
    *request = (dci_request){.catalog = r->host.catalog,
                             .roots = roots,
                             .root_count = r->host.root_count,
                             .options = r->host.options,
                             .source = side.source};
    return roots;
}

static dci_side arena_side(const dci_revision *r)
{
    (void)dci_share_copy_source(r->copy, (dci_range){0});
    return (dci_side){&r->record->layout, r->copy->base, &r->copy->source};
}

dc_status dci_check_counts(const dci_revision *r)
{
    dci_pool pool = {0};
    dci_request request;
    dci_findings findings = {0};
    dc_status status = dci_request_for(r, arena_side(r), &pool, &request)
                           ? dci_walk(&request, &findings)
                           : DCI_NO_MEMORY();
    dci_findings_free(&findings);
    dci_pool_free(&pool);
    return dci_blame_change(status);
}

/* The kernel may also have cut the slot off from the roots. Then the old pointers lead to it. */
static bool name_in_arena(const dci_revision *r, uintptr_t slot, char name[DCI_NAME_BYTES])
{
    dci_side side = arena_side(r);
    dci_starts starts = {0};
    dci_request request;
    bool named = dci_request_for(r, side, &starts.pool, &request) &&
                 dci_variable_starts(&starts, &r->record->contents, &request, side);
    request.goal = DCI_FIND_SLOTS;
    request.skip_inputs = true;
    request.starts = &starts.tasks;
    named = named &&
            (dci_find_name(request, dci_is_slot, slot, name) ||
             (dci_rewind_copy_source(r->copy) && dci_find_name(request, dci_is_slot, slot, name)));
    dci_starts_free(&starts);
    return named;
}

dc_status dci_refuse_slot(const dci_revision *r, uint64_t offset, bool has_flipped)
{
    const dci_layout *layout = &r->record->layout;
    uintptr_t host = dci_source_at(layout, offset);
    char name[DCI_NAME_BYTES];
    (void)snprintf(name, sizeof name, "the pointer at host address %p", (void *)host);
    if (!r->copy) {
        dci_find_host_name(r->host, dci_is_slot, host, name);
        return DCI_FAIL(DC_ERR_SHAPE,
                        "%s: it now points to %p, outside the mirror. " DCI_SEND_THE_POINTER, name,
                        (void *)dci_load_address((const void *)host));
    }
    const char *view;
    dci_source *source = arena_side(r).source;
    if (source->see(source, r->copy->base + offset, sizeof(void *), &view) != DCI_YES)
        return DCI_FAIL(source->refusal, "a pointer's bytes %s", source->reason);
    uintptr_t value = dci_load_address(view);
    bool in_scratch =
        value - r->copy->base >= layout->scratch_start && value - r->copy->base < layout->bytes;
    (void)name_in_arena(r, r->copy->base + offset, name);
    if (has_flipped)
        return DCI_FAIL(DC_ERR_SHAPE, "%s: " DCI_FLIPPED_REASON, name);
    return DCI_FAIL(DC_ERR_SHAPE,
                    "%s: a kernel set it to %p, %s, which the host has no address for. To bring "
                    "home memory that kernels made, call dc_from_device on dc_device_ptr",
                    name, (void *)value, in_scratch ? "in scratch" : "outside the mirror's blocks");
}
