#ifndef TESTS_LIBRARIES_RELOAD_H
#define TESTS_LIBRARIES_RELOAD_H

#include "support.h"

/* A new file's path, until the case ends. */
const char *temporary_file(void);
/* Saves the root to a file, and gives the root of what a load with these flags makes of that. */
void *reload(dc_root root, unsigned flags);

#endif
