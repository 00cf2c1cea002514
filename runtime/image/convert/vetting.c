/* Whatever an image holds, the walk stays in the conversion's own memory. While each expression is
 * as it was, that is all that a sound image needs. Otherwise fill.c has made a promise for each
 * pointer, and the walk's arrows are checked against those. */
#include "vetting.h"

#include "base/error.h"
#include "graph/loaded.h"

#define VETTING_OF(pointer, member)                                                                \
    ((dci_vetting *)((char *)(pointer)-offsetof(dci_vetting, member)))

static bool lies_in(uintptr_t at, uint64_t bytes, const char *first, uint64_t size)
{
    return first && bytes <= size && at - (uintptr_t)first <= size - bytes;
}

static bool is_own_memory(const dci_conversion *c, uintptr_t at, uint64_t bytes)
{
    return lies_in(at, bytes, c->draft, c->draft_bytes) ||
           lies_in(at, bytes, c->stored.data, c->stored.data_bytes);
}

static dci_answer admit(dci_source *source, uintptr_t at, size_t bytes)
{
    return is_own_memory(VETTING_OF(source, source)->conversion, at, bytes) ? DCI_YES : DCI_NO;
}

static dci_answer see(dci_source *source, uintptr_t at, size_t bytes, const char **view)
{
    *view = (const char *)at;
    return admit(source, at, bytes);
}

static dci_answer pass(dci_source *source, uintptr_t at, const char **view)
{
    return see(source, at, 0, view);
}

static uint64_t known_bytes(dci_source *source, const dci_member *member, uintptr_t at)
{
    return dci_table_get(&VETTING_OF(source, source)->lists, DCI_KEY((uintptr_t)member, at));
}

/* What is wrong with a pointer that the walk has found, or NULL. */
static const char *broken_promise(dci_vetting *v, uintptr_t slot, uintptr_t start, uint64_t bytes,
                                  const dci_form *form)
{
    if (form->role == DCI_ROLE_REF || form->role == DCI_ROLE_UNFOLLOWED)
        return NULL;
    const char *fault =
        "is now followed, though the image holds nothing for it: its count or its test has changed";
    slot = slot ? slot : start | DCI_WHOLE_STRUCT;
    for (size_t i = DCI_LOWER_BOUND(&v->promises, slot);
         i < v->promises.count && v->promises.data[i].slot == slot; i++) {
        dci_promise *p = v->promises.data[i].promise;
        p->is_met = true;
        p->met_bytes = dci_max(p->met_bytes, bytes);
        if (fault && p->type != form->type)
            fault = "now leads to another type than the image holds";
        else if (fault)
            fault =
                lies_in(start, bytes, (const char *)p->start, form->reserved ? p->room : p->bytes)
                    ? NULL
                    : "has a count that now exceeds its extent";
    }
    return form->role == DCI_ROLE_EMPTY ? NULL : fault;
}

static dc_status observe(dci_observer *observer, const dci_observation *seen)
{
    dci_vetting *v = VETTING_OF(observer, observer);
    if (!seen->form || !seen->path->frame)
        return DC_OK;
    const char *fault = broken_promise(v, seen->slot, seen->start, seen->bytes, seen->form);
    if (!fault)
        return DC_OK;
    char name[DCI_NAME_BYTES];
    dci_spell_path(seen->path, name);
    return DCI_FAIL(DC_ERR_SCHEMA, "%s %s", name, fault);
}

/* Whether the copy holds any of these bytes. */
static bool is_reached(const dci_layout *layout, uintptr_t at, uint64_t bytes)
{
    for (const dci_zone *z = layout->zones; bytes && z < layout->zones + layout->zone_count; z++) {
        size_t low = 0;
        for (size_t high = z->count; low < high;) {
            size_t middle = low + (high - low) / 2;
            if (z->pieces[middle].source + dci_piece_bytes(&z->pieces[middle]) <= at)
                low = middle + 1;
            else
                high = middle;
        }
        if (low < z->count && z->pieces[low].source < at + bytes)
            return true;
    }
    return false;
}

static bool leads_to(const dci_observation *seen, uintptr_t range)
{
    const dci_range *bytes = (const dci_range *)range;
    return seen->bytes && seen->form && seen->start < bytes->to &&
           seen->start + seen->bytes > bytes->from;
}

