/* The segments are packed side by side in staging. If there is just one run, a plain copy carries
 * it. Otherwise they are cut into stripes, whose table lies behind the bytes, and one kernel reads
 * or writes the pinned buffer itself.
 *
 * Threads and chunks both take a range of positions in the packed bytes, and clip the segments to
 * that. */
#include "segments.h"

#include "base/copy.h"
#include "base/error.h"
#include "base/log.h"
#include "base/parallel.h"
#include "base/phase.h"
#include "pack.h"
#include "stripes.h"

enum { PART_BYTES = 128 << 10, PARALLEL_BYTES = 1 << 20, CHUNK_BYTES = 8 << 20 };
enum { WORD = DCI_WIDEST_WORD };

static bool continues(const dci_segment *last, uintptr_t device, uintptr_t host)
{
    return last->count == 1 && !last->pointer && !last->is_plain && !last->if_changed &&
           last->host + last->run == host && last->device + last->run == device;
}

bool dci_add_segment(dci_segments *segments, uintptr_t device, dci_range host)
{
    if (segments->count && continues(DCI_LAST(segments), device, host.from)) {
        DCI_LAST(segments)->run += host.to - host.from;
        return true;
    }
    return DCI_PUSH(
        segments,
        (dci_segment){.device = device, .host = host.from, .run = host.to - host.from, .count = 1});
}

/* Aligns each as it is on the device, so that the kernel can use wide words. Gives the total. */
static uint64_t set_positions(dci_segments *segments)
{
    uint64_t end = 0;
    DCI_EACH (s, segments) {
        s->position = s->count == 1 && s->run >= DCI_LONG_RUN
                          ? end + (s->device - end) % WORD
                          : dci_round_up(end, dci_min(s->run & -s->run, WORD));
        end = s->position + s->run * s->count;
    }
    return end;
}

typedef bool segment_user(void *state, const dci_segment *part);

static bool clip(const dci_segment *s, dci_range positions, segment_user *use, void *state)
{
    uint64_t to = dci_min(positions.to - s->position, s->run * s->count);
    for (uint64_t at = dci_max(positions.from, s->position) - s->position; at < to;) {
        uint64_t within = at % s->run, skipped = at / s->run * s->stride + within;
        dci_segment part = *s;
        part.device += skipped;
        part.host += skipped;
        part.position += at;
        part.run = dci_min(s->run - within, to - at);
        part.count = part.run == s->run ? (to - at) / s->run : 1;
        if (!use(state, &part))
            return false;
        at += part.run * part.count;
    }
    return true;
}

static bool for_segments_in(const dci_segments *segments, dci_range positions, segment_user *use,
                            void *state)
{
    size_t first = 0;
    for (size_t high = segments->count; first + 1 < high;) {
        size_t middle = first + (high - first) / 2;
        *(segments->data[middle].position <= positions.from ? &first : &high) = middle;
    }
    for (size_t i = first; i < segments->count && segments->data[i].position < positions.to; i++)
        if (!clip(&segments->data[i], positions, use, state))
            return false;
    return true;
}

/* ---- The host's half ---- */

typedef struct {
    const dci_scattered *transfer;
    dci_range positions;
    char *bytes; /* those at `positions.from` */
    bool packs;
    dci_copiers copiers;
} host_job;

static bool copy_on_host(void *state, const dci_segment *part)
{
    const host_job *j = state;
    char *packed = j->bytes + (part->position - j->positions.from), *host = (char *)part->host;
    bool corrects = j->packs && !part->is_plain && j->transfer->correct;
    if (part->if_changed)
        dci_write_changes(host, packed, part->run);
    else if (part->count == 1 && part->run >= DCI_LEAST_STRIPE && !corrects)
        j->copiers.stream(j->packs ? packed : host, j->packs ? host : packed, part->run);
    else if (j->packs)
        dci_copy_runs(packed, part->run, host, part->stride, part->run, part->count);
    else
        dci_copy_runs(host, part->stride, packed, part->run, part->run, part->count);
    if (corrects)
        j->transfer->correct(j->transfer, (dci_range){part->host, part->host + part->run}, packed);
    return true;
}

