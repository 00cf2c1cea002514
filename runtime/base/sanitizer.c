#include "sanitizer.h"

#include <pthread.h>
#include <stdlib.h>

/* NOLINTBEGIN(bugprone-reserved-identifier) */
extern void *__asan_region_is_poisoned(void *start, size_t bytes) __attribute__((weak));
extern const char *__asan_locate_address(void *address, char *name, size_t name_bytes, void **start,
                                         size_t *bytes) __attribute__((weak));
extern int __sanitizer_get_ownership(const volatile void *start) __attribute__((weak));
extern size_t __sanitizer_get_allocated_size(const volatile void *start) __attribute__((weak));
/* NOLINTEND(bugprone-reserved-identifier) */

size_t dci_unpoisoned_bytes(uintptr_t at, size_t bytes)
{
    void *first = __asan_region_is_poisoned ? __asan_region_is_poisoned((void *)at, bytes) : NULL;
    return first ? dci_min((uintptr_t)first - at, bytes - 1) : bytes;
}

static bool knows_allocations(void)
{
    return __asan_locate_address && __sanitizer_get_ownership && __sanitizer_get_allocated_size;
}

bool dci_has_sanitized_malloc(void)
{
    void *sample = knows_allocations() ? calloc(1, 1) : NULL;
    const bool is_owned = sample && __sanitizer_get_ownership(sample);
    free(sample);
    return is_owned;
}

static bool is_on_own_stack(uintptr_t at)
{
    static _Thread_local void *stack;
    static _Thread_local size_t bytes;
    pthread_attr_t attributes;
    if (!stack && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        (void)pthread_attr_getstack(&attributes, &stack, &bytes);
        (void)pthread_attr_destroy(&attributes);
    }
    return at - (uintptr_t)stack < bytes;
}

dci_range dci_allocation_around(uintptr_t at)
{
    /* The sanitizer would search all of the stack for the frame. */
    if (!knows_allocations() || is_on_own_stack(at))
        return (dci_range){0};
    void *start = (void *)at;
    size_t bytes = 0;
    if (__sanitizer_get_ownership(start))
        bytes = __sanitizer_get_allocated_size(start);
    else if (strcmp(__asan_locate_address(start, NULL, 0, &start, &bytes), "heap") != 0)
        return (dci_range){0};
    const uintptr_t from = (uintptr_t)start;
    return at - from < bytes ? (dci_range){from, from + bytes} : (dci_range){0};
}
