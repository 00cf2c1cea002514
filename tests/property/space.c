#include "space.h"

#include "report.h"

uint8_t *space_find(const space *s, uintptr_t address, size_t size)
{
    for (const region *r = s->regions; r < s->regions + REGIONS; r++)
        if (size <= r->size && address - r->address <= r->size - size && r->bytes)
            return r->bytes + (address - r->address);
    return NULL;
}

uint8_t *space_at(const space *s, uintptr_t address, size_t size)
{
    uint8_t *bytes = space_find(s, address, size);
    REQUIRE(bytes, "the %zu bytes at %#zx are out of bounds", size, (size_t)address);
    return bytes;
}

uint64_t space_read(const space *s, uintptr_t address, size_t size)
{
    const uint8_t *bytes = space_at(s, address, size);
    uint64_t value = 0;
    while (size--)
        value = value << 8 | bytes[size];
    return value;
}

void space_write(const space *s, uintptr_t address, size_t size, uint64_t value)
{
    memcpy(space_at(s, address, size), &value, size);
}

space space_of_zeros(const space *like)
{
    space s = *like;
    for (region *r = s.regions; r < s.regions + REGIONS; r++)
        r->bytes = zeroed(r->size);
    return s;
}

space space_copy(const space *s)
{
    space copy = space_of_zeros(s);
    for (int i = 0; i < REGIONS; i++)
        if (s->regions[i].size)
            memcpy(copy.regions[i].bytes, s->regions[i].bytes, s->regions[i].size);
    return copy;
}

void space_free(space *s)
{
    for (region *r = s->regions; r < s->regions + REGIONS; r++)
        free(r->bytes);
    *s = (space){0};
}
