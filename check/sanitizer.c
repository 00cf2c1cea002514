#include "sanitizer.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/wait.h>
#include <unistd.h>

/* CUDA maps memory where the sanitizer would keep a gap. */
#define FOR_CUDA "protect_shadow_gap=0"

/* A program that was not built for the sanitizer is to run as it always does. So nothing but the
 * allocator's bookkeeping is left on. New memory is zeroed, as fresh pages are: stale addresses in
 * it would draw warnings. */
#define ALLOCATOR_ONLY                                                                             \
    "detect_leaks=0:verify_asan_link_order=0:allocator_may_return_null=1:malloc_context_size=0:"   \
    "alloc_dealloc_mismatch=0:new_delete_type_mismatch=0:check_malloc_usable_size=0:"              \
    "detect_odr_violation=0:replace_str=0:replace_intrin=0:check_printf=0:intercept_memcmp=0:"     \
    "intercept_strndup=0:intercept_strlen=0:intercept_strchr=0:intercept_send=0:handle_segv=0:"    \
    "handle_sigbus=0:handle_sigfpe=0:use_sigaltstack=0:malloc_fill_byte=0:"                        \
    "max_malloc_fill_size=262144"

/* Sets the variable to `first`, followed by `rest` unless that is NULL or empty. */
static bool set_list(const char *variable, const char *first, const char *rest)
{
    char *list;
    const bool has_rest = rest && *rest;
    if (asprintf(&list, "%s%s%s", first, has_rest ? ":" : "", has_rest ? rest : "") < 0)
        return false;
    const bool is_set = setenv(variable, list, 1) == 0;
    free(list);
    return is_set;
}

/* The user's options come last, and so win. */
bool set_sanitizer_options(bool preloads)
{
    return set_list("ASAN_OPTIONS", preloads ? FOR_CUDA ":" ALLOCATOR_ONLY : FOR_CUDA,
                    getenv("ASAN_OPTIONS"));
}

int answer_probe(const char *library)
{
    void *loaded = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
    return loaded && dlsym(loaded, "__asan_region_is_poisoned") ? EXIT_SUCCESS : EXIT_FAILURE;
}

static bool probe_succeeds(const char *library)
{
    char *const command[] = {"dccheck", "--" PROBE_OPTION, (char *)library, NULL};
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) != 0)
        return false;
    pid_t child;
    int status;
    const bool has_run =
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0) == 0 &&
        posix_spawn(&child, "/proc/self/exe", &actions, NULL, command, environ) == 0 &&
        waitpid(child, &status, 0) == child;
    (void)posix_spawn_file_actions_destroy(&actions);
    return has_run && status == 0;
}

/* A path is made absolute, since the program may change its directory before it starts another. */
static bool try_library(const char *library, const char *others)
{
    char *path = strchr(library, '/') ? realpath(library, NULL) : NULL;
    library = path ? path : library;
    const bool works = set_list("LD_PRELOAD", library, others) && probe_succeeds(library);
    free(path);
    return works;
}

bool preload_sanitizer(const char *libasan)
{
    /* Where the kernel randomises addresses widely, older sanitizers crash at random. */
    (void)personality((unsigned long)personality(0xffffffff) | ADDR_NO_RANDOMIZE);
    /* The last is that of the compiler that built dccheck, which may be in no usual place. */
    static const char *const usual[] = {"libasan.so.8", "libasan.so.9", "libasan.so.6",
                                        "libasan.so.5", COMPILERS_LIBASAN};
    const char *preloaded = getenv("LD_PRELOAD");
    char *others = preloaded ? strdup(preloaded) : NULL;
    bool works = libasan && try_library(libasan, others);
    for (size_t i = 0; !libasan && !works && i < sizeof usual / sizeof *usual; i++)
        works = try_library(usual[i], others);
    free(others);
    return works;
}
