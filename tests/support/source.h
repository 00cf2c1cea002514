/* Host memory to copy from. It is tracked, so that a test can show that it did not change, and
 * destroy all of it before it reads the copy. What is left is freed when the case ends. */
#ifndef TESTS_SUPPORT_SOURCE_H
#define TESTS_SUPPORT_SOURCE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* `count` zeroed elements. */
#define NEW(T, count) ((T *)source_alloc(sizeof(T) * (count), __alignof__(T)))
/* Elements with these values: LIST(int, 1, 2, 3). */
#define LIST(T, ...)                                                                               \
    ((T *)source_copy((T[]){__VA_ARGS__}, sizeof((T[]){__VA_ARGS__}), __alignof__(T)))
/* One struct with these initializers: ONE(Node, .value = 1). */
#define ONE(T, ...) LIST(T, {__VA_ARGS__})

void *source_alloc(size_t bytes, size_t align);
void *source_copy(const void *from, size_t bytes, size_t align);
char *source_string(const char *text);
/* first, first + 1, and so on. */
int *source_ints(size_t count, int first);
/* An aligned address that faults when it is read. */
void *wild_pointer(void);

typedef enum { SOURCE_IN_HEAP, SOURCE_BEFORE_GUARD, SOURCE_AFTER_GUARD } source_place;

/* Where the case's next allocations lie: from malloc, or against a page that faults. */
void source_place_next(source_place place);
/* Makes the allocations that lie against a guard page read-only, or writable again. */
void source_protect(bool read_only);

/* Zeroed pages of their own, for a test that protects them one by one with mprotect(). */
char *source_pages(size_t count);
size_t page_size(void);

/* A hash of all that is allocated. */
uint64_t source_digest(void);
/* Calls `visit` for each allocation. */
void source_each(void (*visit)(char *first, size_t bytes, void *state), void *state);
/* Scribbles on every allocation, and frees it. */
void source_destroy(void);

#ifdef __cplusplus
}
#endif

#endif
