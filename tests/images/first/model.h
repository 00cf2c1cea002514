/* The other two folders have the same model, spelled otherwise and changed. */
#ifndef MODEL_H
#define MODEL_H

#include <deepcopy/annotate.h>

typedef struct Model Model;

typedef struct {
    float rate;
    int *cells DC_COUNT(2 * DC_UP(Model)->width);
} Part;

struct Model {
    int width;
    Part left, right;
    Model *next DC_ONE;
};

#endif
