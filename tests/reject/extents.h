#include <deepcopy/annotate.h>
#include <stdio.h>

struct Opaque;
typedef struct {
    int n;
    char text[] DC_COUNT(n);
} Packet;

typedef struct Node {
    int n;
    float *unsaid;
    char *no_string;
    FILE *stream;
    float ***too_few DC_COUNT(n, n);
    float *too_many DC_COUNT(n, n);
    int fixed[4] DC_COUNT(n);
    int **after_end DC_REF DC_ONE;
    struct Opaque *incomplete DC_ONE;
    void *untyped DC_ONE;
    float *no_characters DC_STRING;
    struct Node *pointers_in_bytes DC_BYTES(n);
    void (*function)(void) DC_ONE;
    int *one_argument DC_SECTION(n);
    int *no_argument DC_COUNT();
    struct Node *no_member DC_INSIDE(struct Node, nn);
    Packet *array_of_flexible DC_COUNT(2);
    int flexible[];
} Node;

typedef struct {
    int n;
    int *unsaid;
} Reached;

typedef struct {
    Reached *reached DC_ONE;
    char name[] DC_STRING;
} Outer;
