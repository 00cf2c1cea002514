#include "source.h"

#include "runner.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

enum { SCRIBBLE = 0xDD };

typedef struct allocation {
    struct allocation *next;
    char *first;
    size_t bytes;
    char *pages; /* between two guard pages; NULL for one from the heap */
    size_t page_bytes;
} allocation;

static struct {
    allocation *allocations;
    source_place place;
    bool in_use;
} source;

size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static char *map_guard(size_t bytes)
{
    char *pages = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        abort();
    return pages;
}

static void protect(const allocation *piece, int protection)
{
    if (piece->pages && mprotect(piece->pages, piece->page_bytes, protection) != 0)
        abort();
}

static void end_case(void *unused)
{
    (void)unused;
    source_destroy();
    source.place = SOURCE_IN_HEAP;
    source.in_use = false;
}

static void begin_case(void)
{
    if (!source.in_use)
        defer(end_case, &source);
    source.in_use = true;
}

static void place_at_guard(allocation *piece, size_t align)
{
    size_t page = page_size();
    piece->page_bytes = (piece->bytes + page - 1) / page * page;
    piece->pages = map_guard(piece->page_bytes + 2 * page) + page;
    protect(piece, PROT_READ | PROT_WRITE);
    piece->first = piece->pages;
    if (source.place == SOURCE_BEFORE_GUARD)
        piece->first += (piece->page_bytes - piece->bytes) / align * align;
}

static void place_in_heap(allocation *piece, size_t align)
{
    void *first = NULL;
    if (posix_memalign(&first, align < sizeof first ? sizeof first : align, piece->bytes) != 0)
        abort();
    piece->first = memset(first, 0, piece->bytes);
}

void *source_alloc(size_t bytes, size_t align)
{
    begin_case();
    allocation *piece = malloc(sizeof *piece);
    if (!piece)
        abort();
    *piece = (allocation){.next = source.allocations, .bytes = bytes};
    source.allocations = piece;
    if (source.place == SOURCE_IN_HEAP)
        place_in_heap(piece, align);
    else
        place_at_guard(piece, align);
    return piece->first;
}

void *source_copy(const void *from, size_t bytes, size_t align)
{
    return memcpy(source_alloc(bytes, align), from, bytes);
}

char *source_string(const char *text)
{
    return source_copy(text, strlen(text) + 1, 1);
}

int *source_ints(size_t count, int first)
{
    int *values = NEW(int, count);
    for (size_t i = 0; i < count; i++)
        values[i] = first + (int)i;
    return values;
}

void *wild_pointer(void)
{
    static char *page;
    if (!page)
        page = map_guard(page_size());
    return page + page_size() / 2;
}

void source_place_next(source_place place)
{
    begin_case();
    source.place = place;
}

char *source_pages(size_t count)
{
    source_place place = source.place;
    source_place_next(SOURCE_AFTER_GUARD);
    char *pages = source_alloc(count * page_size(), 1);
    source_place_next(place);
    return pages;
}

void source_protect(bool read_only)
{
    for (const allocation *piece = source.allocations; piece; piece = piece->next)
        protect(piece, read_only ? PROT_READ : PROT_READ | PROT_WRITE);
}

uint64_t source_digest(void)
{
    uint64_t digest = 0;
    for (const allocation *piece = source.allocations; piece; piece = piece->next)
        if (piece->first)
            digest = XXH64(piece->first, piece->bytes, digest);
    return digest;
}

void source_each(void (*visit)(char *first, size_t bytes, void *state), void *state)
{
    for (const allocation *piece = source.allocations; piece; piece = piece->next)
        visit(piece->first, piece->bytes, state);
}

void source_destroy(void)
{
    while (source.allocations) {
        allocation *piece = source.allocations;
        source.allocations = piece->next;
        if (piece->pages) {
            munmap(piece->pages - page_size(), piece->page_bytes + 2 * page_size());
        } else {
            memset(piece->first, SCRIBBLE, piece->bytes);
            /* Or the compiler drops a store to memory that is about to be freed. */
            __asm__ volatile("" : : "r"(piece->first) : "memory");
            free(piece->first);
        }
        free(piece);
    }
}