static void copy_part(void *state, size_t part, int thread)
{
    (void)thread;
    const host_job *j = state;
    uint64_t from = j->positions.from + part * PART_BYTES;
    (void)for_segments_in(&j->transfer->segments,
                          (dci_range){from, dci_min(from + PART_BYTES, j->positions.to)},
                          copy_on_host, state);
    dci_finish_streaming();
}

static void run_on_host(host_job job)
{
    uint64_t bytes = job.positions.to - job.positions.from;
    job.copiers = dci_copiers_for(bytes);
    DCI_IN_PHASE(
        job.packs ? DCI_PHASE_PACK : DCI_PHASE_UNPACK,
        dci_parallel(dci_threads_for(job.transfer->device->options.threads, bytes, PARALLEL_BYTES),
                     dci_divide_up(bytes, PART_BYTES), copy_part, &job));
}

void dci_unpack_segments(const dci_scattered *t, size_t count)
{
    const dci_segment *last = count ? &t->segments.data[count - 1] : NULL;
    if (last)
        run_on_host((host_job){
            t, {0, last->position + last->run * last->count}, (char *)t->gathered, false, {0}});
}

/* ---- The device's half ---- */

typedef struct {
    dci_scattered *transfer;
    dci_range positions;
    bool packs;
    uint64_t payload;
    dci_stripe_list stripes; /* the sealed ones have a position in place of their twin's address */
} chunk;

/* A position gets WORD added until it becomes an address, since 0 stands for zeros. */
static bool add_stripes(void *state, const dci_segment *part)
{
    chunk *c = state;
    c->payload += part->run * part->count;
    dci_stripe first = {.at = part->device - part->expected,
                        .stride = part->stride,
                        .twin = WORD + part->position - c->positions.from,
                        .twin_stride = part->run,
                        .pointer = part->pointer};
    return dci_add_stripes(&c->stripes, first, part->expected, part->run, part->count);
}

static bool list_stripes(chunk *c)
{
    const dci_scattered *t = c->transfer;
    const dci_moves none = {0}, *moves = c->positions.from ? &none : &t->moves;
    uint64_t bytes = c->positions.to - c->positions.from;
    DCI_EACH (move, moves)
        bytes += move->bytes;
    c->stripes = dci_stripes_for(bytes);
    if (!for_segments_in(&t->segments, c->positions, add_stripes, c))
        return false;
    c->stripes.sealed = c->stripes.all.count;
    DCI_EACH (move, moves)
        if (!dci_add_stripes(&c->stripes, (dci_stripe){.at = move->to, .twin = move->from}, 0,
                             move->bytes, 1))
            return false;
    return true;
}

static uint64_t table_position(const chunk *c)
{
    return dci_round_up(c->positions.to - c->positions.from, WORD);
}

/* `seen` is the address at which kernels find the buffer, or a copy of it. */
static void write_table(const chunk *c, dci_buffer *buffer, const char *seen)
{
    dci_stripe *table = (dci_stripe *)(buffer->mapping.memory + table_position(c));
    for (size_t i = 0; i < c->stripes.all.count; i++) {
        table[i] = c->stripes.all.data[i];
        table[i].twin += i < c->stripes.sealed ? (uintptr_t)seen - WORD : 0;
    }
}

static dc_status launch(const chunk *c, const char *seen)
{
    dci_device *device = c->transfer->device;
    dci_striping job = {(const dci_stripe *)(seen + table_position(c)),
                        c->stripes.all.count,
                        c->packs,
                        c->transfer->arena.from,
                        c->transfer->arena.to,
                        c->transfer->gate,
                        true,
                        NULL};
    dc_status status;
    DCI_IN_PHASE(DCI_PHASE_COPY, status = device->backend->stripes(device, job));
    device->totals.kernel_launches += !status;
    return status;
}

static dc_status launch_by_way_of(const chunk *c, dci_buffer *buffer, char *room, uint64_t bytes)
{
    dci_device *device = c->transfer->device;
    uint64_t table = table_position(c), skipped = c->packs ? table : 0;
    write_table(c, buffer, room);
    DCI_TRY(dci_device_copy(device, room + skipped, buffer->mapping.memory + skipped,
                            bytes - skipped, DCI_TO_DEVICE));
    DCI_TRY(launch(c, room));
    DCI_TRY(dci_device_copy(device, buffer->mapping.memory, room, skipped, DCI_TO_HOST));
    return dci_device_wait(device);
}

