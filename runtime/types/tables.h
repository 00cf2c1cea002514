/* The runtime's own form of the tables that dcgen writes. <deepcopy/schema.h> says what each field
 * means. Only tables.c reads the generated tables themselves, so only it knows their versions. */
#ifndef DCI_TABLES_H
#define DCI_TABLES_H

#include "base/array.h"
#include "base/table.h"
#include "nested.h"

#include <deepcopy/schema.h>
#include <string.h>

typedef struct dci_type dci_type;
typedef dc_expression dci_expression;

typedef struct {
    dc_word word; /* never DC_WORD_RESERVE: that is a DC_WORD_COUNT with a `reserve` */
    bool constant;
    size_t size, align, length;
    const dci_expression *count, *first, *capacity, *reserve;
} dci_level;

typedef struct {
    const dci_expression *test;
    const dci_type *type;
    bool constant;
} dci_choice;

typedef struct {
    const char *name;
    size_t offset, size, align;
    unsigned bit, bits, flags;
    const dci_type *type;
    const dci_level *levels;
    unsigned level_count;
    unsigned leading;    /* the array levels before the first pointer */
    bool is_vector_data; /* it is a std::vector's first pointer; the end and capacity follow */
    const dci_expression *when, *raw_if;
    uint64_t tag_mask;
    const char *const *former_names;
    const dci_choice *choices;
    size_t choice_count;
} dci_member;

struct dci_type {
    dc_kind kind;
    const char *name;
    const char *const *spellings;
    size_t size, align;
    const dci_member *members;
    size_t member_count;
    bool walked, has_destructor;
    dc_container container;
    unsigned up_id;
    const unsigned *ups;
    int64_t (*evaluate)(dc_scope *scope, unsigned id);

    /* What follows from the members that it holds by value, at any depth. */
    bool summarized;
    bool holds_slots, ends_in_array, flexible;
    bool has_variable_slots; /* a kernel can change how they read: in a union, or a DC_SECTION */
    bool has_conditions;     /* or what they lead to: DC_CAPACITY, DC_WHEN, DC_AS_IF */
    size_t head_bytes;       /* up to its flexible array, or else its size */
    const dci_member *size_member; /* of a container: a number that says how much it holds */
};

/* Reads types into a pool, each once. Starts as zeros, but for `pool`. */
typedef struct {
    dci_pool *pool;
    dci_table known;
    bool failed; /* there was no memory */
} dci_table_reader;

/* The type and all that it reaches. NULL for NULL. */
const dci_type *dci_read_type(dci_table_reader *reader, const dc_type *table);
/* Likewise for the elements of a root. NULL for plain bytes. */
const dci_type *dci_read_root_type(dci_table_reader *reader, const dc_root *root);

/* Works out what follows from a type's members, for one that no generated table describes. */
void dci_summarize(dci_type *type);

/* Refuses tables that are newer than this library. */
dc_status dci_check_type(const dc_type *type);
/* Checks a root, and sets its size and align. */
dc_status dci_resolve_root(dc_root *root);
/* What messages call the root. */
const char *dci_root_name(const dc_root *root);
bool dci_root_has_pointers(const dc_root *root);
/* Refuses a variable whose DC_SYMBOL failed, or that has no address. */
dc_status dci_check_variable(dc_var variable);

/* A container's own members are not in the user's source, so messages leave their names out. The
 * tables have a std::array as the struct that it is in libstdc++. */
static inline bool dci_hides_members(const dci_type *type)
{
    return type->container ||
           (type->member_count == 1 && strcmp(type->members->name, "_M_elems") == 0);
}

static inline bool dci_is_array(dc_word word)
{
    return word == DC_WORD_ARRAY || word == DC_WORD_FLEXIBLE;
}

static inline bool dci_ends_levels(dc_word word)
{
    return word == DC_WORD_REF || word == DC_WORD_HOST || word == DC_WORD_RAW ||
           word == DC_WORD_END;
}

static inline bool dci_is_flexible(const dci_member *member)
{
    return member->level_count && member->levels[0].word == DC_WORD_FLEXIBLE;
}

/* How many bytes the member takes from its offset on. A bit-field has no `size` to say so. */
static inline size_t dci_member_bytes(const dci_member *member)
{
    return member->bits ? dci_divide_up(member->bit + member->bits, 8) : member->size;
}

/* The DC_TAGGED bits of the pointers at this level. Only the outermost pointers can have any. */
static inline uint64_t dci_tag_mask_of(const dci_member *member, unsigned level)
{
    return level == member->leading ? member->tag_mask : 0;
}

static inline bool dci_is_by_value(const dci_member *member)
{
    return member->leading == member->level_count;
}

/* The first pointer level from `level` on, or the number of levels if there is none. */
static inline unsigned dci_next_pointer(const dci_member *member, unsigned level)
{
    while (level < member->level_count && dci_is_array(member->levels[level].word))
        level++;
    return level;
}

/* Whether no pointer level follows this one. That is the level which a DC_AS_IF gives a type to. */
static inline bool dci_is_last_pointer(const dci_member *member, unsigned level)
{
    return dci_next_pointer(member, level + 1) == member->level_count;
}

/* Whether what `level` indexes holds a slot, without following any pointer. */
bool dci_holds_slots(const dci_member *member, unsigned level);

#endif
