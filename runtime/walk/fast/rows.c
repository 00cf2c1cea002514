/* Tight loops for the commonest elements: structs whose every pointer has its count at hand, and
 * arrays of pointers to equally long rows. They decide nothing: at the first pointer that is
 * unusual in any way they stop, and visit.c takes over. */
#include "walk/walker.h"

/* The number of extents, up to `count`, that the walker has room for. */
static inline uint64_t make_room(dci_walker *w, uint64_t count)
{
    if (w->found_count + 1 >= DCI_FOUND_EXTENTS)
        dci_flush_extents(w);
    return dci_min(count, DCI_FOUND_EXTENTS - 1 - w->found_count);
}

/* The number of a vector's elements. If its end lies within an element, this gives 0, which leaves
 * it to the general path to refuse. */
static inline uint64_t length_to_end(const char *vector, size_t size)
{
    const uint64_t bytes = dci_vector_bytes(vector);
    const uint64_t length = dci_is_power_of_two(size) ? bytes >> dci_log2(size) : bytes / size;
    return length * size == bytes ? length : 0;
}

/* Gives the number that were followed. The last two arguments are mostly constants, and the
 * compiler makes a loop for each such case. */
static inline __attribute__((always_inline)) uint64_t
follow_column(dci_walker *w, dci_column c, size_t member_size, bool leads_to_structs)
{
    const dci_form *form = c.form;
    const size_t size = form->size;
    const uint64_t most = dci_min(w->max_bytes, w->source ? w->source->trusted_bytes : UINT64_MAX);
    /* Dividing costs more than a few pointers do, so for those the length is kept small instead. */
    const uint64_t longest = !size ? 0 : c.count > 1 ? most / size : most >> dci_log2(size) >> 1;
    const uint32_t id = (form->node ? form->node : form)->id;
    const bool listed_later = leads_to_structs && form->node && w->lists_nodes;
    c.member.size = member_size;
    uint64_t done = 0;
    if (!leads_to_structs && c.count >= DCI_LEAST_SERIES && w->finds_series) {
        done = dci_follow_series(w, c);
        c.view += done * c.stride;
    }
    while (done < c.count) {
        uint64_t end = done + make_room(w, c.count - done), total = 0;
        dci_extent *found = w->found + w->found_count;
        for (; done < end; done++, c.view += c.stride) {
            if (!leads_to_structs)
                dci_read_ahead(c.view);
            const uintptr_t value = dci_load_address(c.view + c.offset);
            if (!value)
                continue;
            const uint64_t length = member_size == DCI_TO_END ? length_to_end(c.view, size)
                                    : member_size ? (uint64_t)dci_read_member(c.view, &c.member)
                                                  : c.length;
            if (length - 1 >= longest || !dci_is_usual_address(value))
                break;
            *found = dci_make_extent(value, length * size, id);
            found += !listed_later;
            total += length;
            if (leads_to_structs)
                dci_add_structs(w, value, length, form);
        }
        w->found_count = (size_t)(found - w->found);
        w->bytes += total * size;
        if (done < end)
            return done;
    }
    return c.count;
}

static inline __attribute__((always_inline)) uint64_t follow(dci_walker *w, dci_column c)
{
    if (c.form->shape && !(c.form->input && w->request->skip_inputs))
        return follow_column(w, c, c.member.size, true);
    switch (c.member.size) {
    case 4:
        return follow_column(w, c, 4, false);
    case 8:
        return follow_column(w, c, 8, false);
    case DCI_TO_END:
        return follow_column(w, c, DCI_TO_END, false);
    default:
        return follow_column(w, c, c.member.size, false);
    }
}

uint64_t dci_follow_rows(dci_walker *w, const char *view, uint64_t count, uint64_t length,
                         const dci_form *form)
{
    return follow(w, (dci_column){view, sizeof(void *), 0, count, form, .length = length});
}

uint64_t dci_follow_member(dci_walker *w, const dci_field *field, uintptr_t at, const char *view,
                           size_t stride, uint64_t count)
{
    /* A vector's size needs no read, since its slots keep it. */
    if (field->member->is_vector_data)
        return follow(
            w, (dci_column){view, stride, 0, count, field->direct, .member.size = DCI_TO_END});
    if (!field->direct_count)
        return follow(w,
                      (dci_column){view, stride, field->offset, count, field->direct, .length = 1});
    const dci_expression member = *field->direct_count;
    uint64_t followed = follow(
        w, (dci_column){view, stride, field->offset, count, field->direct, .member = member});
    if (followed && w->keeps_reads)
        dci_keep_read(w, at + member.offset, view + member.offset, member.size, followed, stride);
    return followed;
}
