#include "process.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

int refuse(const char *program, const char *format, ...)
{
    char reason[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "dccheck: can't check %s: %s\n", program, reason);
    return CANT_CHECK;
}

static _Noreturn void become(char **command, const sigset_t *mask)
{
    /* A launcher that kills dccheck wants the program dead too. */
    (void)prctl(PR_SET_PDEATHSIG, SIGKILL);
    (void)sigprocmask(SIG_SETMASK, mask, NULL);
    (void)execvp(*command, command);
    const int error = errno;
    (void)fprintf(stderr, "dccheck: can't run %s: %s\n", *command, strerror(error));
    _exit(error == ENOENT ? NOT_FOUND : CANT_RUN);
}

int run_to_end(char **command)
{
    static const int awaited[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigset_t signals, before;
    (void)sigemptyset(&signals);
    for (size_t i = 0; i < sizeof awaited / sizeof *awaited; i++)
        (void)sigaddset(&signals, awaited[i]);
    (void)sigprocmask(SIG_BLOCK, &signals, &before);
    const pid_t child = fork();
    if (child < 0)
        return refuse(*command, "no process can be started: %s", strerror(errno));
    if (child == 0)
        become(command, &before);

    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t info;
        const int received = sigwaitinfo(&signals, &info);
        /* What the terminal sends reaches the program by itself. */
        if (received > 0 && received != SIGCHLD && info.si_code != SI_KERNEL)
            (void)kill(child, received);
    }
    if (!WIFSIGNALED(status))
        return WEXITSTATUS(status);
    /* A shell would report the signal, but all that it sees is that dccheck has exited. */
    if (WTERMSIG(status) != SIGINT && WTERMSIG(status) != SIGPIPE)
        (void)fprintf(stderr, "dccheck: %s: %s\n", *command, strsignal(WTERMSIG(status)));
    return 128 + WTERMSIG(status);
}
