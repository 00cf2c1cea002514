/* Bytes that stand for some addresses: the source itself, a snapshot of an arena, or a mark for
 * each byte of either. */
#ifndef PROPERTY_SPACE_H
#define PROPERTY_SPACE_H

#include "basics.h"

enum { REGIONS = 3 };

typedef struct {
    uintptr_t address;
    uint8_t *bytes;
    size_t size;
} region;

typedef struct {
    region regions[REGIONS];
} space;

/* NULL unless one region holds all `size` bytes. */
uint8_t *space_find(const space *s, uintptr_t address, size_t size);
/* The same, but the test fails if none does. */
uint8_t *space_at(const space *s, uintptr_t address, size_t size);

/* Integers and pointers of up to 8 bytes, at any alignment. */
uint64_t space_read(const space *s, uintptr_t address, size_t size);
void space_write(const space *s, uintptr_t address, size_t size, uint64_t value);

/* The same addresses, with bytes of their own. */
space space_of_zeros(const space *like);
space space_copy(const space *s);
void space_free(space *s);

#endif
