/* dc_send moves a part and nothing else, and follows the host's pointers and counts. */
#include "scenes.h"

#include <string.h>
#include <sys/mman.h>

PART_TEST(a_pointer_takes_its_extent_and_its_count)
{
    Model *model = new_model();
    dc_mirror *mirror = running_mirror(PART_MODE, model);
    SET_ON_DEVICE(mirror, model->events, 1);
    SET_ON_DEVICE(mirror, model->inbox, NULL);
    SET_ON_DEVICE(mirror, model->cells, 5);
    fill_ints(model->inbox, 4, 30);
    SEND(mirror, DC_PART(model->inbox));
    ck_assert_int_eq(ON_DEVICE(mirror, model->events), 4);
    ck_assert_int_eq(ON_DEVICE(mirror, model->cells), 5);
    ASSERT_DEVICE_INTS(ON_DEVICE(mirror, model->inbox), 4, 30);
    assert_results_stand(mirror, model);
}

PART_TEST(pointers_that_are_not_followed)
{
    Model *model = new_model();
    model->cursor = model->state + 2;
    dc_mirror *mirror = running_mirror(PART_MODE, model);
    SET_ON_DEVICE(mirror, model->cursor, NULL);
    SET_ON_DEVICE(mirror, model->foreign, NULL);
    SEND(mirror, ALL_OF(DC_PART(model->cursor), DC_PART(model->handle), DC_PART(model->foreign)));
    ck_assert_ptr_eq(ON_DEVICE(mirror, model->cursor), TWIN(mirror, model->state) + 2);
    assert_results_stand(mirror, model);
}

PART_TEST(an_element_takes_what_it_reaches_and_no_neighbour)
{
    Net *net = new_net(5, 3);
    dc_mirror *mirror = PARTED(Net, net);
    for (int i = 0; i < 5; i++)
        fill_ints(net->layers[i].weights, 3, 100 + 3 * i);
    SEND(mirror, DC_PART(net->layers[1]));
    SEND(mirror, DC_STRIDED(net->layers, 1, 2, 4));
    for (int i = 0; i < 5; i++)
        ASSERT_DEVICE_INTS(ON_DEVICE(mirror, net->layers[i].weights), 3,
                           (i == 2 || i == 3 ? 0 : 100) + 3 * i);
}

PART_TEST(memory_outside_the_part_is_not_read)
{
    Duo *duo = ONE(Duo, {4, ints_on_page(4, 0)}, {4, source_ints(4, 10)});
    dc_mirror *mirror = PARTED(Duo, duo);
    protect_page(duo->left.values, PROT_NONE);
    fill_ints(duo->right.values, 4, 20);
    SEND(mirror, DC_PART(duo->right));
    FETCH(mirror, DC_PART(duo->right));
    protect_page(duo->left.values, PROT_READ | PROT_WRITE);
    ASSERT_DEVICE_INTS(ON_DEVICE(mirror, duo->right.values), 4, 20);
}

PART_TEST(outputs_and_scratch_are_not_sent)
{
    Job *job = new_job(4);
    dc_mirror *mirror = PARTED(Job, job);
    Job copy = ON_DEVICE(mirror, *job);
    poke_ints(copy.input, 4, 10);
    poke_ints(copy.state, 4, 20);
    poke_ints(copy.output, 4, 30);
    poke_ints(copy.work, 4, 40);
    SEND(mirror, ALL_OF(DC_PART(job->output), DC_SLICE(job->output, 2), DC_PART(job->work)));
    ASSERT_DEVICE_INTS(copy.state, 4, 20);
    SEND(mirror, DC_PART(*job));
    ASSERT_DEVICE_INTS(ON_DEVICE(mirror, job->input), 4, 100);
    ASSERT_DEVICE_INTS(ON_DEVICE(mirror, job->state), 4, 200);
    ASSERT_DEVICE_INTS(ON_DEVICE(mirror, job->output), 4, 30);
    ASSERT_DEVICE_INTS(ON_DEVICE(mirror, job->work), 4, 40);
}

