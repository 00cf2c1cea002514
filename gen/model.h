/* The model: every type that the roots reach, with its annotations applied. Each Table here becomes
 * one dc_type in generated code.
 *
 * A frame is a struct as the walk sees it. Frame 0 holds the member, frame 1 holds that struct by
 * value, and so on outward. */
#ifndef DCGEN_MODEL_H
#define DCGEN_MODEL_H

#include "nodes.h"

typedef struct Table Table;
typedef struct Member Member;

/* A word, and the scope in which its expressions are read. */
typedef struct {
    const Word *word;
    unsigned outer_frames; /* how many frames outward its names are looked for */
    unsigned base;         /* the dimension that its dc_i stands for */
    /* If it was handed into a container: the member that it was written on, from which the two
     * numbers above count. */
    const Member *origin;
} ScopedWord;

/* The words that were written in one place: on a member, on a typedef or in a directive. */
typedef struct {
    List words;
    ScopedWord from; /* the scope of all of them; its `word` is unused */
    bool shared;     /* they apply to many members, as a typedef's or a DC_DEFAULT's do */
} WordList;

typedef enum { ROLE_COUNT, ROLE_TEST, ROLE_CONSTANT } Role;

/* One DC_UP or DC_CONTEXT. */
typedef struct {
    bool is_up;
    const Type *type;
    unsigned up_id;
} Lookup;

/* An index in a dimension outside the container whose table evaluates the expression. The walk
 * doesn't keep it, so it is worked out from the addresses of two structs. */
typedef struct {
    const char *name;
    const Member *member; /* that has the dimension */
    size_t level;
    /* They find the struct with that member, and the container that the member leads to. The second
     * is NULL if that is the expression's own. */
    const Lookup *holder, *container;
} OuterIndex;

typedef struct {
    ScopedWord scoped;
    Tokens tokens;
    Role role;
    Member *member;
    unsigned id;
    unsigned indices; /* how many dimensions have an index by the time that it is evaluated */
    const Type *it;
    /* From the bind pass. */
    List lookups, outer_indices;
    unsigned self; /* the frame of dc_self */
    Probe probe;
    /* From the rewrite pass. */
    const char *text;
    List statements;
    bool local, indexed;
    const Field *field; /* set if the expression is just this field, at `offset` */
    size_t offset;
} Expression;

typedef struct {
    WordKind kind;
    const Word *word; /* NULL if none was written */
    const Type *element;
    bool constant;
    bool declared;   /* its elements are those of the member's declaration */
    bool is_integer; /* the pointer is declared as an integer */
    size_t length;
    Expression *count, *first;
    Expression *capacity; /* of a DC_CAPACITY or a DC_RESERVE */
} Level;

typedef struct {
    Expression *test;
    const Type *type;
    Table *table;
    bool constant;
} Choice;

struct Member {
    const Field *field;
    Table *owner;
    const char *path;  /* from the nearest struct with a name */
    const char *label; /* that struct's name and the path */
    Location where;    /* of its DC_FIELD, if it has one */
    List levels, choices;
    Table *table; /* behind the last level */
    Expression *when, *align, *raw_if, *tagged;
    List former_names; /* its DC_WAS words */
    const Word *direction, *resident;
    bool left_behind;        /* all of it, by a DC_HOST; it has neither levels nor a table */
    bool must_stay;          /* under --suggest: it can't be copied, so it needs DC_HOST */
    bool broken;             /* an error about it was reported */
    const Type *unannotated; /* the first dimension that lacks a word */
};

/* How far a directive's path has been followed into the structs that it names. */
typedef struct {
    const Directive *directive;
    size_t step;    /* the name in its path that is next */
    unsigned depth; /* frames from here out to the directive's struct */
} Path;

