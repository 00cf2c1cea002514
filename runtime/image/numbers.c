/* Any number is first read into a form that holds every format exactly. Writing it then succeeds
 * only if no bit is lost. So there is no rounding to reason about, and the long double of another
 * machine is read as well as this one's. Bit-fields are laid out as on a little-endian machine. */
#include "numbers.h"

#include "describe.h"
#include "stored_types.h"

#include <float.h>
#include <limits.h>
#include <stdlib.h>

enum { WIDEST = 128, EXTENDED_DIGITS = 64 };

static bool take(const char **text, const char *prefix)
{
    bool found = strncmp(*text, prefix, strlen(prefix)) == 0;
    *text += found ? strlen(prefix) : 0;
    return found;
}

static unsigned take_number(const char **text)
{
    char *end;
    unsigned long number = strtoul(*text, &end, 10);
    *text = end;
    return number < UINT16_MAX ? (unsigned)number : 0;
}

/* The bits of an IEEE format's exponent, or 0 if no known format has such a significand. */
static unsigned exponent_bits(unsigned digits)
{
    return digits == 11                                 ? 5
           : digits == 24                               ? 8
           : digits == 53                               ? 11
           : digits == EXTENDED_DIGITS || digits == 113 ? 15
                                                        : 0;
}

/* x87's format stores the leading bit of its significand. The others leave it out. */
static unsigned fraction_bits(unsigned digits)
{
    return digits == EXTENDED_DIGITS ? digits : digits - 1;
}

/* Reads a name such as "u16", "complex f32" or "f32x4". The sizes are still to be set. */
static dci_number_format read_name(const char *name, bool is_char_signed)
{
    dci_number_format f = {.is_complex = take(&name, "complex "), .bits = CHAR_BIT};
    if (take(&name, "bool")) {
        f.kind = DCI_BOOLEAN;
    } else if (take(&name, "char")) {
        f.kind = is_char_signed ? DCI_SIGNED : DCI_UNSIGNED;
    } else if (take(&name, "long double")) {
        f.kind = DCI_FLOATING;
        f.digits = take(&name, " " DCI_SIGNIFICAND_MARK) ? take_number(&name) : LDBL_MANT_DIG;
    } else if (*name && strchr("iuf", *name)) {
        f.kind = *name == 'i' ? DCI_SIGNED : *name == 'u' ? DCI_UNSIGNED : DCI_FLOATING;
        name++;
        f.bits = take_number(&name);
        if (f.kind == DCI_FLOATING)
            f.digits = f.bits == 16       ? 11
                       : f.bits == 32     ? 24
                       : f.bits == 64     ? 53
                       : f.bits == WIDEST ? 113
                                          : 0;
    }
    f.lanes = f.is_complex ? 2 : take(&name, "x") ? take_number(&name) : 1;
    if (f.kind == DCI_FLOATING)
        f.bits =
            exponent_bits(f.digits) ? fraction_bits(f.digits) + exponent_bits(f.digits) + 1 : 0;
    return *name ? (dci_number_format){0} : f;
}

dci_number_format dci_format_of(const dci_type *type, const dci_member *member)
{
    bool is_foreign = member && member->flags & DCI_MEMBER_FOREIGN_CHAR;
    dci_number_format f = read_name(type->name, (CHAR_MIN < 0) != is_foreign);
    if (type->kind != DC_KIND_SCALAR || !f.kind || !f.lanes || !f.bits || f.bits > WIDEST)
        return (dci_number_format){0};
    f.bytes =
        (unsigned)dci_round_up(f.bits, f.digits == EXTENDED_DIGITS ? WIDEST : CHAR_BIT) / CHAR_BIT;
    if ((size_t)f.bytes * f.lanes > type->size)
        return (dci_number_format){0};
    if (!member || !member->bits)
        return f;
    if (f.kind == DCI_FLOATING || f.lanes > 1 || member->bit + member->bits > WIDEST)
        return (dci_number_format){0};
    f.bit = member->bit;
    f.bits = member->bits;
    f.bytes = (unsigned)dci_divide_up(f.bit + f.bits, CHAR_BIT);
    return f;
}

bool dci_same_format(const dci_number_format *a, const dci_number_format *b)
{
    return a->kind == b->kind && a->bytes == b->bytes && a->bit == b->bit && a->bits == b->bits &&
           a->digits == b->digits && a->lanes == b->lanes && a->is_complex == b->is_complex;
}

static dci_uint128 ones(unsigned bits)
{
    return bits < WIDEST ? ((dci_uint128)1 << bits) - 1 : ~(dci_uint128)0;
}

