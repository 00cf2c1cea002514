/* The mappings of all caches are in one list, oldest first. A new one pushes the oldest out until
 * its own cache is within its limits, and all caches together are within the allowance, which
 * follows the largest copy so far. What a repeated copy uses is always the newest, so it stays. */
#include "cache.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>

enum { MOST_IN_CACHE = 48, MOST_IN_ALL = 2 * MOST_IN_CACHE };
/* Mappings come in whole huge pages, so a small copy needs more than its size suggests. */
enum { LEAST_ALLOWANCE = 16 << 20 };

typedef struct {
    dci_mapping mapping;
    dci_cache *cache;
    void (*discard)(dci_mapping);
} entry;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static entry kept[MOST_IN_ALL];
static size_t kept_count;
static atomic_size_t kept_bytes, allowance = LEAST_ALLOWANCE;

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

size_t dci_cache_limit(void)
{
    return dci_memory_limit() / 8;
}

void dci_note_copy(uint64_t bytes, uint64_t extents)
{
    /* The promise is four times the copy, and malloc and the threads' stacks keep a little too. */
    size_t for_bytes = 4 * bytes - bytes / 4;
    /* Tiny extents need more: an arena, staging, working memory for each, and the rest of the last
     * huge page of each of their arrays. */
    size_t for_extents = 2 * bytes + 96 * extents + dci_min(64 * extents, LEAST_ALLOWANCE);
    size_t wanted = dci_max(for_bytes, for_extents);
    for (size_t old = allowance; old < wanted;)
        if (atomic_compare_exchange_weak(&allowance, &old, wanted))
            return;
}

static entry remove_entry(entry *e)
{
    entry removed = *e;
    removed.cache->count--;
    removed.cache->bytes -= removed.mapping.bytes;
    kept_bytes -= removed.mapping.bytes;
    memmove(e, e + 1, (size_t)(kept + --kept_count - e) * sizeof *e);
    return removed;
}

dci_mapping dci_cache_take(dci_cache *cache, const void *owner, size_t least, size_t most,
                           dci_preference preference)
{
    lock();
    entry *best = NULL;
    for (entry *e = kept; e < kept + kept_count; e++) {
        size_t bytes = e->mapping.bytes;
        if (e->cache != cache || e->mapping.owner != owner || bytes < least || bytes > most)
            continue;
        if (!best || (preference == DCI_LARGEST ? bytes > best->mapping.bytes
                                                : bytes <= best->mapping.bytes))
            best = e;
    }
    dci_mapping taken = best ? remove_entry(best).mapping : (dci_mapping){0};
    unlock();
    return taken;
}

/* Discards the oldest mapping of a cache that is not empty, or of all caches if `cache` is NULL.
 * That is slow, so the caller's lock is released meanwhile. */
static void discard_oldest(const dci_cache *cache)
{
    entry *e = kept;
    while (cache && e->cache != cache)
        e++;
    entry oldest = remove_entry(e);
    unlock();
    oldest.discard(oldest.mapping);
    lock();
}

void dci_cache_put(dci_cache *cache, dci_mapping mapping, void (*discard)(dci_mapping))
{
    size_t limit = dci_cache_limit();
    if (mapping.bytes > dci_min(limit, allowance)) {
        discard(mapping);
        return;
    }
    lock();
    for (;;) {
        if (cache->count == MOST_IN_CACHE || cache->bytes + mapping.bytes > limit)
            discard_oldest(cache);
        else if (kept_count == MOST_IN_ALL || kept_bytes + mapping.bytes > allowance)
            discard_oldest(NULL);
        else
            break;
    }
    kept[kept_count++] = (entry){mapping, cache, discard};
    kept_bytes += mapping.bytes;
    cache->count++;
    cache->bytes += mapping.bytes;
    unlock();
}

void dci_cache_clear(dci_cache *cache)
{
    lock();
    while (cache->count)
        discard_oldest(cache);
    unlock();
}

bool dci_empty_caches(void)
{
    lock();
    bool any = kept_count;
    while (kept_count)
        discard_oldest(NULL);
    unlock();
    return any;
}

size_t dci_memory_left(void)
{
    return dci_unused_memory() + kept_bytes;
}

/* A cgroup refuses no mapping. It kills the process when the pages are touched, so there is no
 * failure to try again after. Asking first is cheap only beside the page faults of a large one. */
void dci_make_room(size_t bytes)
{
    enum { WORTH_ASKING = 4 << 20 };
    if (bytes >= WORTH_ASKING && kept_bytes && 2 * bytes > dci_unused_memory())
        (void)dci_empty_caches();
}

static void *map_pages(size_t bytes)
{
    return mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

char *dci_map(size_t bytes)
{
    dci_make_room(bytes);
    void *memory = map_pages(bytes);
    if (memory == MAP_FAILED) {
        (void)dci_empty_caches();
        memory = map_pages(bytes);
    }
    if (memory == MAP_FAILED)
        return NULL;
    (void)madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}
