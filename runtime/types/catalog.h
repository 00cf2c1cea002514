/* The catalog: all that the types of some roots can reach, worked out once so that the walk and the
 * layout need not ask the same questions of every pointer.
 *
 *     typedef struct { int n; Layer *layers DC_COUNT(n) DC_IN; } Net;
 *
 * Net has a *shape*: a type, and the members of it that hold pointers, which are its *fields*. Each
 * pointer level of a field has a *form*, which says what all extents that are reached that way
 * have in common. Here that is: an array of Layers, sent but never brought back. A type has one
 * shape below a DC_IN and another elsewhere, since the forms of its fields differ. The same holds
 * below a DC_RESIDENT. */
#ifndef DCI_CATALOG_H
#define DCI_CATALOG_H

#include "tables.h"

enum { DCI_FORM_BITS = 19, DCI_MAX_FORMS = 1 << DCI_FORM_BITS, DCI_MAX_TAG_MASKS = 255 };

/* Which ways bytes travel. */
enum {
    DCI_SEND = 1,
    DCI_BACK = 2,
    DCI_BACK_IF_CHANGED = 4, /* for host memory that may be read-only, such as a string literal */
    DCI_ANY_BACK = DCI_BACK | DCI_BACK_IF_CHANGED,
    DCI_TRAVEL = DCI_SEND | DCI_ANY_BACK,
};

/* How bytes are to travel whose host memory has only ever been read. It may be read-only, so they
 * come back only if they have changed. */
static inline unsigned dci_travel_if_read_only(unsigned travel)
{
    return travel & DCI_BACK ? (travel & DCI_SEND) | DCI_BACK_IF_CHANGED : travel;
}

typedef enum {
    /* A pointer that is not followed still says where it points, by an extent of no bytes. There
     * is one form for each of these roles, and its id is the role. */
    DCI_ROLE_REF,
    DCI_ROLE_EMPTY,      /* its count is 0 */
    DCI_ROLE_UNFOLLOWED, /* for any other reason */
    DCI_ROLE_EXTENT,
    /* The head or the array of a struct with a flexible array. The whole is an extent too. */
    DCI_ROLE_PORTION,
} dci_role;

typedef enum {
    DCI_NOT_RESIDENT,
    DCI_BELOW_RESIDENT, /* some pointer on the way here is DC_RESIDENT */
    DCI_SAID_RESIDENT,  /* the member says so itself, or one that holds its struct by value */
} dci_residence;

typedef struct dci_shape dci_shape;
typedef struct dci_field dci_field;

typedef struct dci_form {
    uint32_t id;
    dci_role role;
    const dci_field *field; /* that leads here; NULL for a root, or if nothing is followed */
    unsigned level;         /* of that field */
    const dci_type *type;   /* of the elements, unless they are pointers or mere bytes */
    const dci_shape *shape; /* of the elements, if they are structs that need a visit */
    /* If it is one struct whose fields are all direct: the form that stands for all such. */
    const struct dci_form *node;
    bool leads_on;      /* the elements are pointers: the field's next level */
    bool uniform;       /* and each leads to equally many elements, with no more to decide */
    bool plain;         /* the elements hold no pointer */
    bool array;         /* a pointer may stand one past the end */
    bool ends_in_array; /* the element does, so a pointer may stand one past it all the same */
    bool terminated;    /* DC_STRING or DC_UNTIL gives the length */
    bool input;         /* it lies below a DC_IN */
    bool flexible;      /* `size` ends where the element's flexible array starts */
    bool reserved;      /* the extent is all the room of a DC_RESERVE */
    bool is_untyped;    /* see the catalog's `untyped` */
    bool may_cycle;     /* what the elements lead to may lead back to itself */
    dci_residence residence;
    /* For the room of a DC_RESERVE in a graph or an image: the form of its counted elements. */
    const struct dci_form *counted;
    unsigned travel;
    size_t size;  /* of an element */
    size_t scale; /* elements for each that the annotation counts: `T (*p)[3]` has 3 */
    size_t align, forced_align;
    /* If an element is at most 64 whole words: a bit for each word that dci_form_slots reports. */
    bool masked;
    uint64_t slot_mask; /* all of those but the DC_HOST slots */
    uint64_t host_mask; /* the DC_HOST slots */
    uint64_t end_mask;  /* the part of `slot_mask` that is the end or capacity of a vector */
} dci_form;

/* A member that holds pointers or is a flexible array. */
struct dci_field {
    const dci_member *member;
    const dci_shape *owner;
    size_t offset;
    unsigned last;          /* the last level that leads to an extent, if any does */
    size_t fixed_count;     /* elements in the leading arrays; 0 if they are flexible */
    const dci_shape *inner; /* if the member holds structs by value */
    const dci_form **forms; /* by level; NULL where a level leads to no extent */
    const dci_form **choice_forms;
    dci_residence residence;
    unsigned locked_levels; /* see dci_is_locked */
    unsigned tag_number;    /* its place among the catalog's `tag_masks`, plus one; or 0 */
    /* A field is direct if it is one pointer to one element, or to as many as a plain member or a
     * vector's end says, with no more to decide. Then this is its form. */
    const dci_form *direct;
    const dci_expression *direct_count;
};

