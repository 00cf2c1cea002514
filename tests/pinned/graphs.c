/* The transfers of a mirror with DC_PIN, in CUDA graphs. */
#include "helpers.h"
#include "structs.dc.h"

#include <string.h>
#include <sys/mman.h>

enum { N = 500 };

typedef struct {
    dc_mirror *mirror;
    cudaStream_t stream;
    dc_part part; /* zeros for the whole calls */
    /* The kernel between the send and the way back is these copies. */
    struct {
        void *to;
        const void *from;
        size_t bytes;
    } copies[2];
    bool only_returns;
} step;

static dc_status queue_step(const step *s)
{
    dc_status status = s->only_returns    ? DC_OK
                       : s->part.named_by ? dc_send_async(s->mirror, s->part)
                                          : dc_update_device_async(s->mirror);
    for (size_t i = 0; i < LENGTH(s->copies); i++)
        if (s->copies[i].bytes)
            queue_copy(s->stream, s->copies[i].to, s->copies[i].from, s->copies[i].bytes);
    if (status)
        return status;
    return s->part.named_by ? dc_fetch_async(s->mirror, s->part) : dc_to_host_async(s->mirror);
}

static void destroy_graph(void *graph)
{
    ASSERT_CUDA(cudaGraphExecDestroy(graph));
}

/* The capture must survive a refusal. */
static cudaGraphExec_t capture_giving(const step *s, dc_status expected, const char *text)
{
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    ASSERT_CUDA(cudaStreamBeginCapture(s->stream, cudaStreamCaptureModeGlobal));
    const bool is_as_expected = outcome_is(queue_step(s), expected, text);
    ASSERT_CUDA(cudaStreamEndCapture(s->stream, &graph));
    ck_assert_msg(is_as_expected, "%s", outcome_mismatch());
    ASSERT_CUDA(cudaGraphInstantiateWithFlags(&runnable, graph, 0));
    ASSERT_CUDA(cudaGraphDestroy(graph));
    return defer(destroy_graph, runnable);
}

static cudaGraphExec_t run_once_and_capture(const step *s)
{
    ASSERT_OK(queue_step(s));
    ASSERT_OK(dc_wait(s->mirror));
    return capture_giving(s, DC_OK, NULL);
}

static void launch(const step *s, cudaGraphExec_t graph)
{
    ASSERT_CUDA(cudaGraphLaunch(graph, s->stream));
    ASSERT_CUDA(cudaStreamSynchronize(s->stream));
}

static const struct {
    const char *label;
    bool by_parts;
} calls[] = {{"whole", false}, {"parts", true}};

static step step_for(dc_root root, bool by_parts, size_t bytes)
{
    step s = {0};
    s.mirror = pinned_mirror(root, &s.stream);
    if (by_parts)
        s.part = DC_SLICE((char *)root.first, bytes);
    return s;
}
#define STEP(T, first) step_for(DC_ROOT(T, first, 1), calls[_i].by_parts, sizeof(T))

static Pair *new_pair(int n)
{
    return ONE(Pair, 0, n, source_ints(n, 0), source_ints(n, 0));
}

static void copy_now_to_next(step *s, const Pair *pair)
{
    s->copies[0].to = TWIN(s->mirror, pair->next);
    s->copies[0].from = TWIN(s->mirror, pair->now);
    s->copies[0].bytes = pair->n * sizeof(int);
}

/* Makes the kernel store what the result points to, which is device memory. */
static void *store_in(step *s, void *device, size_t bytes)
{
    char *value = DEVICE_NEW(char, bytes), now[sizeof(void *)];
    peek(now, device, bytes);
    poke(value, now, bytes);
    s->copies[1].to = device;
    s->copies[1].from = value;
    s->copies[1].bytes = bytes;
    return value;
}

