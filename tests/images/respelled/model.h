/* Other types come first, one Part gets a table of its own, and the words are written otherwise. */
#ifndef MODEL_H
#define MODEL_H

#include <deepcopy/annotate.h>
#include <stdint.h>

#define TWICE(x) ((2) * (x))

typedef struct Other Other;
typedef struct Model Model;

typedef struct {
    char *text DC_COUNT(DC_UP(Other)->length);
} Leaf;

struct Other {
    int length;
    Leaf *leaf DC_ONE;
};

typedef struct {
    float rate;
    int32_t *cells DC_COUNT(TWICE(DC_UP(Model)->width));
} Part;

struct Model {
    int32_t width;
    Part left;
    Part right;
    struct Model *next;
};

DC_FIELD(Model, next, DC_ONE);
DC_FIELD(Model, right.cells, DC_COUNT(0x2 * /* twice */ DC_UP(Model)->width));

#endif
