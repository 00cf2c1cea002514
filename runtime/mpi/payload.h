/* What sends and broadcasts share: the image that travels, and a rank's report of its status. */
#ifndef DCI_MPI_PAYLOAD_H
#define DCI_MPI_PAYLOAD_H

#include "base/error.h"

#include <deepcopy/mpi.h>
#include <stdbool.h>

/* Returns DC_ERR_MPI from the caller if the call fails, as it can with MPI_ERRORS_RETURN. */
#define DCI_TRY_MPI(call) DCI_TRY(dci_mpi_check(call))
dc_status dci_mpi_check(int code);

/* Like malloc, but it empties the library's caches before it gives up. */
void *dci_mpi_malloc(size_t bytes);

typedef struct {
    MPI_Comm comm;
    int rank, peers;
    bool inter;
} dci_group;

dc_status dci_mpi_open_group(dci_group *group, MPI_Comm comm);

typedef struct {
    int32_t rank, status;
    char message[DCI_MESSAGE_BYTES];
} dci_report;

/* The report of a failure holds dc_last_error(). */
dci_report dci_mpi_report(const dci_group *group, dc_status status);
/* Gives the report's status. If that is a failure, its message becomes this thread's. */
dc_status dci_mpi_fail_as(const dci_report *report);

/* The first failure of one half of a call, kept while the other half sets messages of its own. */
typedef struct {
    dc_status status;
    char message[DCI_MESSAGE_BYTES];
} dci_failure;

/* Keeps the status and dc_last_error(), unless there is a failure already. DC_OK is ignored. */
void dci_mpi_note(dci_failure *failure, dc_status status);
/* Gives the status. If that is a failure, its message becomes this thread's again. */
dc_status dci_mpi_recall(const dci_failure *failure);

/* What a receiver must know before an image comes. */
typedef struct {
    int64_t image_bytes, copy_bytes;
} dci_sizes;

/* Starts as zeros. */
typedef struct {
    dci_sizes sizes;
    void *image;
    MPI_Datatype type; /* one element of this type is the whole image */
    bool has_type;
} dci_payload;

dc_status dci_mpi_serialize(dci_payload *payload, dc_root root, const dc_options *options);
/* Makes room to receive an image of the payload's sizes. */
dc_status dci_mpi_allocate(dci_payload *payload, const dc_options *options);
void dci_mpi_free(dci_payload *payload);

#endif
