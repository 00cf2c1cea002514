/* A library's structs are often not in the header that its users name, but in those which that one
 * includes. These count as the library's own:
 *
 *  - whatever is no system header;
 *  - a system header in or below the folder of the header that includes it;
 *  - whatever an umbrella includes. That is a header which defines no struct, and is named on the
 *    command line or included by an umbrella.
 *
 * The headers of the language, of CUDA and of deepcopy never count. */
#include "library.h"

#include "files.h"

#include <string.h>

static const char standard_headers[] =
    "assert.h complex.h ctype.h errno.h fenv.h float.h inttypes.h limits.h locale.h math.h "
    "setjmp.h signal.h stdalign.h stdarg.h stdatomic.h stdbool.h stddef.h stdint.h stdio.h "
    "stdlib.h string.h threads.h time.h uchar.h wchar.h wctype.h dirent.h dlfcn.h fcntl.h "
    "features.h malloc.h pthread.h sched.h semaphore.h strings.h unistd.h omp.h mpi.h cuda.h "
    "cuda_runtime.h cuda_runtime_api.h vector_types.h";

/* `name` is as the #include has it. Those of C++ have no extension. */
static bool is_standard(const char *name)
{
    const char *folder = copy_text(name, strcspn(name, "/"));
    return among(name, standard_headers) || (!strchr(name, '.') && !strchr(name, '/')) ||
           among(folder, "bits sys asm cuda thrust cub");
}

static CXFile file_of(CXCursor cursor)
{
    CXFile file;
    clang_getExpansionLocation(clang_getCursorLocation(cursor), &file, NULL, NULL, NULL);
    return file;
}

static const char *key_of(CXFile file)
{
    return format("%p", file);
}

static const char *folder_of(CXFile file)
{
    const char *path = take_string(clang_getFileName(file)), *real = real_path(path);
    return format("%s/", directory_of(real ? real : path));
}

static bool belongs(const Unit *unit, CXCursor directive, bool in_umbrella)
{
    CXFile file = clang_getIncludedFile(directive);
    if (!file || starts_with(name_of(directive), "deepcopy/"))
        return false;
    if (!clang_Location_isInSystemHeader(clang_getLocationForOffset(unit->handle, file, 0)))
        return true;
    return !is_standard(name_of(directive)) &&
           (in_umbrella || starts_with(folder_of(file), folder_of(file_of(directive))));
}

void add_library_headers(Unit *unit, const Declarations *declarations)
{
    Map directives = {0}, with_structs = {0}, known = {0}, may_be_umbrella = {0};
    foreach (const CXCursor, cursor, children_of(clang_getTranslationUnitCursor(unit->handle)))
        if (cursor->kind == CXCursor_InclusionDirective)
            push(list_at(&directives, key_of(file_of(*cursor))), cursor);
    foreach (const CXCursor, record, declarations->records)
        first_time(&with_structs, key_of(file_of(*record)));
    foreach (void, header, unit->headers) {
        first_time(&known, key_of(header));
        first_time(&may_be_umbrella, key_of(header));
    }
    for (size_t i = 0; i < unit->headers.count; i++) {
        const char *key = key_of(unit->headers.items[i]);
        bool is_umbrella = map_get(&may_be_umbrella, key) && !map_get(&with_structs, key);
        foreach (const CXCursor, directive, *list_at(&directives, key)) {
            CXFile file = clang_getIncludedFile(*directive);
            if (!belongs(unit, *directive, is_umbrella) || !first_time(&known, key_of(file)))
                continue;
            push(&unit->headers, file);
            if (is_umbrella)
                first_time(&may_be_umbrella, key_of(file));
        }
    }
}
