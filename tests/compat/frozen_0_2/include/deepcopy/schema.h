/* All that generated code and the runtime share. Programs don't use it themselves.
 *
 * dcgen gives each type a layout table, which says where its pointers are and how each is read,
 * and a function that evaluates the expressions of its annotations. The runtime's one walk is
 * driven by the two. */
#ifndef DEEPCOPY_SCHEMA_H
#define DEEPCOPY_SCHEMA_H

#include <deepcopy/deepcopy.h>

/* Raised when a table changes. A runtime reads the tables of every version up to its own.
 *
 * Only dc_type may gain fields, at its end. The other rows stand in arrays and must keep their
 * sizes, because source from an earlier dcgen may be compiled with this header, and its version
 * number would then not tell how far apart its rows are. */
#define DC_SCHEMA_VERSION 3

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Expressions ---- */

enum {
    /* Reads nothing but constants, indices and the bytes of the structs that hold the member, and
     * calls nothing: safe to evaluate when no pointer asks for it. */
    DC_TRAIT_LOCAL = 1,
    /* Names an index or dc_it. */
    DC_TRAIT_INDEXED = 2,
    /* Is just one integer member of the table's own type, no bit-field, at `offset`. */
    DC_TRAIT_MEMBER = 4,
    /* That member is signed. */
    DC_TRAIT_SIGNED = 8
};

typedef struct {
    const char *text; /* canonical spelling, for messages and for an image's schema */
    unsigned id;      /* its case in the type's function */
    unsigned traits;
    size_t offset, size; /* with DC_TRAIT_MEMBER */
} dc_expression;

/* A struct or union under the walk, and the one that holds it by value, if any. */
typedef struct dc_frame {
    const void *address;
    const struct dc_frame *outer;
} dc_frame;

typedef enum {
    DC_FAULT_OVERFLOW,
    DC_FAULT_DIVISION,
    DC_FAULT_NULL,
    DC_FAULT_CONTEXT,
    DC_FAULT_CONTAINER, /* since version 3, as is the next */
    DC_FAULT_INDEX
} dc_fault;

/* What an expression is evaluated in. Every address is the source's own, which may be a device's,
 * so the source is read through `see` alone. A hook that can't answer does not return. */
typedef struct dc_scope {
    const dc_frame *frame; /* of the type whose function runs */
    const void *it;        /* the address of dc_it */
    int64_t index[4];
    const void *context;
    /* Where `bytes` at `address` can be read now. The result need not be aligned. */
    const void *(*see)(struct dc_scope *scope, const void *address, size_t bytes);
    /* The pointer to hand to a function, in place of a pointer into the source. */
    const void *(*pass)(struct dc_scope *scope, const void *address);
    /* The nearest struct with this `up_id` above the frame that lies `depth` frames outward. */
    const void *(*up)(struct dc_scope *scope, unsigned up_id, unsigned depth, const char *name);
    void (*fail)(struct dc_scope *scope, dc_fault fault);
} dc_scope;

/* ---- Layout tables ---- */

typedef enum {
    DC_WORD_ARRAY,    /* a fixed dimension of `length` */
    DC_WORD_FLEXIBLE, /* a last member's dimension, of `count` */
    DC_WORD_ONE,
    DC_WORD_COUNT,
    DC_WORD_BYTES,
    DC_WORD_SECTION,
    DC_WORD_STRING,
    DC_WORD_UNTIL,
    DC_WORD_INSIDE, /* `length` is the member's offset in the element */
    DC_WORD_REF,    /* this and the next two end the levels */
    DC_WORD_HOST,
    DC_WORD_RAW,
    DC_WORD_RESERVE, /* since version 2: a DC_COUNT with room for `capacity` */
    /* Since version 3, in a std::vector: in the copy, one past the elements that the vector's first
     * member leads to. It ends the levels. */
    DC_WORD_END
} dc_word;

/* Since version 3: what a DC_WORD_REF is declared to point to, or to an array of. */
typedef enum { DC_TARGET_ANY, DC_TARGET_VOID, DC_TARGET_SCALAR } dc_target_kind;