TEST_EACH(each_of_a_thousand_launches_moves_the_values_of_its_moment, calls)
{
    Pair *pair = new_pair(N);
    step s = STEP(Pair, pair);
    copy_now_to_next(&s, pair);
    cudaGraphExec_t graph = run_once_and_capture(&s);
    for (int i = 1; i <= 1000; i++) {
        fill_ints(pair->now, N, i);
        launch(&s, graph);
        ASSERT_INTS(pair->next, N, i);
    }
    ASSERT_OK(dc_wait(s.mirror));
    assert_round_trip(s.mirror, pair->now, N, 3);
    launch(&s, graph);
    ASSERT_INTS(pair->next, N, 4);
}

TEST_EACH(large_blocks_are_captured_with_no_run_before, calls)
{
    Pair *pair = new_pair(LARGE);
    step s = STEP(Pair, pair);
    copy_now_to_next(&s, pair);
    cudaGraphExec_t graph = capture_giving(&s, DC_OK, NULL);
    fill_ints(pair->now, LARGE, 5);
    launch(&s, graph);
    ASSERT_INTS(pair->next, LARGE, 5);
}

TEST_EACH(many_rows_are_captured, calls)
{
    enum { ROWS = 20000, COLS = 5 };
    Matrix *matrix = new_matrix(ROWS, COLS);
    step s = STEP(Matrix, matrix);
    s.copies[0].to = TWIN(s.mirror, matrix->cells[ROWS - 1]);
    s.copies[0].from = TWIN(s.mirror, matrix->cells[0]);
    s.copies[0].bytes = COLS * sizeof(int);
    cudaGraphExec_t graph = run_once_and_capture(&s);
    fill_ints(matrix->cells[0], COLS, 42);
    launch(&s, graph);
    ASSERT_INTS(matrix->cells[ROWS - 1], COLS, 42);
    ASSERT_OK(dc_wait(s.mirror));
}

TEST_EACH(a_changed_pointer_holds_the_launch_back_and_dc_wait_names_it, calls)
{
    Pair *pair = new_pair(N);
    step s = STEP(Pair, pair);
    copy_now_to_next(&s, pair);
    int **stored = store_in(&s, &TWIN(s.mirror, pair)->next, sizeof(int *));
    cudaGraphExec_t graph = run_once_and_capture(&s);
    POKE(*stored, TWIN(s.mirror, pair->now));
    fill_ints(pair->now, N, 5);
    const uint64_t digest = source_digest();
    launch(&s, graph);
    ck_assert(source_digest() == digest);

    /* A later launch is judged by itself, and the report waits for dc_wait. */
    POKE(*stored, TWIN(s.mirror, pair->next));
    launch(&s, graph);
    ASSERT_INTS(pair->next, N, 5);
    ASSERT_FAILS(dc_wait(s.mirror), DC_ERR_SHAPE, "Pair.next: a kernel has changed this pointer");
    ASSERT_OK(dc_wait(s.mirror));
}

TEST_EACH(a_graph_from_before_a_swap_moves_nothing, calls)
{
    Pair *pair = new_pair(N);
    step s = STEP(Pair, pair);
    cudaGraphExec_t graph = run_once_and_capture(&s);
    Pair *device = TWIN(s.mirror, pair);
    int *now = PEEK(device->now), *next = PEEK(device->next);
    POKE(device->now, next);
    POKE(device->next, now);
    ASSERT_OK(dc_to_host(s.mirror));
    fill_ints(pair->now, N, 5);
    launch(&s, graph);
    ASSERT_FAILS(dc_wait(s.mirror), DC_ERR_SHAPE, "apture it again");
    ck_assert_ptr_eq(PEEK(device->now), next);
    ASSERT_DEVICE_INTS(next, N, 0);
    ASSERT_INTS(pair->now, N, 5);

    launch(&s, capture_giving(&s, DC_OK, NULL));
    ASSERT_OK(dc_wait(s.mirror));
    ASSERT_DEVICE_INTS(next, N, 5);
}

