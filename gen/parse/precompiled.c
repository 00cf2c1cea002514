/* libclang can only save to a named file. That file is opened and removed at once, and read through
 * its descriptor from then on, so that a run which is killed later leaves nothing behind. */
#include "precompiled.h"

#include "util.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const char *save_precompiled(CXTranslationUnit unit)
{
    const char *parent = getenv("TMPDIR");
    char *directory = format("%s/dcgen-XXXXXX", parent && *parent ? parent : P_tmpdir);
    if (!mkdtemp(directory))
        return NULL;
    const char *named = format("%s/input.pch", directory);
    int descriptor = -1;
    if (clang_saveTranslationUnit(unit, named, CXSaveTranslationUnit_None) == CXSaveError_None)
        descriptor = open(named, O_RDONLY | O_CLOEXEC);
    unlink(named);
    rmdir(directory);
    const char *path = format("/proc/self/fd/%d", descriptor);
    return access(path, R_OK) == 0 ? path : NULL;
}
