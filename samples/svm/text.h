#ifndef TEXT_H
#define TEXT_H

#include <stdio.h>

/* The whole file as one string to free, however an editor saved it: without a byte-order mark,
 * decoded from UTF-16, with \n ending its lines, and with plain blanks and minus signs. On failure
 * NULL, and `*why` says why. */
char *read_text(FILE *file, const char **why);

#endif
