/* The stand-in's streams, events and kernels. The host backend does the kernels' work. */
#include "backend/backend.h"
#include "kernels.h"
#include "model.h"

#include <stdlib.h>

enum { MOST_WORK = 4096 };

/* A place in a stream. The default streams have the same names in every context, and the
 * per-thread one on every thread. */
typedef struct CUevent_st {
    CUcontext context;
    cudaStream_t name;
    int thread;
    long number;
} position;

typedef struct {
    enum { DONE, COPY, SET, FOLLOW, RELOCATE, GATHER, STRIPES, WORDS, MEASURE, CHASE } kind;
    void *to;
    const void *from;
    size_t count;
    int byte;
    dci_relocation relocation;
    dci_chase chase;
    dci_striping striping;
    dci_word_job words;
    position event, at;
} work;

enum { MOST_NODES = 64 };

struct CUgraph_st {
    work nodes[MOST_NODES];
    size_t count;
    bool is_spoiled; /* by a call that a capture does not allow */
};

static work queue[MOST_WORK];
static size_t queued;
static long last_number;

static position end_of(cudaStream_t stream)
{
    static int threads;
    static _Thread_local int thread;
    position end = {need_context(), stream == cudaStreamLegacy ? NULL : stream, 0, last_number};
    if (stream == cudaStreamPerThread)
        end.thread = thread ? thread : (thread = ++threads);
    else if (end.name)
        end.context = stream->context;
    return end;
}

static bool is_before(const work *w, position end)
{
    return w->kind != DONE && w->at.context == end.context && w->at.name == end.name &&
           w->at.thread == end.thread && w->at.number <= end.number;
}

static bool can_reach_stripe(CUcontext context, const dci_stripe *s)
{
    for (uint64_t i = 0; i < s->count; i++)
        if (!(s->pointer ? can_reach(context, s->pointer)
                         : can_reach_all(context, s->at + i * s->stride, s->run)) ||
            (s->twin && !can_reach_all(context, s->twin + i * s->twin_stride, s->run)))
            return false;
    return true;
}

static bool can_reach_words(CUcontext context, dci_word_job job)
{
    for (const dci_word *word = job.words; word < job.words + job.count; word++)
        if ((!(word->kind & job.ignored) && !can_reach_all(context, word->at, word->bytes)) ||
            (word->kind & DCI_WORD_TAG && !can_reach_all(context, word->value, word->bytes)))
            return false;
    return (!job.report || can_reach(context, (uintptr_t)job.report)) &&
           (!job.gate.word || can_reach(context, (uintptr_t)job.gate.word));
}

/* False if the kernel faults. */
static bool run_kernel(const work *w)
{
    const dci_device host = {.backend = &dci_host_backend, .options.threads = 1};
    CUcontext context = w->at.context;
    if (w->kind == RELOCATE)
        return can_reach(context, (uintptr_t)w->relocation.data) &&
               !host.backend->relocate(&host, w->relocation);
    if (w->kind == CHASE)
        return can_reach(context, (uintptr_t)w->chase.trail) &&
               can_reach(context, w->chase.trail->at[0]) && !host.backend->chase(&host, w->chase);
    if (!can_reach(context, (uintptr_t)w->to))
        return false;
    if (w->kind == STRIPES) {
        for (const dci_stripe *s = w->to; s < w->striping.stripes + w->striping.count; s++)
            if (!can_reach_stripe(context, s))
                return false;
        return !host.backend->stripes(&host, w->striping);
    }
    if (w->kind == WORDS)
        return can_reach_words(context, w->words) && !host.backend->words(&host, w->words);
    const dci_move *moves = w->to;
    dci_string *strings = w->to;
    for (size_t i = 0; i < w->count; i++)
        if (w->kind == MEASURE
                ? !can_reach(context, strings[i].at)
                : !can_reach(context, moves[i].from) || !can_reach(context, moves[i].to))
            return false;
    return !(w->kind == MEASURE ? host.backend->measure(&host, strings, w->count)
                                : host.backend->gather(&host, moves, w->count));
}

static void run_until(position end)
{
    for (work *w = queue; w < queue + queued; w++) {
        if (!is_before(w, end))
            continue;
        if (w->kind == COPY)
            memcpy(w->to, w->from, w->count);
        else if (w->kind == SET)
            memset(w->to, w->byte, w->count);
        else if (w->kind == FOLLOW)
            run_until(w->event);
        else if (!run_kernel(w))
            end.context->has_faulted = true;
        w->kind = DONE;
    }
}

static cudaError_t block_until(position end)
{
    counts.blocking_calls++;
    run_until(end);
    size_t kept = 0;
    for (size_t i = 0; i < queued; i++)
        if (queue[i].kind != DONE)
            queue[kept++] = queue[i];
    queued = kept;
    return end.context->has_faulted ? cudaErrorIllegalAddress : cudaSuccess;
}

void finish_context(CUcontext context)
{
    counts.blocking_calls++;
    for (size_t i = 0; i < queued; i++)
        if (queue[i].at.context == context)
            run_until(queue[i].at);
}

static cudaGraph_t capture_of(cudaStream_t stream)
{
    return (uintptr_t)stream > (uintptr_t)cudaStreamPerThread ? stream->capture : NULL;
}

static bool spoils_capture(cudaStream_t stream)
{
    cudaGraph_t graph = capture_of(stream);
    return graph && (graph->is_spoiled = true);
}