/* A buffer that could not be pinned is out of the kernel's reach, so it gets a twin on the device.
 */
static dc_status launch_unpinned(const chunk *c, dci_buffer *buffer, uint64_t bytes)
{
    dci_device *device = c->transfer->device;
    char *room;
    DCI_TRY(dci_device_allocate(device, bytes, &room));
    dc_status status = launch_by_way_of(c, buffer, room, bytes);
    if (status)
        dci_device_drain(device);
    dci_device_release(device, room, bytes);
    return status;
}

static dc_status queue(chunk *c, dci_buffer **taken)
{
    dci_scattered *t = c->transfer;
    dci_device *device = t->device;
    const dci_segment *first = t->segments.data;
    bool is_one_run = t->segments.count == 1 && first->count == 1 && !first->pointer &&
                      !t->moves.count && !t->gate.word;
    if (!is_one_run && !list_stripes(c))
        return DCI_NO_MEMORY();
    uint64_t bytes = table_position(c) + c->stripes.all.count * sizeof(dci_stripe);
    DCI_TRY(dci_take_buffer(t->staging, device, bytes, DCI_HOST_WRITES, taken));
    dci_buffer *buffer = *taken;
    char *memory = buffer->mapping.memory;
    if (!c->packs)
        run_on_host((host_job){t, c->positions, memory, true, {0}});
    buffer->state = DCI_BUFFER_QUEUED;
    if (is_one_run) {
        uint64_t from = dci_max(c->positions.from, first->position);
        char *there = (char *)first->device + (from - first->position);
        char *here = memory + (from - c->positions.from);
        return dci_device_copy(device, c->packs ? here : there, c->packs ? there : here,
                               c->positions.to - from, c->packs ? DCI_TO_HOST : DCI_TO_DEVICE);
    }
    char *seen = buffer->mapping.owner ? device->backend->kernel_address(memory) : NULL;
    if (!seen)
        return launch_unpinned(c, buffer, bytes);
    write_table(c, buffer, seen);
    DCI_TRY(launch(c, seen));
    if (t->gate.word)
        return DC_OK;
    dc_stats *totals = &device->totals;
    *(c->packs ? &totals->copies_to_host : &totals->copies_to_device) += c->payload != 0;
    *(c->packs ? &totals->bytes_to_host : &totals->bytes_to_device) += c->payload;
    return DC_OK;
}

static dc_status queue_chunk(dci_scattered *t, dci_range positions, bool packs, dci_buffer **buffer)
{
    DCI_TRY(dci_need_no_capture(t->device));
    chunk c = {.transfer = t, .positions = positions, .packs = packs};
    dc_status status = queue(&c, buffer);
    DCI_FREE(&c.stripes.all);
    return status;
}

dc_status dci_scatter(dci_scattered *t, dci_timing timing)
{
    const dci_options *options = &t->device->options;
    uint64_t bytes = set_positions(&t->segments), at = 0;
    uint64_t step = options->chunk_bytes ? options->chunk_bytes : CHUNK_BYTES;
    if (bytes > step && !(options->flags & DC_PIPELINE) && bytes <= dci_memory_left() / 2)
        step = bytes;
    if (!bytes && !t->moves.count)
        return DC_OK;
    dci_log_route(bytes > step ? DCI_LOG_PIPELINED : DCI_LOG_STAGED);
    do {
        dci_buffer *buffer;
        DCI_TRY(queue_chunk(t, (dci_range){at, dci_min(at + step, bytes)}, false, &buffer));
        if (timing == DCI_ASYNC || bytes > step)
            DCI_TRY(dci_record_buffer(buffer, t->device));
        at += step;
    } while (at < bytes);
    return DC_OK;
}

dc_status dci_gather_segments(dci_scattered *t)
{
    uint64_t bytes = set_positions(&t->segments);
    dci_buffer *buffer;
    if (!bytes)
        return DC_OK;
    if (!t->gate.word)
        dci_log_route(DCI_LOG_GATHERED);
    DCI_TRY(queue_chunk(t, (dci_range){0, bytes}, true, &buffer));
    t->gathered = buffer->mapping.memory;
    return DC_OK;
}

void dci_scattered_free(dci_scattered *t)
{
    DCI_FREE(&t->segments);
    DCI_FREE(&t->moves);
}
