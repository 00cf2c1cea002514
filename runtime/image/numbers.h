/* Reads the numbers of a schema's scalars, and converts them where that changes no value. */
#ifndef DCI_IMAGE_NUMBERS_H
#define DCI_IMAGE_NUMBERS_H

#include "types/tables.h"

__extension__ typedef unsigned __int128 dci_uint128;

typedef enum { DCI_NO_NUMBER, DCI_SIGNED, DCI_UNSIGNED, DCI_BOOLEAN, DCI_FLOATING } dci_number_kind;

/* A scalar is `lanes` numbers in a row: two if it is complex, and more if it is a vector. */
typedef struct {
    dci_number_kind kind;
    unsigned bytes;     /* that one number touches */
    unsigned bit, bits; /* where an integer's value lies in them */
    unsigned digits;    /* of a floating-point number's significand */
    unsigned lanes;
    bool is_complex;
} dci_number_format;

/* `member` has the type, and matters if it is a bit-field or a char from another machine. It may be
 * NULL. */
dci_number_format dci_format_of(const dci_type *type, const dci_member *member);
bool dci_same_format(const dci_number_format *a, const dci_number_format *b);

/* A finite number is magnitude * 2^exponent. An integer's exponent is 0. */
typedef struct {
    enum { DCI_FINITE, DCI_INFINITE, DCI_NOT_A_NUMBER } kind;
    bool is_negative;
    dci_uint128 magnitude;
    int exponent;
} dci_number;

dci_number dci_read_number(const dci_number_format *format, const char *at);
/* False if the format has no such value. Nothing is written then. */
bool dci_write_number(const dci_number_format *format, char *at, dci_number number);

/* Numbers of one format, `stride` bytes apart. */
typedef struct {
    const dci_number_format *format;
    char *first;
    size_t stride;
} dci_number_column;

enum { DCI_QUICK_NUMBERS = 512 };

/* The fast path, for the types that C has everywhere, and up to DCI_QUICK_NUMBERS at a time. False
 * if it is not sure of every number; the caller then converts them all one by one. */
bool dci_convert_quickly(dci_number_column from, dci_number_column to, size_t count);

#endif
