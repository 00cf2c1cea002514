/* dc_dump's table of bytes by member. */
#include "base/options.h"
#include "census.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    const dci_heading *heading;
    uint64_t bytes, extents, shared;
    const dci_entry *latest;
    uintptr_t reach; /* where its extents so far end */
} row;

static const dci_entry *next_extent(const dci_entry *entry, const dci_entry *end)
{
    while (entry < end && !entry->bytes)
        entry++;
    return entry;
}

static void add_up(const dci_census *census, row *rows)
{
    const dci_entry *end = dci_entry_at(census, census->entries.count);
    uintptr_t reach = 0;
    for (const dci_entry *e = next_extent(dci_entry_at(census, 0), end), *next; e < end; e = next) {
        row *r = &rows[e->heading];
        uintptr_t last = e->start + e->bytes;
        next = next_extent(e + 1, end);
        if (!r->latest || r->latest->start != e->start || r->latest->bytes != e->bytes) {
            r->extents++;
            r->shared += e->start < reach || (next < end && next->start < last);
        }
        r->bytes += dci_max(r->reach, last) - dci_max(r->reach, e->start);
        r->reach = dci_max(r->reach, last);
        r->latest = e;
        reach = dci_max(reach, last);
    }
}

static int compare_rows(const void *left, const void *right)
{
    const row *a = left, *b = right;
    if (a->bytes != b->bytes)
        return a->bytes > b->bytes ? -1 : 1;
    int names = strcmp(a->heading->name, b->heading->name);
    return names ? names : (int)a->heading->direction - (int)b->heading->direction;
}

static void print_totals(const dci_census *c, FILE *out)
{
    (void)fprintf(out, "%s: %" PRIu64 " byte%s in %" PRIu64 " block%s, with %" PRIu64 " pointer%s",
                  dci_root_name(c->root), c->payload, dci_plural(c->payload), c->blocks,
                  dci_plural(c->blocks), c->pointers, dci_plural(c->pointers));
    if (c->scratch_bytes)
        (void)fprintf(out, " and %" PRIu64 " byte%s of scratch", c->scratch_bytes,
                      dci_plural(c->scratch_bytes));
    (void)fputs("\n", out);
}

bool dci_print_text(const dci_census *census, FILE *out)
{
    size_t count = census->headings.count;
    row *rows = dci_allocate_zeroed(count * sizeof *rows);
    if (!rows)
        return false;
    for (size_t i = 0; i < count; i++)
        rows[i].heading = dci_heading_at(census, i);
    if (census->entries.count)
        add_up(census, rows);
    qsort(rows, count, sizeof *rows, compare_rows);
    print_totals(census, out);
    (void)fprintf(out, "%14s %10s %10s  %-9s  %s\n", "bytes", "extents", "shared", "direction",
                  "member");
    for (const row *r = rows; r < rows + count && r->bytes; r++)
        (void)fprintf(out, "%14" PRIu64 " %10" PRIu64 " %10" PRIu64 "  %-9s  %s\n", r->bytes,
                      r->extents, r->shared, dci_direction_name(r->heading->direction),
                      r->heading->name);
    dci_free(rows);
    return true;
}
