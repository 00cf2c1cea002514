/* --get: the values as JSON. */
#include "quote.h"
#include "select.h"

#include <float.h>
#include <inttypes.h>
#include <stdlib.h>

enum { DEEPEST = 256 };

typedef struct {
    sink sink;
    unsigned muted; /* the depth within lists that are empty or absent, where nothing is printed */
    bool needs_comma;
    const dci_type *records[DEEPEST]; /* those that are being printed */
    unsigned record_count, depth;
} printer;

static void print_integer(dci_number n)
{
    char digits[48], *first = digits + sizeof digits;
    do
        *--first = (char)('0' + (int)(n.magnitude % 10));
    while (n.magnitude /= 10);
    printf("%s%.*s", n.is_negative ? "-" : "", (int)(digits + sizeof digits - first), first);
}

/* A reader would take "-0" and "1" for integers. */
static void print_real(const char *text)
{
    printf("%s%s", text, strpbrk(text, ".e") ? "" : ".0");
}

/* Most readers of JSON make doubles. So a float gets the digits of the double that equals it. */
static void print_double(double real)
{
    char text[40];
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        (void)snprintf(text, sizeof text, "%.*g", digits, real);
        if (strtod(text, NULL) == real)
            break;
    }
    print_real(text);
}

/* The exact value, in decimal: m * 2^-k is m * 5^k / 10^k. It serves the formats that are wider
 * than a double, of which printf knows at most one. */
static void print_exactly(dci_number n)
{
    enum { BASE = 1000000000, MOST_LIMBS = 1400 };
    uint32_t limbs[MOST_LIMBS];
    size_t count = 0;
    for (; !(n.magnitude & 1); n.magnitude >>= 1)
        n.exponent++;
    for (; n.magnitude; n.magnitude /= BASE)
        limbs[count++] = (uint32_t)(n.magnitude % BASE);
    for (int step = 0; step < abs(n.exponent); step++) {
        uint64_t carry = 0;
        for (size_t i = 0; i < count; i++, carry /= BASE)
            limbs[i] = (uint32_t)((carry += (uint64_t)limbs[i] * (n.exponent < 0 ? 5 : 2)) % BASE);
        if (carry)
            limbs[count++] = (uint32_t)carry;
    }
    char lead[16];
    int length = snprintf(lead, sizeof lead, "%" PRIu32, count ? limbs[count - 1] : 0);
    printf("%s%c.%s%s", n.is_negative ? "-" : "", *lead, lead + 1,
           count == 1 && length == 1 ? "0" : "");
    for (size_t i = count; i > 1; i--)
        printf("%09" PRIu32, limbs[i - 2]);
    printf("e%d", length - 1 + 9 * ((int)count - 1) + (n.exponent < 0 ? n.exponent : 0));
}

static void print_number(const dci_number_format *format, const char *at)
{
    static const dci_type double_type = {.name = "f64", .size = sizeof(double)};
    const dci_number n = dci_read_number(format, at);
    if (format->kind == DCI_BOOLEAN && n.magnitude <= 1) {
        printf("%s", n.magnitude ? "true" : "false");
    } else if (format->kind != DCI_FLOATING) {
        print_integer(n);
    } else if (n.kind != DCI_FINITE) {
        printf("\"%s\"", n.kind == DCI_NOT_A_NUMBER ? "NaN"
                         : n.is_negative            ? "-Infinity"
                                                    : "Infinity");
    } else {
        const dci_number_format as_double = dci_format_of(&double_type, NULL);
        double real = 0;
        if (format->digits <= DBL_MANT_DIG || !n.magnitude) {
            (void)dci_write_number(&as_double, (char *)&real, n);
            print_double(real);
        } else {
            print_exactly(n);
        }
    }
}

static void print_numbers(const printer *p, const value *v)
{
    const dci_number_format format = format_of(v);
    for (size_t lane = 0; lane < format.lanes; lane++) {
        printf("%s", lane ? ", " : format.lanes > 1 ? "[" : "");
        print_number(&format, p->sink.reader.stored->data + v->at + lane * format.bytes);
    }
    printf("%s", format.lanes > 1 ? "]" : "");
}

static uint32_t unit_at(const char *text, uint64_t size, uint64_t index)
{
    uint32_t unit = 0;
    memcpy(&unit, text + index * size, dci_min(size, sizeof unit));
    return unit;
}

