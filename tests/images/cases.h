/* Structs that only the tests of images need. */
#ifndef TESTS_IMAGES_CASES_H
#define TESTS_IMAGES_CASES_H

#include <deepcopy/annotate.h>

typedef struct {
    int n;
    int *first DC_COUNT(n), *second DC_COUNT(n);
    int *cursor DC_REF;
    void *handle DC_HOST;
} Twins;

typedef struct {
    int n;
    int *a DC_COUNT(*DC_CONTEXT(int)), *b DC_COUNT(n);
} Outside;

typedef struct {
    int from, n;
    int *cells DC_SECTION(from, n);
    int **work DC_SECTION(from, n) DC_COUNT(n) DC_SCRATCH;
} Window;

typedef struct {
    long stamp;
    char n;
    char text[] DC_COUNT(n);
} Packet;

#endif
