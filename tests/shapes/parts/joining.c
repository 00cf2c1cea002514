/* Extents that several pointers share, and structs that join a mirror or leave it in a send. */
#include "scenes.h"

#include <string.h>

RESHAPING_TEST(a_shared_extent_stays_until_its_last_pointer_goes)
{
    int *shared = source_ints(8, 0);
    Duo *duo = ONE(Duo, {8, shared}, {0, NULL});
    dc_mirror *mirror = PARTED(Duo, duo);
    duo->right = (Vector){3, shared + 2};
    SEND(mirror, DC_PART(duo->right));
    ck_assert_ptr_eq(ON_DEVICE(mirror, duo->right.values), ON_DEVICE(mirror, duo->left.values) + 2);

    poke_ints(TWIN(mirror, shared), 8, 50);
    duo->left = *new_vector(500, 0);
    SEND(mirror, DC_PART(duo->left));
    ASSERT_DEVICE_INTS(ON_DEVICE(mirror, duo->right.values), 3, 52);
    ASSERT_OK(dc_to_host(mirror));
    ck_assert(shared[1] == 1 && shared[2] == 52 && shared[4] == 54 && shared[5] == 5);

    duo->right = (Vector){0, NULL};
    SEND(mirror, DC_PART(duo->right.values));
    ck_assert_ptr_null(dc_device_address(mirror, shared + 2));
}

RESHAPING_TEST(a_new_extent_overlaps_one_that_stays)
{
    int *ints = source_ints(12, 0);
    Duo *duo = ONE(Duo, {6, ints}, {0, NULL});
    dc_mirror *mirror = PARTED(Duo, duo);
    poke_ints(TWIN(mirror, ints), 6, 50);
    duo->right = (Vector){8, ints + 4};
    SEND(mirror, DC_PART(duo->right));
    Duo copy = ON_DEVICE(mirror, *duo);
    ck_assert_ptr_eq(copy.right.values, copy.left.values + 4);
    ASSERT_DEVICE_INTS(copy.left.values, 4, 50);
    ASSERT_DEVICE_INTS(copy.right.values, 8, 4);
}

RESHAPING_TEST(one_of_several_rows_that_touch_is_replaced)
{
    int *ints = source_ints(12, 0);
    Matrix *matrix = ONE(Matrix, 3, 4, LIST(int *, ints, ints + 4, ints + 8));
    dc_mirror *mirror = PARTED(Matrix, matrix);
    poke_ints(TWIN(mirror, ints), 12, 50);
    matrix->cells[1] = source_ints(4, 90);
    SEND(mirror, DC_PART(matrix->cells[1]));
    ASSERT_OK(dc_to_host(mirror));
    ASSERT_INTS(ints, 4, 50);
    ASSERT_INTS(ints + 4, 4, 4);
    ASSERT_INTS(ints + 8, 4, 58);
    ASSERT_INTS(matrix->cells[1], 4, 90);
}

/* The text gives the second word another direction than the first, so the layout parts them. It
 * also hides where that word ends, so the first send measures it anew. */
PART_TEST(strings_that_touch_but_lie_apart_keep_their_places)
{
    char *bytes = LIST(char, 'a', 'b', 0, 'c', 'd', 0, 'e', 'f');
    Glossary *glossary = ONE(Glossary, LIST(char *, bytes, bytes + 3), 5, bytes + 3);
    dc_mirror *mirror = PARTED(Glossary, glossary);
    const char *first = TWIN(mirror, bytes), *second = TWIN(mirror, bytes + 3);
    const uint64_t layouts = dc_get_stats(mirror).layouts;
    /* Then the word is cut short, and made whole again. */
    const char letters[] = {'x', 0, 'y'};
    for (size_t i = 0; i < LENGTH(letters); i++) {
        bytes[4] = letters[i];
        SEND(mirror, DC_PART(*glossary));
        ck_assert_uint_eq(dc_get_stats(mirror).layouts, layouts);
        ck_assert_ptr_eq(ON_DEVICE(mirror, glossary->words[0]), first);
        ck_assert_ptr_eq(ON_DEVICE(mirror, glossary->words[1]), second);
        ck_assert_int_eq(PEEK(second[1]), letters[i]);
    }
}

