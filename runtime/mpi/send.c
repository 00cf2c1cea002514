/* dc_mpi_send and dc_mpi_recv. Each step is taken only if all before it went well:
 *
 *   sender    an offer, or its failure     with the caller's tag
 *   receiver  a report: there is room      on the offer's channel, as are the rest
 *   sender    the image
 *   receiver  a report: the graph is made
 *
 * The receive for each message on a channel is posted before the peer can send it, so no wildcard
 * of a later call or of another thread can take it. */
#include "parcel.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define OFFER_MAGIC "DCOFFER1"

/* A channel is two tags. Threads that send at once take different ones. */
enum { CHANNELS = 256 };

typedef struct {
    char magic[8];
    int64_t channel;
    dci_sizes sizes;
    dci_report report;
} offer;

typedef struct {
    dci_group group;
    int peer, highest_tag, channel;
    dci_parcel parcel;
} dialogue;

static int image_tag(const dialogue *d)
{
    return d->highest_tag - 2 * d->channel;
}

static int report_tag(const dialogue *d)
{
    return image_tag(d) - 1;
}

/* MPI's default answer to a bad rank or tag is to end the program. */
static dc_status open_dialogue(dialogue *d, MPI_Comm comm, int peer, int tag, bool wildcards)
{
    *d = (dialogue){.peer = peer};
    DCI_TRY(dci_mpi_open_group(&d->group, comm));
    int *highest, known;
    DCI_TRY_MPI(MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, (void *)&highest, &known));
    d->highest_tag = known ? *highest : INT16_MAX;
    if ((peer < 0 || peer >= d->group.peers) && peer != MPI_PROC_NULL &&
        !(wildcards && peer == MPI_ANY_SOURCE))
        return DCI_FAIL(DC_ERR_ARGUMENT, "there is no rank %d: the communicator has %d", peer,
                        d->group.peers);
    if ((tag < 0 || tag > d->highest_tag) && !(wildcards && tag == MPI_ANY_TAG))
        return DCI_FAIL(DC_ERR_ARGUMENT, "tag %d is not from 0 to %d", tag, d->highest_tag);
    int threads;
    DCI_TRY_MPI(MPI_Query_thread(&threads));
    if (peer == d->group.rank && !d->group.inter && threads != MPI_THREAD_MULTIPLE)
        return DCI_FAIL(DC_ERR_ARGUMENT, "rank %d would wait for itself: use dc_clone", peer);
    return DC_OK;
}

typedef struct {
    void *buffer;
    int count;
    MPI_Datatype type;
    int tag;
} message;

/* Sends, and waits for the answer. Unlike MPI_Sendrecv, this is sure to post the receive first. */
static dc_status exchange(const dialogue *d, message out, message in)
{
    MPI_Request answer;
    int code = MPI_Irecv(in.buffer, in.count, in.type, d->peer, in.tag, d->group.comm, &answer);
    if (code == MPI_SUCCESS)
        code = MPI_Send(out.buffer, out.count, out.type, d->peer, out.tag, d->group.comm);
    else
        answer = MPI_REQUEST_NULL;
    if (code != MPI_SUCCESS && answer != MPI_REQUEST_NULL)
        (void)MPI_Cancel(&answer);
    int waited = MPI_Wait(&answer, MPI_STATUS_IGNORE);
    return dci_mpi_check(code == MPI_SUCCESS ? waited : code);
}

static message image_message(const dialogue *d)
{
    return (message){d->parcel.image, 1, d->parcel.type, image_tag(d)};
}

static message report_message(const dialogue *d, dci_report *report)
{
    return (message){report, sizeof *report, MPI_BYTE, report_tag(d)};
}

/* Sends, and waits for the receiver's report. */
static dc_status ask(const dialogue *d, message out)
{
    dci_report report;
    DCI_TRY(exchange(d, out, report_message(d, &report)));
    return dci_mpi_adopt(&report);
}

static dc_status deliver(dialogue *d, dc_root root, int tag, const dc_options *options)
{
    static atomic_uint sends;
    d->channel = (int)(sends++ % CHANNELS);
    dc_status status = dci_mpi_wrap(&d->parcel, root, options);
    offer o = {.channel = d->channel,
               .sizes = d->parcel.sizes,
               .report = dci_mpi_report(&d->group, status)};
    memcpy(o.magic, OFFER_MAGIC, sizeof o.magic);
    if (status) {
        (void)MPI_Send(&o, sizeof o, MPI_BYTE, d->peer, tag, d->group.comm);
        return status;
    }
    DCI_TRY(ask(d, (message){&o, sizeof o, MPI_BYTE, tag}));
    return ask(d, image_message(d));
}

