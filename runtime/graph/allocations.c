/* Extents that overlap make one allocation. With DC_MALLOC_BLOCKS, two allocations that touch then
 * become one if a row ends where they meet, and another row of the same array starts there.
 *
 * The program frees an allocation at its lowest address. So that is where the aligned memory has to
 * start, and every extent in it must lie a multiple of its own alignment further on. */
#include "allocations.h"

#include "base/error.h"

#include <inttypes.h>

/* As in the layout, an extent that is misaligned in the source asks only for its DC_ALIGN. */
static size_t needed_align(const dci_form *form, uintptr_t start)
{
    return dci_max(form->align && start % form->align == 0 ? form->align : 1, form->forced_align);
}

static dc_status refuse_alignment(const dci_form *form, size_t align, uint64_t offset)
{
    char member[DCI_NAME_BYTES];
    dci_spell_form(form, member);
    return DCI_FAIL(DC_ERR_DATA,
                    "%s can't be aligned to %zu bytes with a malloc flag, since it shares an "
                    "allocation with an extent that starts %" PRIu64 " bytes before it",
                    member, align, offset);
}

static dc_status add_extent(dci_allocations *all, dci_extent extent, const dci_form *form)
{
    if (!all->sources.count || DCI_LAST(&all->sources)->to <= extent.start) {
        if (!DCI_PUSH(&all->sources, (dci_range){extent.start, extent.start}) ||
            !DCI_PUSH(&all->needs, (dci_allocation_needs){.align = 1, .first_align = 1}))
            return DCI_NO_MEMORY();
    }
    dci_range *source = DCI_LAST(&all->sources);
    dci_allocation_needs *needs = DCI_LAST(&all->needs);
    size_t align = needed_align(form, extent.start);
    if ((extent.start - source->from) % align)
        return refuse_alignment(form, align, extent.start - source->from);
    needs->align = (uint32_t)dci_max(needs->align, align);
    if (extent.start == source->from)
        needs->first_align = (uint32_t)dci_max(needs->first_align, form->align);

    uint64_t padded_end = source->to + needs->padding;
    if (form->flexible)
        padded_end = dci_max(padded_end, extent.start + form->type->size);
    source->to = dci_max(source->to, dci_extent_end(extent));
    needs->padding = (uint32_t)(dci_max(padded_end, source->to) - source->to);
    return DC_OK;
}

size_t dci_allocation_of(const dci_allocations *allocations, uintptr_t address)
{
    const dci_ranges *sources = &allocations->sources;
    size_t index = dci_range_from(sources, address);
    if (index < sources->count && sources->data[index].from <= address)
        return index;
    return index && sources->data[index - 1].to == address ? index - 1 : SIZE_MAX;
}

/* Whether the allocation touches the one before it. A loaded graph packs blocks without gaps, so
 * there only the source can tell whether the two touched in the program that saved them. */
static bool touches_previous(const dci_allocations *all, size_t index, dci_source *source)
{
    const dci_range *sources = all->sources.data;
    if (!index || index >= all->sources.count || sources[index - 1].to != sources[index].from)
        return false;
    return !source || !source->room || source->room(source, sources[index].from - 1, 2) == 2;
}

/* Two rows are neighbours in one array of pointers if the key for the end of one equals the key for
 * the start of the other. Tables that overlap count as one array, so their allocation stands for
 * them. */
static dci_key key_of(const dci_allocations *all, const dci_row *row, uintptr_t seam)
{
    uint64_t array = row->array_is_member ? row->array : dci_allocation_of(all, row->array);
    return (dci_key){{seam, array, row->array_is_member, row->level}};
}

static uintptr_t end_of(const dci_census *census, const dci_row *row)
{
    const dci_ranges *wholes = &census->flexible_structs;
    size_t i = row->is_flexible ? DCI_LOWER_BOUND(wholes, row->addresses.from) : wholes->count;
    return i < wholes->count && wholes->data[i].from == row->addresses.from ? wholes->data[i].to
                                                                            : row->addresses.to;
}

/* Rows mostly come in order, and then need no search for the next one. */
static bool is_next_row(const dci_allocations *all, const dci_census *census, const dci_row *row,
                        uintptr_t end)
{
    if (row == DCI_LAST(&census->rows))
        return false;
    dci_key own = key_of(all, row, end), next = key_of(all, row + 1, row[1].addresses.from);
    return memcmp(&own, &next, sizeof own) == 0;
}

/* Marks each allocation that starts with a row whose neighbour ends there. Row ends that the next
 * row does not answer wait in `row_ends` for a second pass. False if there is no memory. */
static bool mark_joined(dci_allocations *all, const dci_census *census, dci_source *source,
                        dci_table *row_ends)
{
    DCI_EACH (row, &census->rows) {
        size_t next = dci_allocation_of(all, row->addresses.from) + 1;
        uintptr_t end = end_of(census, row);
        if (!touches_previous(all, next, source) || all->sources.data[next].from != end)
            continue;
        if (is_next_row(all, census, row, end)) {
            all->needs.data[next].joined = true;
            continue;
        }
        dci_key key = key_of(all, row, end);
        uint64_t *entry = dci_table_place(row_ends, &key);
        if (!entry)
            return false;
        *entry = next;
    }
    for (size_t i = 0; i < census->rows.count && row_ends->count; i++) {
        const dci_row *row = &census->rows.data[i];
        dci_key key = key_of(all, row, row->addresses.from);
        size_t index = dci_table_get(row_ends, &key);
        all->needs.data[index].joined |= index != 0;
    }
    return true;
}

/* A row stays apart if joining would cost it its alignment. */
static void join(dci_allocations *all)
{
    dci_range *sources = all->sources.data;
    dci_allocation_needs *needs = all->needs.data;
    size_t last = 0;
    for (size_t i = 1; i < all->sources.count; i++) {
        if (needs[i].joined && (sources[i].from - sources[last].from) % needs[i].align == 0) {
            sources[last].to = sources[i].to;
            needs[last].align = (uint32_t)dci_max(needs[last].align, needs[i].align);
            needs[last].padding = needs[i].padding;
        } else {
            sources[++last] = sources[i];
            needs[last] = needs[i];
        }
    }
    all->sources.count = all->needs.count = last + 1;
}

dc_status dci_plan_allocations(dci_allocations *allocations, dci_census *census,
                               const dci_request *request)
{
    *allocations = (dci_allocations){0};
    if (!DCI_SORT(&census->extents, request->options) ||
        !DCI_SORT(&census->flexible_structs, request->options))
        return DCI_NO_MEMORY();
    DCI_EACH (extent, &census->extents)
        DCI_TRY(add_extent(allocations, *extent,
                           request->catalog->forms.data[dci_extent_form(*extent)]));
    if (!census->rows.count)
        return DC_OK;
    dci_table row_ends = {0};
    bool marked = mark_joined(allocations, census, request->source, &row_ends);
    dci_table_free(&row_ends);
    if (!marked)
        return DCI_NO_MEMORY();
    join(allocations);
    return DC_OK;
}

void dci_allocations_free(dci_allocations *allocations)
{
    DCI_FREE(&allocations->sources);
    DCI_FREE(&allocations->needs);
}
