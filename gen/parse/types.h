/* Turns libclang's types into the program's. */
#ifndef DCGEN_PARSE_TYPES_H
#define DCGEN_PARSE_TYPES_H

#include "declarations.h"

typedef struct {
    const Unit *unit;
    const Declarations *declarations;
    Map expansions; /* arguments of annotations, with the macros that were defined after them */
    Map known;      /* lists of Imported, by record_key */
    List records;   /* Imported, in the order met */
    List queue;     /* the same, and again if they turn out to need their fields after all */
    size_t filled;  /* how many of the queue have had their turn */
    List fields;    /* the FieldAts of those */
    Map measured;   /* for nesting_of */
    List lines;     /* from lines.c */
    Map lines_on;   /* the same, by subject and kind */
    unsigned dimensions; /* how many pointers and arrays surround the type being imported */
    bool spells_all;     /* every class gets a spelling if it can, for casts in expressions */
    bool over_limit;     /* an error was reported, and the imports are incomplete */
    Location where;      /* of the declaration being imported */
} Importer;

typedef struct {
    CXCursor cursor;
    Record *record;
    bool examined;    /* its obstacles to being copied are known */
    bool opened;      /* it has its fields */
    bool vouched_for; /* a line names it, or a class that holds it by value */
    bool lacks_bases; /* another parse has to ask for them */
} Imported;

/* `lvalue` is an expression of this type, or NULL. A record without a name is spelled as
 * __typeof__(lvalue). Records get their fields later, from finish_imports. */
Type *import_type(Importer *importer, CXType from, const char *lvalue);
/* The entry of a record, which is empty until the record is imported. */
Imported *find_record(Importer *importer, CXCursor cursor);
Typedef *import_typedef(Importer *importer, CXCursor cursor);

void import_annotation(const Importer *importer, const Annotation *annotation, List *words);
List import_words(const Importer *importer, CXCursor owner);

#endif
