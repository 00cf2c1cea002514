/* --npy: the values as a file for numpy.load. A first pass finds the shape and the type of the
 * elements, and refuses what has none. A second one writes them, in C order. */
#include "select.h"

#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <stdlib.h>

enum { MOST_DIMENSIONS = 32, HEADER_UNIT = 64 };

typedef struct {
    sink sink;
    const char *path;
    FILE *out; /* NULL in the first pass */
    uint64_t shape[MOST_DIMENSIONS];
    unsigned depth, known; /* the dimensions that are open, and those that have a length */
    unsigned empty;        /* the depth within arrays that have no elements */
    value element;         /* the first one met */
    unsigned rank;
} writer;

static dc_status refuse(const writer *w, const char *reason)
{
    return DCI_FAIL(DC_ERR_ARGUMENT, "`%s` makes no NumPy array: %s", w->path, reason);
}

static dc_status open_dimension(sink *s, uint64_t count, bool is_absent)
{
    writer *w = (writer *)s;
    if (is_absent && !w->empty)
        return refuse(w, "it is ragged, since a pointer on the way is NULL");
    if (w->depth == MOST_DIMENSIONS)
        return refuse(w, "it has too many dimensions");
    if (w->depth == w->known)
        w->shape[w->known++] = count;
    if (w->shape[w->depth] != count)
        return DCI_FAIL(DC_ERR_ARGUMENT,
                        "`%s` makes no NumPy array: it is ragged, with rows of %" PRIu64
                        " and of %" PRIu64 " elements",
                        w->path, w->shape[w->depth], count);
    w->depth++;
    w->empty += w->empty || !count;
    return DC_OK;
}

static void close_dimension(sink *s)
{
    writer *w = (writer *)s;
    w->depth--;
    w->empty -= w->empty > 0;
}

/* A bit-field is written as the type that it is declared with. */
static void write_elements(const writer *w, const value *v, uint64_t count)
{
    const char *at = w->sink.reader.stored->data + v->at;
    if (v->kind != VALUE_NUMBER || !v->member || !v->member->bits) {
        (void)fwrite(at, v->type->size, count, w->out);
        return;
    }
    const dci_number_format from = format_of(v), to = dci_format_of(v->type, NULL);
    char whole[sizeof(dci_uint128)] = {0};
    (void)dci_write_number(&to, whole, dci_read_number(&from, at));
    (void)fwrite(whole, to.bytes, 1, w->out);
}

static dc_status take_elements(writer *w, const value *v, uint64_t count)
{
    if (v->is_absent && !w->empty)
        return refuse(w, "it is ragged, since a pointer on the way is NULL");
    if (v->kind == VALUE_NULL || v->kind == VALUE_ADDRESS || v->type->flexible)
        return refuse(w, "it leads to something that has no stored elements of one type and size");
    if (!w->element.type) {
        w->element = *v;
        w->rank = w->depth;
    }
    if (w->element.type != v->type || w->rank != w->depth)
        return refuse(w, "its elements have different types");
    if (w->out && !v->is_absent)
        write_elements(w, v, count);
    return DC_OK;
}

static dc_status take_value(sink *s, value v)
{
    writer *w = (writer *)s;
    v = unwrap(&s->reader, v);
    if (v.kind != VALUE_ARRAY)
        return take_elements(w, &v, 1);
    DCI_TRY(open_dimension(s, v.count, v.is_absent));
    const value first = element_of(&s->reader, &v, 0);
    bool is_flat = v.type && first.type == v.type &&
                   (first.kind == VALUE_NUMBER || first.kind == VALUE_RECORD) &&
                   (v.is_absent || v.count * v.size <= v.end - v.at);
    if (is_flat)
        DCI_TRY(take_elements(w, &first, v.count));
    for (uint64_t i = 0; !is_flat && i < (v.is_absent || !v.count ? 1 : v.count); i++)
        DCI_TRY(take_value(s, element_of(&s->reader, &v, i)));
    close_dimension(s);
    return DC_OK;
}

/* The lanes of a vector type are one more dimension. */
static unsigned lanes_of(const dci_type *type, const dci_member *member)
{
    const dci_number_format f = dci_format_of(type, member);
    return f.kind && !f.is_complex && f.lanes > 1 ? (unsigned)(type->size / f.bytes) : 0;
}

static bool describe_type(FILE *text, const dci_type *type, const dci_member *member);

static bool describe_scalar(FILE *text, const dci_type *type, const dci_member *member)
{
    const dci_number_format f =
        dci_format_of(type, &(dci_member){.flags = member ? member->flags : 0});
    const bool is_long_double = f.digits == LDBL_MANT_DIG && f.bytes == sizeof(long double);
    const int kind = f.is_complex             ? 'c'
                     : f.kind == DCI_FLOATING ? 'f'
                     : f.kind == DCI_SIGNED   ? 'i'
                     : f.kind == DCI_BOOLEAN  ? 'b'
                                              : 'u';
    if (!f.kind)
        return fprintf(text, "'|V%zu'", type->size) > 0;
    (void)fprintf(text, "'%c%c%u'", f.bytes == 1 ? '|' : '<', kind,
                  f.bytes * (f.is_complex ? 2 : 1));
    return (f.bytes <= sizeof(uint64_t) || is_long_double) &&
           (!f.is_complex || (f.kind == DCI_FLOATING && f.bytes > 2));
}

