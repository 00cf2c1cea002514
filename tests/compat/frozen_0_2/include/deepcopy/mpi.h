/* Deep copies between MPI ranks: libdeepcopy-mpi, or pkg-config's deepcopy-mpi.
 *
 * A call that fails on one rank fails on its peers too, with the same status, and with a message
 * that starts with that rank: "rank 2: Net.layers[3].weights: count -5 is negative". */
#ifndef DEEPCOPY_MPI_H
#define DEEPCOPY_MPI_H

#include <deepcopy/deepcopy.h>
#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Like MPI_Ssend, it returns only when the receiver has the copy. Its messages all have this tag,
 * and none comes back unless the receiver fails. */
DC_API dc_status dc_mpi_send(dc_root root, int to, int tag, MPI_Comm comm,
                             const dc_options *options);
/* `from` may be MPI_ANY_SOURCE, `tag` MPI_ANY_TAG, and `status` MPI_STATUS_IGNORE. The status names
 * the sender and the tag also when the copy fails. */
DC_API dc_status dc_mpi_recv(const dc_type *type, int from, int tag, MPI_Comm comm,
                             MPI_Status *status, const dc_options *options, dc_graph **graph);
/* Sends and receives at once, so a ring or a swap needs no order. Each half pairs with the calls
 * above too. A failed half fails its two ranks. Either peer may be MPI_PROC_NULL; without a sender,
 * and after a failure, the graph is NULL. */
DC_API dc_status dc_mpi_sendrecv(dc_root root, int to, int send_tag, const dc_type *type, int from,
                                 int receive_tag, MPI_Comm comm, MPI_Status *status,
                                 const dc_options *options, dc_graph **graph);

/* Collective. Ranks other than `from` pass DC_ROOT(T, NULL, 0). Every rank gets a copy, and each
 * may choose either call. */
DC_API dc_status dc_mpi_bcast(dc_root root, int from, MPI_Comm comm, const dc_options *options,
                              dc_graph **graph);
/* The mirror has no host side. */
DC_API dc_status dc_mpi_bcast_to_device(dc_root root, int from, MPI_Comm comm,
                                        const dc_options *options, dc_mirror **mirror);

#ifdef __cplusplus
}
#endif

#endif