TEST_EACH(a_count_within_a_capacity_comes_back_and_later_calls_know_it, calls)
{
    Hits *hits = ONE(Hits, 1, N, source_ints(N, 0));
    step s = STEP(Hits, hits);
    s.copies[0].to = TWIN(s.mirror, hits->hits);
    s.copies[0].from = TWIN(s.mirror, hits->hits + 7);
    s.copies[0].bytes = sizeof(int);
    int *count = store_in(&s, &TWIN(s.mirror, hits)->count, sizeof(int));
    POKE(*count, 2);
    cudaGraphExec_t graph = run_once_and_capture(&s);
    const int counts[] = {9, 2, 30};
    for (size_t i = 0; i < LENGTH(counts); i++) {
        POKE(*count, counts[i]);
        launch(&s, graph);
        ASSERT_OK(dc_wait(s.mirror));
        ck_assert_int_eq(hits->count, counts[i]);
        if (i == 0)
            graph = capture_giving(&s, DC_OK, NULL);
        ASSERT_OK(dc_send(s.mirror, DC_PART(hits->hits)));
        ASSERT_OK(dc_fetch(s.mirror, DC_PART(*hits)));
    }
    ck_assert_int_eq(hits->hits[0], 7);
}

TEST_EACH(a_count_that_would_link_other_bytes_holds_the_launch_back, calls)
{
    Vector *vector = new_vector(N, 0);
    step s = STEP(Vector, vector);
    s.only_returns = true;
    Vector *device = TWIN(s.mirror, vector);
    POKE(device->n, 0);
    cudaGraphExec_t graph = run_once_and_capture(&s);
    POKE(device->n, N);
    launch(&s, graph);
    ASSERT_FAILS(dc_wait(s.mirror), DC_ERR_SHAPE, "Vector");
    ck_assert_int_eq(vector->n, 0);
}

TEST_EACH(a_string_comes_back_shorter_and_longer, calls)
{
    Label *label = ONE(Label, source_string("longest"));
    step s = STEP(Label, label);
    s.only_returns = true;
    char *text = TWIN(s.mirror, label->text);
    poke(text, "ab", 3);
    cudaGraphExec_t graph = run_once_and_capture(&s);
    poke(text, "longer", 7);
    launch(&s, graph);
    ASSERT_OK(dc_wait(s.mirror));
    ck_assert_str_eq(label->text, "longer");
}

TEST_EACH(a_string_that_came_back_shorter_is_sent_longer, calls)
{
    Label *label = ONE(Label, source_string("longest"));
    step s = STEP(Label, label);
    poke(TWIN(s.mirror, label->text), "ab", 3);
    ASSERT_OK(dc_fetch(s.mirror, DC_PART(*label)));
    cudaGraphExec_t graph = run_once_and_capture(&s);
    strcpy(label->text, "four");
    launch(&s, graph);
    ASSERT_OK(dc_wait(s.mirror));
    ck_assert_str_eq(label->text, "four");
}

TEST(a_swap_beside_a_fetched_pointer_does_not_hold_it_back)
{
    PingPong *sim = ONE(PingPong, N, 4, source_ints(N, 0), source_ints(N, 0), source_ints(4, 0));
    step s = step_for(DC_ROOT(PingPong, sim, 1), false, 0);
    s.part = DC_PART(sim->out);
    s.only_returns = true;
    cudaGraphExec_t graph = run_once_and_capture(&s);
    POKE(TWIN(s.mirror, sim)->now, TWIN(s.mirror, sim->next));
    POKE(TWIN(s.mirror, sim)->next, TWIN(s.mirror, sim->now));
    poke_ints(TWIN(s.mirror, sim->out), 4, 9);
    launch(&s, graph);
    ASSERT_OK(dc_wait(s.mirror));
    ASSERT_INTS(sim->out, 4, 9);
}

