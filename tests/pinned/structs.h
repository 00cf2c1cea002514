#ifndef TESTS_PINNED_STRUCTS_H
#define TESTS_PINNED_STRUCTS_H

#include "specimens.h"

#include <stdint.h>

typedef struct {
    int step, n;
    int *now DC_COUNT(n);
    int *next DC_COUNT(n);
} Pair;

typedef struct {
    int n;
    const int *table DC_COUNT(n);
    char *name DC_STRING;
    int *values DC_COUNT(n);
} Study;

typedef struct {
    int count, room;
    int *hits DC_COUNT(count) DC_CAPACITY(room);
} Hits;

typedef struct {
    short count;
    int room;
    int *hits DC_COUNT(count) DC_RESERVE(room);
    int *work DC_COUNT(room) DC_SCRATCH;
} Reserved;

typedef struct {
    int last, room;
    int *hits DC_COUNT(last + 1) DC_RESERVE(room);
} ReservedByFormula;

typedef struct {
    int dt, n;
    int *state DC_COUNT(n) DC_RESIDENT;
    Vector inbox;
} Resident;

typedef struct {
    int n, m;
    int *now DC_COUNT(n) DC_RESIDENT;
    int *next DC_COUNT(n) DC_RESIDENT;
    int *out DC_COUNT(m);
} PingPong;

typedef struct {
    Value value;
    Vector pool;
} Tagged;

typedef struct {
    int n;
    uintptr_t now DC_COUNT(n) DC_AS(int) DC_TAGGED(0xffff000000000003);
    uintptr_t next DC_COUNT(n) DC_AS(int) DC_TAGGED(0xffff000000000003);
} Coloured;

typedef struct {
    uintptr_t values DC_COUNT(values >> 48) DC_AS(int) DC_TAGGED(0xffff000000000000);
    int total;
} Measured;

typedef struct {
    int n;
    uintptr_t values DC_COUNT(n) DC_AS(int) DC_TAGGED(3) DC_RESIDENT;
} Settled;

#endif
