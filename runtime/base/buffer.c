#include "buffer.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { SMALLEST_MAPPING = 128 << 10, HUGE_PAGE = 2 << 20 };
#define LARGEST_BUFFER ((size_t)1 << 56)

/* Precedes every buffer. */
typedef struct {
    char *base;
    size_t mapped; /* 0 if it came from malloc */
} header;

static dci_cache cache;

static void unmap(dci_mapping mapping)
{
    (void)munmap(mapping.memory, mapping.bytes);
}

static size_t mapping_size(size_t bytes)
{
    return dci_round_up(bytes, bytes < HUGE_PAGE ? SMALLEST_MAPPING : HUGE_PAGE);
}

static bool stretch(dci_mapping *mapping, size_t bytes)
{
    void *moved = mremap(mapping->memory, mapping->bytes, bytes, MREMAP_MAYMOVE);
    if (moved == MAP_FAILED)
        return false;
    *mapping = (dci_mapping){moved, bytes, NULL};
    return true;
}

static dci_mapping obtain(size_t bytes)
{
    dci_mapping mapping = dci_cache_take(&cache, NULL, bytes, 4 * bytes, DCI_SMALLEST);
    if (mapping.memory)
        return mapping;
    /* Stretching one that nearly fits keeps the peak low: its pages are in memory already. */
    mapping = dci_cache_take(&cache, NULL, bytes / 2, bytes, DCI_LARGEST);
    if (mapping.memory && stretch(&mapping, bytes))
        return mapping;
    if (mapping.memory)
        unmap(mapping);
    return (dci_mapping){dci_map(bytes), bytes, NULL};
}

static void *hand_out(char *base, size_t mapped, size_t align)
{
    if (!base)
        return NULL;
    char *memory = base + (dci_round_up((uintptr_t)base + sizeof(header), align) - (uintptr_t)base);
    ((header *)memory)[-1] = (header){base, mapped};
    return memory;
}

void *dci_allocate_aligned(size_t bytes, size_t align)
{
    if (bytes > LARGEST_BUFFER)
        return NULL;
    align = dci_max(align, sizeof(header));
    if (bytes + align < SMALLEST_MAPPING)
        return hand_out(malloc(bytes + align), 0, align);
    align = dci_max(align, 64);
    dci_mapping mapping = obtain(mapping_size(bytes + align));
    return hand_out(mapping.memory, mapping.bytes, align);
}

void *dci_allocate(size_t bytes)
{
    return dci_allocate_aligned(bytes, 1);
}

void *dci_allocate_zeroed(size_t bytes)
{
    void *memory = dci_allocate(bytes);
    return memory ? memset(memory, 0, bytes) : NULL;
}

void dci_free(void *memory)
{
    if (!memory)
        return;
    header h = ((header *)memory)[-1];
    if (h.mapped)
        dci_cache_put(&cache, (dci_mapping){h.base, h.mapped, NULL}, unmap);
    else
        free(h.base);
}

void dci_trim_buffers(void)
{
    dci_cache_clear(&cache, unmap);
}

/* A vector that is large already will likely be huge, so it moves once, to the largest mapping
 * at hand, and from then on grows without copying. */
static void *grow_large(const dci_vector *vector, size_t size, size_t *bytes)
{
    enum { LEAD = 64 };
    header h = vector->data ? ((header *)vector->data)[-1] : (header){0};
    dci_mapping mapping = {h.base, h.mapped, NULL};
    size_t wanted = mapping_size(*bytes + LEAD);
    if (h.mapped >= HUGE_PAGE) {
        if (h.mapped < wanted && !stretch(&mapping, wanted))
            return NULL;
    } else {
        mapping = dci_cache_take(&cache, NULL, wanted, SIZE_MAX, DCI_LARGEST);
        if (!mapping.memory)
            mapping = obtain(wanted);
        if (!mapping.memory)
            return NULL;
        if (vector->data)
            memcpy(mapping.memory + LEAD, vector->data, vector->count * size);
        dci_free(vector->data);
    }
    *bytes = mapping.bytes - LEAD;
    return hand_out(mapping.memory, mapping.bytes, LEAD);
}

static void *grow_small(const dci_vector *vector, size_t size, size_t bytes)
{
    void *data = dci_allocate(bytes);
    if (data && vector->data) {
        memcpy(data, vector->data, vector->count * size);
        dci_free(vector->data);
    }
    return data;
}

bool dci_vector_reserve(dci_vector *vector, size_t count, size_t size)
{
    if (count <= vector->capacity)
        return true;
    if (count > LARGEST_BUFFER / size)
        return false;
    size_t bytes = dci_max(dci_max(count, 2 * vector->capacity), 8) * size;
    void *data =
        bytes < HUGE_PAGE / 2 ? grow_small(vector, size, bytes) : grow_large(vector, size, &bytes);
    if (!data)
        return false;
    vector->data = data;
    vector->capacity = bytes / size;
    return true;
}

bool dci_vector_append(dci_vector *vector, const void *elements, size_t count, size_t size)
{
    if (!count)
        return true;
    if (!dci_vector_reserve(vector, vector->count + count, size))
        return false;
    memcpy((char *)vector->data + vector->count * size, elements, count * size);
    vector->count += count;
    return true;
}

void dci_vector_free(dci_vector *vector)
{
    dci_free(vector->data);
    *vector = (dci_vector){0};
}

struct dci_pool_block {
    _Alignas(16) struct dci_pool_block *next;
};

void *dci_pool_take(dci_pool *pool, size_t bytes)
{
    bytes = dci_round_up(dci_max(bytes, 1), 16);
    if (bytes > pool->left) {
        size_t room = dci_max(bytes, dci_min(dci_max(pool->total / 2, 8192), 64 << 20));
        struct dci_pool_block *block = dci_allocate(sizeof *block + room);
        if (!block)
            return NULL;
        block->next = pool->blocks;
        *pool = (dci_pool){block, (char *)(block + 1), room, pool->total + room};
    }
    pool->next += bytes;
    pool->left -= bytes;
    return pool->next - bytes;
}

void *dci_pool_take_zeroed(dci_pool *pool, size_t bytes)
{
    void *memory = dci_pool_take(pool, bytes);
    return memory ? memset(memory, 0, bytes) : NULL;
}

void *dci_pool_copy(dci_pool *pool, const void *object, size_t bytes)
{
    void *memory = dci_pool_take(pool, bytes);
    return memory ? memcpy(memory, object, bytes) : NULL;
}

void dci_pool_adopt(dci_pool *pool, dci_pool *other)
{
    struct dci_pool_block **last = &other->blocks;
    while (*last)
        last = &(*last)->next;
    *last = pool->blocks;
    pool->blocks = other->blocks;
    *other = (dci_pool){0};
}

void dci_pool_free(dci_pool *pool)
{
    while (pool->blocks) {
        struct dci_pool_block *next = pool->blocks->next;
        dci_free(pool->blocks);
        pool->blocks = next;
    }
    *pool = (dci_pool){0};
}