struct dci_shape {
    const dci_type *type;
    uint32_t id;
    uint32_t struct_id; /* the same in all shapes of a struct that uses DC_UP */
    bool input;
    bool is_owned; /* it is a class with a destructor, or one holds it by value */
    dci_residence residence;
    bool is_finite;        /* nothing that it leads to can lead back to itself */
    bool reads_outward;    /* an expression in it may read a struct that holds it by value */
    bool all_direct;       /* every field is, and nothing else needs a look */
    const dci_form *whole; /* if it has a flexible array: the form of all of it */
    const dci_field *fields;
    size_t field_count;
};

typedef struct {
    dci_pool pool;
    DCI_ARRAY_OF(const dci_form *) forms;   /* by id */
    DCI_ARRAY_OF(const dci_shape *) shapes; /* by id */
    const dci_form **root_forms;
    const dci_form *untyped;          /* in a mirror: for bytes that no pointer reaches any more */
    size_t largest_struct;            /* of those that need a visit */
    DCI_ARRAY_OF(uint64_t) tag_masks; /* those of the DC_TAGGED members, each once */
    bool has_host, has_section, has_scratch, has_resident, has_reserve, has_flexible;
    bool has_terminated, has_vectors, has_raw_if;
    bool has_locks;         /* see dci_is_locked */
    bool has_locked_sizes;  /* some containers have a `size_member` */
    bool has_const_structs; /* some extents with pointers don't come back because they are const */
    bool has_out;           /* some extents are not sent */
    bool has_one_way;       /* some don't come back */
    bool has_nested_inputs; /* some of those below a DC_IN hold pointers */
    bool has_variants;      /* the data says which bytes are slots: unions, DC_AS_IF, DC_RAW_IF */
    bool has_remote_tests;  /* a DC_WHEN may not be safe to ask, so some tags go unread */
    bool has_remote_counts; /* an expression may read outside the struct that holds its member */
} dci_catalog;

/* Graphs and images hold every extent, whatever its direction. */
typedef enum { DCI_DIRECTED, DCI_UNDIRECTED } dci_directions;

/* The roots must have been through dci_resolve_root. */
dc_status dci_catalog_build(dci_catalog *catalog, const dc_root *roots, size_t count,
                            dci_directions directions);
void dci_catalog_free(dci_catalog *catalog);

/* Whether the elements hold pointers or end in a flexible array. */
static inline bool dci_is_walked(const dci_form *form)
{
    return form->shape || form->leads_on;
}

/* Whether a member says DC_RESIDENT of the pointers at this level of the field. */
static inline bool dci_says_resident(const dci_field *field, unsigned level)
{
    return level < field->member->level_count && level == field->member->leading &&
           field->residence == DCI_SAID_RESIDENT;
}

/* A pointer is *locked* if a destructor will free what it holds: it is a container's own, or a
 * followed one of a class with a destructor. No way back may change it. */
static inline bool dci_is_locked(const dci_field *field, unsigned level)
{
    return level < field->locked_levels && !dci_ends_levels(field->member->levels[level].word);
}

static inline bool dci_needs_ancestors(const dci_shape *shape)
{
    return shape && shape->type->ups && shape->type->ups[0];
}

/* Whether one past such an extent must not be where the next block starts. */
static inline bool dci_needs_gap(const dci_form *form)
{
    return form->array || form->ends_in_array;
}

/* Whether the form alone can't say what this level's slots hold, so that the walk must note it. */
static inline bool dci_needs_note(const dci_member *member, unsigned level)
{
    return member->flags & (DC_MEMBER_SCRATCH | DC_MEMBER_LEFT_BEHIND) ||
           member->levels[level].word == DC_WORD_SECTION ||
           (level == member->leading && (member->tag_mask || member->raw_if));
}

/* A std::vector is three slots in a row. In a copy, the second and third both point past its last
 * element, so they follow from the first and the size. */
typedef enum {
    DCI_NO_VECTOR,
    DCI_VECTOR_DATA,
    DCI_VECTOR_END,
    DCI_VECTOR_CAPACITY
} dci_vector_word;

/* How far the word lies from the start of its vector. */
static inline size_t dci_vector_offset(dci_vector_word word)
{
    return (word - DCI_VECTOR_DATA) * sizeof(void *);
}

/* The size in bytes of the elements of the vector at `view`. It is not checked, so a vector that is
 * uninitialized or destroyed may give any number. */
static inline uint64_t dci_vector_bytes(const void *view)
{
    return dci_load_address((const char *)view + sizeof(void *)) - dci_load_address(view);
}

#endif
