/* dc_dump's picture: a box for each run of overlapping extents, and an arrow for each pointer. */
#include "base/options.h"
#include "census.h"

#include <inttypes.h>

enum { MOST_BOXES = 100, MOST_CHARACTERS = 32 };
/* Of more than MOST_ARROWS from one box under one heading, only the first few are drawn. */
enum { MOST_ARROWS = 8, FEW_ARROWS = 3 };

/* The pointers of one box under one heading. */
typedef struct {
    uint64_t count, drawn, bytes_left_out;
} fan;

typedef struct {
    const dci_census *census;
    FILE *out;
    dci_vector boxes;  /* dci_pair: the end, and the first entry; in order */
    dci_vector arrows; /* dci_pair: the slot, and the entry; in order */
    fan *fans;         /* by heading */
    size_t drawn[MOST_BOXES], drawn_count;
} picture;

static const dci_pair *pair_at(const dci_vector *pairs, size_t index)
{
    return (const dci_pair *)pairs->data + index;
}

static bool find_boxes_and_arrows(picture *p)
{
    dci_pair *box = NULL;
    for (size_t i = 0; i < p->census->entries.count; i++) {
        const dci_entry *e = dci_entry_at(p->census, i);
        if (e->slot && !dci_push_pair(&p->arrows, e->slot, i))
            return false;
        if (box && e->start < box->key + e->tail) {
            box->key = dci_max(box->key, e->start + e->bytes);
        } else if (e->bytes) {
            if (!(box = dci_vector_push(&p->boxes, sizeof *box)))
                return false;
            *box = (dci_pair){e->start + e->bytes, i};
        }
    }
    return dci_sort(&p->arrows, 1);
}

/* The box that holds the address or ends there, or SIZE_MAX. */
static size_t box_at(const picture *p, uintptr_t address)
{
    size_t box = dci_lower_bound(&p->boxes, address + 1);
    if (box < p->boxes.count &&
        dci_entry_at(p->census, pair_at(&p->boxes, box)->value)->start <= address)
        return box;
    return box && pair_at(&p->boxes, box - 1)->key == address ? box - 1 : SIZE_MAX;
}