RESHAPING_TEST(an_extent_is_replaced_resized_and_cleared)
{
    Model *model = new_model();
    dc_mirror *mirror = running_mirror(PART_MODE, model);
    static const int sizes[] = {4, 9, 5000, 1, 0, 300, 70000, 2};
    for (size_t i = 0; i < LENGTH(sizes); i++) {
        int *old = model->inbox;
        model->events = sizes[i];
        model->inbox = sizes[i] ? source_ints((size_t)sizes[i], 10 * (int)i) : NULL;
        SEND(mirror, DC_PART(model->inbox));
        ck_assert_int_eq(ON_DEVICE(mirror, model->events), sizes[i]);
        ck_assert_ptr_eq(ON_DEVICE(mirror, model->inbox), TWIN(mirror, model->inbox));
        ck_assert_ptr_eq(dc_host_address(mirror, TWIN(mirror, model->inbox)), model->inbox);
        if (sizes[i])
            ASSERT_DEVICE_INTS(TWIN(mirror, model->inbox), (size_t)sizes[i], 10 * (int)i);
        ck_assert_ptr_null(dc_device_address(mirror, old));
        assert_results_stand(mirror, model);
        ck_assert_uint_eq(dc_get_stats(mirror).payload_bytes,
                          sizeof *model + (6 + (size_t)sizes[i]) * sizeof(int) + sizeof "one");
    }
    poke_ints(TWIN(mirror, model->inbox), 2, 60);
    ASSERT_OK(dc_to_host(mirror));
    ASSERT_INTS(model->inbox, 2, 60);
    ASSERT_INTS(model->state, 6, 700);
}

RESHAPING_TEST(an_extent_grows_shrinks_and_slides_in_its_allocation)
{
    static const struct {
        int first, n;
    } steps[] = {{10, 30}, {10, 5}, {12, 20}, {0, 13}, {0, 64}, {63, 1}, {10, 10}};
    int *ints = source_ints(64, 0);
    Model *model = new_model();
    model->inbox = ints + 10;
    dc_mirror *mirror = running_mirror(PART_MODE, model);
    for (int i = 0; i < (int)LENGTH(steps); i++) {
        fill_ints(ints, 64, 1000 * i);
        model->inbox = ints + steps[i].first;
        model->events = steps[i].n;
        SEND(mirror, DC_PART(model->inbox));
        int *device = ON_DEVICE(mirror, model->inbox);
        ck_assert_ptr_eq(device, TWIN(mirror, model->inbox));
        ASSERT_DEVICE_INTS(device, (size_t)steps[i].n, 1000 * i + steps[i].first);
        poke_ints(device, (size_t)steps[i].n, -500);
        FETCH(mirror, DC_PART(model->inbox));
        for (int j = 0, at = -steps[i].first; j < 64; j++, at++)
            ck_assert_int_eq(ints[j], at >= 0 && at < steps[i].n ? at - 500 : 1000 * i + j);
        assert_results_stand(mirror, model);
    }
}

RESHAPING_TEST(memory_that_has_left_the_mirror_may_be_freed)
{
    Net *net = new_net(2, 3);
    int *old = net->layers[1].weights = ints_on_page(3, 0);
    dc_mirror *mirror = PARTED(Net, net);
    protect_page(old, PROT_NONE);
    net->layers[1].weights = source_ints(3, 3);
    SEND(mirror, DC_PART(net->layers[1].weights));
    FETCH(mirror, DC_PART(*net));
    ASSERT_OK(dc_to_host(mirror));
    UPDATE(mirror);
    protect_page(old, PROT_READ | PROT_WRITE);
    assert_net(net, 2, 3);
    ASSERT_REFUSES(send_part, mirror, DC_SLICE(old, 1), DC_ERR_ARGUMENT, "old");
}

RESHAPING_TEST(a_table_of_rows_is_replaced_whole_or_row_by_row)
{
    Matrix *matrix = new_matrix(3, 4);
    dc_mirror *mirror = PARTED(Matrix, matrix);
    int *old_row = matrix->cells[2];
    *matrix = *new_matrix(20, 50);
    SEND(mirror, DC_PART(matrix->cells));
    assert_device_matrix(dc_device_ptr(mirror), 20, 50);
    ck_assert_ptr_null(dc_device_address(mirror, old_row));

    poke_ints(TWIN(mirror, matrix->cells[6]), 50, -50);
    matrix->cells[7] = source_ints(50, 9000);
    SEND(mirror, DC_PART(matrix->cells[7]));
    ASSERT_DEVICE_INTS(ON_DEVICE(mirror, matrix->cells[7]), 50, 9000);
    ASSERT_DEVICE_INTS(ON_DEVICE(mirror, matrix->cells[6]), 50, -50);
}

