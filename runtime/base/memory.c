/* Small buffers come from malloc, and large ones are mappings that return to a cache when freed.
 *
 * A cached mapping is often larger than the buffer that reuses it. The buffer then owns only the
 * pages that it needs. The rest, its tail, stays in the cache with the buffer as its owner, and
 * rejoins the buffer when that grows or is freed. Until then the cache may discard the tail like
 * any other mapping, so a buffer that lives long holds no more than its size. */
#include "memory.h"

#include "sanitizer.h"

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
    dci_make_room(bytes - mapping->bytes);
    void *moved = mremap(mapping->memory, mapping->bytes, bytes, MREMAP_MAYMOVE);
    if (moved == MAP_FAILED) {
        (void)dci_empty_caches();
        moved = mremap(mapping->memory, mapping->bytes, bytes, MREMAP_MAYMOVE);
    }
    if (moved == MAP_FAILED)
        return false;
    *mapping = (dci_mapping){moved, bytes, NULL};
    return true;
}

static void leave_tail(dci_mapping mapping, size_t needed)
{
    if (mapping.memory && mapping.bytes > needed)
        dci_cache_put(
            &cache, (dci_mapping){mapping.memory + needed, mapping.bytes - needed, mapping.memory},
            unmap);
}

static dci_mapping with_tail(header h)
{
    dci_mapping tail = dci_cache_take(&cache, h.base, 0, SIZE_MAX, DCI_LARGEST);
    return (dci_mapping){h.base, h.mapped + tail.bytes, NULL};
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

void *dci_malloc(size_t bytes)
{
    dci_make_room(bytes);
    void *memory = malloc(bytes);
    if (memory)
        return memory;
    (void)dci_empty_caches();
    return malloc(bytes);
}

void *dci_malloc_aligned(size_t bytes, size_t align)
{
    /* Some allocators align a small block only as far as an object of its size could need. */
    if (align <= _Alignof(max_align_t) && align <= bytes)
        return dci_malloc(bytes);
    align = dci_max(align, sizeof(void *));
    dci_make_room(bytes);
    void *memory;
    if (posix_memalign(&memory, align, bytes) == 0)
        return memory;
    (void)dci_empty_caches();
    return posix_memalign(&memory, align, bytes) == 0 ? memory : NULL;
}

void *dci_allocate_aligned(size_t bytes, size_t align)
{
    if (bytes > LARGEST_BUFFER)
        return NULL;
    align = dci_max(align, sizeof(header));
    if (bytes + align < SMALLEST_MAPPING)
        return hand_out(dci_malloc(bytes + align), 0, align);
    align = dci_max(align, 64);
    size_t needed = mapping_size(bytes + align);
    dci_mapping mapping = obtain(needed);
    leave_tail(mapping, needed);
    return hand_out(mapping.memory, needed, align);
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
        dci_cache_put(&cache, with_tail(h), unmap);
    else
        free(h.base);
}

bool dci_is_aligned_buffer(const void *allocation, size_t bytes)
{
    enum { LEAST_ALIGN = 256, LARGEST_ALIGN = 4096 };
    const uintptr_t base = (uintptr_t)allocation;
    for (size_t align = LEAST_ALIGN; align <= dci_min(bytes, LARGEST_ALIGN); align *= 2) {
        const header *h = (const header *)dci_round_up(base + sizeof(header), align) - 1;
        if (!dci_is_poisoned((uintptr_t)h, sizeof *h) && h->base == allocation && !h->mapped)
            return true;
    }
    return false;
}

size_t dci_resize_in_place(void *memory, size_t size, size_t bytes)
{
    header *h = memory ? (header *)memory - 1 : NULL;
    if (!h || !h->mapped)
        return size;
    size_t lead = (size_t)((char *)memory - h->base);
    dci_mapping mapping = with_tail(*h);
    h->mapped = dci_min(mapping.bytes, mapping_size(dci_min(bytes, LARGEST_BUFFER) + lead));
    leave_tail(mapping, h->mapped);
    return h->mapped - lead;
}

void dci_trim_buffers(void)
{
    dci_cache_clear(&cache);
}

/* An array that is large already will likely be huge, so it moves once, to the largest mapping
 * at hand, and from then on grows without copying. */
static void *enlarge_mapped(void *memory, size_t used, size_t *bytes)
{
    enum { LEAD = 64 };
    header h = memory ? ((header *)memory)[-1] : (header){0};
    dci_mapping mapping;
    size_t needed = dci_max(mapping_size(*bytes + LEAD), HUGE_PAGE);
    if (h.mapped >= HUGE_PAGE) {
        mapping = with_tail(h);
        if (mapping.bytes < needed && !stretch(&mapping, needed)) {
            leave_tail(mapping, h.mapped);
            return NULL;
        }
    } else {
        mapping = dci_cache_take(&cache, NULL, needed, SIZE_MAX, DCI_LARGEST);
        if (!mapping.memory)
            mapping = obtain(needed);
        if (!mapping.memory)
            return NULL;
        if (memory)
            memcpy(mapping.memory + LEAD, memory, used);
        dci_free(memory);
    }
    leave_tail(mapping, needed);
    *bytes = needed - LEAD;
    return hand_out(mapping.memory, needed, LEAD);
}

void *dci_enlarge(void *memory, size_t used, size_t *bytes)
{
    if (*bytes > LARGEST_BUFFER)
        return NULL;
    if (*bytes >= HUGE_PAGE / 2)
        return enlarge_mapped(memory, used, bytes);
    void *larger = dci_allocate(*bytes);
    if (larger && memory) {
        memcpy(larger, memory, used);
        dci_free(memory);
    }
    return larger;
}