/* The path to an extent that overlaps these bytes. */
static const char *name_at(const dci_vetting *v, uintptr_t at, uint64_t bytes,
                           char name[DCI_NAME_BYTES])
{
    *name = '\0';
    (void)dci_find_name(v->request, leads_to, (uintptr_t) & (dci_range){at, at + bytes}, name);
    return name;
}

/* The lowest address decides, so that the message does not depend on the threads. */
static dc_status check_misfits(const dci_vetting *v, const dci_layout *layout)
{
    const dci_conversion *c = v->conversion;
    const dci_misfit *worst = NULL;
    uintptr_t lowest = UINTPTR_MAX;
    for (int thread = 0; thread < c->options->threads; thread++) {
        DCI_EACH (misfit, &c->notes[thread].misfits) {
            for (uint64_t i = 0; i < misfit->count && misfit->first + i * misfit->stride < lowest;
                 i++) {
                if (is_reached(layout, misfit->first + i * misfit->stride, 1)) {
                    lowest = misfit->first + i * misfit->stride;
                    worst = misfit;
                }
            }
        }
    }
    if (!worst)
        return DC_OK;
    char found[DCI_NAME_BYTES];
    const char *name = worst->name ? worst->name : name_at(v, lowest, 1, found);
    if (!worst->number)
        return DCI_FAIL(
            DC_ERR_SCHEMA,
            "%s has elements in the image, but its count or test now reads the new member %s", name,
            worst->new_member);
    return DCI_FAIL(DC_ERR_SCHEMA, "%s was %s, and has a value that would change as %s%s", name,
                    worst->number->from->name, worst->number->to->name,
                    worst->number->new_format.bits < 8 * worst->number->to->size &&
                            worst->number->new_format.kind != DCI_FLOATING
                        ? " in its bit-field"
                        : "");
}

static dc_status check_clashes(const dci_vetting *v, const dci_layout *layout)
{
    const dci_conversion *c = v->conversion;
    for (const dci_batch *b = c->batches; b < c->batches + c->batch_count; b++) {
        DCI_EACH (clash, &b->clashes) {
            const uintptr_t one = (uintptr_t)dci_address_of(c, clash->places[0]);
            const uintptr_t other = (uintptr_t)dci_address_of(c, clash->places[1]);
            char names[2][DCI_NAME_BYTES];
            if (is_reached(layout, one, clash->bytes[0]) &&
                is_reached(layout, other, clash->bytes[1]))
                return DCI_FAIL(DC_ERR_SCHEMA,
                                "%s and %s share bytes, which they now read in different ways",
                                name_at(v, one, clash->bytes[0], names[0]),
                                name_at(v, other, clash->bytes[1], names[1]));
        }
    }
    return DC_OK;
}

static dc_status check_promises(dci_vetting *v, const dci_arrows *arrows, const dci_layout *layout)
{
    char name[DCI_NAME_BYTES];
    DCI_EACH (arrow, arrows) {
        const dci_form *form = v->request.catalog->forms.data[dci_extent_form(arrow->extent)];
        const char *fault = broken_promise(v, arrow->slot, arrow->extent.start,
                                           dci_extent_bytes(arrow->extent), form);
        if (fault) {
            dci_spell_form(form, name);
            return DCI_FAIL(DC_ERR_SCHEMA, "%s %s", name, fault);
        }
    }
    DCI_EACH (entry, &v->promises) {
        const dci_promise *p = entry->promise;
        if (p->name_if_tested && !p->is_met && is_reached(layout, p->slot, 1))
            return DCI_FAIL(DC_ERR_SCHEMA,
                            "%s has elements in the image, but its test no longer holds",
                            p->name_if_tested);
        if (p->name_if_exact && p->is_met && p->met_bytes < p->room)
            return DCI_FAIL(DC_ERR_SCHEMA, "%s " DCI_FEWER_ELEMENTS_REASON, p->name_if_exact);
    }
    return DC_OK;
}

