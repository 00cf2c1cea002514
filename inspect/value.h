/* The values in an image, as a tree: what C would show of them, had it the headers. */
#ifndef INSPECT_VALUE_H
#define INSPECT_VALUE_H

#include "image/numbers.h"
#include "image/stored.h"

typedef enum {
    VALUE_NULL,
    VALUE_NUMBER, /* of one or more lanes */
    VALUE_RECORD,
    VALUE_ARRAY,
    VALUE_ADDRESS, /* a DC_REF, with its target in `at` */
} value_kind;

typedef struct {
    value_kind kind;
    const dci_type *type;     /* NULL in an array whose elements have further dimensions */
    const dci_member *member; /* that leads here, if any */
    unsigned level;           /* in an array: the member's level that comes next */
    uint64_t at, end;         /* offsets: where it starts, and where its extent ends */
    uint64_t count, size;     /* of an array's elements */
    int64_t first;            /* their first subscript */
    bool is_single;           /* an array that stands for its one element, as after DC_ONE */
    bool is_text;
    /* It has a type to check a path against, but is not there, as in an empty array. */
    bool is_absent;
} value;

typedef struct {
    const dci_stored *stored;
    dci_stored_cursor cursor;
} value_reader;

value root_value(value_reader *r, const dci_image_header *header);
/* `index` counts from 0. Past the last element, the value is absent. */
value element_of(value_reader *r, const value *array, uint64_t index);
value member_of(value_reader *r, const value *record, const dci_member *member);
/* Goes through pointers to one element. One that is NULL gives an absent value. */
value unwrap(value_reader *r, value v);
/* Whether the members of this one count as those of the struct around it. */
bool is_unnamed_record(const dci_member *member);

static inline dci_number_format format_of(const value *number)
{
    return dci_format_of(number->type, number->member);
}

#endif
