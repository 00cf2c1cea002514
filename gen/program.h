/* What the headers declare, in a form that needs no libclang. A record is a struct, a union or a
 * class, and a directive is an annotation on a line of its own, such as DC_FIELD. */
#ifndef DCGEN_PROGRAM_H
#define DCGEN_PROGRAM_H

#include "annotations.h"
#include "options.h"

typedef struct Record Record;

typedef enum {
    TYPE_VOID,
    TYPE_INTEGER,
    TYPE_FLOAT,
    TYPE_OTHER, /* plain data that is neither: complex numbers, vectors */
    TYPE_POINTER,
    TYPE_ARRAY,
    TYPE_RECORD,
    TYPE_FUNCTION,
    TYPE_REFERENCE
} TypeKind;

typedef struct Type {
    TypeKind kind;
    size_t size, align;   /* align is 0 if it is incomplete */
    size_t natural_align; /* without the alignment that a typedef gives it */
    bool constant, is_signed, is_enum;
    const char *name;     /* of a scalar, the same everywhere: "i32" */
    const char *spelling; /* of a scalar, in the header's language */
    struct Type *element;
    int64_t length; /* -1 for [] */
    Record *record;
    List typedefs; /* the annotated Typedefs that it is written with, outermost first */
    /* Of a container: its element as it is written here. The record's has lost its typedefs. */
    const struct Type *written_element;
} Type;

typedef struct {
    const char *name; /* "" for an unnamed struct or union, and for a base class */
    Location where;
    Type *type;
    size_t bit_offset;
    unsigned bits;
    bool inaccessible;   /* generated code can't name it */
    bool system_private; /* a system header's, and private, or with a name that starts with '_' */
    bool made_pointer;   /* an integer that a DC_FIELD makes a pointer, in some embedding */
    List words;
    const char *comment; /* only for --suggest; else NULL */
} Field;

/* The order matters: the first four own their elements, the first five keep them behind a pointer,
 * and the first six are `described`. */
typedef enum {
    CONTAINER_NONE,
    CONTAINER_VECTOR,
    CONTAINER_STRING,
    CONTAINER_UNIQUE,
    CONTAINER_SHARED,
    CONTAINER_SPAN,
    CONTAINER_OPTIONAL,
    CONTAINER_ARRAY,
    CONTAINER_PAIR
} Container;

struct Record {
    const char *name;     /* its typedef's or its tag, or "" */
    const char *spelling; /* NULL if generated code can't name it */
    const char *scope;    /* the C++ scope of its members */
    const char *cxx_name; /* what a C++ compiler calls it, if `names` may lack that; else NULL */
    const char *comment;  /* only for --suggest; else NULL */
    Location where;
    bool is_union, complete;
    bool invalid; /* a syntax error left it without members */
    /* What the functions of the same names have found: 0 until it is known, then 1 or -1. */
    int holds_pointer, holds_only_pointers, ends_in_array, is_plain;
    bool in_input; /* defined in a header of the command line */
    bool nested;   /* defined within another */
    size_t size, align;
    List fields;
    Map *index;      /* of the fields by name; find_field fills it when first called */
    Map arguments;   /* of a template, as text, by the name of the parameter */
    List names;      /* the Typedefs that stand for it, and its tag as one */
    List directives; /* the DC_FIELD and DC_DEFAULT lines on it */
    /* If it is an unnamed member: the struct that holds it, and its field there. */
    Record *parent;
    const Field *parent_field;
    List words; /* written after its closing brace, and meant for the member declared there */

    /* Of a C++ class. */
    const char *refusal, *instead; /* why it can never be copied, and what could be; or NULL */
    const char *special; /* "a destructor" or the like, if it declares one; see refusals.c */
    bool has_destructor;
    bool has_hidden_base;     /* that took another parse to find */
    bool is_library_class;    /* in a namespace of a system header */
    bool bitwise;             /* a DC_BITWISE names it, or its template */
    const char *bitwise_name; /* what to write there */

    /* Of a standard container. Only a span, an array and a pair also have `fields`. */
    Container container;
    List elements;       /* the Types that it holds: two for a pair, else one */
    List described;      /* the Fields that tables list in place of its real ones */
    bool takes_count;    /* it is a smart pointer to T[] */
    size_t fixed_length; /* of a span or a shared_ptr whose type gives one */
};

typedef struct {
    const char *name, *spelling;
    Location where;
    bool in_input, is_tag;
    Type *type;
    List words;
} Typedef;

