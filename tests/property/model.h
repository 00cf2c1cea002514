/* The test's own description of random annotated types. The header that dcgen reads is printed
 * from it, and the oracle knows the types through nothing else. */
#ifndef PROPERTY_MODEL_H
#define PROPERTY_MODEL_H

#include "basics.h"

enum { MAX_LEVELS = 4, MAX_MEMBERS = 24, MAX_CHOICES = 2, MAX_STRUCTS = 5, POINTER = 8 };

/* Every struct starts with a one-byte key: its type's number, or this where it ends a DC_UNTIL. */
enum { END_KEY = -1 };

typedef struct member member;
typedef struct type type;

typedef enum {
    OP_CONSTANT,
    OP_INDEX,   /* of dimension `value` */
    OP_MEMBER,  /* n */
    OP_SELF,    /* dc_self->n */
    OP_UP,      /* DC_UP(type)->n */
    OP_CONTEXT, /* DC_CONTEXT(Context)->n, which is `value` */
    OP_ELEMENT, /* n[left] */
    OP_IT,      /* dc_it, an integer or pointer of `value` bytes */
    OP_IT_KEY,  /* dc_it.key */
    OP_KEY_AT_IT,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_AND,
    OP_EQUAL,
    OP_BELOW
} operation;

typedef struct expression {
    operation operation;
    int64_t value;
    const member *member;
    const type *type;
    const struct expression *left, *right;
} expression;

enum { CONTEXT_VALUE = 3 };

typedef enum {
    ARRAY,
    FLEXIBLE,
    ONE,
    COUNT,
    BYTES,
    SECTION,
    STRING,
    UNTIL,
    INSIDE,
    REF,
    HOST,
    RAW
} word;

typedef struct {
    word word;
    bool constant;           /* the elements that it leads to */
    int length;              /* between the brackets; -1 for none */
    const expression *count; /* the test, for UNTIL */
    const expression *first, *capacity;
    const member *inside;
} level;

typedef enum {
    ROLE_DATA,
    ROLE_KEY,
    ROLE_SMALL,  /* a count of a few */
    ROLE_WIDE,   /* a count of up to hundreds */
    ROLE_TAG,    /* selects in the union that follows, and is used for nothing else */
    ROLE_TAIL,   /* the length of the flexible array */
    ROLE_LENGTHS /* points to one small count more than the first ROLE_SMALL member says */
} role;

typedef struct {
    const expression *test;
    const type *type;
} choice;

struct member {
    char name[24];
    role role;
    size_t offset;
    const type *type; /* behind the last level */
    level levels[MAX_LEVELS];
    int depth;
    const expression *when;
    choice choices[MAX_CHOICES];
    int choice_count;
    bool must_choose; /* there is no DC_AS to fall back on */
    size_t align;
    bool in, out, scratch;
    bool all_host, all_raw; /* DC_HOST or DC_RAW on a struct */
    /* Spelling. */
    bool cast;    /* declared void, with DC_AS */
    bool outside; /* annotated by DC_FIELD */
    bool terse;   /* DC_COUNT(a, b); for a union, no name */
};

typedef enum { SCALAR, STRUCT, UNION } kind;

struct type {
    kind kind;
    char name[24];
    size_t size, align;
    bool is_signed, integer;
    bool plain; /* holds no pointer */
    bool packed, flexible, aligned;
    int key;
    member *members;
    int member_count;
};

/* Structs that point to each other. Each may hold earlier ones by value. */
typedef struct {
    type structs[MAX_STRUCTS];
    int count;
    const type *owner; /* the last struct, if the others name it in DC_UP */
    LIST(void *) allocations;
} family;

/* Makes family number `index` of the header with this seed. */
void invent_family(family *f, uint64_t header_seed, int index);
void free_family(family *f);

static inline bool is_array(const level *l)
{
    return l->word == ARRAY || l->word == FLEXIBLE;
}

/* The number of array dimensions before the first pointer. */
static inline int leading_arrays(const member *m)
{
    int k = 0;
    while (k < m->depth && is_array(&m->levels[k]))
        k++;
    return k;
}

/* The last level that is a pointer, or -1. */
static inline int innermost(const member *m)
{
    int k = m->depth - 1;
    while (k >= 0 && is_array(&m->levels[k]))
        k--;
    return k;
}

/* Of what stands at level k, where `target` is behind the last one. */
static inline size_t size_at(const member *m, int k, const type *target)
{
    size_t elements = 1;
    for (; k < m->depth && is_array(&m->levels[k]); k++)
        elements *= m->levels[k].length < 0 ? 0 : (size_t)m->levels[k].length;
    return elements * (k < m->depth ? POINTER : target->size);
}

static inline size_t align_at(const member *m, int k, const type *target)
{
    return k <= innermost(m) ? POINTER : target->align;
}

#endif