static unsigned width_of(dci_uint128 value)
{
    return value >> 64 ? 65 + dci_log2((uint64_t)(value >> 64))
           : value     ? 1 + dci_log2((uint64_t)value)
                       : 0;
}

static int bias_of(const dci_number_format *f)
{
    return (int)ones(exponent_bits(f->digits) - 1);
}

static dci_number decode_float(const dci_number_format *f, dci_uint128 bits)
{
    const unsigned fraction = fraction_bits(f->digits), width = exponent_bits(f->digits);
    const int exponent = (int)(bits >> fraction & ones(width));
    dci_number n = {.is_negative = bits >> (f->bits - 1), .magnitude = bits & ones(f->digits - 1)};
    if (exponent == (int)ones(width)) {
        n.kind = n.magnitude ? DCI_NOT_A_NUMBER : DCI_INFINITE;
        return n;
    }
    n.magnitude |= (dci_uint128)(exponent != 0) << (f->digits - 1);
    n.exponent = (exponent ? exponent : 1) - bias_of(f) - (int)(f->digits - 1);
    return n;
}

dci_number dci_read_number(const dci_number_format *format, const char *at)
{
    dci_uint128 bits = 0;
    memcpy(&bits, at, format->bytes);
    bits = bits >> format->bit & ones(format->bits);
    if (format->kind == DCI_FLOATING)
        return decode_float(format, bits);
    bool is_negative = format->kind == DCI_SIGNED && bits >> (format->bits - 1);
    return (dci_number){.is_negative = is_negative,
                        .magnitude = is_negative ? -bits & ones(format->bits) : bits};
}

/* Gives the number this exponent. False if that would lose bits, at either end. */
static bool rescale(dci_number *n, int exponent)
{
    int shift = n->exponent - exponent;
    if (!n->magnitude)
        return true;
    if (shift >= 0 ? width_of(n->magnitude) + (unsigned)shift > WIDEST
                   : shift <= -WIDEST || n->magnitude & ones((unsigned)-shift))
        return false;
    n->magnitude = shift >= 0 ? n->magnitude << shift : n->magnitude >> -shift;
    return true;
}

static bool encode_integer(const dci_number_format *f, dci_number n, dci_uint128 *bits)
{
    if (n.kind != DCI_FINITE || !rescale(&n, 0))
        return false;
    dci_uint128 most = f->kind == DCI_SIGNED    ? ones(f->bits - 1) + n.is_negative
                       : n.is_negative          ? 0
                       : f->kind == DCI_BOOLEAN ? 1
                                                : ones(f->bits);
    *bits = (n.is_negative ? -n.magnitude : n.magnitude) & ones(f->bits);
    return n.magnitude <= most;
}

static bool encode_float(const dci_number_format *f, dci_number n, dci_uint128 *bits)
{
    const unsigned fraction = fraction_bits(f->digits);
    const dci_uint128 leading = (dci_uint128)1 << (f->digits - 1);
    int exponent = (int)ones(exponent_bits(f->digits));
    if (n.kind != DCI_FINITE) {
        n.magnitude = leading | (n.kind == DCI_NOT_A_NUMBER ? leading >> 1 : 0);
    } else {
        int highest = n.exponent + (int)width_of(n.magnitude) - 1;
        if (!n.magnitude || highest < 1 - bias_of(f))
            highest = 1 - bias_of(f);
        if (highest > bias_of(f) || !rescale(&n, highest - (int)(f->digits - 1)))
            return false;
        exponent = n.magnitude & leading ? highest + bias_of(f) : 0;
    }
    *bits = (dci_uint128)n.is_negative << (f->bits - 1) | (dci_uint128)exponent << fraction |
            (n.magnitude & ones(fraction));
    return true;
}

bool dci_write_number(const dci_number_format *format, char *at, dci_number number)
{
    dci_uint128 bits, all = 0;
    if (!(format->kind == DCI_FLOATING ? encode_float : encode_integer)(format, number, &bits))
        return false;
    memcpy(&all, at, format->bytes);
    all = (all & ~(ones(format->bits) << format->bit)) | bits << format->bit;
    memcpy(at, &all, format->bytes);
    return true;
}

/* ---- The fast path ---- */

/* A column is read into integers or doubles, and written from there. That takes a loop for each
 * type, where converting at once would take one for each pair. */
typedef union {
    int64_t integers[DCI_QUICK_NUMBERS];
    double reals[DCI_QUICK_NUMBERS];
} stopover;

#define CASE(kind, bits) ((kind) << 8 | (bits))

static unsigned case_of(const dci_number_format *f)
{
    return f->bit ? 0 : CASE(f->kind, f->bits);
}

