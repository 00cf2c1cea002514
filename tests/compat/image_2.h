/* The types in image_2.dci, which every later release must open, and convert to LaterVault. Neither
 * file may change. Its Archive and its Ledger are those of image_1.dci and abridged.dci. */
#ifndef TESTS_COMPAT_IMAGE_2_H
#define TESTS_COMPAT_IMAGE_2_H

#include "abridged.h"
#include "image_1.h"

#include <stdbool.h>

typedef struct {
    int32_t length;
    float *values DC_COUNT(length);
} Slice;

typedef struct {
    int8_t level;
    double mass;
    float position[2];
    bool is_live;
} Gauge;

typedef struct {
    Archive *archive DC_ONE;
    Ledger *ledger DC_ONE;
    Slice slices[3]; /* start at one address, with 3, 2 and 0 elements */
    Link *tagged DC_ONE DC_TAGGED(3);
    Link *raw DC_ONE DC_RAW_IF(gauge_count == 2);
    int32_t gauge_count;
    Gauge *gauges DC_COUNT(gauge_count);
    uint64_t largest;
    int64_t least;
    double specials[4];
    float _Complex wave;
    char label[8];
    char *text DC_STRING;
    uint16_t *wide DC_STRING;
} Vault;

typedef struct LaterLink {
    struct LaterLink *next DC_ONE;
    double weight DC_WAS(value);
} LaterLink;

typedef struct {
    int64_t cols, rows;
    float **table DC_COUNT(rows, cols);
    float *cursor DC_REF;
    double *ghosts DC_SECTION(100, cols);
    double *inside DC_INSIDE(LaterLink, weight);
    LaterLink *ring DC_ONE;
    Blob *blob DC_ONE;
    Entry entries[2];
} LaterArchive;

typedef struct {
    double *values DC_COUNT(length);
    int16_t length;
} LaterSlice;

typedef struct {
    int32_t added;
    LaterSlice slices[3];
    LaterLink *tagged DC_ONE DC_TAGGED(3);
    LaterArchive *archive DC_ONE;
    Ledger *ledger DC_ONE;
} LaterVault;

#endif