/* The fast paths ask the source only for elements that they visit. */
static dc_status check_bounds(const dci_vetting *v, const dci_extents *extents)
{
    DCI_EACH (extent, extents) {
        if (!dci_extent_bytes(*extent) ||
            is_own_memory(v->conversion, extent->start, dci_extent_bytes(*extent)))
            continue;
        char name[DCI_NAME_BYTES];
        dci_spell_form(v->request.catalog->forms.data[dci_extent_form(*extent)], name);
        return DCI_FAIL(DC_ERR_SCHEMA, "%s has a count that exceeds its extent", name);
    }
    return DC_OK;
}

static dc_status vet_findings(dci_vetter *vetter, dci_findings *findings, const dci_layout *layout)
{
    dci_vetting *v = VETTING_OF(vetter, vetter);
    dc_status status = check_misfits(v, layout);
    v->has_misfit = status;
    DCI_TRY(status);
    DCI_TRY(check_promises(v, &findings->arrows, layout));
    DCI_TRY(check_bounds(v, &findings->extents));
    return check_clashes(v, layout);
}

static bool take_notes(dci_vetting *v, const dci_fill_notes *notes)
{
    DCI_EACH (promise, &notes->promises)
        if (!DCI_PUSH(&v->promises, (dci_promise_entry){promise->slot, promise}))
            return false;
    DCI_EACH (list, &notes->lists) {
        uint64_t *bytes = dci_table_place(&v->lists, DCI_KEY((uintptr_t)list->member, list->start));
        if (!bytes)
            return false;
        *bytes = dci_max(*bytes, list->bytes);
    }
    return true;
}

dc_status dci_open_vetting(dci_vetting *vetting, const dci_conversion *conversion,
                           dci_request *request)
{
    *vetting =
        (dci_vetting){.source = {.see = see,
                                 .pass = pass,
                                 .admit = admit,
                                 .known_bytes = known_bytes,
                                 .trusted_bytes = DCI_MAX_BYTES,
                                 .concurrent = true,
                                 .refusal = DC_ERR_SCHEMA,
                                 .reason = "are not in the image: a count exceeds its extent"},
                      .vetter = {vet_findings},
                      .observer = {observe},
                      .conversion = conversion};
    request->source = &vetting->source;
    vetting->request = *request;
    request->vetter = &vetting->vetter;
    request->arrows = conversion->keeps_promises ? DCI_ALL_ARROWS : DCI_NO_ARROWS;
    for (int thread = 0; thread < conversion->options->threads; thread++)
        if (!take_notes(vetting, &conversion->notes[thread]))
            return DCI_NO_MEMORY();
    return DCI_SORT(&vetting->promises, conversion->options) ? DC_OK : DCI_NO_MEMORY();
}

/* A count that has grown leads the walk into other extents, where anything may fail first. A trace
 * that checks each pointer before it is followed finds the one that is to blame. */
static dc_status find_first_fault(dci_vetting *vetting, dci_request request, dc_status status)
{
    char first[DCI_MESSAGE_BYTES];
    (void)snprintf(first, sizeof first, "%s", dc_last_error());
    dci_options options = *request.options;
    options.max_bytes = DCI_MAX_BYTES;
    request.options = &options;
    request.observer = &vetting->observer;
    request.arrows = DCI_NO_ARROWS;
    request.scratch_limit = 0;
    dci_findings findings;
    dc_status traced = dci_walk(&request, &findings);
    dci_findings_free(&findings);
    if (traced == DC_ERR_LIMIT)
        return DC_ERR_SCHEMA;
    return traced == DC_ERR_SCHEMA ? traced : DCI_FAIL(status, "%s", first);
}

dc_status dci_vetted_status(dci_vetting *vetting, dci_request request, dc_status status)
{
    bool is_of_data = status == DC_ERR_SCHEMA || status == DC_ERR_DATA || status == DC_ERR_LIMIT;
    if (is_of_data && vetting->conversion->keeps_promises && !vetting->has_misfit)
        status = find_first_fault(vetting, request, status);
    if (status != DC_ERR_SCHEMA && status != DC_ERR_DATA)
        return status;
    return DCI_FAIL(DC_ERR_SCHEMA, "%s can't be converted: %s", vetting->conversion->image,
                    dc_last_error());
}

void dci_close_vetting(dci_vetting *vetting)
{
    DCI_FREE(&vetting->promises);
    dci_table_free(&vetting->lists);
}
