/* Paths, and whole files. */
#ifndef DCGEN_FILES_H
#define DCGEN_FILES_H

#include "util.h"

/* These give NULL or false, and set errno, when they fail. */
const char *read_file(const char *path);
bool write_file(const char *path, const char *text);
const char *real_path(const char *path);

const char *directory_of(const char *path);
const char *file_name_of(const char *path);
bool same_file(const char *a, const char *b);
/* How to reach `path` from `directory`. Both exist. */
const char *relative_path(const char *directory, const char *path);

#endif
