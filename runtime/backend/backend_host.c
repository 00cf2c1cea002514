/* The host backend: the device is ordinary memory, and all work is done as it is queued. Each
 * kernel of kernels/ has its twin here. */
#include "backend.h"
#include "base/copy.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/probe.h"

static dc_status nothing_to_do(const dci_device *device)
{
    (void)device;
    return DC_OK;
}

static dc_status check_stream(const dci_device *device, bool *is_capturing)
{
    (void)is_capturing;
    return nothing_to_do(device);
}

static dc_status allocate(size_t bytes, void **memory)
{
    *memory = dci_allocate_aligned(bytes, DCI_ARENA_ALIGN);
    return *memory ? DC_OK
                   : DCI_FAIL(DC_ERR_MEMORY, "out of host memory for an arena of %zu bytes", bytes);
}

static void *kernel_address(void *pinned)
{
    return pinned;
}

static dc_status copy(const dci_device *device, void *to, const void *from, size_t bytes,
                      dci_way way)
{
    (void)way;
    dci_copy_in_parallel(to, from, bytes, device->options.threads);
    return DC_OK;
}

static dc_status zero(const dci_device *device, void *memory, size_t bytes)
{
    (void)device;
    memset(memory, 0, bytes);
    return DC_OK;
}

enum { GROUP_TILES = 16, PARALLEL_SLOTS = 1 << 16 };

static void relocate_group(void *state, size_t group, int thread)
{
    (void)thread;
    const dci_relocation r = *(const dci_relocation *)state;
    uint64_t end = dci_min(r.tile_count, (group + 1) * GROUP_TILES);
    for (uint64_t tile = group * GROUP_TILES; tile < end; tile++)
        for (uint64_t i = r.tiles[tile], last = r.tiles[tile + 1]; i < last; i++)
            dci_relocate_slot(&r, tile, r.slots[i]);
}

void dci_relocate_on_host(dci_relocation relocation, int team)
{
    dci_parallel(dci_threads_for(team, relocation.tiles[relocation.tile_count], PARALLEL_SLOTS),
                 dci_divide_up(relocation.tile_count, GROUP_TILES), relocate_group, &relocation);
}

static dc_status relocate(const dci_device *device, dci_relocation relocation)
{
    dci_relocate_on_host(relocation, device->options.threads);
    return DC_OK;
}

static bool may_hold(uintptr_t at, size_t bytes)
{
    char last;
    return dci_move_safely(&(dci_move){at + bytes - 1, (uintptr_t)&last, 1}, 1) == 1;
}

/* A wild pointer gives an error, as it does on a GPU, and does not crash the program. */
static dc_status gather(const dci_device *device, const dci_move *moves, size_t count)
{
    (void)device;
    size_t done = dci_move_safely(moves, count);
    if (done == count)
        return DC_OK;
    return DCI_FAIL(DC_ERR_DATA, "the %zu bytes at %p are not all mapped",
                    (size_t)moves[done].bytes, (void *)moves[done].from);
}

static bool is_closed(dci_gate gate)
{
    return gate.word && *gate.word == gate.mark;
}

static dc_status move_stripes(const dci_device *device, dci_striping job)
{
    (void)device;
    if (job.gate.word && is_closed(job.gate) != job.if_closed)
        return DC_OK;
    for (const dci_stripe *s = job.stripes; s < job.stripes + job.count; s++) {
        uint64_t at = s->at + (s->pointer ? dci_load_address((const void *)s->pointer) : 0);
        if (s->pointer && (at < job.from || at > job.to || s->run > job.to - at))
            continue;
        const uint32_t run =
            job.limits ? dci_run_within(s->run, job.limits[s - job.stripes]) : s->run;
        if (job.to_twins)
            dci_copy_runs((char *)s->twin, s->twin_stride, (char *)at, s->stride, run, s->count);
        else if (s->twin)
            dci_copy_runs((char *)at, s->stride, (char *)s->twin, s->twin_stride, run, s->count);
        else
            for (uint32_t i = 0; i < s->count; i++)
                memset((char *)(at + i * s->stride), 0, s->run);
    }
    return DC_OK;
}

static void check_words(dci_word_job job)
{
    job.report->has_run = 1;
    for (const dci_word *word = job.words; word < job.words + job.count; word++) {
        if (word->kind & job.ignored || dci_word_holds(*word))
            continue;
        if (job.gate.word)
            *job.gate.word = job.gate.mark;
        job.report->at = word->at;
        job.report->mark = job.gate.mark;
        return;
    }
}

static dc_status words(const dci_device *device, dci_word_job job)
{
    (void)device;
    if (job.report)
        check_words(job);
    else if (!is_closed(job.gate))
        for (const dci_word *word = job.words; word < job.words + job.count; word++)
            memcpy((void *)word->at, &(uint64_t){dci_value_to_write(*word)}, word->bytes);
    return DC_OK;
}

static dc_status measure_one(const dci_device *device, dci_string *string)
{
    enum { STEP = 256 }; /* divides the page size, so that a read stays in a page that is needed */
    char bytes[STEP] = {0}, bits = 0;
    uint64_t limit = string->count * string->size;
    for (uint64_t done = 0; done < limit;) {
        dci_move move = {string->at + done, (uintptr_t)bytes, STEP - (string->at + done) % STEP};
        DCI_TRY(gather(device, &move, 1));
        for (size_t i = 0; i < move.bytes; i++) {
            bits = (char)(bits | bytes[i]);
            if (++done % string->size)
                continue;
            if (!bits) {
                string->count = done / string->size;
                return DC_OK;
            }
            bits = 0;
        }
    }
    string->count++;
    return DC_OK;
}

static dc_status measure(const dci_device *device, dci_string *strings, size_t count)
{
    for (size_t i = 0; i < count; i++)
        DCI_TRY(measure_one(device, &strings[i]));
    return DC_OK;
}

/* Listing a node twice only costs a read, which is cheap here. So the chase keeps no set of the
 * nodes that it has seen, and looks only at the latest few. */
static bool is_recent(const dci_trail *trail, uint64_t at)
{
    for (size_t i = trail->count - dci_min(trail->count, 16); i < trail->count; i++)
        if (trail->at[i] == at)
            return true;
    return false;
}

static dc_status chase(const dci_device *device, dci_chase c)
{
    dci_trail *trail = c.trail;
    for (size_t node = 0; node < trail->count; node++) {
        const dci_link *end = c.links + c.first_link[trail->shape[node] + 1];
        for (const dci_link *l = c.links + c.first_link[trail->shape[node]]; l < end; l++) {
            if (trail->count == DCI_CHASE_NODES)
                return DC_OK;
            uint64_t value = 0;
            DCI_TRY(gather(
                device, &(dci_move){trail->at[node] + l->offset, (uintptr_t)&value, sizeof value},
                1));
            if (value < DCI_FIRST_PAGE || is_recent(trail, value - l->inside))
                continue;
            trail->at[trail->count] = value - l->inside;
            trail->shape[trail->count++] = (uint32_t)l->shape;
        }
    }
    return DC_OK;
}

/* With one device, no pinning and no work in flight, the other entries are never called. */
const dci_backend dci_host_backend = {
    .check_stream = check_stream,
    .allocate = allocate,
    .release = dci_free,
    .kernel_address = kernel_address,
    .copy = copy,
    .zero = zero,
    .wait = nothing_to_do,
    .may_hold = may_hold,
    .relocate = relocate,
    .gather = gather,
    .stripes = move_stripes,
    .words = words,
    .measure = measure,
    .chase = chase,
};
