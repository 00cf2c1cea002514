/* What sends and broadcasts share: an image on its way, and news of how a rank has fared. */
#ifndef DCI_MPI_PARCEL_H
#define DCI_MPI_PARCEL_H

#include "base/error.h"

#include <deepcopy/mpi.h>
#include <stdbool.h>

/* Returns DC_ERR_MPI from the caller if the call fails, as it can with MPI_ERRORS_RETURN. */
#define DCI_TRY_MPI(call) DCI_TRY(dci_mpi_check(call))
dc_status dci_mpi_check(int code);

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

/* With dc_last_error(), unless the status is DC_OK. */
dci_report dci_mpi_report(const dci_group *group, dc_status status);
/* Makes a peer's failure this thread's. */
dc_status dci_mpi_adopt(const dci_report *report);

/* What a receiver must know before an image comes. */
typedef struct {
    int64_t image_bytes, copy_bytes;
} dci_sizes;

/* Starts as zeros. */
typedef struct {
    dci_sizes sizes;
    void *image;
    MPI_Datatype type; /* one of it is all of the image, also past 2 GiB */
    bool has_type;
} dci_parcel;

dc_status dci_mpi_wrap(dci_parcel *parcel, dc_root root, const dc_options *options);
/* For an image of the parcel's sizes. */
dc_status dci_mpi_make_room(dci_parcel *parcel, const dc_options *options);
void dci_mpi_discard(dci_parcel *parcel);

#endif
