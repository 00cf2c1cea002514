#include "payload.h"

#include "image/format.h"

#include <inttypes.h>
#include <stdlib.h>

dc_status dci_mpi_check(int code)
{
    if (code == MPI_SUCCESS)
        return DC_OK;
    char text[MPI_MAX_ERROR_STRING] = "";
    int length;
    (void)MPI_Error_string(code, text, &length);
    return DCI_FAIL(DC_ERR_MPI, "MPI failed: %s", text);
}

void *dci_mpi_malloc(size_t bytes)
{
    void *memory = malloc(bytes);
    if (memory)
        return memory;
    dc_trim();
    return malloc(bytes);
}

dc_status dci_mpi_open_group(dci_group *group, MPI_Comm comm)
{
    int started, finished, inter;
    DCI_TRY_MPI(MPI_Initialized(&started));
    DCI_TRY_MPI(MPI_Finalized(&finished));
    if (!started || finished)
        return DCI_FAIL(DC_ERR_MPI, "%s",
                        started ? "MPI_Finalize has been called" : "MPI_Init has not been called");
    if (comm == MPI_COMM_NULL)
        return DCI_FAIL(DC_ERR_ARGUMENT, "the communicator is MPI_COMM_NULL");
    DCI_TRY_MPI(MPI_Comm_test_inter(comm, &inter));
    *group = (dci_group){.comm = comm, .inter = inter};
    DCI_TRY_MPI(MPI_Comm_rank(comm, &group->rank));
    return dci_mpi_check(inter ? MPI_Comm_remote_size(comm, &group->peers)
                               : MPI_Comm_size(comm, &group->peers));
}

dci_report dci_mpi_report(const dci_group *group, dc_status status)
{
    dci_report report = {.rank = group->rank, .status = status};
    if (status)
        (void)snprintf(report.message, sizeof report.message, "%s", dc_last_error());
    return report;
}

dc_status dci_mpi_fail_as(const dci_report *report)
{
    if (!report->status)
        return DC_OK;
    return DCI_FAIL((dc_status)report->status, "rank %d: %.*s", (int)report->rank,
                    DCI_MESSAGE_BYTES - 1, report->message);
}

void dci_mpi_note(dci_failure *failure, dc_status status)
{
    if (!status || failure->status)
        return;
    failure->status = status;
    (void)snprintf(failure->message, sizeof failure->message, "%s", dc_last_error());
}

dc_status dci_mpi_recall(const dci_failure *failure)
{
    return failure->status ? DCI_FAIL(failure->status, "%s", failure->message) : DC_OK;
}

/* MPI's counts are ints, so an image of more than 2 GiB can't be sent as a count of bytes. */
static dc_status make_type(dci_payload *payload)
{
    enum { CHUNK_BYTES = 1 << 30 };
    int64_t bytes = payload->sizes.image_bytes;
    int lengths[] = {(int)(bytes / CHUNK_BYTES), (int)(bytes % CHUNK_BYTES)};
    MPI_Aint places[] = {0, bytes - lengths[1]};
    MPI_Datatype types[] = {MPI_DATATYPE_NULL, MPI_BYTE};
    DCI_TRY_MPI(MPI_Type_contiguous(CHUNK_BYTES, MPI_BYTE, &types[0]));
    int code = MPI_Type_create_struct(2, lengths, places, types, &payload->type);
    (void)MPI_Type_free(&types[0]);
    DCI_TRY_MPI(code);
    payload->has_type = true;
    return dci_mpi_check(MPI_Type_commit(&payload->type));
}

dc_status dci_mpi_serialize(dci_payload *payload, dc_root root, const dc_options *options)
{
    size_t bytes;
    DCI_TRY(dc_serialize(root, options, &payload->image, &bytes));
    const dci_image_header *header = payload->image;
    payload->sizes = (dci_sizes){(int64_t)bytes, (int64_t)header->data_bytes};
    return make_type(payload);
}

dc_status dci_mpi_allocate(dci_payload *payload, const dc_options *options)
{
    dci_sizes sizes = payload->sizes;
    if (options && options->max_bytes && (uint64_t)sizes.copy_bytes > options->max_bytes)
        return DCI_FAIL(DC_ERR_LIMIT,
                        "the image holds a copy of %" PRId64 " bytes, which exceeds max_bytes, %zu",
                        sizes.copy_bytes, options->max_bytes);
    payload->image = dci_mpi_malloc((size_t)sizes.image_bytes);
    if (!payload->image)
        return DCI_FAIL(DC_ERR_MEMORY, "out of host memory for an image of %" PRId64 " bytes",
                        sizes.image_bytes);
    return make_type(payload);
}

void dci_mpi_free(dci_payload *payload)
{
    if (payload->has_type)
        (void)MPI_Type_free(&payload->type);
    free(payload->image);
}
