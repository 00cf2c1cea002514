/* Runs the program under check. */
#ifndef DCCHECK_PROCESS_H
#define DCCHECK_PROCESS_H

/* dccheck's own exit statuses, which are those of env(1) and timeout(1). */
enum { CANT_CHECK = 125, CANT_RUN = 126, NOT_FOUND = 127 };

/* Says why the program can't be checked, and gives CANT_CHECK. */
int refuse(const char *program, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Gives the command's exit status as a shell would. Meanwhile it passes signals on. */
int run_to_end(char **command);

#endif
