/* The copy is planned once, for its totals. A second walk then tells an observer of each pointer
 * that it follows, and the observer keeps an entry for it. At the end the entries are sorted by
 * address, which puts those that overlap next to each other. */
#include "report.h"

#include "base/error.h"
#include "base/options.h"
#include "base/table.h"
#include "record/record.h"

#include <stdlib.h>

/* Scratch gets addresses from here on, where no host memory lies. */
#define SCRATCH_ADDRESS ((uintptr_t)1 << 63)

typedef struct {
    dci_observer observer;
    dci_report *report;
    bool with_labels;
    dci_table known; /* by group_key: the group, plus one */
} collector;

static const char *keep(dci_report *report, const char *text)
{
    return dci_pool_copy(&report->pool, text, strlen(text) + 1);
}

static dci_direction direction_of(const dci_observation *s)
{
    if (s->kind == DCI_NOTE_SCRATCH)
        return DCI_GOES_NOWHERE;
    if (!(s->form->travel & DCI_ANY_BACK))
        return DCI_GOES_IN;
    return s->form->travel & DCI_SEND ? DCI_GOES_BOTH : DCI_GOES_OUT;
}

static bool is_in_container(const dci_path *path)
{
    return path->frame && dci_hides_members(path->frame->shape->type);
}

static const char *member_name(const dci_path *path)
{
    return is_in_container(path) ? "" : path->field->member->name;
}

/* A container, or a struct without a name, is called by the member that holds it. */
static void write_group(const dci_path *path, char name[DCI_NAME_BYTES])
{
    if (!path->frame) {
        dci_append_text(name, "%s", dci_root_name(path->root));
        return;
    }
    const dci_frame *frame = path->frame;
    const char *owner = frame->shape->type->name, *member = member_name(path);
    if (is_in_container(path)) {
        const bool is_behind_pointer = !dci_outer(frame) && frame->via->frame;
        write_group(frame->via, name);
        dci_append_text(name, "%s", is_behind_pointer ? "[]" : "");
    } else if (!*owner && dci_outer(frame)) {
        write_group(frame->via, name);
    } else {
        dci_append_text(name, "%s", owner);
    }
    dci_append_text(name, "%s%s", *name && *member ? "." : "", member);
    for (unsigned level = 0; level < path->depth; level++)
        dci_append_text(name, "[]");
}

/* Containers of one type share their fields, so the members that hold them must tell them apart. */
static dci_key group_key(const dci_observation *s)
{
    uint64_t holders = 0;
    for (const dci_path *path = s->path; is_in_container(path);) {
        path = path->frame->via;
        holders = dci_key_hash(DCI_KEY(holders, (uintptr_t)path->field, path->depth));
    }
    return (dci_key){{(uintptr_t)s->path->field, s->form->id, holders}};
}

/* Gives the group plus one, or 0 if there is no memory. */
static uint64_t find_group(dci_report *report, const dci_observation *s)
{
    char name[DCI_NAME_BYTES] = "";
    write_group(s->path, name);
    dci_append_text(name, "%s", s->path->frame ? "" : " (root)");
    dci_group group = {keep(report, name), direction_of(s)};
    for (size_t i = 0; i < report->groups.count; i++) {
        const dci_group *known = &report->groups.data[i];
        if (known->direction == group.direction && strcmp(known->name, name) == 0)
            return i + 1;
    }
    bool added = group.name && DCI_PUSH(&report->groups, group);
    return added ? report->groups.count : 0;
}

/* The pointer's path within the extent that holds it, such as "[2].weights". */
static void write_label(const dci_path *path, char label[DCI_NAME_BYTES])
{
    const dci_member *member = path->field->member;
    unsigned level = path->depth;
    while (level && dci_is_array(member->levels[level - 1].word))
        level--;
    if (level) {
        level--;
    } else {
        if (dci_outer(path->frame))
            write_label(path->frame->via, label);
        else if (path->frame->element != DCI_UNNUMBERED)
            dci_append_text(label, "[%lld]", (long long)path->frame->element);
        const char *name = member_name(path);
        dci_append_text(label, "%s%s", *label && *name ? "." : "", name);
    }
    for (; level < dci_min(path->depth, DCI_INDICES); level++)
        if (member->levels[level].word != DC_WORD_ONE)
            dci_append_text(label, "[%lld]", (long long)path->index[level]);
}