typedef struct {
    const Word *head; /* DC_FIELD, DC_DEFAULT, DC_BITWISE or DC_GENERATE */
    bool in_input;
    bool on_template; /* `type` is one of its instances, and each has a Directive of its own */
    Type *type;
    List words;
    /* Of a DC_GENERATE: the typedef that it names, if any, and a name made from the whole type. */
    const Typedef *written_name;
    Typedef *full_name;
} Directive;

/* A type that an annotation names. */
typedef struct {
    const char *text;
    Type *type;
    const char *problem;
} NamedType;

/* An integer constant that an annotation depends on, for generated code to assert. */
typedef struct {
    const char *text;
    const char *macro; /* that must be defined for the text to make sense */
    int64_t value;
    bool is_call; /* of a macro, or of sizeof */
} Constant;

typedef struct {
    const Options *options;
    List records, typedefs, directives;
    Map named_types; /* by qualified text */
    List named_list; /* the same, in order */
    List constants;
    Map methods;            /* qualified */
    Map names;              /* all that is declared, qualified */
    Map field_names;        /* of every struct */
    Map macros;             /* without parameters */
    List shadowing_macros;  /* those that would replace a member's name */
    Map annotated_scopes;   /* the names of all that holds an annotation, at any depth */
    bool is_indexed;        /* the first parse has filled these maps */
    List lowercase_macros;  /* that could replace a name in deepcopy's headers, or in theirs */
    List files;             /* all that were read */
    List unguarded_headers; /* of the command line */
    bool has_syntax_errors; /* in the headers */
    Map skipped_names;      /* the names that the parser skipped after such errors */
} Program;

/* Adds the C++ scope to a name, or to each name in a type, that was written inside `scope`. */
const char *qualify_name(const Program *program, const char *scope, const char *name);
const char *qualify_type(const Program *program, const char *scope, Tokens type);
/* libclang prints these in a type's name, where C++ takes none. */
const char *without_unnamed_namespaces(const char *text);
const NamedType *named_type(const Program *program, const char *scope, Tokens type);

/* Do deepcopy's headers use this name? */
bool is_runtime_name(const char *name);
/* An #undef line for each macro of the user's that would replace such a name. */
const char *undefine_runtime_names(const Program *program);

bool is_dimension(const Type *type);
bool is_function_pointer(const Type *type);
const Type *without_arrays(const Type *type);
/* Is `type` an integer of a pointer's size, or an array of them, that these words make a pointer?
 * With `takes_length`, it is a flexible array, and the first DC_COUNT gives its length. */
bool words_make_pointer(const Type *type, const List *words, bool takes_length);
/* These look into arrays and members. */
bool holds_pointer(const Type *type);
bool holds_only_pointers(const Type *type);
bool ends_in_array(const Type *type); /* that may be flexible */
/* Is it no more than a C type is, in all that it holds by value? Destructors, references, virtual
 * functions, hidden bases and the containers that have any of these are more. */
bool is_plain(const Type *type);
/* False for FILE, functions, incomplete types and refused classes. Only --suggest asks. */
bool is_worth_following(const Type *type);
/* Is the field a last member [], [0] or [1], whose length a DC_COUNT can give? */
bool may_be_flexible(const Record *record, const Field *field);

/* Looks into unnamed members too. Adds the member's offset to *offset, if that is given. */
const Field *find_field(const Record *record, const char *name, size_t *offset);
/* Equal for a field and for the NODE_MEMBERs that name it. */
const char *declaration_key(const char *name, Location where);
/* A field or a method, also of an unnamed member or a base class. */
bool has_member(const Program *program, const Record *record, const char *name);
/* Is a member missing only because of a syntax error, which was reported? */
bool was_skipped(const Program *program, const Record *record, const char *name);
void list_field_names(const Record *record, List *names);
/* The end of a message about an unknown name: a likely spelling, or else a list of the names. */
const char *offer_names(const char *name, const List *names);

/* An expression for an element of the container at `lvalue`, for sizeof and __typeof__. */
const char *element_lvalue(const Record *container, const char *lvalue);

/* For messages: "float *[4]". */
const char *describe_type(const Type *type);
/* For tables, whatever the language and the platform: "f32 *[4]". */
const char *canonical_type(const Type *type);
/* For code: a name can follow it. NULL if there is no way to write it. */
const char *spell_type(const Type *type);

#endif
