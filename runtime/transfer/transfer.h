/* Moves a stretch of a mirror's bytes through staging, either way. */
#ifndef DCI_TRANSFER_H
#define DCI_TRANSFER_H

#include "staging.h"
#include "walk/findings.h"

typedef enum { DCI_WAIT, DCI_ASYNC } dci_timing;

typedef struct dci_transfer dci_transfer;
struct dci_transfer {
    dci_device *device;
    dci_staging *staging;
    char *start;     /* the device address that positions count from */
    dci_range range; /* of positions */

    /* For a send. */
    const dci_ranges *holes; /* optional, and in order: positions that keep what the device has */
    /* Optional: runs on the caller's thread while the others start to fill, and may set `start`. */
    dc_status (*prepare)(dci_transfer *transfer);
    /* On any thread: writes the bytes of these positions at `out`. */
    void (*fill)(const dci_transfer *transfer, dci_range range, char *out);

    /* The engine's choice: one buffer for all of the range, or else chunks of this size. */
    dci_buffer *whole;
    size_t chunk_bytes;
    bool fills_cache; /* `fill` should not stream past the cache */
};

/* Returns when the last copy is queued. With DCI_WAIT, the caller goes on to wait for it. */
dc_status dci_send(dci_transfer *transfer, dci_timing timing);

/* Chooses the buffers for the way back. */
dc_status dci_prepare_to_receive(dci_transfer *transfer);
/* The same, and if one holds all, the copy into it is queued at once. */
dc_status dci_start_receiving(dci_transfer *transfer);

typedef struct {
    void *state;
    /* Optional: the first position from this one on that is worth a copy. */
    uint64_t (*skip)(void *state, uint64_t position);
    /* `bytes` holds these positions, and up to 7 more, so that a slot that starts there is whole.
     */
    void (*use)(void *state, dci_range range, const char *bytes);
} dci_receiver;

/* Hands the receiver the bytes in `range`. The stream has been waited for since the start. A
 * transfer in chunks copies them anew at each call. */
dc_status dci_receive(dci_transfer *transfer, dci_range range, const dci_receiver *receiver);

/* Reads the 8 bytes at each of these ranges of device memory, and waits for them. */
dc_status dci_read_words(dci_transfer *transfer, const dci_range *words, size_t count,
                         uint64_t *values);

#endif
