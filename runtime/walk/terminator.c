/* Finds the length of a DC_STRING or a DC_UNTIL array. No byte past the terminator may be read, or
 * asked of a source that would refuse it.
 *
 * Many pointers may lead into one long string. So a search remembers, for each page that it
 * crosses, where the string ended, and a later search stops at the first page that is known. */
#include "walker.h"

#include <inttypes.h>

enum { PAGE = 4096, FIRST_STRIDE = 64 };

/* The index of the first zero among `count` characters, or `count`. */
static size_t find_zero(const char *view, size_t count, size_t size)
{
    if (size == 1)
        return strnlen(view, count);
    for (size_t i = 0; i < count; i++) {
        char bits = 0;
        for (size_t byte = 0; byte < size; byte++)
            bits = (char)(bits | view[i * size + byte]);
        if (!bits)
            return i;
    }
    return count;
}

static bool offers(dci_source *source, uintptr_t at, size_t bytes, const char **view)
{
    return (!source->admit || source->admit(source, at, bytes) == DCI_YES) &&
           source->see(source, at, bytes, view) == DCI_YES;
}

/* Moves `*at` to the first zero before `end`, or else to `end` or just past it. A source is asked
 * for longer and longer stretches, and for one character again whenever it refuses. */
static bool scan(dci_walker *w, const dci_path *path, size_t size, uintptr_t *at, uintptr_t end)
{
    for (size_t stride = w->source ? FIRST_STRIDE : PAGE; *at < end; stride *= 2) {
        size_t count = dci_min(stride, dci_divide_up(end - *at, size));
        const char *view = (const char *)*at;
        if (w->source && (count == 1 || !offers(w->source, *at, count * size, &view))) {
            count = stride = 1;
            if (!dci_see(w, path, *at, size, &view))
                return false;
        }
        size_t length = find_zero(view, count, size);
        *at += length * size;
        if (length < count)
            break;
    }
    return true;
}

/* The first character that starts in the page after that of `at`. */
static uintptr_t next_page(uintptr_t at, size_t size)
{
    return at + dci_divide_up(PAGE - at % PAGE, size) * size;
}

static bool measure_string(dci_walker *w, const dci_path *path, uintptr_t start, size_t size,
                           uint64_t *count)
{
    uintptr_t limit = start + dci_min(w->max_bytes, UINTPTR_MAX - 2 * PAGE - start), at = start;
    uintptr_t page = start, end = 0;
    while (!end) {
        page = next_page(at, size);
        if (!scan(w, path, size, &at, dci_min(page, limit)))
            return false;
        end = at < page || at >= limit ? at : dci_table_get(&w->string_ends, DCI_KEY(page, size));
    }
    *count = (end - start) / size + 1;
    for (at = next_page(start, size); at < page && end < limit && end - at >= PAGE;
         at = next_page(at, size)) {
        uint64_t *known = dci_table_place(&w->string_ends, DCI_KEY(at, size));
        if (!known)
            return dci_walk_no_memory(w);
        *known = end;
    }
    return true;
}

/* If the source asks for time, the search goes on later from the element that it was at. */
static bool measure_until(dci_walker *w, const dci_path *path, uintptr_t start, size_t size,
                          uint64_t *count)
{
    const dci_expression *test = path->field->member->levels[path->depth].count;
    dci_path element = *path;
    bool found = false;
    if (w->source && w->source->known_bytes && size)
        w->tested = w->source->known_bytes(w->source, path->field->member, start) / size;
    for (*count = w->tested; !found && ++*count * size <= w->max_bytes;) {
        dci_set_index(&element, path->depth, (int64_t)*count - 1);
        w->seeks_end = true;
        bool tested = dci_test(w, &element, test, start + (*count - 1) * size, &found);
        w->seeks_end = false;
        if (!tested) {
            w->tested = w->missed ? *count - 1 : 0;
            return false;
        }
    }
    w->tested = 0;
    return true;
}

bool dci_measure(dci_walker *w, const dci_path *path, dci_target *t)
{
    size_t size = t->form->size * t->form->scale;
    uint64_t count = 0;
    bool measured, keeps_reads = w->keeps_reads;
    /* Where an array without pointers ends makes no difference to what else is reached. */
    w->keeps_reads &= !t->form->plain;
    if (path->field->member->levels[path->depth].word == DC_WORD_UNTIL)
        measured = measure_until(w, path, t->start, size, &count);
    else if (w->source && w->source->measure)
        measured = dci_accept(w, path, w->source->measure(w->source, t->start, size, &count),
                              t->start, size);
    else
        measured = measure_string(w, path, t->start, size, &count);
    w->keeps_reads = keeps_reads;
    if (!measured)
        return false;
    if (count * size > w->max_bytes)
        return dci_walk_fail(w, path, DC_ERR_LIMIT,
                             "no terminator is in sight, and its first %" PRIu64
                             " bytes exceed max_bytes, %" PRIu64,
                             count * size, w->max_bytes);
    t->capacity = (int64_t)count;
    t->count = t->capacity - 1;
    return true;
}