static cudaError_t enqueue(cudaStream_t stream, work w)
{
    LOCK();
    cudaGraph_t graph = capture_of(stream);
    if (graph) {
        if (graph->count == MOST_NODES)
            abort();
        graph->nodes[graph->count++] = w;
        return cudaSuccess;
    }
    last_number++;
    w.at = end_of(stream);
    if (w.kind >= RELOCATE && w.at.context != current_context())
        return cudaErrorInvalidResourceHandle;
    if (queued == MOST_WORK)
        abort();
    queue[queued++] = w;
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned flags)
{
    if (flags != cudaStreamNonBlocking || !(*pStream = calloc(1, sizeof **pStream)))
        return cudaErrorInvalidValue;
    (*pStream)->context = need_context();
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    if (!stream || stream == cudaStreamLegacy || stream == cudaStreamPerThread)
        return cudaErrorInvalidResourceHandle;
    cudaError_t error = cudaStreamSynchronize(stream);
    free(stream);
    return error;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    LOCK();
    return spoils_capture(stream) ? cudaErrorStreamCaptureUnsupported : block_until(end_of(stream));
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *pCaptureStatus)
{
    LOCK();
    (void)end_of(stream);
    *pCaptureStatus =
        capture_of(stream) ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone;
    return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode)
{
    (void)mode;
    stream->capture = calloc(1, sizeof *stream->capture);
    return stream->capture ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *pGraph)
{
    *pGraph = stream->capture;
    stream->capture = NULL;
    return (*pGraph)->is_spoiled ? cudaErrorStreamCaptureInvalidated : cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *pGraphExec, cudaGraph_t graph,
                                          unsigned long long flags)
{
    cudaGraph_t copy = flags ? NULL : malloc(sizeof *copy);
    if (!copy)
        return cudaErrorInvalidValue;
    *copy = *graph;
    *pGraphExec = (cudaGraphExec_t)copy;
    return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graphExec, cudaStream_t stream)
{
    const struct CUgraph_st *graph = (cudaGraph_t)graphExec;
    cudaError_t error = cudaSuccess;
    for (size_t i = 0; i < graph->count && !error; i++)
        error = enqueue(stream, graph->nodes[i]);
    return error;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph)
{
    free(graph);
    return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graphExec)
{
    return cudaGraphDestroy((cudaGraph_t)graphExec);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags)
{
    LOCK();
    counts.stream_waits++;
    return flags ? cudaErrorInvalidValue : enqueue(stream, (work){.kind = FOLLOW, .event = *event});
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags)
{
    LOCK();
    if (flags != cudaEventDisableTiming || !(*event = malloc(sizeof **event)))
        return cudaErrorInvalidValue;
    **event = (position){.context = need_context()};
    counts.events++;
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    LOCK();
    if (spoils_capture(stream) || end_of(stream).context != event->context)
        return cudaErrorInvalidResourceHandle;
    *event = end_of(stream);
    counts.event_records++;
    return cudaSuccess;
}

cudaError_t cudaEventQuery(cudaEvent_t event)
{
    LOCK();
    (void)need_context();
    for (size_t i = 0; i < queued; i++)
        if (is_before(&queue[i], *event))
            return cudaErrorNotReady;
    return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    LOCK();
    (void)need_context();
    return block_until(*event);
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    LOCK();
    (void)need_context();
    counts.events--;
    free(event);
    return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    (void)kind;
    if (leaves_its_pin(dst, count) || leaves_its_pin(src, count))
        return cudaErrorInvalidValue;
    return enqueue(stream, (work){.kind = COPY, .to = dst, .from = src, .count = count});
}

cudaError_t cudaMemcpy(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind)
{
    cudaError_t error = cudaMemcpyAsync(dst, src, count, kind, NULL);
    return error ? error : cudaStreamSynchronize(NULL);
}

cudaError_t cudaMemsetAsync(void *devPtr, int value, size_t count, cudaStream_t stream)
{
    return enqueue(stream, (work){.kind = SET, .to = devPtr, .byte = value, .count = count});
}

cudaError_t cudaMemset(void *devPtr, int value, size_t count)
{
    return cudaMemsetAsync(devPtr, value, count, NULL);
}

cudaError_t dci_launch_relocate(dci_relocation relocation, cudaStream_t stream)
{
    return enqueue(stream, (work){.kind = RELOCATE, .relocation = relocation});
}

cudaError_t dci_launch_gather(const dci_move *moves, uint64_t count, cudaStream_t stream)
{
    return enqueue(stream, (work){.kind = GATHER, .to = (void *)moves, .count = count});
}

cudaError_t dci_launch_stripes(dci_striping job, cudaStream_t stream)
{
    return enqueue(stream, (work){.kind = STRIPES, .to = (void *)job.stripes, .striping = job});
}

cudaError_t dci_launch_words(dci_word_job job, cudaStream_t stream)
{
    return enqueue(stream, (work){.kind = WORDS, .to = (void *)job.words, .words = job});
}

cudaError_t dci_launch_measure(dci_string *strings, uint64_t count, cudaStream_t stream)
{
    return enqueue(stream, (work){.kind = MEASURE, .to = strings, .count = count});
}

cudaError_t dci_launch_chase(dci_chase chase, cudaStream_t stream)
{
    return enqueue(stream, (work){.kind = CHASE, .chase = chase});
}