TEST_EACH(a_union_comes_back_until_a_kernel_switches_it, calls)
{
    Tagged *tagged = ONE(Tagged, {VALUE_NUMBER, {.number = 0}}, *new_vector(4, 0));
    step s = STEP(Tagged, tagged);
    s.only_returns = true;
    cudaGraphExec_t graph = run_once_and_capture(&s);
    Value *value = &TWIN(s.mirror, tagged)->value;
    POKE(value->as.number, 8);
    launch(&s, graph);
    ASSERT_OK(dc_wait(s.mirror));
    ck_assert_int_eq(tagged->value.as.number, 8);
    POKE(*value, ((Value){VALUE_VECTOR, {.vector = {2, TWIN(s.mirror, tagged->pool.values)}}}));
    launch(&s, graph);
    ASSERT_FAILS(dc_wait(s.mirror), DC_ERR_SHAPE, "Tagged");
    ck_assert_int_eq(tagged->value.kind, VALUE_NUMBER);
    ASSERT_OK(dc_to_host_range(s.mirror, &tagged->value.as, sizeof tagged->value.as));
    ck_assert_ptr_eq(tagged->value.as.vector.values, tagged->pool.values);
}

TEST_EACH(a_capture_needs_dc_wait_first_only_if_that_has_something_to_write, calls)
{
    Vector *vector = new_vector(N, 0);
    step s = STEP(Vector, vector);
    s.only_returns = true;
    ASSERT_OK(queue_step(&s));
    ASSERT_CUDA(cudaStreamSynchronize(s.stream));
    capture_giving(&s, DC_OK, NULL);
    POKE(TWIN(s.mirror, vector)->n, 3);
    ASSERT_OK(queue_step(&s));
    ASSERT_CUDA(cudaStreamSynchronize(s.stream));
    capture_giving(&s, DC_ERR_ARGUMENT, "call dc_wait before");
    ASSERT_OK(dc_wait(s.mirror));
    ck_assert_int_eq(vector->n, 3);
}

TEST(a_launch_does_not_hide_a_changed_shape_from_dc_check)
{
    Pair *pair = new_pair(N);
    step s = {.stream = new_stream()};
    s.mirror = mirror_of(DC_ROOT(Pair, pair, 1),
                         &(dc_options){.flags = DC_PIN | DC_CHECK, .stream = s.stream});
    launch(&s, run_once_and_capture(&s));
    ASSERT_OK(dc_wait(s.mirror));
    pair->now = source_ints(N, 0);
    ASSERT_FAILS(dc_update_device(s.mirror), DC_ERR_SHAPE, "Pair.now");
}

TEST(an_update_leaves_resident_state_alone)
{
    Resident *sim = ONE(Resident, 1, N, source_ints(N, 0), *new_vector(4, 0));
    step s = step_for(DC_ROOT(Resident, sim, 1), false, 0);
    cudaGraphExec_t graph = run_once_and_capture(&s);
    poke_ints(TWIN(s.mirror, sim->state), N, 9);
    sim->dt = 2;
    fill_ints(sim->inbox.values, 4, 70);
    launch(&s, graph);
    ASSERT_OK(dc_wait(s.mirror));
    ASSERT_INTS(sim->state, N, 9);
    ASSERT_DEVICE_INTS(TWIN(s.mirror, sim->inbox.values), 4, 70);
    ck_assert_int_eq(PEEK(TWIN(s.mirror, sim)->dt), 2);
}

TEST_EACH(a_root_in_a_variable_is_captured_and_scratch_pointers_stay, calls)
{
    Job *job = new_job(4);
    step s = STEP(Job, job);
    Job *variable = DEVICE_NEW(Job, 1);
    ASSERT_OK(dc_bind_value(s.mirror, (dc_var){.address = variable, .bytes = sizeof(Job)}));
    cudaGraphExec_t graph = run_once_and_capture(&s);
    int *advanced = PEEK(variable->work) + 1;
    POKE(variable->work, advanced);
    poke_ints(PEEK(variable->output), 4, 30);
    fill_ints(job->input, 4, 60);
    launch(&s, graph);
    ASSERT_OK(dc_wait(s.mirror));
    ck_assert_ptr_eq(PEEK(variable->work), advanced);
    ASSERT_INTS(job->output, 4, 30);
    ASSERT_DEVICE_INTS(PEEK(variable->input), 4, 60);
}