/* The annotations on outer structs that apply to the members of an inner one. */
typedef struct {
    List paths;        /* outermost first */
    const Word *cover; /* a DC_HOST or DC_RAW on an outer struct, `cover_depth` frames out */
    unsigned cover_depth;
    Path default_line; /* a DC_DEFAULT */
    bool as_bytes;     /* a DC_BYTES includes its flexible array */
    bool bitwise;      /* a DC_BITWISE waives its constructors and destructor */
    List handed;       /* to a container: WordLists for the pointers in it */
} Embedding;

struct Table {
    const Type *type;
    const Record *record; /* NULL for a scalar and for an alias */
    bool is_alias;
    Container container; /* the record's, unless it is a span that is read as an ordinary struct */
    const char *name;
    Location where;           /* of a root: the line that asks for it */
    const Member *reached_by; /* the first member found to lead here; NULL for a root */
    Table *outer;             /* of a specialized table: the table that holds it. See tables.c */
    Embedding embedding;
    bool filled;
    List members, expressions;
    bool has_pointers; /* by value, and not DC_RAW */
    bool has_flexible;
    bool all_host_or_raw;     /* is_host_or_raw holds for every member */
    bool lacks_words;         /* a member needs an annotation, here or in a struct held by value */
    bool has_system_pointers; /* those that lack words and are private to a system header */
    List users;               /* the tables whose members lead to it */
    unsigned up_id;
    List ups; /* of Lookups */
    /* From name_tables: its name in comments, the prefix of its arrays, and its own symbol. */
    const char *display_name, *stem, *symbol;
};

typedef struct {
    const Typedef *name;
    Table *table;
} Root;

typedef struct {
    const Program *program;
    List roots, tables;
    Map shared;         /* the tables that may be used again, by key */
    Map bindings;       /* what binding_of in tables.c has found */
    size_t specialized; /* how many tables have an `outer` */
    bool over_limit;    /* there are too many of those, which was reported */
} Model;

const Table *frame_at(const Table *table, unsigned depth);
/* How many frames outward the nearest struct with a name is. Expressions in an unnamed struct can
 * name the members of all frames up to that one. */
unsigned named_frame(const Table *table);
/* The user's member that holds the containers which this one is part of. Else the member itself. */
const Member *declared_member(const Member *member);
/* That member's type, or the outermost container if it is a root. */
const Type *declared_type(const Member *member);
/* May an expression name this member of the table's struct? Those of an unnamed struct are named
 * through its parent, and those that describe a container not at all. */
bool has_own_member(const Program *program, const Table *table, const char *name);
const Level *level_at(const Member *member, size_t index);
bool is_pointer_level(const Level *level);
/* How many array dimensions, fixed or flexible, come before the member's first pointer. */
size_t leading_arrays(const Member *member);
bool is_reserved(const Level *level);
/* The last level that is a followed pointer, or NULL. */
const Level *innermost_extent(const Member *member);
/* The tables that the last level may lead to. */
List targets_of(const Member *member);
/* From a level on, does the member hold a pointer that is not DC_RAW? */
bool pointers_from(const Member *member, size_t level);
/* Is every pointer that the member holds by value DC_HOST or DC_RAW? */
bool is_host_or_raw(const Member *member);
/* A member inside a system type such as FILE or pthread_mutex_t. If it lacks an annotation, the
 * error is reported on the user's member of that type. */
bool is_system_private(const Member *member);
/* It leads to a function pointer, which is DC_HOST only for want of a word. */
bool is_bare_function_pointer(const Member *member);
/* A member of a union that needs a DC_WHEN, and has none. */
bool lacks_when(const Member *member);

/* The frame, the index or the Lookup that a NODE_BOUND stands for. Other nodes give -1, -1 and
 * NULL. */
int frame_of(const Node *node);
int index_of(const Node *node);
const Lookup *lookup_of(const Expression *expression, const Node *node);
bool is_operator(const Node *node, NodeKind kind, const char *operators);

/* Reports an error about a member, with its name in front. */
void member_error(Member *member, Location where, const char *pattern, ...) PRINTF(3);
/* Warns of a word that is harmless but useless. `subject` describes what it was put on. */
void warn_of_no_effect(const Member *member, const Word *word, const char *subject);

#endif
