#ifndef MODEL_H
#define MODEL_H

#include <deepcopy/annotate.h>

typedef struct {
    int degree;
    long *coefficients DC_COUNT(degree + 1); /* the constant one first */
} Polynomial;

/* Its score for x is the sum of its polynomials at x. */
typedef struct {
    int count;
    Polynomial *polynomials DC_COUNT(count);
} Model;

#endif
