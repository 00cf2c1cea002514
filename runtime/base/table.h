/* A hash table from a few words to one. */
#ifndef DCI_TABLE_H
#define DCI_TABLE_H

#include "arithmetic.h"

typedef struct {
    uint64_t word[5];
} dci_key;

#define DCI_KEY(...) (&(dci_key){{__VA_ARGS__}})

/* Starts as zeros. For one thread at a time. */
typedef struct {
    struct dci_table_entry *entries;
    size_t count, capacity;
} dci_table;

uint64_t dci_key_hash(const dci_key *key);
/* The key's value, or 0. */
uint64_t dci_table_get(const dci_table *table, const dci_key *key);
/* Where the key's value is, until the next call. If the key is new that holds 0, and the caller
 * stores something else. NULL if there is no memory. */
uint64_t *dci_table_place(dci_table *table, const dci_key *key);
void dci_table_free(dci_table *table);

#endif
