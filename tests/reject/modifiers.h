#include <deepcopy/annotate.h>

typedef struct Node {
    int n DC_IN;
    int fixed[4] DC_OUT;
    int *twice DC_ONE DC_WHEN(n) DC_WHEN(n > 1);
    int *both DC_ONE DC_IN DC_OUT;
    const int *constant DC_ONE DC_OUT;
    struct Node *pointers DC_ONE DC_OUT;
    char *string DC_STRING DC_SCRATCH;
    int *unfollowed DC_RAW DC_SCRATCH;
    int *odd DC_ONE DC_ALIGN(48);
    int *large DC_ONE DC_ALIGN(8192);
    int *variable DC_ONE DC_ALIGN(n);
    int *no_count DC_ONE DC_CAPACITY(n);
    void *no_type DC_ONE DC_AS(Nod);
    void *incomplete DC_ONE DC_AS(struct Opaque);
    int retyped DC_AS(float);
    union {
        long number;
        char *text DC_STRING;
        void *cookie DC_HOST;
    };
    float tail[] DC_COUNT(n) DC_WHEN(n > 1);
} Node;

extern float *global DC_COUNT(3);
