#ifndef MOTIF_H
#define MOTIF_H

#include <deepcopy/annotate.h>
#include <notes.h>

/* WEIGHT comes from the build, which must tell dcgen as well as the compiler. */
typedef struct {
    int letters, width;
    WEIGHT **theta DC_COUNT(letters, width);
    Notes notes;
} Motif;

#endif