static dci_report_entry entry_for(dci_report *report, const dci_observation *s)
{
    const dci_path *path = s->path;
    dci_report_entry entry = {
        .start = s->start, .bytes = s->bytes, .slot = s->slot, .form = s->form};
    if (s->kind == DCI_NOTE_SCRATCH) {
        entry.start = SCRATCH_ADDRESS + report->scratch_bytes;
        entry.tail = path->depth > path->field->member->leading;
        entry.slot = entry.tail ? 0 : (uintptr_t)path->frame->base.address + path->field->offset;
        report->scratch_bytes += s->bytes;
    } else if (!s->slot && path->frame) {
        /* The struct up to its flexible array has an entry already. */
        const dci_frame *top = path->frame;
        while (dci_outer(top))
            top = dci_outer(top);
        entry.start += top->shape->type->head_bytes;
        entry.bytes -= top->shape->type->head_bytes;
        entry.tail = true;
    }
    return entry;
}

static dc_status observe(dci_observer *observer, const dci_observation *s)
{
    collector *c = (collector *)observer;
    dci_report *report = c->report;
    if (!s->form || s->kind == DCI_NOTE_UNFOLLOWED)
        return DC_OK;
    dci_report_entry entry = entry_for(report, s);
    if (entry.tail && !entry.bytes)
        return DC_OK;
    const dci_key key = group_key(s);
    uint64_t *group = dci_table_place(&c->known, &key);
    if (!group || (!*group && !(*group = find_group(report, s))))
        return DCI_NO_MEMORY();
    entry.group = (uint32_t)(*group - 1);
    if (c->with_labels && entry.slot) {
        char label[DCI_NAME_BYTES] = "";
        write_label(s->path, label);
        if (!(entry.label = keep(report, label)))
            return DCI_NO_MEMORY();
    }
    return DCI_PUSH(&report->entries, entry) ? DC_OK : DCI_NO_MEMORY();
}

static int compare_entries(const void *left, const void *right)
{
    const dci_report_entry *a = left, *b = right;
    const uint64_t keys[][2] = {
        {a->start, b->start}, {b->bytes, a->bytes}, {a->group, b->group}, {a->slot, b->slot}};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

/* Also drops repeats: the walk meets a pointer again if it reaches its struct under another
 * ancestor or in another direction. */
static void sort_entries(dci_report *report)
{
    dci_report_entry *all = report->entries.data;
    if (!all)
        return;
    qsort(all, report->entries.count, sizeof *all, compare_entries);
    size_t kept = 1;
    for (size_t i = 1; i < report->entries.count; i++)
        if (compare_entries(&all[kept - 1], &all[i]) != 0)
            all[kept++] = all[i];
    report->entries.count = kept;
}

/* Room is not spare where another count, or another kind of extent, covers it. */
static bool count_spare_bytes(dci_report *report, const dci_extents *counted,
                              const dci_options *options)
{
    dci_ranges used = {0};
    bool fits = true;
    DCI_EACH (extent, counted)
        fits = fits && dci_add_range(&used, extent->start, dci_extent_end(*extent));
    DCI_EACH (e, &report->entries)
        if (!e->form->reserved && e->start < SCRATCH_ADDRESS)
            fits = fits && dci_add_range(&used, e->start, e->start + e->bytes);
    fits = fits && dci_join_ranges(&used, options);
    report->spare_bytes = report->payload;
    DCI_EACH (range, &used)
        report->spare_bytes -= range->to - range->from;
    DCI_FREE(&used);
    return fits;
}

dc_status dci_make_report(dci_report *report, dci_request request, bool with_labels)
{
    *report = (dci_report){.root = request.roots};
    dci_record record;
    DCI_TRY(dci_make_record(&record, request, NULL, NULL));
    report->payload = record.layout.payload;
    report->blocks = record.layout.blocks;
    report->pointers = record.slots.pointers;
    dci_record_free(&record);

    collector c = {.observer = {observe}, .report = report, .with_labels = with_labels};
    dci_findings findings;
    request.observer = &c.observer;
    dc_status status = dci_walk(&request, &findings);
    dci_table_free(&c.known);
    DCI_TRY(status);
    sort_entries(report);
    bool counted = !request.catalog->has_reserve ||
                   count_spare_bytes(report, &findings.counted, request.options);
    dci_findings_free(&findings);
    return counted ? DC_OK : DCI_NO_MEMORY();
}

void dci_report_free(dci_report *report)
{
    DCI_FREE(&report->groups);
    DCI_FREE(&report->entries);
    dci_pool_free(&report->pool);
}
