#ifndef TESTS_SHAPES_DISGUISED_H
#define TESTS_SHAPES_DISGUISED_H

#include <deepcopy/annotate.h>
#include <stdint.h>

#define COLOUR UINT64_C(1)
#define VERSION (UINT64_C(0xffff) << 48)

/* As in the Linux kernel's trees. */
typedef struct Knot {
    uintptr_t parent DC_REF DC_TAGGED(COLOUR);
    struct Knot *low DC_ONE, *high DC_ONE;
    int key;
} Knot;

typedef struct {
    int n, m;
    int *first DC_COUNT(n) DC_TAGGED(VERSION | 3);
    int *second DC_COUNT(n) DC_TAGGED(VERSION | 3);
    int *inbox DC_COUNT(m);
} Stamped;

typedef struct {
    int n;
    int *values DC_COUNT(n) DC_TAGGED(VERSION | 3) DC_RESIDENT;
} Settled;

typedef struct __attribute__((packed)) {
    char lead;
    int *one DC_ONE DC_TAGGED(VERSION | 3);
} Crooked;

typedef struct {
    int n;
    int *values DC_COUNT(n);
} Twig;

/* The tag says what the pointer leads to. */
typedef struct {
    uintptr_t child DC_ONE DC_TAGGED(1) DC_AS_IF(child & 1, Twig) DC_AS(double);
    Twig *spare DC_ONE;
} Fork;

/* The tag is the count, which only a function reads. */
typedef struct Fat Fat;
static inline int length_of_fat(const Fat *fat);
struct Fat {
    int *values DC_COUNT(length_of_fat(dc_self)) DC_TAGGED(VERSION);
};

static inline int length_of_fat(const Fat *fat)
{
    return (int)((uintptr_t)fat->values >> 48);
}

typedef struct {
    int kind;
    union {
        int *low DC_ONE DC_TAGGED(3) DC_WHEN(kind == 0);
        char *high DC_STRING DC_TAGGED(VERSION) DC_WHEN(kind == 1);
        uint64_t number;
    };
} Either;

typedef struct {
    int n;
    char *bytes DC_COUNT(n);
    uintptr_t mark DC_REF DC_TAGGED(1);
} Pinpointed;

enum { ON_THE_HOST, ON_THE_DEVICE };

typedef struct {
    int n, where;
    int *values DC_COUNT(n) DC_RAW_IF(where == ON_THE_DEVICE);
} Placed;

typedef struct {
    int n;
    const int *where DC_ONE;
    int *values DC_COUNT(n) DC_RAW_IF(*where == ON_THE_DEVICE);
} PlacedAfar;

typedef struct {
    int n, m;
    Placed *levels DC_COUNT(n);
    int *inbox DC_COUNT(m);
} Ladder;

#endif
