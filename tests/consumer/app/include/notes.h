/* Found only through an include directory, and edited by the tests of regeneration. */
#ifndef NOTES_H
#define NOTES_H

#include <deepcopy/annotate.h>

typedef struct {
    const char *author DC_STRING;
#ifdef WITH_SOURCE
    const char *source DC_STRING;
#endif
} Notes;

#endif
