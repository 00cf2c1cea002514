/* dc_dump's picture: a box for each run of overlapping extents, and an arrow for each pointer.
 *
 * Boxes are sorted by address and arrows by the address of their slot, so a binary search finds
 * both the arrows that leave a box and the box that an arrow leads to. Boxes are drawn breadth
 * first from the root, so that what is left out of a large copy is what lies farthest away. */
#include "base/options.h"
#include "report.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_BOXES = 100, MOST_CHARACTERS = 32 };
/* Of more than MOST_ARROWS from one box in one group, only the first few are drawn. */
enum { MOST_ARROWS = 8, FEW_ARROWS = 3 };

typedef struct {
    uintptr_t start, end;
    const dci_report_entry *first;
} box;

/* The pointers of one box in one group. */
typedef struct {
    uint64_t count, drawn, bytes_left_out;
} tally;

typedef struct {
    const dci_report *report;
    FILE *out;
    DCI_ARRAY_OF(box) boxes;
    DCI_ARRAY_OF(const dci_report_entry *) arrows;
    tally *tallies; /* by group */
    size_t drawn[MOST_BOXES], drawn_count;
} picture;

static int compare_arrows(const void *left, const void *right)
{
    const dci_report_entry *a = *(const dci_report_entry *const *)left,
                           *b = *(const dci_report_entry *const *)right;
    if (a->slot != b->slot)
        return a->slot < b->slot ? -1 : 1;
    return (a > b) - (a < b);
}

static bool find_boxes_and_arrows(picture *p)
{
    box *last = NULL;
    DCI_EACH (e, &p->report->entries) {
        if (e->slot && !DCI_PUSH(&p->arrows, e))
            return false;
        if (last && e->start < last->end + e->tail) {
            last->end = dci_max(last->end, e->start + e->bytes);
        } else if (e->bytes) {
            if (!DCI_PUSH(&p->boxes, (box){e->start, e->start + e->bytes, e}))
                return false;
            last = DCI_LAST(&p->boxes);
        }
    }
    if (p->arrows.count)
        qsort((void *)p->arrows.data, p->arrows.count, sizeof *p->arrows.data, compare_arrows);
    return true;
}

static bool box_starts_by(const picture *p, size_t index, uintptr_t address)
{
    return p->boxes.data[index].start <= address;
}

static bool arrow_starts_before(const picture *p, size_t index, uintptr_t address)
{
    return p->arrows.data[index]->slot < address;
}

/* The first of `count` indices at which the test fails. It must fail at all later ones too. */
static size_t search(const picture *p, size_t count, uintptr_t address,
                     bool (*test)(const picture *, size_t, uintptr_t))
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if (test(p, middle, address))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The index of the box that holds the address or ends there, or SIZE_MAX. */
static size_t box_at(const picture *p, uintptr_t address)
{
    size_t after = search(p, p->boxes.count, address, box_starts_by);
    return after && address <= p->boxes.data[after - 1].end ? after - 1 : SIZE_MAX;
}

/* The box's number in the picture, or SIZE_MAX if there is no room for it. */
static size_t number_of(picture *p, size_t index)
{
    for (size_t number = 0; number < p->drawn_count; number++)
        if (p->drawn[number] == index)
            return number;
    if (index == SIZE_MAX || p->drawn_count == MOST_BOXES)
        return SIZE_MAX;
    p->drawn[p->drawn_count] = index;
    return p->drawn_count++;
}

/* Inside a quoted label, where Graphviz also reads HTML entities. */
static void print_escaped(FILE *out, const char *text, size_t most)
{
    for (const unsigned char *c = (const unsigned char *)text; most-- && *c; c++) {
        if (*c == '&')
            (void)fputs("&amp;", out);
        else if (*c == '"' || *c == '\\')
            (void)fprintf(out, "\\%c", *c);
        else if (*c < ' ' || *c > '~')
            (void)fprintf(out, "\\\\x%02x", *c);
        else
            (void)fputc(*c, out);
    }
}

static void print_title(const picture *p, const dci_report_entry *e, dci_direction direction)
{
    const dci_form *form = e->form;
    uint64_t count = form->size ? e->bytes / form->size : 0;
    if (e->tail) {
        print_escaped(p->out, p->report->groups.data[e->group].name, SIZE_MAX);
    } else if (form->field && !dci_is_last_pointer(form->field->member, form->level)) {
        (void)fprintf(p->out, "%" PRIu64 " pointer%s", count, dci_plural(count));
    } else if (form->field && form->field->member->levels[form->level].word == DC_WORD_STRING &&
               form->size == 1 && (direction == DCI_GOES_IN || direction == DCI_GOES_BOTH)) {
        (void)fputs("\\\"", p->out);
        print_escaped(p->out, (const char *)e->start, MOST_CHARACTERS);
        (void)fputs(count - 1 > MOST_CHARACTERS ? "...\\\"" : "\\\"", p->out);
    } else {
        const dci_type *type = form->type;
        (void)fputs(form->reserved ? "room for " : "", p->out);
        print_escaped(p->out, !type ? "data" : *type->name ? type->name : "struct", SIZE_MAX);
        if (count != 1)
            (void)fprintf(p->out, "[%" PRIu64 "]", count);
    }
}

