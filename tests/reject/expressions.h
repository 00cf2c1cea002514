#include <deepcopy/annotate.h>

static int own_copy;
extern _Thread_local int per_thread;

typedef struct {
    float *cells DC_COUNT(width);
} Row;

typedef struct {
    int length, width;
    float ratio;
    int pair[2];
    Row *rows DC_COUNT(lenght);
    int *floating DC_COUNT(ratio);
    int *array DC_COUNT(pair);
    int *no_function DC_COUNT(area(length));
    int *unfinished DC_COUNT(length +);
    int *impure DC_COUNT(length++);
    int *assigned DC_ONE DC_WHEN(length = 1);
    int *statements DC_COUNT(({ length; }));
    int *unbalanced DC_COUNT(pair[0);
    int *in_static DC_COUNT(own_copy);
    int *in_thread DC_COUNT(per_thread);
    int **early_index DC_COUNT(length, dc_j);
    int *no_it DC_COUNT(dc_it);
    Row *no_test DC_UNTIL(dc_it);
    Row *no_member DC_UNTIL(dc_it.cell == 0);
    int *no_type DC_COUNT(DC_UP(Gird)->width);
    int *no_struct DC_COUNT(*DC_UP(int));
} Grid;
