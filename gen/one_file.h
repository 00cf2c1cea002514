/* A source file that holds its own types, and includes the header that dcgen writes for them. */
#ifndef DCGEN_ONE_FILE_H
#define DCGEN_ONE_FILE_H

#include "diagnostics.h"

typedef struct {
    /* The text before the #include, with an #endif for each #if that is still open. */
    const char *leading_text;
    Location include;
    Location late_annotation; /* the first one after the #include, which is never read */
} OneFile;

/* NULL unless the file has a line that includes a header of this name, from any directory. */
const OneFile *read_one_file(const char *path, const char *header_name);

#endif
