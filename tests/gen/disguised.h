/* Pointers in disguise, and former names. */
#ifndef DISGUISED_H
#define DISGUISED_H

#include <deepcopy/annotate.h>
#include <stdint.h>

struct Knot;
typedef struct Knot *Branch DC_ONE DC_TAGGED(2);
typedef uintptr_t Ticket DC_ONE DC_AS(struct Knot) DC_TAGGED(1);

static inline int depth_if_odd(const struct Knot *tagged);

#define levels_above depth

typedef struct Knot {
    int depth DC_WAS(levels_above) DC_WAS(height);
    unsigned on_device : 1 DC_WAS(remote);
    struct Knot *parent DC_REF DC_TAGGED(0xffff000000000003);
    uintptr_t sibling DC_ONE DC_AS(struct Knot) DC_TAGGED(7);
    Ticket handles[2];
    Branch *branches DC_COUNT(depth);
    uint64_t cookie DC_RAW;
    uint64_t window DC_HOST;
    float *either DC_COUNT(depth) DC_RAW_IF(on_device);
    void *chosen DC_ONE DC_TAGGED(1) DC_AS_IF((uintptr_t)dc_it & 1, double) DC_AS(int);
    char *through_pointer DC_COUNT(parent ? parent->depth : 100);
    char *through_integer DC_COUNT(((struct Knot *)sibling)->depth);
    char *through_array DC_COUNT(((struct Knot *)handles[1])->depth);
    char *through_typedef DC_COUNT(branches[0]->depth);
    char *of_tags DC_COUNT(((uintptr_t)parent & 3) * 10 + (sibling & 7));
    char *by_function DC_COUNT(depth_if_odd(parent));
    char *replaced DC_STRING DC_WAS(first);
} Knot;
DC_FIELD(Knot, replaced, DC_ONE DC_WAS(second));

static inline int depth_if_odd(const struct Knot *tagged)
{
    uintptr_t bits = (uintptr_t)tagged;
    return bits & 1 ? ((const struct Knot *)(bits & 0xfffffffffffc))->depth : 0;
}

struct Colour {
    uintptr_t up;
};
struct Wrapped {
    Ticket handle;
};
typedef struct {
    int remote;
    struct Colour red, bare;
    struct Wrapped hidden DC_HOST;
    int *numbers;
} Forest;
DC_FIELD(Forest, red.up, DC_INSIDE(Forest, red) DC_TAGGED(3));
DC_DEFAULT(Forest, DC_ONE DC_RAW_IF(remote));

#endif
