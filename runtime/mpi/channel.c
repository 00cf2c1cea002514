#include "channel.h"

#include <pthread.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static dci_channel *locked;

/* By default MPI ends the program over a bad rank or tag, so they are checked here. */
dc_status dci_open_channel(dci_channel *channel, dci_channel_end end, MPI_Comm comm, int peer,
                           int tag)
{
    *channel = (dci_channel){.end = end, .peer = peer, .tag = tag};
    dci_group *group = &channel->group;
    DCI_TRY(dci_mpi_open_group(group, comm));
    int *bound, known;
    DCI_TRY_MPI(MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, (void *)&bound, &known));
    int highest_tag = channel->highest_tag = known ? *bound : INT16_MAX;
    if ((peer < 0 || peer >= group->peers) && peer != MPI_PROC_NULL &&
        !(end == DCI_INCOMING && peer == MPI_ANY_SOURCE))
        return DCI_FAIL(DC_ERR_ARGUMENT, "there is no rank %d: the communicator has %d", peer,
                        group->peers);
    if ((tag < 0 || tag > highest_tag) && !(end == DCI_INCOMING && tag == MPI_ANY_TAG))
        return DCI_FAIL(DC_ERR_ARGUMENT, "tag %d is not from 0 to %d", tag, highest_tag);
    return DC_OK;
}

dc_status dci_try_hold(const dci_channel *channel, int tag, MPI_Message *message,
                       MPI_Status *status)
{
    int found = 0;
    int code = MPI_Improbe(channel->peer, tag, channel->group.comm, &found, message, status);
    if (code != MPI_SUCCESS || !found)
        *message = MPI_MESSAGE_NULL;
    return dci_mpi_check(code);
}

static bool has_size_of_refusal(const MPI_Status *status)
{
    int bytes;
    return MPI_Get_count(status, MPI_BYTE, &bytes) == MPI_SUCCESS && bytes == DCI_REFUSAL_BYTES;
}

dc_status dci_try_hold_refusal(const dci_channel *channel, MPI_Message *message)
{
    MPI_Status first;
    int found;
    DCI_TRY_MPI(
        MPI_Iprobe(channel->peer, channel->refusal_tag, channel->group.comm, &found, &first));
    return found && has_size_of_refusal(&first)
               ? dci_try_hold(channel, channel->refusal_tag, message, &first)
               : DC_OK;
}

/* Whether another transfer with this peer has locked the tag at the channel's end, or expects a
 * refusal on `refusal_tag`. */
static bool is_taken(const dci_channel *channel, int peer, int tag, int refusal_tag)
{
    for (const dci_channel *other = locked; other; other = other->next)
        if (other->peer == peer && other->group.comm == channel->group.comm &&
            ((other->end == channel->end && other->tag == tag) ||
             (other->end == DCI_OUTGOING && other->refusal_tag == refusal_tag)))
            return true;
    return false;
}

static void lock(dci_channel *channel)
{
    channel->next = locked;
    locked = channel;
}

/* Programs count their tags up from 0 or down from the highest, so this scatters over the middle
 * half. It passes over tags on which a message is waiting, but not for ever. */
static int draw_refusal_tag(const dci_channel *channel)
{
    static uint32_t draws;
    int tag = 0, is_in_use = 1;
    for (int tries = 0; is_in_use && tries < 16; tries++) {
        uint32_t scattered = ++draws * 2654435761u;
        tag = channel->highest_tag / 4 + (int)(scattered % (uint32_t)(channel->highest_tag / 2));
        if (MPI_Iprobe(channel->peer, tag, channel->group.comm, &is_in_use, MPI_STATUS_IGNORE))
            break;
        is_in_use |= tag == channel->busy_tag;
    }
    return tag;
}

bool dci_try_lock_channel(dci_channel *channel)
{
    (void)pthread_mutex_lock(&mutex);
    channel->refusal_tag = draw_refusal_tag(channel);
    bool is_free = !is_taken(channel, channel->peer, channel->tag, channel->refusal_tag);
    if (is_free)
        lock(channel);
    (void)pthread_mutex_unlock(&mutex);
    return is_free;
}

static dc_status match(dci_channel *channel, MPI_Message *message, MPI_Status *status)
{
    MPI_Status first;
    int found;
    DCI_TRY_MPI(MPI_Iprobe(channel->peer, channel->tag, channel->group.comm, &found, &first));
    if (!found || is_taken(channel, first.MPI_SOURCE, first.MPI_TAG,
                           has_size_of_refusal(&first) ? first.MPI_TAG : -1))
        return DC_OK;
    dci_channel matched = *channel;
    matched.peer = first.MPI_SOURCE;
    matched.tag = first.MPI_TAG;
    DCI_TRY(dci_try_hold(&matched, matched.tag, message, status));
    if (*message != MPI_MESSAGE_NULL) {
        *channel = matched;
        lock(channel);
    }
    return DC_OK;
}

dc_status dci_try_match_channel(dci_channel *channel, MPI_Message *message, MPI_Status *status)
{
    *message = MPI_MESSAGE_NULL;
    (void)pthread_mutex_lock(&mutex);
    dc_status result = match(channel, message, status);
    (void)pthread_mutex_unlock(&mutex);
    return result;
}

void dci_unlock_channel(dci_channel *channel)
{
    (void)pthread_mutex_lock(&mutex);
    dci_channel **link = &locked;
    while (*link && *link != channel)
        link = &(*link)->next;
    if (*link)
        *link = channel->next;
    (void)pthread_mutex_unlock(&mutex);
}
