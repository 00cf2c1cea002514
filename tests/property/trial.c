/* What the routes have in common. */
#include "trial.h"

#include "catalog.h"
#include "device.h"
#include "runner.h"

void __asan_poison_memory_region(const volatile void *first, size_t size) __attribute__((weak));
void __asan_unpoison_memory_region(const volatile void *first, size_t size) __attribute__((weak));

dc_root library_root(const trial *t, const root *r)
{
    if (r->type)
        return catalog_root(t->family_index, r->type->key, (void *)r->address, r->count, r->in);
    return r->in ? DC_ARRAY((const char *)r->address, r->count)
                 : DC_ARRAY((char *)r->address, r->count);
}

dc_status finish(dc_status status, dc_mirror *const *mirror)
{
    return status ? status : dc_wait(*mirror);
}

dc_status make_mirror(trial *t, const dc_options *options, dc_mirror **mirror)
{
    dc_root roots[MAX_ROOTS] = {{0}};
    for (size_t i = 0; i < t->graph.root_count; i++)
        roots[i] = library_root(t, &t->graph.roots[i]);
    fence(&t->survey);
    dc_status status = DC_OK;
    if (t->graph.root_count > 1)
        status = dc_to_device_many(roots, t->graph.root_count, options, mirror);
    else if (chance(&t->dice, 25))
        status = finish(dc_to_device_async(roots[0], options, mirror), mirror);
    else
        status = dc_to_device(roots[0], options, mirror);
    unfence(&t->survey);
    REQUIRE((status == DC_OK) == (*mirror != NULL), "%s, and a handle of %p",
            dc_status_name(status), (void *)*mirror);
    return status;
}

void require_ok(dc_status status)
{
    REQUIRE(status == DC_OK, "%s: %s", dc_status_name(status), dc_last_error());
}

bool check_status(const survey *s, dc_status status)
{
    if (s->refusal)
        REQUIRE(status == DC_ERR_DATA, "%s, though %s", dc_status_name(status), s->refusal);
    else if (!s->undecided || status != DC_ERR_DATA)
        require_ok(status);
    return status == DC_OK && !s->undecided;
}

void require_same(const space *actual, const space *expected, const survey *s)
{
    for (const region *r = expected->regions; r < expected->regions + REGIONS; r++) {
        const uint8_t *bytes = actual->regions[r - expected->regions].bytes;
        if (!r->size || memcmp(bytes, r->bytes, r->size) == 0)
            continue;
        size_t i = 0;
        while (bytes[i] == r->bytes[i])
            i++;
        const uint8_t *marks = space_find(&s->marks, r->address + i, 1);
        fail_graph("the byte at %#zx (marks %#x) is %#x, not %#x", (size_t)r->address + i,
                   marks ? *marks : 0, bytes[i], r->bytes[i]);
    }
}

void fence(const survey *s)
{
    if (!__asan_poison_memory_region || s->refusal)
        return;
    for (const region *r = s->memory->regions; r < s->memory->regions + REGIONS; r++)
        __asan_poison_memory_region(r->bytes, round_up(r->size, POINTER));
    EACH (const block, b, s->blocks) {
        size_t size = b->end - b->start;
        if ((any_marks(s, b->start, size) | any_doubts(s, b->start, size)) & TRAVELS)
            open_fence(s, b->start, size);
    }
}

void open_fence(const survey *s, uintptr_t address, size_t size)
{
    if (__asan_unpoison_memory_region)
        __asan_unpoison_memory_region(space_at(s->memory, address, 1), size);
}

void unfence(const survey *s)
{
    if (!__asan_unpoison_memory_region)
        return;
    for (const region *r = s->memory->regions; r < s->memory->regions + REGIONS; r++)
        __asan_unpoison_memory_region(r->bytes, round_up(r->size, POINTER));
}

space read_arena(const trial *t, const dc_mirror *mirror)
{
    const test_pool *pool = t->shop->pool;
    for (const pool_range *r = pool->live; r < pool->live + LENGTH(pool->live); r++) {
        if ((uintptr_t)dc_device_ptr(mirror) - (uintptr_t)r->first >= r->bytes)
            continue;
        space arena = {{{(uintptr_t)r->first, zeroed(r->bytes), r->bytes}}};
        peek(arena.regions->bytes, r->first, r->bytes);
        return arena;
    }
    fail_graph("dc_device_ptr is in no allocation");
}

void write_device(const space *memory)
{
    for (const region *r = memory->regions; r < memory->regions + REGIONS; r++)
        if (r->size)
            poke((void *)r->address, r->bytes, r->size);
}
