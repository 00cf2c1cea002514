/* A transfer goes in chunks, through a ring of buffers, so that one chunk travels while the host
 * works on the next. A single copy is the same with one chunk.
 *
 * To send, all threads fill small parts of the chunks, in order, and never meet at a barrier. The
 * caller's thread also ships each chunk when its last part is in, and opens its buffer for a later
 * chunk when the copy is done. Holes cut a chunk into segments. A few large ones are a copy each,
 * and many small ones are moved by one kernel, which reads the pinned buffer itself. */
#include "transfer.h"

#include "base/copy.h"
#include "base/error.h"
#include "base/log.h"
#include "base/parallel.h"
#include "base/phase.h"
#include "fetch.h"
#include "route.h"

enum { PART_BYTES = 128 << 10, PARALLEL_BYTES = 1 << 20 };
enum { CHUNK_BYTES = 8 << 20, LARGEST_CHUNK = 16 << 20, SLOT_OVERHANG = 64 };

/* A buffer with holes has the kernel's table of moves behind its `bytes`. */
static size_t room_for(const dci_transfer *t, uint64_t bytes)
{
    size_t segments = t->holes && t->holes->count ? dci_min(t->holes->count, bytes / 2) + 1 : 0;
    return segments
               ? dci_round_up(bytes, 8) + (segments + bytes / DCI_MOVE_BYTES) * sizeof(dci_move)
               : bytes;
}

static dc_status choose_buffers(dci_transfer *t, dci_buffer_use use)
{
    const dci_options *options = &t->device->options;
    uint64_t bytes = t->range.to - t->range.from;
    size_t usual = options->chunk_bytes ? options->chunk_bytes : CHUNK_BYTES;
    t->whole = NULL;
    t->chunk_bytes = bytes;
    if (bytes <= usual)
        return dci_take_buffer(t->staging, t->device, room_for(t, bytes), use, &t->whole);
    if (!(options->flags & DC_PIPELINE))
        DCI_TRY(dci_try_buffer(t->staging, t->device, room_for(t, bytes), use, &t->whole));
    if (t->whole)
        return DC_OK;
    /* Memory may be short, so all buffers together take at most a quarter of what is left. */
    size_t most = LARGEST_CHUNK;
    if (!(options->flags & DC_PIPELINE))
        most = dci_min(
            most, (size_t)1 << dci_log2(dci_max(dci_memory_left() / 4 / DCI_BUFFERS, PART_BYTES)));
    usual = dci_min(usual, most);
    /* Each copy has its cost, but the wire idles while the first chunk is filled. */
    size_t chunk = dci_min(dci_max((size_t)1 << dci_log2(bytes / 24), usual / 2),
                           use == DCI_HOST_WRITES ? most : usual);
    size_t least = bytes < (size_t)DCI_BUFFERS * usual ? chunk : usual;
    t->chunk_bytes = options->chunk_bytes ? usual : use == DCI_HOST_WRITES ? chunk : least;
    while (room_for(t, t->chunk_bytes) > LARGEST_CHUNK)
        t->chunk_bytes /= 2;
    /* Both ways take buffers of one size if they can, so that they share those in the cache. */
    return dci_take_all_buffers(t->staging, t->device, dci_max(room_for(t, t->chunk_bytes), least));
}

/* Moves segments between the buffer and the device. In each, `from` is the position in the buffer
 * and `to` the device address. `table` is where the buffer has room for the kernel's. */
static dc_status queue_segments(dci_device *device, dci_buffer *buffer, size_t table,
                                const dci_moves *segments, dci_way way)
{
    char *memory = buffer->mapping.memory;
    uint64_t bytes = 0;
    DCI_EACH (segment, segments)
        bytes += segment->bytes;
    bool by_kernel = (segments->count > 1 || way == DCI_TO_HOST) &&
                     bytes < segments->count * DCI_WORTH_A_COPY && buffer->mapping.owner;
    char *mapped = by_kernel ? device->backend->kernel_address(memory) : NULL;
    buffer->state = DCI_BUFFER_QUEUED;
    if (!mapped) {
        DCI_EACH (s, segments)
            DCI_TRY(way == DCI_TO_DEVICE
                        ? dci_device_copy(device, (char *)s->to, memory + s->from, s->bytes, way)
                        : dci_device_copy(device, memory + s->from, (char *)s->to, s->bytes, way));
        return DC_OK;
    }
    dci_move *moves = (dci_move *)(memory + table);
    size_t count = dci_split_moves(segments, (uintptr_t)mapped, 0, moves);
    for (size_t i = 0; i < count && way == DCI_TO_HOST; i++)
        moves[i] = (dci_move){moves[i].to, moves[i].from, moves[i].bytes};
    DCI_TRY(device->backend->gather(device, (const dci_move *)(mapped + table), count));
    device->totals.kernel_launches++;
    device->totals.copies_to_device += way == DCI_TO_DEVICE;
    *(way == DCI_TO_DEVICE ? &device->totals.bytes_to_device : &device->totals.bytes_to_host) +=
        bytes;
    return DC_OK;
}

