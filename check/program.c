#include "program.h"

#include "base/dccheck.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    char *bytes;
    size_t size;
} mapped_file;

/* The bytes are NULL unless it is an ELF file that may be run. */
static mapped_file map_executable(const char *path)
{
    struct stat facts;
    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode) || access(path, X_OK) != 0 ||
        (size_t)facts.st_size < sizeof(ElfW(Ehdr)))
        return (mapped_file){0};
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return (mapped_file){0};
    const size_t size = (size_t)facts.st_size;
    char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    (void)close(descriptor);
    if (bytes == MAP_FAILED)
        return (mapped_file){0};
    if (memcmp(bytes, ELFMAG, SELFMAG) == 0 && bytes[EI_CLASS] == ELFCLASS64)
        return (mapped_file){bytes, size};
    (void)munmap(bytes, size);
    return (mapped_file){0};
}

/* Searches as execvp does. */
static mapped_file map_program(const char *name)
{
    if (strchr(name, '/'))
        return map_executable(name);
    for (const char *folder = getenv("PATH"); folder; folder = strchr(folder, ':')) {
        folder += *folder == ':';
        const int length = (int)strcspn(folder, ":");
        char path[PATH_MAX];
        if (snprintf(path, sizeof path, "%.*s%s%s", length, folder, length ? "/" : "", name) <
                PATH_MAX &&
            access(path, X_OK) == 0)
            return map_executable(path);
    }
    return (mapped_file){0};
}

static bool mentions(mapped_file file, const char *text)
{
    return memmem(file.bytes, file.size, text, strlen(text));
}

static bool has_interpreter(mapped_file file)
{
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)file.bytes;
    for (size_t i = 0; i < header->e_phnum && header->e_phoff < file.size; i++) {
        const size_t at = header->e_phoff + i * header->e_phentsize;
        ElfW(Phdr) segment;
        if (at + sizeof segment > file.size)
            break;
        memcpy(&segment, file.bytes + at, sizeof segment);
        if (segment.p_type == PT_INTERP)
            return true;
    }
    return false;
}

/* Instrumented code calls its runtime's init function. If the runtime is linked in and stripped,
 * only its texts are left. */
static bool has_asan(mapped_file file)
{
    return mentions(file, "__asan_init") || mentions(file, "ASAN_ACTIVATION_OPTIONS");
}

/* Unmaps the file. */
static program_kind kind_of(mapped_file file, bool *uses_deepcopy)
{
    *uses_deepcopy = false;
    if (!file.bytes)
        return PROGRAM_ORDINARY;
    program_kind kind = PROGRAM_ORDINARY;
    if (!has_interpreter(file))
        kind = PROGRAM_STATIC;
    else if (has_asan(file))
        kind = PROGRAM_WITH_ASAN;
    else if (mentions(file, "__tsan_init") || mentions(file, "__msan_init"))
        kind = PROGRAM_WITH_OTHER_SANITIZER;
    *uses_deepcopy = mentions(file, "libdeepcopy") || mentions(file, DCI_DCCHECK_VARIABLE);
    (void)munmap(file.bytes, file.size);
    return kind;
}

program_kind kind_of_command(char **command)
{
    bool uses_deepcopy;
    const program_kind kind = kind_of(map_program(*command), &uses_deepcopy);
    for (char **argument = command + 1; kind == PROGRAM_ORDINARY && !uses_deepcopy && *argument;
         argument++) {
        /* mpirun also looks in the current directory. */
        const mapped_file here = map_executable(*argument);
        const program_kind started =
            kind_of(here.bytes ? here : map_program(*argument), &uses_deepcopy);
        if (started == PROGRAM_WITH_ASAN || started == PROGRAM_WITH_OTHER_SANITIZER)
            return started;
    }
    return kind;
}