dc_status dc_mpi_send(dc_root root, int to, int tag, MPI_Comm comm, const dc_options *options)
{
    dialogue d;
    DCI_TRY(open_dialogue(&d, comm, to, tag, false));
    dc_status status = to == MPI_PROC_NULL ? DC_OK : deliver(&d, root, tag, options);
    dci_mpi_discard(&d.parcel);
    return status;
}

/* A blocking probe keeps its place in MPI's queue, ahead of receives that are posted later, so with
 * wildcards it would take the image that another thread is waiting for. */
static dc_status poll_for(const dialogue *d, int tag, MPI_Message *found, MPI_Status *seen)
{
    for (int arrived;; (void)sched_yield()) {
        DCI_TRY_MPI(MPI_Improbe(d->peer, tag, d->group.comm, &arrived, found, seen));
        if (arrived)
            return DC_OK;
    }
}

/* Takes the whole message even if it is none of ours, so that its sender goes on. */
static dc_status take_offer(dialogue *d, int tag, offer *o, MPI_Status *seen)
{
    MPI_Message found;
    int bytes;
    DCI_TRY(poll_for(d, tag, &found, seen));
    DCI_TRY_MPI(MPI_Get_count(seen, MPI_BYTE, &bytes));
    d->peer = seen->MPI_SOURCE;
    void *large = bytes > (int)sizeof *o ? malloc((size_t)bytes) : NULL;
    int code = MPI_SUCCESS;
    if (large || (bytes >= 0 && bytes <= (int)sizeof *o))
        code = MPI_Mrecv(large ? large : o, bytes, MPI_BYTE, &found, MPI_STATUS_IGNORE);
    free(large);
    DCI_TRY_MPI(code);
    if (bytes != sizeof *o || memcmp(o->magic, OFFER_MAGIC, sizeof o->magic) != 0 ||
        o->channel < 0 || o->channel >= CHANNELS)
        return DCI_FAIL(DC_ERR_FORMAT,
                        "the message from rank %d with tag %d is not from dc_mpi_send", d->peer,
                        seen->MPI_TAG);
    d->channel = (int)o->channel;
    d->parcel.sizes = o->sizes;
    (void)MPI_Status_set_elements_x(seen, MPI_BYTE, o->sizes.image_bytes);
    return dci_mpi_adopt(&o->report);
}

/* Gives `status`, unless the sender can't be told of it. */
static dc_status tell(const dialogue *d, dc_status status)
{
    dci_report report = dci_mpi_report(&d->group, status);
    int code = MPI_Send(&report, sizeof report, MPI_BYTE, d->peer, report_tag(d), d->group.comm);
    return status ? status : dci_mpi_check(code);
}

static dc_status collect(dialogue *d, const dc_type *type, const dc_options *options,
                         dc_graph **graph)
{
    dci_parcel *parcel = &d->parcel;
    dc_status status = graph ? dci_mpi_make_room(parcel, options)
                             : DCI_FAIL(DC_ERR_ARGUMENT, "the place for the new graph is NULL");
    if (status)
        return tell(d, status);
    dci_report ready = dci_mpi_report(&d->group, DC_OK);
    status = exchange(d, report_message(d, &ready), image_message(d));
    if (!status)
        status =
            dc_deserialize(parcel->image, (size_t)parcel->sizes.image_bytes, type, options, graph);
    status = tell(d, status);
    if (status) {
        dc_graph_free(*graph);
        *graph = NULL;
    }
    return status;
}

dc_status dc_mpi_recv(const dc_type *type, int from, int tag, MPI_Comm comm, MPI_Status *status,
                      const dc_options *options, dc_graph **graph)
{
    if (graph)
        *graph = NULL;
    MPI_Status ignored;
    if (status == MPI_STATUS_IGNORE || !status)
        status = &ignored;
    dialogue d;
    DCI_TRY(open_dialogue(&d, comm, from, tag, true));
    if (from == MPI_PROC_NULL)
        return dci_mpi_check(MPI_Recv(NULL, 0, MPI_BYTE, from, tag, comm, status));
    offer o;
    DCI_TRY(take_offer(&d, tag, &o, status));
    dc_status result = collect(&d, type, options, graph);
    dci_mpi_discard(&d.parcel);
    return result;
}
