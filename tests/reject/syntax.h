#include <deepcopy/annotate.h>

typedef struct Invalid {
    flaot ratio;
    int2 corner;
    int n;
    struct Invalid *next;
} Invalid;

typedef struct {
    int width
    int height;
    float *cells DC_COUNT(width * height);
    float *misspelt DC_CUONT(width);
    float *weights DC_COUNT(wdith);
} Grid;

typedef struct {
    Invalid *invalid DC_COUNT(invalid->n);
    Invalid *inside DC_INSIDE(Invalid, next);
    Grid *grid DC_ONE;
    char *unsaid;
} User;

DC_FIELD(Invalid, next, DC_ONE);
DC_FIELD(Grid, height, DC_RAW);
