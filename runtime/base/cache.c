#include "cache.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void lock(void)
{
    (void)pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
    (void)pthread_mutex_unlock(&mutex);
}

/* A child of fork must not inherit the mutex locked. */
__attribute__((constructor)) static void guard_against_fork(void)
{
    (void)pthread_atfork(lock, unlock, unlock);
}

size_t dci_machine_ram(void)
{
    static atomic_size_t ram;
    if (!ram)
        ram = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    return ram;
}

size_t dci_cache_limit(void)
{
    return dci_machine_ram() / 8;
}

char *dci_map(size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    (void)madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

static dci_mapping remove_entry(dci_cache *cache, size_t index)
{
    dci_mapping mapping = cache->kept[index];
    cache->count--;
    cache->bytes -= mapping.bytes;
    memmove(&cache->kept[index], &cache->kept[index + 1], (cache->count - index) * sizeof mapping);
    return mapping;
}

dci_mapping dci_cache_take(dci_cache *cache, const void *owner, size_t least, size_t most,
                           dci_preference preference)
{
    lock();
    const dci_mapping *best = NULL;
    for (const dci_mapping *m = cache->kept; m < cache->kept + cache->count; m++) {
        if (m->owner != owner || m->bytes < least || m->bytes > most)
            continue;
        if (!best || (preference == DCI_LARGEST ? m->bytes > best->bytes : m->bytes <= best->bytes))
            best = m;
    }
    dci_mapping taken = best ? remove_entry(cache, (size_t)(best - cache->kept)) : (dci_mapping){0};
    unlock();
    return taken;
}

/* Discarding is slow, so it happens outside the lock. */
static void shrink(dci_cache *cache, size_t entries, size_t bytes, void (*discard)(dci_mapping))
{
    while (cache->count > entries || cache->bytes > bytes) {
        dci_mapping oldest = remove_entry(cache, 0);
        unlock();
        discard(oldest);
        lock();
    }
}

void dci_cache_put(dci_cache *cache, dci_mapping mapping, void (*discard)(dci_mapping))
{
    size_t limit = dci_cache_limit();
    if (mapping.bytes > limit) {
        discard(mapping);
        return;
    }
    lock();
    shrink(cache, DCI_CACHE_ENTRIES - 1, limit - mapping.bytes, discard);
    cache->kept[cache->count++] = mapping;
    cache->bytes += mapping.bytes;
    unlock();
}

void dci_cache_clear(dci_cache *cache, void (*discard)(dci_mapping))
{
    lock();
    shrink(cache, 0, 0, discard);
    unlock();
}
