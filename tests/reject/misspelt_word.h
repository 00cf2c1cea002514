#include <deepcopy/annotate.h>

typedef struct {
    int n;
    int *values DC_CUONT(n);
} Vector;