/* An array of chars has zeros after its text, which are left out. Wider ones are UTF-16 or 32. */
static void print_text(const printer *p, const value *v)
{
    const char *text = p->sink.reader.stored->data + (v->count ? v->at : 0);
    uint64_t count = v->count;
    while (count && dci_is_array(v->member->levels[v->level - 1].word) &&
           !unit_at(text, v->size, count - 1))
        count--;
    if (v->size == 1) {
        print_quoted(text, count);
        return;
    }
    putchar('"');
    for (uint64_t i = 0; i < count; i++) {
        uint32_t unit = unit_at(text, v->size, i),
                 next = i + 1 < count ? unit_at(text, v->size, i + 1) : 0;
        bool is_pair = v->size == 2 && unit >> 10 == 0x36 && next >> 10 == 0x37;
        print_character(is_pair ? 0x10000 + ((unit & 0x3ff) << 10) + (next & 0x3ff) : unit);
        i += is_pair;
    }
    putchar('"');
}

static void print_value(printer *p, value v);

static void print_members(printer *p, const value *record, const char **separator)
{
    const dci_type *type = record->type;
    for (const dci_member *m = type->members; m < type->members + type->member_count; m++) {
        value inner = member_of(&p->sink.reader, record, m);
        if (is_unnamed_record(m) && inner.kind == VALUE_RECORD)
            print_members(p, &inner, separator);
        if (!*m->name)
            continue;
        printf("%s", *separator);
        print_quoted(m->name, strlen(m->name));
        printf(": ");
        print_value(p, inner);
        *separator = ", ";
    }
}

/* A struct within one of its own type may be a cycle, or a list of millions. It takes a path. */
static void print_record(printer *p, const value *record)
{
    for (unsigned i = 0; i < p->record_count; i++) {
        if (p->records[i] == record->type) {
            printf("\"...\"");
            return;
        }
    }
    p->records[p->record_count++] = record->type;
    putchar('{');
    print_members(p, record, &(const char *){""});
    putchar('}');
    p->record_count--;
}

static void print_elements(printer *p, const value *array)
{
    putchar('[');
    for (uint64_t i = 0; i < array->count; i++) {
        printf("%s", i ? ", " : "");
        print_value(p, element_of(&p->sink.reader, array, i));
    }
    putchar(']');
}

static void print_value(printer *p, value v)
{
    v = unwrap(&p->sink.reader, v);
    p->depth++;
    if (v.is_absent || v.kind == VALUE_NULL)
        printf("null");
    else if (v.kind == VALUE_NUMBER)
        print_numbers(p, &v);
    else if (v.kind == VALUE_ADDRESS)
        printf("{\"offset\": %" PRId64 "}", (int64_t)v.at);
    else if (v.is_text)
        print_text(p, &v);
    else if (p->depth >= DEEPEST)
        printf("\"...\"");
    else
        (v.kind == VALUE_RECORD ? print_record : print_elements)(p, &v);
    p->depth--;
}

static dc_status open_list(sink *s, uint64_t count, bool is_absent)
{
    printer *p = (printer *)s;
    if (!p->muted)
        printf("%s%s", p->needs_comma ? ", " : "", is_absent ? "null" : count ? "[" : "[]");
    p->muted += p->muted || is_absent || !count;
    p->needs_comma = false;
    return DC_OK;
}

static void close_list(sink *s)
{
    printer *p = (printer *)s;
    if (p->muted)
        p->muted--;
    else
        putchar(']');
    p->needs_comma = true;
}

static dc_status take_value(sink *s, value v)
{
    printer *p = (printer *)s;
    if (!p->muted) {
        printf("%s", p->needs_comma ? ", " : "");
        print_value(p, v);
    }
    p->needs_comma = true;
    return DC_OK;
}

dc_status print_values(const dci_stored *stored, const dci_image_header *header, const char *path)
{
    /* The first pass is muted, and finds any fault in the path. */
    printer p = {{open_list, take_value, close_list, {.stored = stored}}, .muted = 1};
    const value root = root_value(&p.sink.reader, header);
    DCI_TRY(select_values(&p.sink, root, path));
    p.muted = 0;
    p.needs_comma = false;
    DCI_TRY(select_values(&p.sink, root, path));
    putchar('\n');
    return DC_OK;
}