#define READ(T, into)                                                                              \
    for (size_t i = 0; i < count; i++) {                                                           \
        T value;                                                                                   \
        memcpy(&value, c.first + i * c.stride, sizeof value);                                      \
        (into)[i] = value;                                                                         \
    }                                                                                              \
    return true

static bool is_any_negative(const int64_t *values, size_t count)
{
    int64_t all = 0;
    for (size_t i = 0; i < count; i++)
        all |= values[i];
    return all < 0;
}

static bool read_column(dci_number_column c, size_t count, stopover *s)
{
    switch (case_of(c.format)) {
    case CASE(DCI_SIGNED, 8):
        READ(int8_t, s->integers); /* NOLINT(bugprone-signed-char-misuse) */
    case CASE(DCI_SIGNED, 16):
        READ(int16_t, s->integers);
    case CASE(DCI_SIGNED, 32):
        READ(int32_t, s->integers);
    case CASE(DCI_SIGNED, 64):
    case CASE(DCI_UNSIGNED, 64):
        READ(int64_t, s->integers);
    case CASE(DCI_BOOLEAN, 8):
    case CASE(DCI_UNSIGNED, 8):
        READ(uint8_t, s->integers);
    case CASE(DCI_UNSIGNED, 16):
        READ(uint16_t, s->integers);
    case CASE(DCI_UNSIGNED, 32):
        READ(uint32_t, s->integers);
    case CASE(DCI_FLOATING, 32):
        READ(float, s->reals);
    case CASE(DCI_FLOATING, 64):
        READ(double, s->reals);
    default:
        return false;
    }
}

#define WRITE(T, from, fits)                                                                       \
    for (size_t i = 0; i < count; i++) {                                                           \
        __auto_type wide = (from)[i];                                                              \
        T value = (T)wide;                                                                         \
        memcpy(c.first + i * c.stride, &value, sizeof value);                                      \
        all_fit &= (fits);                                                                         \
    }                                                                                              \
    return all_fit

static bool write_integers(dci_number_column c, size_t count, const int64_t *values)
{
    const int64_t in_float = (int64_t)1 << FLT_MANT_DIG, in_double = (int64_t)1 << DBL_MANT_DIG;
    bool all_fit = true;
    switch (case_of(c.format)) {
    case CASE(DCI_SIGNED, 8):
        WRITE(int8_t, values, value == wide);
    case CASE(DCI_SIGNED, 16):
        WRITE(int16_t, values, value == wide);
    case CASE(DCI_SIGNED, 32):
        WRITE(int32_t, values, value == wide);
    case CASE(DCI_SIGNED, 64):
        WRITE(int64_t, values, true);
    case CASE(DCI_BOOLEAN, 8):
        WRITE(uint8_t, values, wide == 0 || wide == 1);
    case CASE(DCI_UNSIGNED, 8):
        WRITE(uint8_t, values, value == wide);
    case CASE(DCI_UNSIGNED, 16):
        WRITE(uint16_t, values, value == wide);
    case CASE(DCI_UNSIGNED, 32):
        WRITE(uint32_t, values, value == wide);
    case CASE(DCI_UNSIGNED, 64):
        WRITE(uint64_t, values, wide >= 0);
    case CASE(DCI_FLOATING, 32):
        WRITE(float, values, wide >= -in_float && wide <= in_float);
    case CASE(DCI_FLOATING, 64):
        WRITE(double, values, wide >= -in_double && wide <= in_double);
    default:
        return false;
    }
}

static bool write_reals(dci_number_column c, size_t count, stopover *s)
{
    bool all_fit = true;
    switch (case_of(c.format)) {
    case CASE(DCI_FLOATING, 32):
        WRITE(float, s->reals, value == wide);
    case CASE(DCI_FLOATING, 64):
        WRITE(double, s->reals, true);
    default:
        break;
    }
    for (size_t i = 0; i < count; i++) {
        double real = s->reals[i];
        if (!(real > -0x1p63 && real < 0x1p63) || (double)(int64_t)real != real)
            return false;
        s->integers[i] = (int64_t)real;
    }
    /* An integer has no negative zero to give to another format. */
    return c.format->kind != DCI_FLOATING && write_integers(c, count, s->integers);
}

bool dci_convert_quickly(dci_number_column from, dci_number_column to, size_t count)
{
    stopover s;
    if (!read_column(from, count, &s))
        return false;
    if (from.format->kind == DCI_FLOATING)
        return write_reals(to, count, &s);
    bool is_unsigned = case_of(from.format) == CASE(DCI_UNSIGNED, 64);
    return !(is_unsigned && is_any_negative(s.integers, count)) &&
           write_integers(to, count, s.integers);
}
