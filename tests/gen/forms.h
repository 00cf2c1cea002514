/* The C that turns up in headers. */
#ifndef FORMS_H
#define FORMS_H

#include <deepcopy/annotate.h>

#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define LARGER(a, b) ((a) > (b) ? (a) : (b))
#define VECTOR(T, name)                                                                            \
    size_t name##_count;                                                                           \
    __typeof__(T) *(name)DC_COUNT(name##_count)

#if __has_attribute(counted_by)
#define COUNTED_BY(n) __attribute__((counted_by(n)))
#else
#define COUNTED_BY(n)
#endif

typedef struct Link {
    struct Link *next DC_INSIDE(struct Entry, links[1]);
} Link;

struct Entry {
    int key;
    Link links[2];
};

typedef float Lanes __attribute__((vector_size(16)));
typedef float *Row DC_COUNT(columns);
typedef short **Triangle DC_COUNT(3, dc_i + 1);
typedef const char *Name DC_STRING;
typedef struct {
    int n;
    int *values DC_COUNT(n);
} * Handle DC_ONE;

typedef struct {
    int columns;
    Row *rows DC_COUNT(2);
    Triangle triangles[2];
    Handle handle;
    void *names DC_COUNT(2) DC_AS(Name);
    void *grid DC_COUNT(2, 3) DC_AS(double *);
    int (*triples)[3] DC_COUNT(columns), *(*nested)[2] DC_ONE DC_COUNT(dc_j);
    VECTOR(double _Complex, roots);
    float *restrict late DC_COUNT(LATE_LENGTH);
    void (*callback)(int) DC_HOST;
    FILE *log DC_HOST;
    pthread_mutex_t lock DC_RAW;
    struct tm date DC_HOST;
    struct timespec elapsed DC_HOST;
    struct {
        short *cells DC_COUNT(DC_UP(Forms)->columns) DC_ALIGN(32 * sizeof *cells);
    } unnamed;
    struct {
        short *cells DC_COUNT(columns);
    } * pointed_to DC_ONE;
    uint64_t device_address DC_RAW;
    Lanes lanes;
    max_align_t widest;
    atomic_flag busy;
} Forms;

#define LATE_LENGTH (4)

typedef struct {
    int used;
    uint32_t *limbs DC_COUNT(used);
} Number[1];

typedef int *const Fixed DC_COUNT(2);

typedef struct {
    int length;
    char text[] COUNTED_BY(length);
} Packet;

typedef struct {
    _Alignas(64) unsigned size;
    Packet *packet DC_BYTES(size);
    int *only[1] DC_COUNT(1, size);
} Frame;

/* Members with the names of C++ keywords, of generated code's variables, and of a macro. */
typedef struct __attribute__((packed)) {
    char dc_here;
    int class, dc_0, dc_value;
    struct {
        int hidden;
    } within;
    char *new DC_COUNT(class + dc_here + dc_0 + dc_value + within.hidden);
} Awkward;

#define hidden within.hidden

typedef struct Shape {
    int rank;
    struct Shape *next DC_ONE;
} Shape;

static const int fixed_lengths[] = {7, 8};
static inline int rank_of(const Shape *shape)
{
    return shape->rank;
}
enum { ROUND = 1, SQUARE };

/* The expressions are those that expressions.c evaluates. */
typedef struct {
    signed char low : 3;
    unsigned high : 13;
    uint64_t wide : 40;
    volatile int shaky;
    _Atomic unsigned atomic;
    uint64_t huge;
    bool flag;
    float ratio;
    int pair[2];
    _Atomic(Shape *) shape DC_ONE;
    const char *key DC_STRING;
    char *begin DC_COUNT(end - begin);
    char *end DC_REF;
    char *a DC_COUNT(high + low);
    char *b DC_COUNT(wide);
    char *c DC_COUNT(1 * shaky * atomic);
    char *d DC_COUNT(huge);
    char *e DC_COUNT(LARGER(atomic - 10, 0));
    char *f DC_COUNT(shape->next->rank);
    char *g DC_COUNT(pair[0] / pair[1]);
    char *h DC_COUNT((int)(ratio * 4) << shaky);
    char *i DC_COUNT(rank_of(shape) + strlen(key));
    char *j DC_COUNT((flag ? pair : fixed_lengths)[1]);
    char *k DC_COUNT(DC_CONTEXT(Shape)->rank);
    char *l DC_COUNT(-atomic + sizeof *dc_self->shape / offsetof(Shape, next));
    char *p DC_COUNT(pair[0] ?: 5);
    char *q DC_COUNT(atomic == -1 || huge == ULONG_MAX ? 0 : 1);
    char *r DC_COUNT(((const int[]){3, SQUARE})[flag]);
    char *s DC_ONE DC_WHEN(pair[0] * pair[1] && shaky);
    char *m DC_ONE DC_WHEN(shape != NULL && shape->rank == SQUARE);
    char *n DC_ONE DC_WHEN(huge % atomic);
    char *o DC_ONE DC_WHEN(atomic - 10 > 0 && end != (char *)&pair[1]);
} Sums;

/* Some of these embeddings share a table, and some see another `cells`. */
struct Strip {
    char *bytes;
};
struct TwoStrips {
    struct Strip left, right;
};
struct Counted {
    int cells;
    struct TwoStrips strips;
};
typedef struct {
    struct Counted own[2];
    struct TwoStrips plain;
    int cells;
    struct {
        char *bytes DC_COUNT(cells + 1);
    } first, second;
} Strips;
DC_DEFAULT(Strips, DC_COUNT(cells));

#endif
