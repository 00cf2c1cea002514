typedef struct {
    int n;
    int *values;
} Vector;
