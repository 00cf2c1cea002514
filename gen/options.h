/* The command line. */
#ifndef DCGEN_OPTIONS_H
#define DCGEN_OPTIONS_H

#include "util.h"

typedef enum { LANGUAGE_C, LANGUAGE_CXX, LANGUAGE_CUDA } Language;

typedef struct {
    List headers, types, clang_flags; /* of strings */
    Language language;
    const char *header_path, *source_path, *depfile;
    bool explain, suggest;
} Options;

/* Exits after --help, --version and bad usage. */
Options read_options(int argc, char **argv);

#endif
