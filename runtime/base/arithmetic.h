/* Small sums on sizes and addresses. */
#ifndef DCI_ARITHMETIC_H
#define DCI_ARITHMETIC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

_Static_assert(sizeof(void *) == 8 && sizeof(size_t) == 8, "deepcopy needs a 64-bit target");

static inline uint64_t dci_min(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t dci_max(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* `align` is a power of two. */
static inline uint64_t dci_round_up(uint64_t value, uint64_t align)
{
    return (value + align - 1) & ~(align - 1);
}

static inline uint64_t dci_divide_up(uint64_t value, uint64_t divisor)
{
    return (value + divisor - 1) / divisor;
}

/* Rounds down. `value` is not 0. */
static inline unsigned dci_log2(uint64_t value)
{
    return 63 - (unsigned)__builtin_clzll(value);
}

/* Without a flag for the newer instruction, the builtin is a slow call on x86. */
static inline unsigned dci_count_bits(uint64_t bits)
{
    bits -= bits >> 1 & 0x5555555555555555u;
    bits = (bits & 0x3333333333333333u) + (bits >> 2 & 0x3333333333333333u);
    return (unsigned)(((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0fu) * 0x0101010101010101u >> 56);
}

/* The lowest `width` bits, over and over. `width` is from 1 to 64. */
static inline uint64_t dci_repeat_bits(uint64_t bits, uint64_t width)
{
    for (; width < 64; width *= 2)
        bits |= bits << width;
    return bits;
}

static inline bool dci_is_power_of_two(uint64_t value)
{
    return value && !(value & (value - 1));
}

/* The builtin only asks for a shared copy on x86, which a store then has to wait to upgrade. */
static inline void dci_prefetch_to_write(const volatile void *address)
{
#ifdef __x86_64__
    __asm__("prefetchw (%0)" : : "r"(address));
#else
    __builtin_prefetch((const void *)address, 1);
#endif
}

/* For a loop that goes through an array in order. The CPU's own prefetcher stops at every page, and
 * one core alone then leaves most of the memory's bandwidth unused. */
static inline void dci_read_ahead(const void *at)
{
    enum { DISTANCE = 2048 };
    __builtin_prefetch((const void *)((uintptr_t)at + DISTANCE));
}

/* The same for each cache line of these bytes. */
static inline void dci_read_all_ahead(const void *at, size_t bytes)
{
    enum { LINE = 64 };
    for (size_t line = 0; line < bytes; line += LINE)
        dci_read_ahead((const void *)((uintptr_t)at + line));
}

/* A slot may be misaligned, and has some other pointer type. */
static inline uintptr_t dci_load_address(const void *slot)
{
    uintptr_t address;
    memcpy(&address, slot, sizeof address);
    return address;
}

#endif
