/* Seeded dice and growing lists. */
#ifndef PROPERTY_BASICS_H
#define PROPERTY_BASICS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Roll once a statement: compilers order operands differently, and a seed must mean one thing. */
typedef struct {
    uint64_t state;
} dice;

static inline uint64_t scramble(uint64_t bits)
{
    bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93U;
    bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93U;
    return bits ^ bits >> 32;
}

static inline uint64_t roll(dice *d)
{
    return scramble(d->state += 0x9E3779B97F4A7C15U);
}

/* From 0 to limit - 1. */
static inline size_t below(dice *d, size_t limit)
{
    return limit ? roll(d) % limit : 0;
}

static inline bool chance(dice *d, unsigned percent)
{
    return below(d, 100) < percent;
}

static inline void roll_bytes(dice *d, uint8_t *to, size_t bytes)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < bytes; i++, bits >>= 8) {
        bits = i % sizeof bits ? bits : roll(d);
        to[i] = (uint8_t)bits;
    }
}

#define ONE_OF(d, type, ...)                                                                       \
    ((type[]){__VA_ARGS__}[below(d, sizeof((type[]){__VA_ARGS__}) / sizeof(type))])

static inline void *zeroed(size_t bytes)
{
    void *memory = calloc(1, bytes ? bytes : 1);
    if (!memory)
        abort();
    return memory;
}

static inline size_t round_up(size_t value, size_t step)
{
    return (value + step - 1) / step * step;
}

static inline size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline int order_of(uintptr_t a, uintptr_t b)
{
    return (a > b) - (a < b);
}

/* Starts as zeros; free() its `at`. */
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *at; /* NOLINT(bugprone-macro-parentheses) */                                         \
        size_t count;                                                                              \
    }
#define PUSH(list, value)                                                                          \
    ((list).at = make_room((list).at, (list).count, sizeof *(list).at),                            \
     (list).at[(list).count] = (value), (list).count++)
#define PICK(d, list) (&(list).at[below(d, (list).count)])
#define EACH(type, name, list)                                                                     \
    /* NOLINTNEXTLINE(bugprone-macro-parentheses) */                                               \
    for (type *name = (list).at; (list).count && name < (list).at + (list).count; name++)

static inline void *make_room(void *at, size_t count, size_t size)
{
    enum { FIRST = 16 };
    if (count && (count < FIRST || count & (count - 1)))
        return at;
    at = realloc(at, larger(2 * count, FIRST) * size);
    if (!at)
        abort();
    return at;
}

#endif
