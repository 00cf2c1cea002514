#ifndef TESTS_SHAPES_SHARING_H
#define TESTS_SHAPES_SHARING_H

#include "specimens.h"

typedef struct Twin {
    int value;
    struct Twin *next DC_ONE, *previous DC_ONE;
} Twin;

typedef struct {
    int few, many;
    Vector *first DC_COUNT(few);
    Vector *second DC_COUNT(many);
} TwoCounts;

typedef struct {
    Vector base;
    int *extra DC_ONE;
} Derived;

typedef struct {
    Vector *as_base DC_ONE;
    Derived *as_derived DC_ONE;
    unsigned char *as_bytes DC_COUNT(sizeof(Derived));
} ThreeViews;

typedef struct {
    int n;
    int *values DC_COUNT(n);
    int small[4];
} SmallBuffer;

typedef struct Entry {
    char *key DC_STRING;
    int value;
    struct Entry *next DC_ONE;
} Entry;

typedef struct {
    int size;
    Entry **buckets DC_COUNT(size) DC_ONE;
} HashTable;

typedef struct Team Team;

typedef struct {
    int number;
    Team *team DC_ONE;
} Player;

struct Team {
    int size;
    Player *players DC_COUNT(size);
    Player *captain DC_ONE;
};

typedef struct Task Task;

typedef struct Hook {
    struct Hook *next DC_INSIDE(Task, hook);
} Hook;

struct Task {
    Vector before;
    Hook hook;
    char *after DC_STRING;
};

/* The head of a ring lies in a Queue, and all other links in a Ticket. */
typedef struct Ring {
    struct Ring *next, *previous;
} Ring;

typedef struct {
    int number;
    Ring ring;
} Ticket;

typedef struct {
    char *name DC_STRING;
    Ring head;
} Queue;

DC_FIELD(Queue, head.next, DC_WHEN(next != &head) DC_INSIDE(Ticket, ring));
DC_FIELD(Ticket, ring.next, DC_WHEN(next != &DC_UP(Queue)->head) DC_INSIDE(Ticket, ring));
DC_FIELD(Queue, head.previous, DC_REF);
DC_FIELD(Ticket, ring.previous, DC_REF);

/* Three readings of one slot. */
typedef struct {
    int n;
    int *values DC_HOST;
} HostVector;

typedef struct {
    int n;
    int *values DC_SECTION(1, n);
} ShiftedVector;

typedef struct {
    HostVector *host DC_ONE;
    Vector *idle DC_COUNT(0) DC_CAPACITY(1);
    Vector *plain DC_ONE;
    ShiftedVector *shifted DC_ONE;
} Readings;

typedef struct {
    int n, count, room;
    int **rows DC_COUNT(n, count) DC_RESERVE(room);
} RoomyRows;

#endif
