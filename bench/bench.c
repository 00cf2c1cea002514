#include "bench.h"
#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

Settings settings;

void fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("bench: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    fflush(NULL);
    _exit(EXIT_FAILURE);
}

void check_dc(dc_status status, const char *call)
{
    if (status != DC_OK)
        fail("%s: %s: %s", call, dc_status_name(status), dc_last_error());
}

void *must_malloc(size_t bytes)
{
    void *memory = malloc(bytes);
    if (!memory)
        fail("no memory for %zu bytes", bytes);
    return memory;
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void *allocate_shared(size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        fail("mmap: %s", strerror(errno));
    return memory;
}

int run_in_child(void (*work)(void *), void *argument)
{
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        alarm(settings.timeout);
        work(argument);
        fflush(NULL);
        _exit(EXIT_SUCCESS);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        fail("can't run a child process: %s", strerror(errno));
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    if (WTERMSIG(status) == SIGALRM)
        fprintf(stderr, "bench: stopped after %d s; --timeout gives more\n", settings.timeout);
    else
        fprintf(stderr, "bench: %s\n", strsignal(WTERMSIG(status)));
    return EXIT_FAILURE;
}
