/* What the kernel that writes or checks single words is asked for: shared by it and the host. */
#ifndef DCI_WORD_H
#define DCI_WORD_H

#include "slot.h"

/* Lets one kernel decide whether later ones run, with no wait on the host. The gate is closed while
 * its word, in device memory, holds the mark. So a new mark opens it without a write. */
typedef struct {
    uint64_t *word; /* NULL if there is no gate */
    uint64_t mark;
} dci_gate;

typedef enum {
    DCI_WORD_POINTER = 1,
    DCI_WORD_SCRATCH = 2,
    DCI_WORD_COUNT = 4,
    DCI_WORD_AT_MOST = 8, /* a count that may be anything up to the value */
    DCI_WORD_TAG = 16,    /* only its tag is written, from the word whose address is the value */
    DCI_WORD_ON_HOST = 32 /* added to one of the others */
} dci_word_kind;

/* Up to 8 bytes at any address. */
typedef struct {
    uint64_t at, value;
    uint32_t bytes, kind;
    /* A pointer's DC_TAGGED bits. They are 0 in the value, and a check ignores them. A write leaves
     * them as they are, except that DCI_WORD_TAG writes nothing else. */
    uint64_t tag_mask;
} dci_word;

/* An unsigned number of up to 8 bytes. */
DCI_ANYWHERE uint64_t dci_load_number(uint64_t at, uint32_t bytes)
{
    uint64_t value = 0;
#ifdef __CUDA_ARCH__
    if (bytes == sizeof(uint64_t) && at % bytes == 0)
        return *(const uint64_t *)at;
    if (bytes == sizeof(uint32_t) && at % bytes == 0)
        return *(const uint32_t *)at;
#endif
    for (unsigned i = 0; i < bytes; i++)
        value |= (uint64_t)((const unsigned char *)at)[i] << 8 * i;
    return value;
}

DCI_ANYWHERE int dci_word_holds(dci_word word)
{
    const uint64_t value = dci_load_number(word.at, word.bytes) & ~word.tag_mask;
    return word.kind & DCI_WORD_AT_MOST ? value <= word.value : value == word.value;
}

DCI_ANYWHERE uint64_t dci_value_to_write(dci_word word)
{
    if (!word.tag_mask)
        return word.value;
    const uint64_t old = dci_load_number(word.at, word.bytes);
    if (word.kind & DCI_WORD_TAG)
        return (old & ~word.tag_mask) | (dci_load_number(word.value, word.bytes) & word.tag_mask);
    return word.value | (old & word.tag_mask);
}

/* What a check tells the host. It lies in pinned memory. */
typedef struct {
    uint64_t mark; /* the gate's, if a word differed */
    uint64_t at;   /* then the address of one that did */
    uint64_t has_run;
} dci_check_report;

typedef struct {
    const dci_word *words;
    uint64_t count;
    dci_gate gate;
    /* With a report, the words are checked, and one that differs closes the gate. Without, they are
     * written if the gate is open. */
    dci_check_report *report;
    uint32_t ignored; /* a word with any of these kinds is not checked */
} dci_word_job;

#endif
