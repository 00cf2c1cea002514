/* Keeps the first parse as a precompiled header, so that later ones read only their own lines. */
#ifndef DCGEN_PARSE_PRECOMPILED_H
#define DCGEN_PARSE_PRECOMPILED_H

#include <clang-c/Index.h>

/* The path to give to -include-pch. NULL if it can't be saved, which only costs time. */
const char *save_precompiled(CXTranslationUnit unit);

#endif