/* ---- Sending ---- */

typedef struct {
    dci_transfer *t;
    dci_buffer *buffers;
    size_t part_bytes, parts, chunk_parts, chunks;
    size_t hole; /* the first that ends after the chunks shipped so far */
    bool records;
    dc_status status;
    _Alignas(64) atomic_size_t next; /* part */
    atomic_size_t open;              /* chunks that have had a buffer */
    atomic_bool failed;
    _Alignas(64) atomic_size_t filled[DCI_BUFFERS];
} pipeline;

static dci_range range_of(const pipeline *p, size_t first_part, size_t parts)
{
    uint64_t from = p->t->range.from + first_part * p->part_bytes;
    return (dci_range){from, dci_min(from + parts * p->part_bytes, p->t->range.to)};
}

/* False if no part is ready to be filled. */
static bool fill_part(pipeline *p)
{
    size_t part = p->next;
    do {
        if (part >= dci_min(p->open * p->chunk_parts, p->parts))
            return false;
    } while (!atomic_compare_exchange_weak(&p->next, &part, part + 1));
    size_t buffer = part / p->chunk_parts % DCI_BUFFERS;
    p->t->fill(p->t, range_of(p, part, 1),
               p->buffers[buffer].mapping.memory + part % p->chunk_parts * p->part_bytes);
    p->filled[buffer]++;
    return true;
}

static void help(void *state, size_t item, int thread)
{
    (void)item;
    (void)thread;
    pipeline *p = state;
    for (unsigned turns = 0; p->next < p->parts && !p->failed;) {
        if (fill_part(p))
            turns = 0;
        else
            dci_spin(&turns);
    }
}

static bool list_segments(pipeline *p, dci_range chunk, dci_moves *segments)
{
    const dci_ranges *holes = p->t->holes;
    for (uint64_t at = chunk.from; at < chunk.to;) {
        while (holes && p->hole < holes->count && holes->data[p->hole].to <= at)
            p->hole++;
        dci_range hole = holes && p->hole < holes->count ? holes->data[p->hole]
                                                         : (dci_range){chunk.to, chunk.to};
        uint64_t end = dci_min(hole.from, chunk.to);
        if (at < end &&
            !DCI_PUSH(segments, (dci_move){at - chunk.from, (uintptr_t)p->t->start + at, end - at}))
            return false;
        at = hole.to;
    }
    return true;
}

static dc_status ship(pipeline *p, size_t chunk)
{
    dci_buffer *buffer = &p->buffers[chunk % DCI_BUFFERS];
    dci_range range = range_of(p, chunk * p->chunk_parts, p->chunk_parts);
    p->filled[chunk % DCI_BUFFERS] = 0;
    dci_moves segments = {0};
    dc_status status =
        list_segments(p, range, &segments)
            ? queue_segments(p->t->device, buffer, dci_round_up(range.to - range.from, 8),
                             &segments, DCI_TO_DEVICE)
            : DCI_NO_MEMORY();
    DCI_FREE(&segments);
    return status || !p->records ? status : dci_record_buffer(buffer, p->t->device);
}

static dc_status dispatch(pipeline *p)
{
    const dci_device *device = p->t->device;
    if (p->t->prepare)
        DCI_TRY(p->t->prepare(p->t));
    unsigned turns = 0;
    for (size_t shipped = 0; shipped < p->chunks;) {
        size_t open = p->open;
        bool can_open = open < p->chunks && open < shipped + DCI_BUFFERS;
        dci_buffer *oldest = can_open ? &p->buffers[open % DCI_BUFFERS] : NULL;
        if (p->filled[shipped % DCI_BUFFERS] ==
            dci_min(p->chunk_parts, p->parts - shipped * p->chunk_parts)) {
            DCI_TRY(ship(p, shipped++));
        } else if (oldest && (open == shipped || dci_buffer_is_idle(oldest, device))) {
            DCI_TRY(dci_await_buffer(oldest, device));
            p->open++;
        } else if (fill_part(p)) {
            turns = 0;
        } else {
            dci_spin(&turns);
        }
    }
    return DC_OK;
}

static void lead(void *state)
{
    pipeline *p = state;
    p->status = dispatch(p);
    p->failed = p->status != DC_OK;
}

