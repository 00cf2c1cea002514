/* Finds the series in a column; see series.h. It decides nothing: a row that is unusual in any way
 * ends the series, and rows.c takes over. */
#include "walk/walker.h"

/* A series that leapt further might well have other extents among its rows. */
enum { LARGEST_GAP = 64 << 10 };

/* Such rows need no visit, and are all laid out alike. The record lists the extents that only come
 * back, so those can't be hidden in a series. */
static bool suits_series(const dci_column *c)
{
    const dci_form *form = c->form;
    return form->plain && form->array && !form->forced_align && form->align <= DCI_GRANULE &&
           form->size && form->size < DCI_SHORT_ROW && form->travel != DCI_BACK &&
           c->member.size % sizeof(uint32_t) == 0;
}

/* Shortens the series' column to the rows that belong to it, and measures those. */
static inline __attribute__((always_inline)) void measure(dci_series *series, size_t member_size)
{
    const dci_column c = series->column;
    const size_t size = c.form->size, misaligned = c.form->align - 1;
    const size_t offset = member_size == DCI_TO_END ? 0 : c.offset;
    /* A small number is a multiple of `size` if its product with this wraps to less than this. */
    const uint64_t inverse = UINT64_MAX / size + 1;
    const char *view = c.view, *const last = c.view + c.count * c.stride;
    uint64_t end = series->addresses.from - 1, total = 0, granules = 0, nulls = 0;
    for (; view != last; view += c.stride) {
        dci_read_ahead(view);
        const uintptr_t start = dci_load_address(view + offset);
        if (__builtin_expect(start - end - 1 >= LARGEST_GAP, 0)) {
            if (start)
                break;
            nulls++;
            continue;
        }
        const uint64_t bytes = dci_row_bytes(&c, view, size, member_size);
        if (bytes - 1 >= DCI_SHORT_ROW - 1 || start & misaligned ||
            (member_size == DCI_TO_END && bytes * inverse > inverse - 1))
            break;
        end = start + bytes;
        total += bytes;
        granules += end / DCI_GRANULE - start / DCI_GRANULE;
    }
    series->column.count = (size_t)(view - c.view) / c.stride;
    series->addresses.to = end;
    series->rows = series->column.count - nulls;
    series->bytes = total;
    series->granules = granules + series->rows;
}

/* Gives the number of pointers that it has followed, or 0 if they make no series. */
static uint64_t follow_one(dci_walker *w, dci_column c)
{
    uint64_t nulls = 0;
    for (; c.count && !dci_load_address(c.view + c.offset); nulls++, c.count--)
        c.view += c.stride;
    const uintptr_t start = c.count ? dci_load_address(c.view + c.offset) : 0;
    if (!dci_is_usual_address(start))
        return 0;
    dci_series series = {c, {start, start}, 0, 0, 0};
    if (c.member.size == sizeof(uint32_t))
        measure(&series, sizeof(uint32_t));
    else if (c.member.size == DCI_TO_END)
        measure(&series, DCI_TO_END);
    else
        measure(&series, c.member.size);
    if (series.rows < DCI_LEAST_SERIES || series.bytes > w->max_bytes)
        return 0;
    const uint64_t bytes = dci_row_bytes(&c, c.view, c.form->size, c.member.size);
    dci_add_extent(w, start, bytes, c.form->id);
    w->bytes += series.bytes - bytes;
    DCI_WALK_PUSH(w, &w->own.series, series);
    return nulls + series.column.count;
}

uint64_t dci_follow_series(dci_walker *w, dci_column c)
{
    const uint64_t count = c.count;
    for (uint64_t followed; suits_series(&c) && (followed = follow_one(w, c)) != 0;) {
        c.view += followed * c.stride;
        c.count -= followed;
    }
    return count - c.count;
}
