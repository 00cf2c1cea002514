/* Decides which series stay, by one pass over the sorted extents. That pass has one thread, so if
 * there are many other extents, all series are spread without it. */
#include "series.h"

#include "base/parallel.h"
#include "base/sort.h"

enum { ROWS_FOR_EACH_EXTENT = 16, PARALLEL_SERIES = 16 };

typedef struct {
    const dci_series_places *places; /* whose `at` is where each one's second row goes */
    dci_extent *extents;
} spreading;

static void list_rows(void *state, size_t index, int thread)
{
    (void)thread;
    const spreading *s = state;
    const dci_column c = s->places->data[index].series->column;
    const dci_form form = *c.form;
    dci_extent *extent = s->extents + s->places->data[index].at;
    for (uint64_t i = 1; i < c.count; i++) {
        const char *view = c.view + i * c.stride;
        const uintptr_t start = dci_load_address(view + c.offset);
        if (start)
            *extent++ =
                dci_make_extent(start, dci_row_bytes(&c, view, form.size, c.member.size), form.id);
    }
}

/* Adds the rows of these series to the extents, and empties the list. */
static bool spread(dci_extents *extents, dci_series_places *places, const dci_options *options)
{
    size_t count = extents->count;
    DCI_EACH (place, places) {
        place->at = count;
        count += place->series->rows - 1;
    }
    if (!DCI_RESERVE(extents, count))
        return false;
    dci_parallel(dci_threads_for(options->threads, places->count, PARALLEL_SERIES), places->count,
                 list_rows, &(spreading){places, extents->data});
    extents->count = count;
    places->count = 0;
    return true;
}

/* Gives each series the index of its first row. Those that some other extent or series overlaps or
 * touches move to `crowded`. */
static bool find_places(dci_findings *findings, dci_series_places *crowded)
{
    const dci_extents *extents = &findings->extents;
    dci_series_places *order = &findings->series_order;
    size_t index = 0, kept = 0;
    uintptr_t reach = 0; /* of all that starts before the series at hand */
    DCI_EACH (place, order) {
        const dci_range addresses = place->series->addresses;
        for (; extents->data[index].start < addresses.from; index++)
            reach = dci_max(reach, dci_extent_end(extents->data[index]));
        if (reach < addresses.from &&
            (index + 1 == extents->count || extents->data[index + 1].start > addresses.to))
            order->data[kept++] = (dci_series_place){index, place->series};
        else if (!DCI_PUSH(crowded, *place))
            return false;
        reach = dci_max(reach, addresses.to);
    }
    order->count = kept;
    return true;
}

bool dci_sort_findings(dci_findings *findings, const dci_options *options)
{
    dci_extents *extents = &findings->extents;
    dci_series_places *order = &findings->series_order;
    uint64_t rows = 0;
    DCI_EACH (series, &findings->series) {
        if (!DCI_PUSH(order, (dci_series_place){series->addresses.from, series}))
            return false;
        rows += series->rows;
    }
    if (!DCI_SORT(order, options) ||
        (extents->count > rows / ROWS_FOR_EACH_EXTENT && !spread(extents, order, options)))
        return false;
    dci_series_places crowded = {0};
    bool done = DCI_SORT(extents, options) && find_places(findings, &crowded);
    /* Spreading crowds no further series, so the second pass only finds their new indexes. */
    if (done && crowded.count)
        done = spread(extents, &crowded, options) && DCI_SORT(extents, options) &&
               find_places(findings, &crowded);
    DCI_FREE(&crowded);
    return done;
}
