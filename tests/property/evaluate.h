/* What the model's expressions mean. */
#ifndef PROPERTY_EVALUATE_H
#define PROPERTY_EVALUATE_H

#include "model.h"
#include "space.h"

typedef struct {
    const space *memory;
    const space *marks; /* if not NULL, each byte that is read gets `mark` there */
    uint8_t mark;
    uintptr_t holder, owner, it;
    int64_t index[MAX_LEVELS];
} scope;

int64_t evaluate(const scope *s, const expression *e);

/* What a pointer's annotation asks for, as far as that can be told without following it. */
typedef struct {
    int64_t first, count, capacity; /* 0, 1 and 1 for a word without numbers */
    bool valid;
} demand;

demand evaluate_level(const scope *s, const level *l);
/* The type behind the member's last level, or NULL if no DC_AS_IF holds. */
const type *evaluate_type(const scope *s, const member *m);
/* The elements of an array dimension, fixed or flexible. */
int64_t evaluate_length(const scope *s, const level *l);

#endif
