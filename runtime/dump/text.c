/* dc_dump's table of bytes by member. One pass over the extents in address order adds each to the
 * row of its group. Bytes that an earlier extent of the row covered don't count again. An extent is
 * shared if it starts before some earlier one ends, or ends after the next one starts. */
#include "base/options.h"
#include "report.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    const dci_group *group;
    uint64_t bytes, extents, shared;
    const dci_report_entry *latest;
    uintptr_t reach; /* where its extents so far end */
} row;

static const dci_report_entry *next_extent(const dci_report_entry *entry,
                                           const dci_report_entry *end)
{
    while (entry < end && !entry->bytes)
        entry++;
    return entry;
}

static void add_up(const dci_report *report, row *rows)
{
    const dci_report_entry *end = report->entries.data + report->entries.count;
    uintptr_t reach = 0;
    for (const dci_report_entry *e = next_extent(report->entries.data, end), *next; e < end;
         e = next) {
        row *r = &rows[e->group];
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
    int names = strcmp(a->group->name, b->group->name);
    return names ? names : (int)a->group->direction - (int)b->group->direction;
}

static void print_totals(const dci_report *c, FILE *out)
{
    (void)fprintf(out, "%s: %" PRIu64 " byte%s in %" PRIu64 " block%s, with %" PRIu64 " pointer%s",
                  dci_root_name(c->root), c->payload, dci_plural(c->payload), c->blocks,
                  dci_plural(c->blocks), c->pointers, dci_plural(c->pointers));
    if (c->scratch_bytes)
        (void)fprintf(out, " and %" PRIu64 " byte%s of scratch", c->scratch_bytes,
                      dci_plural(c->scratch_bytes));
    if (c->spare_bytes)
        (void)fprintf(out, "; spare room takes %" PRIu64 " byte%s of the blocks", c->spare_bytes,
                      dci_plural(c->spare_bytes));
    (void)fputs("\n", out);
}

bool dci_print_text(const dci_report *report, FILE *out)
{
    size_t count = report->groups.count;
    row *rows = dci_allocate_zeroed(count * sizeof *rows);
    if (!rows)
        return false;
    for (size_t i = 0; i < count; i++)
        rows[i].group = &report->groups.data[i];
    if (report->entries.count)
        add_up(report, rows);
    qsort(rows, count, sizeof *rows, compare_rows);
    print_totals(report, out);
    (void)fprintf(out, "%14s %10s %10s  %-9s  %s\n", "bytes", "extents", "shared", "direction",
                  "member");
    for (const row *r = rows; r < rows + count && r->bytes; r++)
        (void)fprintf(out, "%14" PRIu64 " %10" PRIu64 " %10" PRIu64 "  %-9s  %s\n", r->bytes,
                      r->extents, r->shared, dci_direction_name(r->group->direction),
                      r->group->name);
    dci_free(rows);
    return true;
}
