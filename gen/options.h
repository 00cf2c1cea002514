/* The command line. */
#ifndef DCGEN_OPTIONS_H
#define DCGEN_OPTIONS_H

#include "one_file.h"

typedef enum { LANGUAGE_C, LANGUAGE_CXX, LANGUAGE_CUDA } Language;

typedef struct {
    List headers, types, clang_flags; /* of strings */
    Language language;
    const char *header_path, *source_path, *depfile;
    /* Set if the only input is a source file that includes `header_path`. That header then holds
     * all the code, and `source_path` is not written. */
    const OneFile *one_file;
    bool explain, suggest;
} Options;

/* Exits after --help, --version and bad usage. */
Options read_options(int argc, char **argv);

#endif
