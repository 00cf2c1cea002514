/* Compares a new expression with a stored one, in which members may have other names. */
#ifndef DCI_CONVERT_NAMES_H
#define DCI_CONVERT_NAMES_H

#include "plan.h"

/* Where an expression looks for a name: in a type, and then in those around it. */
typedef struct dci_name_scope {
    const dci_type *type;
    const struct dci_name_scope *outer;
} dci_name_scope;

/* What the program's members and types were in the image. Starts as zeros. */
typedef struct {
    dci_table origins;
    DCI_ARRAY_OF(const dci_type *) types;
    DCI_ARRAY_OF(char) text;
    bool has_no_memory;
} dci_names;

/* `from` is NULL for a new member. */
void dci_note_member(dci_names *names, const dci_member *from, const dci_member *to);
void dci_note_type(dci_names *names, const dci_type *from, const dci_type *to);
/* Adds to `drift` how the member's expression `to` differs from `from`. Either may be NULL. */
void dci_compare_expressions(dci_names *names, const dci_name_scope *scope,
                             const dci_member *member, const dci_expression *from,
                             const dci_expression *to, dci_drift *drift);
void dci_names_free(dci_names *names);

#endif