static void print_box(const picture *p, size_t number)
{
    static const char *const colors[] = {"#dbeafe", "#dcfce7", "#ffedd5", "#e5e7eb"};
    const dci_report *report = p->report;
    const box *b = &p->boxes.data[p->drawn[number]];
    const dci_report_entry *first = b->first, *largest = first;
    dci_direction direction = report->groups.data[first->group].direction;
    const dci_report_entry *end = report->entries.data + report->entries.count;
    for (const dci_report_entry *e = first; e < end && e->start < b->end; e++) {
        if (e->bytes && report->groups.data[e->group].direction != direction)
            direction = DCI_GOES_BOTH;
        if (!e->tail && e->bytes > largest->bytes)
            largest = e;
    }
    uint64_t bytes = b->end - first->start;
    (void)fprintf(p->out, "  n%zu [label=\"", number);
    print_title(p, largest, report->groups.data[largest->group].direction);
    (void)fprintf(p->out, "\\n%" PRIu64 " byte%s, %s\", fillcolor=\"%s\"%s];\n", bytes,
                  dci_plural(bytes), dci_direction_name(direction), colors[direction],
                  number ? "" : ", penwidth=2");
}

static void print_arrow(picture *p, size_t from, const dci_report_entry *e)
{
    tally *t = &p->tallies[e->group];
    bool wanted = t->count <= MOST_ARROWS || t->drawn < FEW_ARROWS;
    size_t to = wanted ? number_of(p, box_at(p, e->start)) : SIZE_MAX;
    if (to == SIZE_MAX) {
        t->bytes_left_out += e->bytes;
        return;
    }
    t->drawn++;
    (void)fprintf(p->out, "  n%zu -> n%zu [label=\"", from, to);
    print_escaped(p->out, e->label, SIZE_MAX);
    (void)fputs(e->form->role == DCI_ROLE_REF ? "\", style=dashed];\n" : "\"];\n", p->out);
}

static void print_summary(const picture *p, size_t from, size_t group)
{
    const tally *t = &p->tallies[group];
    (void)fprintf(p->out, "  n%zu_%zu [label=\"%" PRIu64 " more ", from, group,
                  t->count - t->drawn);
    print_escaped(p->out, p->report->groups.data[group].name, SIZE_MAX);
    if (t->bytes_left_out)
        (void)fprintf(p->out, "\\n%" PRIu64 " byte%s", t->bytes_left_out,
                      dci_plural(t->bytes_left_out));
    (void)fprintf(p->out, "\", style=\"rounded,dotted\"];\n  n%zu -> n%zu_%zu [style=dotted];\n",
                  from, from, group);
}

static void print_arrows(picture *p, size_t number)
{
    const dci_report *report = p->report;
    const box *b = &p->boxes.data[p->drawn[number]];
    size_t first = search(p, p->arrows.count, b->start, arrow_starts_before);
    size_t end = search(p, p->arrows.count, b->end, arrow_starts_before);
    memset(p->tallies, 0, report->groups.count * sizeof *p->tallies);
    for (size_t i = first; i < end; i++)
        p->tallies[p->arrows.data[i]->group].count++;
    for (size_t i = first; i < end; i++)
        print_arrow(p, number, p->arrows.data[i]);
    for (size_t group = 0; group < report->groups.count; group++)
        if (p->tallies[group].drawn < p->tallies[group].count)
            print_summary(p, number, group);
}

static void print_picture(picture *p)
{
    (void)fputs("digraph \"", p->out);
    print_escaped(p->out, dci_root_name(p->report->root), SIZE_MAX);
    (void)fputs("\" {\n"
                "  graph [rankdir=LR, nodesep=0.2, ranksep=0.3];\n"
                "  node [shape=box, style=\"rounded,filled\", color=\"#475569\", "
                "fontname=Helvetica, fontsize=11];\n"
                "  edge [color=\"#475569\", arrowsize=0.7, fontname=Helvetica, fontsize=10];\n",
                p->out);
    (void)number_of(p, box_at(p, (uintptr_t)p->report->root->first));
    for (size_t number = 0; number < p->drawn_count; number++) {
        print_box(p, number);
        print_arrows(p, number);
    }
    (void)fprintf(p->out,
                  "  graph [fontname=Helvetica, fontsize=10, label=\"%" PRIu64 " byte%s in %" PRIu64
                  " block%s\"];\n}\n",
                  p->report->payload, dci_plural(p->report->payload), p->report->blocks,
                  dci_plural(p->report->blocks));
}

bool dci_print_dot(const dci_report *report, FILE *out)
{
    picture p = {.report = report, .out = out};
    p.tallies = dci_allocate(report->groups.count * sizeof *p.tallies);
    bool ready = p.tallies && find_boxes_and_arrows(&p);
    if (ready)
        print_picture(&p);
    dci_free(p.tallies);
    DCI_FREE(&p.boxes);
    DCI_FREE(&p.arrows);
    return ready;
}
