#include "shadow.h"

enum { PAGE = 4096 };

typedef struct {
    char values[PAGE];
    bool is_known[PAGE];
} page;

static uint64_t bytes_in_page(uintptr_t at, uintptr_t end)
{
    return dci_min(end - at, PAGE - at % PAGE);
}

void dci_shadow_set(dci_shadow *shadow, dci_range addresses, const void *values)
{
    for (uintptr_t at = addresses.from; at < addresses.to && !shadow->has_failed;) {
        uint64_t *entry = dci_table_place(&shadow->pages, DCI_KEY(at / PAGE));
        if (entry && !*entry)
            *entry = (uintptr_t)dci_pool_take_zeroed(&shadow->pool, sizeof(page));
        if (!entry || !*entry) {
            dci_shadow_free(shadow);
            shadow->has_failed = true;
            return;
        }
        page *p = (page *)*entry;
        const uint64_t bytes = bytes_in_page(at, addresses.to);
        memcpy(p->values + at % PAGE, (const char *)values + (at - addresses.from), bytes);
        memset(p->is_known + at % PAGE, true, bytes);
        at += bytes;
    }
}

void dci_shadow_get(const dci_shadow *shadow, dci_range addresses, void *values)
{
    for (uintptr_t at = addresses.from; at < addresses.to; at++) {
        const page *p = (const page *)dci_table_get(&shadow->pages, DCI_KEY(at / PAGE));
        if (p && p->is_known[at % PAGE])
            ((char *)values)[at - addresses.from] = p->values[at % PAGE];
    }
}

dci_range dci_shadow_difference(const dci_shadow *shadow, dci_range addresses, const void *values)
{
    for (uintptr_t at = addresses.from; at < addresses.to; at += bytes_in_page(at, addresses.to)) {
        const page *p = (const page *)dci_table_get(&shadow->pages, DCI_KEY(at / PAGE));
        const char *other = (const char *)values + (at - addresses.from);
        const uint64_t bytes = bytes_in_page(at, addresses.to), skipped = at % PAGE;
        if (!p || memcmp(p->values + skipped, other, bytes) == 0)
            continue;
        uint64_t from = 0;
        while (from < bytes &&
               (!p->is_known[skipped + from] || p->values[skipped + from] == other[from]))
            from++;
        uint64_t to = from;
        while (to < bytes && p->is_known[skipped + to] && p->values[skipped + to] != other[to])
            to++;
        if (from < to)
            return (dci_range){at + from, at + to};
    }
    return (dci_range){0};
}

void dci_shadow_free(dci_shadow *shadow)
{
    dci_table_free(&shadow->pages);
    dci_pool_free(&shadow->pool);
    *shadow = (dci_shadow){0};
}
