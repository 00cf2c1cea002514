/* dccheck: runs a program with DC_CHECK, and with AddressSanitizer's malloc, which knows the size
 * of each allocation. The checks themselves are in the library (runtime/audit). */
#include "base/dccheck.h"
#include "process.h"
#include "program.h"
#include "sanitizer.h"

#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char usage[] =
    "Usage: dccheck [--libasan=FILE] PROGRAM [ARG...]\n"
    "Runs a program that uses deepcopy, and names the members whose annotations are wrong.\n"
    "\n"
    "  --libasan=FILE  preload this AddressSanitizer library; if FILE is empty, none\n"
    "  --help          print this text\n"
    "  --version       print the version\n"
    "\n"
    "Exits with the program's status. If that is 0, it exits with 1 after an error.\n"
    "It exits with 125 if it can't check, and with 126 or 127 if it can't run the program.\n";

enum { BAD_USAGE = 2 };

/* dccheck's exit status, given the program's. */
static int judge(FILE *findings, int status)
{
    bool has_error = false, is_unchecked = false;
    for (char line[64]; fgets(line, sizeof line, findings);) {
        has_error |= *line == DCI_ERROR;
        is_unchecked |= *line == DCI_UNCHECKED;
    }
    return status ? status : has_error ? EXIT_FAILURE : is_unchecked ? CANT_CHECK : EXIT_SUCCESS;
}

/* Gives the file's absolute path, since the program may change its directory. */
static char *make_findings_file(FILE **file)
{
    const char *folders[] = {getenv("TMPDIR"), "/tmp", "/dev/shm"};
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
        char *path;
        if (!folders[i] || *folders[i] != '/' ||
            asprintf(&path, "%s/dccheck-XXXXXX", folders[i]) < 0)
            continue;
        const int descriptor = mkostemp(path, O_CLOEXEC);
        if (descriptor >= 0 && (*file = fdopen(descriptor, "r")))
            return path;
        free(path);
    }
    return NULL;
}

static int run_and_judge(char **command)
{
    FILE *findings;
    char *path = make_findings_file(&findings);
    if (!path)
        return refuse(*command, "no temporary file can be made: %s", strerror(errno));
    /* DEEPCOPY_CHECK is for a program whose library is older than dccheck. */
    int status = setenv(DCI_DCCHECK_VARIABLE, path, 1) || setenv("DEEPCOPY_CHECK", "1", 1)
                     ? refuse(*command, "%s", strerror(errno))
                     : judge(findings, run_to_end(command));
    (void)unlink(path);
    (void)fclose(findings);
    free(path);
    return status;
}

/* `libasan` is NULL unless the user has chosen one. */
static int check(char **command, const char *libasan)
{
    /* The parent may have ignored SIGCHLD, and then children would leave no exit status. */
    (void)signal(SIGCHLD, SIG_DFL);
    const program_kind kind = kind_of_command(command);
    if (kind == PROGRAM_STATIC)
        return refuse(*command, "it is linked statically, so its malloc can't be replaced. Link it "
                                "dynamically; libdeepcopy itself may stay static");
    if (kind == PROGRAM_WITH_OTHER_SANITIZER)
        return refuse(*command, "it was built with a sanitizer that rules out AddressSanitizer");
    const bool preloads = kind != PROGRAM_WITH_ASAN && (!libasan || *libasan);
    if (!set_sanitizer_options(preloads))
        return refuse(*command, "%s", strerror(errno));
    if (preloads && !preload_sanitizer(libasan))
        return refuse(*command,
                      "%s can't be loaded or can't start. Install gcc's libasan, or name it with "
                      "--libasan; it also needs a `ulimit -v` of unlimited",
                      libasan ? libasan : "AddressSanitizer's library");
    return run_and_judge(command);
}

int main(int argc, char **argv)
{
    static const struct option options[] = {{"libasan", required_argument, NULL, 'l'},
                                            {"help", no_argument, NULL, 'h'},
                                            {"version", no_argument, NULL, 'V'},
                                            {PROBE_OPTION, required_argument, NULL, 'p'},
                                            {NULL, 0, NULL, 0}};
    const char *libasan = NULL;
    int option;
    while ((option = getopt_long(argc, argv, "+h", options, NULL)) == 'l')
        libasan = optarg;
    if (option == 'p')
        return answer_probe(optarg);
    if (option == 'h' || option == 'V')
        return fputs(option == 'h' ? usage : "dccheck " VERSION "\n", stdout) < 0;
    if (option == -1 && optind < argc)
        return check(argv + optind, libasan);
    (void)fputs(usage, stderr);
    return BAD_USAGE;
}
