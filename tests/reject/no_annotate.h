typedef struct {
    int n;
    int *values DC_COUNT(n);
} Vector;
