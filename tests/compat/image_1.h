/* The types in image_1.dci, which every later release must open. Neither file may change. */
#ifndef TESTS_COMPAT_IMAGE_1_H
#define TESTS_COMPAT_IMAGE_1_H

#include <deepcopy/annotate.h>
#include <stdint.h>

enum { ARCHIVE_NUMBER, ARCHIVE_TEXT };

typedef struct Archive Archive;

typedef struct Link {
    int32_t value;
    struct Link *next DC_ONE;
} Link;

typedef struct {
    int16_t *cells DC_COUNT(DC_UP(Archive)->cols) DC_ALIGN(512);
} Shelf;

typedef struct {
    uint32_t length;
    uint8_t bytes[] DC_COUNT(length);
} Blob;

typedef struct {
    int32_t kind;
    union {
        int64_t number;
        const char *text DC_WHEN(kind == ARCHIVE_TEXT) DC_STRING;
    };
} Entry;

typedef struct __attribute__((packed)) {
    uint8_t tag;
    int32_t *value DC_ONE;
} Packed;

struct Archive {
    int32_t rows, cols;
    uint32_t sealed : 1, mode : 3;
    double **table DC_COUNT(rows, cols) DC_IN;
    double *cursor DC_REF;
    float *ghosts DC_SECTION(100, cols);
    int32_t *results DC_COUNT(1) DC_CAPACITY(cols) DC_OUT;
    int32_t *stops DC_UNTIL(dc_it < 0);
    void *raw DC_BYTES(2 * cols + 1);
    void *any DC_AS_IF(mode == 5, Link) DC_AS(Blob) DC_ONE;
    int32_t *inside DC_INSIDE(Link, value);
    Link *ring DC_ONE;
    Shelf *shelf DC_ONE;
    Blob *blob DC_ONE;
    Entry entries[2];
    Packed packed;
    int32_t **work DC_COUNT(rows, cols) DC_SCRATCH;
    void *handle DC_HOST;
    void *token DC_RAW;
};

#endif