TEST(a_strided_part_is_captured)
{
    Pair *pair = new_pair(N);
    step s = step_for(DC_ROOT(Pair, pair, 1), false, 0);
    s.part = DC_STRIDED(pair->now, 2, 10, 7);
    s.only_returns = true;
    cudaGraphExec_t graph = run_once_and_capture(&s);
    poke_ints(TWIN(s.mirror, pair->now), N, 1000);
    launch(&s, graph);
    for (int i = 0; i < N; i++)
        ck_assert_int_eq(pair->now[i], i < 70 && i % 7 < 2 ? 1000 + i : i);
}

TEST_EACH(capturing_staged_memory_is_refused_by_name, calls)
{
    int *table = (int *)source_pages(1);
    ck_assert_int_eq(mprotect(table, page_size(), PROT_READ), 0);
    Study *study = ONE(Study, 4, table, NULL, source_ints(4, 0));
    step s = STEP(Study, study);
    ASSERT_OK(queue_step(&s));
    ASSERT_OK(dc_wait(s.mirror));
    capture_giving(&s, DC_ERR_ARGUMENT, "Study.table");
    assert_round_trip(s.mirror, study->values, 4, 3);
}

enum { ROOM = 30000 };

/* The first `count` ints count up from `first`, and the rest of the room from `rest`. */
static void assert_counted(const int *values, int count, int first, int rest)
{
    ASSERT_INTS(values, count, first);
    ASSERT_INTS(values + count, ROOM - count, rest + count);
}

TEST_EACH(a_reserve_moves_as_far_as_the_count_of_each_launch, calls)
{
    int *hits = source_ints(ROOM + 1, 0) + 1, *copy = NEW(int, ROOM);
    Reserved *queue = ONE(Reserved, 1, ROOM, hits, NULL);
    step s = STEP(Reserved, queue);
    short *returned = store_in(&s, &TWIN(s.mirror, queue)->count, sizeof(short));
    s.copies[0] = s.copies[1];
    cudaGraphExec_t graph = run_once_and_capture(&s);
    const short counts[] = {0, 1, 513, ROOM, 7, 20001, 0};
    for (size_t i = 0; i + 1 < LENGTH(counts); i++) {
        const short sent = queue->count = counts[i], back = counts[i + 1];
        POKE(*returned, back);
        fill_ints(hits, ROOM, 0);
        poke_ints(TWIN(s.mirror, hits), ROOM, ROOM);
        launch(&s, graph);
        ASSERT_OK(dc_wait(s.mirror));
        peek(copy, TWIN(s.mirror, hits), ROOM * sizeof(int));
        assert_counted(copy, sent, 0, ROOM);
        ck_assert_int_eq(queue->count, back);
        for (int at = 0; at < ROOM; at++)
            if (hits[at] != (at < back ? copy[at] : at))
                ck_abort_msg("element %d is wrong for counts of %d and %d", at, sent, back);
        if (i == 2)
            graph = capture_giving(&s, DC_OK, NULL);
    }
    ASSERT_OK(dc_fetch(s.mirror, DC_PART(queue->hits)));
    ASSERT_OK(dc_send(s.mirror, DC_PART(queue->hits)));
}

TEST_EACH(a_count_outside_its_reserve_holds_the_launch_back, calls)
{
    Reserved *queue = ONE(Reserved, 1, 8, source_ints(8, 0), NULL);
    step s = STEP(Reserved, queue);
    short *returned = store_in(&s, &TWIN(s.mirror, queue)->count, sizeof(short));
    s.copies[0] = s.copies[1];
    cudaGraphExec_t graph = run_once_and_capture(&s);
    const short wrong[] = {9, -1};
    for (size_t i = 0; i < LENGTH(wrong); i++) {
        POKE(*returned, wrong[i]);
        launch(&s, graph);
        ASSERT_FAILS(dc_wait(s.mirror), DC_ERR_SHAPE, "Reserved");
        ck_assert_int_eq(queue->count, 1);
    }
    POKE(*returned, 1);
    queue->count = 9;
    queue->hits[0] = 77;
    launch(&s, graph);
    ASSERT_FAILS(dc_wait(s.mirror), DC_ERR_SHAPE, "Reserved");
    ck_assert_int_eq(PEEK(*TWIN(s.mirror, queue->hits)), 0);
}

