/* The kernel is asked to read one word of each page, and reports a bad address where a load would
 * crash. The ranges of pages that passed are remembered, so an extent that many pointers share is
 * tried once. When there are too many ranges, the shortest is forgotten. */
#include "probe.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAGE = 4096 };

/* This futex call compares the word with 0, and then wakes and moves no thread. Sandboxes forbid
 * process_vm_readv, some by killing the process, but no threaded program runs without futex. */
static bool kernel_can_read(uintptr_t at)
{
    uint32_t unused = 0;
    uintptr_t word = at - at % sizeof unused;
    return syscall(SYS_futex, word, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0L, &unused, 0) >= 0 ||
           errno != EFAULT;
}

/* The index of the first known range that ends at the page or after it. */
static size_t first_to_reach(const dci_prober *prober, uintptr_t page)
{
    size_t low = 0;
    for (size_t high = prober->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (prober->known[middle].end < page)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Moves the ranges from index `from` on, so that they start at index `to`. */
static void shift(dci_prober *prober, size_t from, size_t to)
{
    memmove(prober->known + to, prober->known + from,
            (prober->count - from) * sizeof *prober->known);
    prober->count = prober->count - from + to;
}

static void forget_shortest(dci_prober *prober)
{
    const dci_page_range *known = prober->known;
    size_t shortest = 0;
    for (size_t i = 1; i < prober->count; i++)
        if (known[i].end - known[i].first < known[shortest].end - known[shortest].first)
            shortest = i;
    shift(prober, shortest + 1, shortest);
}

/* Joins the range with those that it overlaps or touches. */
static void remember(dci_prober *prober, dci_page_range range)
{
    if (prober->count == DCI_KNOWN_RANGES)
        forget_shortest(prober);
    size_t from = first_to_reach(prober, range.first), to = from;
    for (; to < prober->count && prober->known[to].first <= range.end; to++) {
        range.first = dci_min(range.first, prober->known[to].first);
        range.end = dci_max(range.end, prober->known[to].end);
    }
    shift(prober, to, from + 1);
    prober->known[from] = range;
}

bool dci_is_readable(dci_prober *prober, uintptr_t at, size_t bytes)
{
    if (at + bytes < at)
        return false;
    dci_page_range range = {at / PAGE, (at + bytes - 1) / PAGE + 1};
    size_t next = first_to_reach(prober, range.first + 1);
    bool learned = false;
    for (uintptr_t page = range.first; page < range.end;) {
        if (next < prober->count && prober->known[next].first <= page) {
            page = prober->known[next++].end;
            continue;
        }
        if (!kernel_can_read(dci_max(page++ * PAGE, at)))
            return false;
        learned = true;
    }
    if (learned)
        remember(prober, range);
    return true;
}

/* A gather may read ahead, past the end of an allocation, where memcpy would be reported. */
__attribute__((no_sanitize("address"))) static void move_unwatched(dci_move move)
{
    for (size_t i = 0; i < move.bytes; i++)
        ((char *)move.to)[i] = ((const volatile char *)move.from)[i];
}

size_t dci_move_safely(const dci_move *moves, size_t count)
{
    dci_prober prober = {0};
    for (const dci_move *move = moves; move < moves + count; move++) {
        if (!move->bytes)
            continue;
        if (!dci_is_readable(&prober, move->from, move->bytes))
            return (size_t)(move - moves);
        if (dci_is_poisoned(move->from, move->bytes))
            move_unwatched(*move);
        else
            memcpy((void *)move->to, (const void *)move->from, move->bytes);
    }
    return count;
}
