/* Writes an image's schema: a type and all that it reaches, as canonical text. */
#ifndef DCI_IMAGE_DESCRIBE_H
#define DCI_IMAGE_DESCRIBE_H

#include "base/array.h"
#include "forms.h"

#define DCI_SIGNIFICAND_MARK "significand="
#define DCI_CHAR_MARK "char="

typedef DCI_ARRAY_OF(char) dci_schema;

/* Fills an empty array with the whole section, zeros included, and numbers the forms. `type` may be
 * NULL. The caller frees both, also after a failure. */
dc_status dci_describe(const dci_type *type, dci_schema *schema, dci_form_numbers *forms);
/* The section alone, to compare with a stored schema. If that says nothing of its machine, as none
 * from release 0.1 does, neither does this one. */
dc_status dci_describe_like(const dci_type *type, const char *stored, size_t bytes,
                            dci_schema *schema);

/* The first field of a type's line: "struct", "vector" and so on. */
const char *dci_kind_name(const dci_type *type);

#endif