/* One dimension of a member, array or pointer. */
typedef struct {
    dc_word word;
    int constant; /* the elements that it leads to are const */
    /* Of those elements; 1 for void. Unused after a word that ends the levels, except that since
     * version 3 a DC_WORD_REF has the size, if it is known, and a dc_target_kind as its `length`.
     * They tell DC_CONVERT whether the pointer means a struct or that struct's first member. */
    size_t size, align;
    size_t length;
    const dc_expression *count; /* the test, for DC_WORD_UNTIL */
    const dc_expression *first, *capacity;
} dc_level;

/* One DC_AS_IF. Its type's size and alignment replace those of the last level. */
typedef struct {
    const dc_expression *test;
    const dc_type *type;
    int constant;
} dc_choice;

enum {
    DC_MEMBER_IN = 1,
    DC_MEMBER_OUT = 2,
    DC_MEMBER_SCRATCH = 4,
    DC_MEMBER_RESIDENT = 8, /* since version 2 */
    /* Since version 3: all its bytes stay on the host. It has neither a type nor levels. */
    DC_MEMBER_LEFT_BEHIND = 16
};

typedef struct {
    const char *name;    /* "" for an unnamed struct or union, and in an alias */
    size_t offset, size; /* size is 0 for a bit-field or a flexible array */
    unsigned bit, bits;  /* a bit-field's first bit after `offset`, and its width */
    /* What lies behind the last level, DC_AS applied. NULL after a word that ends the levels, and
     * when one of `choices` has to hold. */
    const dc_type *type;
    const dc_level *levels; /* outermost first */
    unsigned level_count;
    unsigned flags;
    size_t align; /* DC_ALIGN, or 0 */
    /* Evaluated for each element of the leading arrays, fixed or flexible. */
    const dc_expression *when;
    const dc_choice *choices;
    size_t choice_count;
} dc_member;

/* Since version 3: what a dc_member has no room for. */
typedef struct {
    uint64_t tag_mask;           /* DC_TAGGED, or 0 */
    const dc_expression *raw_if; /* evaluated as `when` is */
    /* DC_WAS. Ends with NULL, or is NULL. */
    const char *const *former_names;
    uint64_t reserved[3];
} dc_member_extra;

typedef enum {
    DC_KIND_SCALAR, /* no members; named for what it is: "i32", "u8", "f64", "void" */
    DC_KIND_STRUCT,
    DC_KIND_UNION,
    DC_KIND_ALIAS /* a typedef of a pointer or an array: one unnamed member at offset 0 */
} dc_kind;

/* Since version 3. A standard container is a struct with these members, in this order, whatever its
 * library calls them. The levels of `data` go on into its elements. */
typedef enum {
    DC_CONTAINER_NONE,
    DC_CONTAINER_VECTOR,  /* data: COUNT(end - data); end: END; capacity: END */
    DC_CONTAINER_STRING,  /* data: COUNT(size + 1); size; local: the 16 bytes of a short string */
    DC_CONTAINER_SPAN,    /* data: COUNT; size, unless the type fixes it */
    DC_CONTAINER_UNIQUE,  /* data: ONE or COUNT */
    DC_CONTAINER_SHARED,  /* data: ONE or COUNT; owners: HOST */
    DC_CONTAINER_OPTIONAL /* value: WHEN(engaged) if it holds pointers; engaged */
} dc_container;

struct dc_type {
    unsigned version; /* DC_SCHEMA_VERSION; stays first */
    dc_kind kind;
    const char *name; /* "" if it has none */
    size_t size, align;
    const dc_member *members; /* all of them, in order, pointers or not */
    size_t member_count;
    /* Holds by value, at any depth, a pointer that is not DC_RAW, or a flexible array. */
    int walked;
    /* Not 0 if some DC_UP names it. Tables for different embeddings of one struct share it. */
    unsigned up_id;
    /* The ids that it, or anything that it reaches, may look for above it. Ends with 0, or NULL. */
    const unsigned *ups;
    int64_t (*evaluate)(dc_scope *scope, unsigned id); /* tests give 0 or 1 */
    /* Since version 2: each way to name a struct or union, such as "Particle" and
     * "struct particle". Ends with NULL, or is NULL. */
    const char *const *spellings;
    /* Since version 3, as are all that follow: one for each member, or NULL. */
    const dc_member_extra *extras;
    dc_container container;
    /* The class itself declares a destructor that DC_BITWISE has not waived, so the host would free
     * whatever its pointers hold. Also set for the containers that own their elements. */
    int has_destructor;
};

#ifdef __cplusplus
}
#endif

#endif