RESHAPING_TEST(a_list_gains_and_loses_nodes)
{
    List *list = new_list(3);
    dc_mirror *mirror = PARTED(List, list);
    Node *head = list->head, *second = head->next, *last = second->next;
    SET_ON_DEVICE(mirror, head->value, 70);
    for (int i = 3; i < 200; i++, last = last->next) {
        last->next = ONE(Node, i, NULL);
        SEND(mirror, DC_PART(last->next));
    }
    head->next = second->next;
    SEND(mirror, DC_PART(head->next));
    ck_assert_ptr_null(dc_device_address(mirror, second));
    Node copy = ON_DEVICE(mirror, *head);
    ck_assert_int_eq(copy.value, 70);
    for (int i = 2; i < 200; i++) {
        copy = PEEK(*copy.next);
        ck_assert_int_eq(copy.value, i);
    }
    ck_assert_ptr_null(copy.next);
}

RESHAPING_TEST(a_cycle_that_is_cut_off_leaves_the_mirror)
{
    Tree *a = ONE(Tree, 1, NULL, NULL), *b = ONE(Tree, 2, a, NULL), *kept = ONE(Tree, 3, 0, 0);
    a->left = b;
    a->right = a;
    b->right = kept;
    Tree *root = ONE(Tree, 0, a, kept);
    dc_mirror *mirror = PARTED(Tree, root);
    b->value = 20;
    SEND(mirror, DC_PART(a->right));
    ck_assert_int_eq(ON_DEVICE(mirror, b->value), 20);
    SET_ON_DEVICE(mirror, kept->value, 30);
    root->left = NULL;
    SEND(mirror, DC_PART(root->left));
    ck_assert_ptr_null(dc_device_address(mirror, a));
    ck_assert_ptr_null(dc_device_address(mirror, b));
    ck_assert_int_eq(PEEK(ON_DEVICE(mirror, root->right)->value), 30);
    ck_assert_uint_eq(dc_get_stats(mirror).payload_bytes, 2 * sizeof(Tree));
}

RESHAPING_TEST(a_root_stays_when_the_pointer_to_it_goes)
{
    Node *root = ONE(Node, 1, NULL), *other = root->next = ONE(Node, 2, root);
    dc_mirror *mirror = PARTED(Node, root);
    other->next = NULL;
    SEND(mirror, DC_PART(other->next));
    ck_assert_ptr_eq(TWIN(mirror, root), dc_device_ptr(mirror));
    ck_assert_ptr_null(PEEK(ON_DEVICE(mirror, root->next)->next));
}

RESHAPING_TEST(an_array_of_structs_moves_and_keeps_their_extents)
{
    Net *net = new_net(3, 2);
    dc_mirror *mirror = PARTED(Net, net);
    Layer *old = net->layers;
    net->layers = LIST(Layer, old[0], old[1], old[2], {2, source_ints(2, 6)});
    net->depth = 4;
    memset(old, 0xDD, 3 * sizeof *old);
    SEND(mirror, DC_PART(net->layers));
    for (int i = 0; i < 4; i++)
        ASSERT_DEVICE_INTS(ON_DEVICE(mirror, net->layers[i].weights), 2, 2 * i);
    net->depth = 1;
    SEND(mirror, DC_PART(net->layers));
    ck_assert_ptr_null(dc_device_address(mirror, net->layers[1].weights));
}

RESHAPING_TEST(elements_within_a_capacity_join_as_they_are_counted)
{
    Stack *stack = new_stack(1, 4);
    dc_mirror *mirror = PARTED(Stack, stack);
    stack->items[stack->count++] = source_ints(1, 42);
    SEND(mirror, DC_PART(stack->items));
    ck_assert_int_eq(ON_DEVICE(mirror, stack->count), 2);
    ck_assert_int_eq(PEEK(*ON_DEVICE(mirror, stack->items[1])), 42);
    stack->count--;
    SEND(mirror, DC_PART(stack->items));
    ck_assert_ptr_null(dc_device_address(mirror, stack->items[1]));
}