static void describe_padding(FILE *text, uint64_t from, uint64_t to)
{
    if (from < to)
        (void)fprintf(text, "('', '|V%" PRIu64 "'), ", to - from);
}

/* `*end` is where the fields so far end. */
static bool describe_fields(FILE *text, const dci_type *type, uint64_t at, uint64_t *end)
{
    for (const dci_member *m = type->members; m < type->members + type->member_count; m++) {
        if (!*m->name && m->type && m->type->kind == DC_KIND_SCALAR)
            continue;
        if (m->bits || !m->type || !dci_is_by_value(m) || at + m->offset < *end ||
            ftell(text) > DCI_IMAGE_MAX_SCHEMA)
            return false;
        if (is_unnamed_record(m)) {
            if (!describe_fields(text, m->type, at + m->offset, end))
                return false;
            continue;
        }
        describe_padding(text, *end, at + m->offset);
        *end = at + m->offset + m->size;
        (void)fputs("('", text);
        for (const char *c = m->name; *c; c++)
            (void)fprintf(text,
                          *c == '\'' || *c == '\\' || (unsigned char)*c < ' ' ? "\\x%02x" : "%c",
                          (unsigned char)*c);
        (void)fputs("', ", text);
        if (!describe_type(text, m->type, m))
            return false;
        (void)fputs(", (", text);
        for (unsigned level = 0; level < m->level_count; level++)
            (void)fprintf(text, "%zu, ", m->levels[level].length);
        if (lanes_of(m->type, m))
            (void)fprintf(text, "%u, ", lanes_of(m->type, m));
        (void)fputs(")), ", text);
    }
    return true;
}

static bool describe_type(FILE *text, const dci_type *type, const dci_member *member)
{
    if (type->kind == DC_KIND_SCALAR)
        return describe_scalar(text, type, member);
    uint64_t end = 0;
    (void)fputc('[', text);
    bool described = describe_fields(text, type, 0, &end);
    describe_padding(text, end, type->size);
    (void)fputc(']', text);
    return described;
}

static bool describe_array(FILE *text, const writer *w)
{
    const value *e = &w->element;
    (void)fputs("{'descr': ", text);
    bool described = describe_type(text, e->type, e->member);
    (void)fputs(", 'fortran_order': False, 'shape': (", text);
    for (unsigned i = 0; i < w->rank; i++)
        (void)fprintf(text, "%" PRIu64 ", ", w->shape[i]);
    if (lanes_of(e->type, e->member))
        (void)fprintf(text, "%u, ", lanes_of(e->type, e->member));
    (void)fputs("), }", text);
    return described;
}

/* Version 1 has two bytes for the header's length. Version 3 has four, and allows UTF-8. */
static void write_header(FILE *out, const char *text, size_t length)
{
    bool is_plain = length < UINT16_MAX - 2 * HEADER_UNIT;
    for (size_t i = 0; i < length; i++)
        is_plain &= (unsigned char)text[i] <= '~';
    const size_t lead = is_plain ? 10 : 12;
    const uint32_t padded = (uint32_t)(dci_round_up(lead + length + 1, HEADER_UNIT) - lead);
    (void)fprintf(out, "\x93NUMPY%c%c", is_plain ? 1 : 3, 0);
    (void)fwrite(&padded, lead - 8, 1, out);
    (void)fprintf(out, "%-*s\n", (int)padded - 1, text);
}

static dc_status write_file(writer *w, value root, const char *file, const char *header,
                            size_t length)
{
    w->out = fopen(file, "wb");
    if (!w->out)
        return DCI_FAIL(DC_ERR_IO, "can't write %s: %s", file, strerror(errno));
    write_header(w->out, header, length);
    dc_status status = select_values(&w->sink, root, w->path);
    bool has_failed = ferror(w->out);
    if (fclose(w->out) != 0 || has_failed)
        return DCI_FAIL(DC_ERR_IO, "can't write %s: %s", file, strerror(errno));
    return status;
}

dc_status write_npy(const dci_stored *stored, const dci_image_header *header, const char *path,
                    const char *file)
{
    writer w = {{open_dimension, take_value, close_dimension, {.stored = stored}}, .path = path};
    const value root = root_value(&w.sink.reader, header);
    DCI_TRY(select_values(&w.sink, root, path));
    char *text = NULL;
    size_t length;
    FILE *memory = open_memstream(&text, &length);
    if (!memory)
        return DCI_NO_MEMORY();
    bool described = describe_array(memory, &w);
    dc_status status = fclose(memory) != 0 ? DCI_NO_MEMORY()
                       : described
                           ? write_file(&w, root, file, text, length)
                           : refuse(&w, "NumPy has no type for its elements. Of a struct with "
                                        "pointers, bit-fields or a union, name one member");
    free(text);
    return status;
}
