#include <stdio.h>

typedef struct {
    int rows, cols;
    double **cells;
} Matrix;

struct scene {
    int kind, num_lights, vertex_count;
    float *lights, *vertexes;
    char *title;
    Matrix *transform;
    struct scene *next;
    FILE *log;
    void (*draw)(void);
    union {
        long number;
        char *text;
    } value;
};

struct packet {
    unsigned length;
    unsigned char payload[];
};

struct lonely {
    int *values;
};

struct stack {
    int *start, *top, *end;
};