RESHAPING_TEST(a_row_is_as_wide_as_its_index_says)
{
    Jagged *jagged = ONE(Jagged, 3, LIST(int, 1, 2, 3),
                         LIST(int *, source_ints(1, 0), source_ints(2, 10), source_ints(3, 20)));
    dc_mirror *mirror = PARTED(Jagged, jagged);
    jagged->widths[2] = 40;
    jagged->rows[2] = source_ints(40, 50);
    SEND(mirror, ALL_OF(DC_PART(jagged->rows[2]), DC_PART(jagged->widths[2])));
    ASSERT_DEVICE_INTS(ON_DEVICE(mirror, jagged->rows[2]), 40, 50);
    poke_ints(TWIN(mirror, jagged->rows[2]), 40, 500);
    FETCH(mirror, DC_PART(jagged->rows[2]));
    ASSERT_INTS(jagged->rows[2], 40, 500);
}

RESHAPING_TEST(counts_from_above_and_from_the_context)
{
    Orchard *orchard = ONE(Orchard, 3, 2, LIST(Bough, {source_ints(3, 0)}, {source_ints(3, 10)}));
    dc_mirror *mirror = PARTED(Orchard, orchard);
    orchard->boughs[1].fruit = source_ints(3, 20);
    SEND(mirror, DC_PART(orchard->boughs[1].fruit));
    ASSERT_DEVICE_INTS(ON_DEVICE(mirror, orchard->boughs[1].fruit), 3, 20);
    poke_ints(TWIN(mirror, orchard->boughs[0].fruit), 3, 30);
    FETCH(mirror, DC_EVERY(Bough, fruit));
    ASSERT_INTS(orchard->boughs[0].fruit, 3, 30);

    int *count = LIST(int, 2);
    Borrowed *borrowed = ONE(Borrowed, source_ints(2, 0));
    dc_options options = part_options(PART_MODE);
    options.context = count;
    mirror = mirror_of(DC_ROOT(Borrowed, borrowed, 1), &options);
    *count = 50;
    borrowed->values = source_ints(50, 5);
    SEND(mirror, DC_PART(borrowed->values));
    ASSERT_DEVICE_INTS(ON_DEVICE(mirror, borrowed->values), 50, 5);
}

RESHAPING_TEST(factors_of_a_count_travel_when_they_are_named)
{
    Sheet *sheet = ONE(Sheet, 2, 3, source_ints(6, 0));
    dc_mirror *mirror = PARTED(Sheet, sheet);
    *sheet = (Sheet){10, 20, source_ints(200, 5)};
    SEND(mirror, ALL_OF(DC_PART(sheet->cells), DC_PART(sheet->rows), DC_PART(sheet->cols)));
    Sheet copy = ON_DEVICE(mirror, *sheet);
    ck_assert(copy.rows == 10 && copy.cols == 20);
    ASSERT_DEVICE_INTS(copy.cells, 200, 5);
}

RESHAPING_TEST(strings_terminators_and_flexible_arrays_change_their_length)
{
    Packet *packet = source_alloc(sizeof(Packet) + 100 * sizeof(int), __alignof__(Packet));
    fill_ints(packet->values, 100, 0);
    packet->n = 2;
    Post *post = ONE(Post, packet, LIST(int, 1, -1, 3, 4, -1), LIST(char *, source_string("a"), 0));
    dc_mirror *mirror = PARTED(Post, post);
    packet->n = 100;
    SEND(mirror, DC_PART(post->packet));
    post->ended[1] = 2;
    SEND(mirror, DC_PART(post->ended));
    post->words = LIST(char *, post->words[0], source_string("longer"), NULL);
    SEND(mirror, DC_PART(post->words));

    dc_graph *graph;
    ASSERT_OK(dc_from_device(DC_ROOT(Post, dc_device_ptr(mirror), 1), NULL, &graph));
    const Post *copy = keep_graph(graph);
    ck_assert_int_eq(copy->packet->n, 100);
    ASSERT_INTS(copy->packet->values, 100, 0);
    ASSERT_INTS(copy->ended, 4, 1);
    ck_assert_str_eq(copy->words[0], "a");
    ck_assert_str_eq(copy->words[1], "longer");

    SET_ON_DEVICE(mirror, packet->values[99], -7);
    SET_ON_DEVICE(mirror, post->words[1][5], 'R');
    FETCH(mirror, ALL_OF(DC_PART(post->packet), DC_PART(post->words[1])));
    ck_assert_int_eq(packet->values[99], -7);
    ck_assert_str_eq(post->words[1], "longeR");
}

RESHAPING_TEST(a_section_moves_along_its_array)
{
    Excerpt *excerpt = ONE(Excerpt, 10, 5, source_ints(1000, 0), {0});
    dc_mirror *mirror = PARTED(Excerpt, excerpt);
    for (int low = 12; low < 900; low *= 4) {
        excerpt->low = low;
        excerpt->n = low / 4;
        SEND(mirror, DC_PART(excerpt->values));
        Excerpt copy = ON_DEVICE(mirror, *excerpt);
        ck_assert(copy.low == low && copy.n == low / 4);
        ASSERT_DEVICE_INTS(copy.values + low, (size_t)copy.n, low);
    }
}

