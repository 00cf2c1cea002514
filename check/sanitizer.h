/* Sets up the environment in which a program gets AddressSanitizer's malloc. */
#ifndef DCCHECK_SANITIZER_H
#define DCCHECK_SANITIZER_H

#include <stdbool.h>

/* dccheck runs itself with this option, to learn whether a library loads and starts. */
#define PROBE_OPTION "probe"
/* Gives the exit status of that run. */
int answer_probe(const char *library);

/* Sets ASAN_OPTIONS. `preloads` is false for a program that was built with the sanitizer. */
bool set_sanitizer_options(bool preloads);
/* Tries the usual libraries if `libasan` is NULL. False if none works. */
bool preload_sanitizer(const char *libasan);

#endif