/* The box's number in the picture, or SIZE_MAX if there is no room for it. */
static size_t number_of(picture *p, size_t box)
{
    for (size_t number = 0; number < p->drawn_count; number++)
        if (p->drawn[number] == box)
            return number;
    if (box == SIZE_MAX || p->drawn_count == MOST_BOXES)
        return SIZE_MAX;
    p->drawn[p->drawn_count] = box;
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

/* NULL for bytes. */
static const dc_type *element_type(const picture *p, const dci_form *form)
{
    const dci_step *step = form->step;
    if (!step)
        return p->census->root->type;
    for (size_t i = 0; i < step->member->choice_count; i++)
        if (step->choice_forms[i] == form)
            return step->member->choices[i].type;
    return step->member->levels[form->level].word == DC_WORD_BYTES ? NULL : step->member->type;
}

static bool holds_pointers(const dci_form *form)
{
    const dc_member *member = form->step ? form->step->member : NULL;
    for (unsigned level = form->level + 1; member && level < member->level_count; level++)
        if (!dci_is_array(member->levels[level].word))
            return true;
    return false;
}

static void print_title(const picture *p, const dci_entry *e, dci_direction direction)
{
    const dci_form *form = e->form;
    uint64_t count = form->size ? e->bytes / form->size : 0;
    if (e->tail) {
        print_escaped(p->out, dci_heading_at(p->census, e->heading)->name, SIZE_MAX);
    } else if (holds_pointers(form)) {
        (void)fprintf(p->out, "%" PRIu64 " pointer%s", count, dci_plural(count));
    } else if (form->step && form->step->member->levels[form->level].word == DC_WORD_STRING &&
               form->size == 1 && (direction == DCI_GOES_IN || direction == DCI_GOES_BOTH)) {
        (void)fputs("\\\"", p->out);
        print_escaped(p->out, (const char *)e->start, MOST_CHARACTERS);
        (void)fputs(count - 1 > MOST_CHARACTERS ? "...\\\"" : "\\\"", p->out);
    } else {
        const dc_type *type = element_type(p, form);
        print_escaped(p->out, !type ? "data" : *type->name ? type->name : "struct", SIZE_MAX);
        if (count != 1)
            (void)fprintf(p->out, "[%" PRIu64 "]", count);
    }
}

static void print_box(const picture *p, size_t number)
{
    static const char *const colors[] = {"#dbeafe", "#dcfce7", "#ffedd5", "#e5e7eb"};
    const dci_census *census = p->census;
    const dci_pair *box = pair_at(&p->boxes, p->drawn[number]);
    const dci_entry *first = dci_entry_at(census, box->value), *largest = first;
    dci_direction direction = dci_heading_at(census, first->heading)->direction;
    const dci_entry *end = dci_entry_at(census, census->entries.count);
    for (const dci_entry *e = first; e < end && e->start < box->key; e++) {
        if (e->bytes && dci_heading_at(census, e->heading)->direction != direction)
            direction = DCI_GOES_BOTH;
        if (!e->tail && e->bytes > largest->bytes)
            largest = e;
    }
    uint64_t bytes = box->key - first->start;
    (void)fprintf(p->out, "  n%zu [label=\"", number);
    print_title(p, largest, dci_heading_at(census, largest->heading)->direction);
    (void)fprintf(p->out, "\\n%" PRIu64 " byte%s, %s\", fillcolor=\"%s\"%s];\n", bytes,
                  dci_plural(bytes), dci_direction_name(direction), colors[direction],
                  number ? "" : ", penwidth=2");
}

static void print_arrow(picture *p, size_t from, const dci_entry *e)
{
    fan *f = &p->fans[e->heading];
    bool wanted = f->count <= MOST_ARROWS || f->drawn < FEW_ARROWS;
    size_t to = wanted ? number_of(p, box_at(p, e->start)) : SIZE_MAX;
    if (to == SIZE_MAX) {
        f->bytes_left_out += e->bytes;
        return;
    }
    f->drawn++;
    (void)fprintf(p->out, "  n%zu -> n%zu [label=\"", from, to);
    print_escaped(p->out, e->label, SIZE_MAX);
    (void)fputs(e->form->role == DCI_ROLE_REF ? "\", style=dashed];\n" : "\"];\n", p->out);
}

static void print_summary(const picture *p, size_t from, size_t heading)
{
    const fan *f = &p->fans[heading];
    (void)fprintf(p->out, "  n%zu_%zu [label=\"%" PRIu64 " more ", from, heading,
                  f->count - f->drawn);
    print_escaped(p->out, dci_heading_at(p->census, heading)->name, SIZE_MAX);
    if (f->bytes_left_out)
        (void)fprintf(p->out, "\\n%" PRIu64 " byte%s", f->bytes_left_out,
                      dci_plural(f->bytes_left_out));
    (void)fprintf(p->out, "\", style=\"rounded,dotted\"];\n  n%zu -> n%zu_%zu [style=dotted];\n",
                  from, from, heading);
}

static void print_arrows(picture *p, size_t number)
{
    const dci_census *census = p->census;
    const dci_pair *box = pair_at(&p->boxes, p->drawn[number]);
    size_t first = dci_lower_bound(&p->arrows, dci_entry_at(census, box->value)->start);
    size_t end = dci_lower_bound(&p->arrows, box->key);
    memset(p->fans, 0, census->headings.count * sizeof *p->fans);
    for (size_t i = first; i < end; i++)
        p->fans[dci_entry_at(census, pair_at(&p->arrows, i)->value)->heading].count++;
    for (size_t i = first; i < end; i++)
        print_arrow(p, number, dci_entry_at(census, pair_at(&p->arrows, i)->value));
    for (size_t heading = 0; heading < census->headings.count; heading++)
        if (p->fans[heading].drawn < p->fans[heading].count)
            print_summary(p, number, heading);
}

/* Breadth first from the root, so that what is left out is what lies farthest away. */
static void print_picture(picture *p)
{
    (void)fputs("digraph \"", p->out);
    print_escaped(p->out, dci_root_name(p->census->root), SIZE_MAX);
    (void)fputs("\" {\n"
                "  graph [rankdir=LR, nodesep=0.2, ranksep=0.3];\n"
                "  node [shape=box, style=\"rounded,filled\", color=\"#475569\", "
                "fontname=Helvetica, fontsize=11];\n"
                "  edge [color=\"#475569\", arrowsize=0.7, fontname=Helvetica, fontsize=10];\n",
                p->out);
    (void)number_of(p, box_at(p, (uintptr_t)p->census->root->first));
    for (size_t number = 0; number < p->drawn_count; number++) {
        print_box(p, number);
        print_arrows(p, number);
    }
    (void)fprintf(p->out,
                  "  graph [fontname=Helvetica, fontsize=10, label=\"%" PRIu64 " byte%s in %" PRIu64
                  " block%s\"];\n}\n",
                  p->census->payload, dci_plural(p->census->payload), p->census->blocks,
                  dci_plural(p->census->blocks));
}

bool dci_print_dot(const dci_census *census, FILE *out)
{
    picture p = {.census = census, .out = out};
    p.fans = dci_allocate(census->headings.count * sizeof *p.fans);
    bool ready = p.fans && find_boxes_and_arrows(&p);
    if (ready)
        print_picture(&p);
    dci_free(p.fans);
    dci_vector_free(&p.boxes);
    dci_vector_free(&p.arrows);
    return ready;
}