RESHAPING_TEST(a_union_switches_its_member)
{
    Value *value = ONE(Value, VALUE_TEXT, {.text = source_string("text")});
    char *text = value->as.text;
    dc_mirror *mirror = PARTED(Value, value);
    *value = (Value){VALUE_VECTOR, {.vector = *new_vector(300, 0)}};
    int *values = value->as.vector.values;
    SEND(mirror, DC_PART(*value));
    ASSERT_DEVICE_INTS(ON_DEVICE(mirror, value->as.vector.values), 300, 0);
    ck_assert_ptr_null(dc_device_address(mirror, text));

    *value = (Value){VALUE_NUMBER, {.number = (long)values}};
    SEND(mirror, ALL_OF(DC_PART(value->kind), DC_PART(value->as)));
    ck_assert_int_eq(ON_DEVICE(mirror, value->as.number), (long)values);
    ck_assert_ptr_null(dc_device_address(mirror, values));

    *value = (Value){VALUE_TEXT, {.text = text}};
    SEND(mirror, DC_PART(*value));
    ck_assert_int_eq(PEEK(ON_DEVICE(mirror, value->as.text)[1]), 'e');
}

RESHAPING_TEST(an_address_is_used_again_for_another_type)
{
    Vector *vector = new_vector(3, 0);
    int *values = vector->values;
    Boxed *boxed = ONE(Boxed, 1, vector);
    dc_mirror *mirror = PARTED(Boxed, boxed);
    Label *label = memcpy(vector, &(Label){source_string("label")}, sizeof(Label));
    boxed->kind = 2;
    SEND(mirror, DC_PART(*boxed));
    ck_assert_ptr_null(dc_device_address(mirror, values));
    POKE(*ON_DEVICE(mirror, label->text), 'L');
    ASSERT_OK(dc_to_host(mirror));
    ck_assert_str_eq(label->text, "Label");
}

RESHAPING_TEST(an_inbox_grows_while_the_state_stays_on_the_device)
{
    enum { CELLS = 1000, STEPS = 20 };
    Mailbox *box = ONE(Mailbox, 0, 2, NEW(int, 2), NEW(int, 2));
    Tissue *tissue = ONE(Tissue, CELLS, source_ints(CELLS, 0), box);
    dc_mirror *mirror = PARTED(Tissue, tissue);
    for (int step = 1; step <= STEPS; step++) {
        if (step > box->room)
            *box = (Mailbox){0, 2 * step, NEW(int, 2 * step), NEW(int, 2 * step)};
        box->used = step;
        fill_ints(box->target, (size_t)step, 0);
        fill_ints(box->charge, (size_t)step, 1);
        SEND(mirror, step % 2 ? DC_PART(*box) : DC_PART(tissue->mailbox));

        Tissue copy = PEEK(*(Tissue *)dc_device_ptr(mirror));
        Mailbox events = PEEK(*copy.mailbox);
        for (int i = 0; i < events.used; i++) {
            int *cell = copy.voltage + PEEK(events.target[i]);
            POKE(*cell, PEEK(*cell) + PEEK(events.charge[i]));
        }
    }
    FETCH(mirror, DC_PART(tissue->voltage));
    for (int i = 0; i < STEPS; i++)
        ck_assert_int_eq(tissue->voltage[i], i + (STEPS - i) * (i + 1));
    ASSERT_INTS(tissue->voltage + STEPS, CELLS - STEPS, STEPS);
}

/* The tag says nothing of the pointer that the walk meets next. */
PART_TEST(a_tag_that_selects_no_pointer_may_change_beside_one)
{
    Reading *reading = ONE(Reading, .kind = 2, .as.number = 5, .n = 4, .values = source_ints(4, 0));
    dc_mirror *mirror = PARTED(Reading, reading);
    reading->kind = 3;
    reading->as.number = 6;
    fill_ints(reading->values, 4, 10);
    SEND(mirror, ALL_OF(DC_PART(reading->kind), DC_PART(reading->as), DC_PART(reading->values)));
    ck_assert_int_eq(ON_DEVICE(mirror, reading->kind), 3);
    ck_assert_int_eq(ON_DEVICE(mirror, reading->as.number), 6);
    ASSERT_DEVICE_INTS(ON_DEVICE(mirror, reading->values), 4, 10);
}