static void log_route(const dci_transfer *t)
{
    if (t->range.from < t->range.to)
        dci_log_route(t->whole ? DCI_LOG_STAGED : DCI_LOG_PIPELINED);
}

dc_status dci_send(dci_transfer *t, dci_timing timing)
{
    if (t->range.from >= t->range.to)
        return t->prepare ? t->prepare(t) : DC_OK;
    DCI_TRY(choose_buffers(t, DCI_HOST_WRITES));
    log_route(t);
    t->fills_cache = !t->whole && dci_device_reads_cache(DCI_BUFFERS * t->chunk_bytes);
    uint64_t bytes = t->range.to - t->range.from;
    pipeline p = {.t = t,
                  .buffers = t->whole ? t->whole : t->staging->buffers,
                  .part_bytes = dci_min(PART_BYTES, t->chunk_bytes),
                  .records = !t->whole || timing == DCI_ASYNC,
                  .open = DCI_BUFFERS};
    p.parts = dci_divide_up(bytes, p.part_bytes);
    p.chunk_parts = dci_divide_up(t->chunk_bytes, p.part_bytes);
    p.chunks = dci_divide_up(p.parts, p.chunk_parts);
    int threads = dci_threads_for(t->device->options.threads, t->whole ? bytes : PARALLEL_BYTES,
                                  PARALLEL_BYTES);
    DCI_IN_PHASE(DCI_PHASE_PACK, dci_parallel_beside(threads, (size_t)threads, help, &p, lead));
    return p.status;
}

/* ---- Receiving ---- */

static dc_status ask(dci_transfer *t, dci_buffer *buffer, dci_range range)
{
    buffer->state = DCI_BUFFER_QUEUED;
    return dci_device_copy(t->device, buffer->mapping.memory, t->start + range.from,
                           range.to - range.from, DCI_TO_HOST);
}

dc_status dci_prepare_to_receive(dci_transfer *t)
{
    return choose_buffers(t, DCI_DEVICE_WRITES);
}

dc_status dci_start_receiving(dci_transfer *t)
{
    DCI_TRY(dci_prepare_to_receive(t));
    log_route(t);
    return t->whole ? ask(t, t->whole, t->range) : DC_OK;
}

dc_status dci_receive(dci_transfer *t, dci_range range, const dci_receiver *receiver)
{
    if (t->whole) {
        receiver->use(receiver->state, range,
                      t->whole->mapping.memory + (range.from - t->range.from));
        return DC_OK;
    }
    dci_buffer *buffers = t->staging->buffers;
    dci_range chunks[DCI_BUFFERS];
    uint64_t at = range.from;
    for (size_t asked = 0, used = 0;;) {
        bool has_room = asked - used < DCI_BUFFERS;
        if (has_room && at < range.to && receiver->skip)
            at = receiver->skip(receiver->state, at);
        if (has_room && at < range.to) {
            size_t i = asked++ % DCI_BUFFERS;
            chunks[i] = (dci_range){at, dci_min(at + t->chunk_bytes - SLOT_OVERHANG, range.to)};
            at = chunks[i].to;
            DCI_TRY(ask(
                t, &buffers[i],
                (dci_range){chunks[i].from, dci_min(at + (receiver->skip ? 7 : 0), t->range.to)}));
            DCI_TRY(dci_record_buffer(&buffers[i], t->device));
        } else if (used < asked) {
            size_t i = used++ % DCI_BUFFERS;
            DCI_TRY(dci_await_buffer(&buffers[i], t->device));
            receiver->use(receiver->state, chunks[i], buffers[i].mapping.memory);
        } else {
            return DC_OK;
        }
    }
}

dc_status dci_read_words(dci_transfer *t, const dci_range *words, size_t count, uint64_t *values)
{
    size_t bytes = count * sizeof *values;
    dci_moves segments = {0};
    dci_buffer *buffer;
    DCI_TRY(dci_take_buffer(t->staging, t->device, bytes + count * sizeof(dci_move),
                            DCI_HOST_WRITES, &buffer));
    if (!DCI_RESERVE(&segments, count))
        return DCI_NO_MEMORY();
    for (size_t i = 0; i < count; i++)
        segments.data[segments.count++] =
            (dci_move){i * sizeof *values, (uintptr_t)t->start + words[i].from, sizeof *values};
    dc_status status = queue_segments(t->device, buffer, bytes, &segments, DCI_TO_HOST);
    DCI_FREE(&segments);
    DCI_TRY(status);
    DCI_TRY(dci_await_buffer(buffer, t->device));
    memcpy(values, buffer->mapping.memory, bytes);
    return DC_OK;
}