TEST_EACH(capturing_a_reserve_whose_count_is_a_formula_is_refused, calls)
{
    ReservedByFormula *queue = ONE(ReservedByFormula, 1, 8, source_ints(8, 0));
    step s = STEP(ReservedByFormula, queue);
    capture_giving(&s, DC_ERR_ARGUMENT, "DC_RESERVE");
}

TEST(calls_that_wait_are_refused_in_a_capture)
{
    Pair *pair = new_pair(N);
    step s = step_for(DC_ROOT(Pair, pair, 1), false, 0);
    cudaGraph_t graph;
    ASSERT_CUDA(cudaStreamBeginCapture(s.stream, cudaStreamCaptureModeGlobal));
    const dc_status statuses[] = {dc_update_device(s.mirror), dc_to_host(s.mirror),
                                  dc_fetch(s.mirror, DC_PART(pair->step)), dc_wait(s.mirror)};
    ASSERT_CUDA(cudaStreamEndCapture(s.stream, &graph));
    ASSERT_CUDA(cudaGraphDestroy(graph));
    for (size_t i = 0; i < LENGTH(statuses); i++)
        ck_assert_int_eq(statuses[i], DC_ERR_ARGUMENT);
}

TEST_EACH(tags_travel_as_data_both_ways, calls)
{
    const uintptr_t now = (uintptr_t)source_ints(N, 0), next = (uintptr_t)source_ints(N, 0);
    Coloured *c = ONE(Coloured, N, now | 1, next);
    step s = STEP(Coloured, c);
    Coloured *device = dc_device_ptr(s.mirror);
    const uintptr_t twin = (uintptr_t)dc_device_address(s.mirror, (void *)next);
    uintptr_t *stored = store_in(&s, &device->next, sizeof *stored);
    cudaGraphExec_t graph = run_once_and_capture(&s);
    for (uintptr_t tag = 0; tag < 4; tag++) {
        const uintptr_t from_host = tag << 62 | tag, from_kernel = (3 - tag) << 48 | (3 - tag);
        c->now = now | from_host;
        POKE(*stored, twin | from_kernel);
        if (tag == 2)
            ASSERT_OK(queue_step(&s));
        else
            launch(&s, graph);
        ASSERT_OK(dc_wait(s.mirror));
        ck_assert_uint_eq(PEEK(device->now),
                          (uintptr_t)dc_device_address(s.mirror, (void *)now) | from_host);
        ck_assert_uint_eq(c->now, now | from_host);
        ck_assert_uint_eq(c->next, next | from_kernel);
    }
}

TEST_EACH(tag_that_a_count_reads_holds_a_launch_back, calls)
{
    Measured *m = ONE(Measured, (uintptr_t)source_ints(N, 0) | (uintptr_t)N << 48, 0);
    const uintptr_t before = m->values;
    step s = STEP(Measured, m);
    Measured *device = dc_device_ptr(s.mirror);
    uintptr_t *stored = store_in(&s, &device->values, sizeof *stored);
    cudaGraphExec_t graph = run_once_and_capture(&s);
    launch(&s, graph);
    ASSERT_OK(dc_wait(s.mirror));
    POKE(*stored, PEEK(*stored) + ((uintptr_t)1 << 48));
    launch(&s, graph);
    ASSERT_FAILS(dc_wait(s.mirror), DC_ERR_SHAPE, "Measured.values");
    ck_assert_uint_eq(m->values, before);
}
