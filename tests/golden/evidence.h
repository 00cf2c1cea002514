/* One struct for each kind of evidence that --suggest takes, or refuses to take. */
#pragma once
#include <deepcopy/annotate.h>
#include <pthread.h>
#include <stddef.h>

#ifndef __counted_by
#define __counted_by(n)
#endif

typedef struct {
    double v;
} Item;

struct styles {
    int *n_poles;
    size_t length_n_poles;
    Item *poles;
    size_t length_poles;
    Item *item_views, *items, *item;
    size_t item_views_count, items_count;
    int fNumG4MatCuts, fNumMatCutData;
    Item *fMatCutData;
    int nnames, nvert;
    Item *vertices;
    char *names, *name;
    int argc;
    char **argv;
    int n_fields;
    int *field_sizes, *field_starts;
};

struct units {
    float *samples;
    size_t samples_bytes;
    float *weights;
    size_t weights_size;
    float *taps;
    size_t taps_size; /* in bytes */
    Item *blocks;
    size_t block_size;
    void *cells;
    int n_cells;
    void *user_data;
};

struct mapped {
    float *data;
    long file_size;
};

struct server {
    char *host;
    int port;
    float *loads;
};

struct strided {
    size_t size, stride;
    double *data;
};

/**
 * @grid: of size rows * columns
 */
struct commented {
    int rows, columns, nbody, n_points;
    int used;         /* number of entries in order */
    double *mass;     // (nbody x 1)
    double *position; // in metres (nbody x 3)
    int *starts;      /* [rows + 1] */
    float **table;    /* rows-by-columns matrix */
    float *tensor;    /* shape (rows, columns) */
    int *ranks;       /* ranks[0..rows-1] */
    int *order;
    float *grid;
    /** The array is nbody in size. */
    Item *bodies;
    float *points;  /* 3 per point */
    float *foreign; /* (nq x 1) */
    int *bounded;   /* at most rows entries */
    unsigned char *label;
    /**< NUL-terminated */
    const char **keys; /* a NULL-terminated array */
};

struct layer {
    int batch, outputs, n;
    float *weights, *biases, *output;
};

struct sparse {
    int rows, nnz;
    int *row_ptr, *col_idx;
    double *values;
};

struct hook {
    struct hook *next, *previous;
};

struct partly {
    int n, n_out;
    char **words __counted_by(n);
    int *whole __counted_by(n);
    float *out DC_OUT;
    pthread_mutex_t lock;
};

struct parser {
    int *space, n_space;
    int *space_table;
};