RESHAPING_TEST(new_outputs_and_new_scratch_are_zeros)
{
    Job *job = new_job(4);
    dc_mirror *mirror = PARTED(Job, job);
    for (int n = 300; n > 1; n /= 3) {
        Job old = ON_DEVICE(mirror, *job);
        poke_ints(old.output, (size_t)old.n, 1);
        poke_ints(old.work, (size_t)old.n, 1);
        *job = *new_job(n);
        SEND(mirror, DC_PART(*job));
        Job copy = ON_DEVICE(mirror, *job);
        ASSERT_DEVICE_INTS(copy.input, (size_t)n, 100);
        ASSERT_DEVICE_ZEROS(copy.output, (size_t)n);
        ASSERT_DEVICE_ZEROS(copy.work, (size_t)n);
    }
}

RESHAPING_TEST(new_structs_get_every_level_of_scratch)
{
    Workshop *shop = ONE(Workshop, 0, NULL, {0});
    dc_mirror *mirror = PARTED(Workshop, shop);
    *shop = (Workshop){2, LIST(Bench, {.n = 3}, {.n = 50}), {0}};
    SEND(mirror, DC_PART(shop->benches));
    for (int i = 0; i < 2; i++) {
        Bench copy = ON_DEVICE(mirror, shop->benches[i]);
        int *buffers[] = {copy.work, copy.spare, PEEK(copy.planes[0]), PEEK(copy.planes[1])};
        for (size_t j = 0; j < LENGTH(buffers); j++) {
            ASSERT_DEVICE_ZEROS(buffers[j], (size_t)copy.n);
            poke_ints(buffers[j], (size_t)copy.n, 1);
        }
    }
    FETCH(mirror, DC_PART(*shop));
    ck_assert_ptr_null(shop->benches[1].work);
}

RESHAPING_TEST(directions_follow_a_swap_that_is_sent)
{
    Job *job = new_job(4);
    dc_mirror *mirror = PARTED(Job, job);
    SWAP(job->input, job->output);
    SEND(mirror, ALL_OF(DC_PART(job->input), DC_PART(job->output)));
    ASSERT_DEVICE_INTS(ON_DEVICE(mirror, job->input), 4, 300);
    poke_ints(TWIN(mirror, job->input), 4, 10);
    poke_ints(TWIN(mirror, job->output), 4, 20);
    ASSERT_OK(dc_to_host(mirror));
    ASSERT_INTS(job->input, 4, 300);
    ASSERT_INTS(job->output, 4, 20);
}

RESHAPING_TEST(what_joins_below_an_input_is_an_input)
{
    Plan *plan = ONE(Plan, new_vector(2, 0), NULL, NULL);
    dc_mirror *mirror = PARTED(Plan, plan);
    *plan->setup = *new_vector(30, 5);
    SEND(mirror, DC_PART(plan->setup->values));
    ASSERT_DEVICE_INTS(ON_DEVICE(mirror, plan->setup->values), 30, 5);
    poke_ints(TWIN(mirror, plan->setup->values), 30, 90);
    FETCH(mirror, DC_SLICE(plan->setup->values, 30));
    ASSERT_OK(dc_to_host(mirror));
    ASSERT_INTS(plan->setup->values, 30, 5);
}

RESHAPING_TEST(a_reference_follows_an_extent_that_grows)
{
    Model *model = new_model();
    model->inbox = source_ints(3000, 0);
    model->cursor = model->inbox + 3;
    dc_mirror *mirror = running_mirror(PART_MODE, model);
    for (model->events = 10; model->events < 3000; model->events += model->events / 2) {
        SEND(mirror, DC_PART(model->inbox));
        ck_assert_ptr_eq(ON_DEVICE(mirror, model->cursor), ON_DEVICE(mirror, model->inbox) + 3);
    }
}
