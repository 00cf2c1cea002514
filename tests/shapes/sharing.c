/* Sharing, cycles, interior pointers and overlap are kept. */
#include "routes.h"
#include "sharing.dc.h"

#include <stddef.h>
#include <stdlib.h>

#define CONTAINER(T, member, pointer) ((T *)((char *)(pointer)-offsetof(T, member)))

IDIOM(list)
{
    assert_list(COPY(List, new_list(40)), 40);
}

IDIOM(node_that_points_at_itself)
{
    Node *node = ONE(Node, 3, NULL);
    node->next = node;
    Node *copy = COPY(Node, node);
    ck_assert_ptr_eq(copy->next, copy);
}

IDIOM(doubly_linked_cycle)
{
    Twin *nodes[5];
    for (int i = 0; i < 5; i++)
        nodes[i] = ONE(Twin, .value = i);
    for (int i = 0; i < 5; i++) {
        nodes[i]->next = nodes[(i + 1) % 5];
        nodes[i]->previous = nodes[(i + 4) % 5];
    }
    Twin *copy = COPY(Twin, nodes[0]), *node = copy;
    for (int i = 0; i < 5; i++, node = node->next) {
        ck_assert_int_eq(node->value, i);
        ck_assert_ptr_eq(node->next->previous, node);
    }
    ck_assert_ptr_eq(node, copy);
}

/* There are 2^64 ways to the bottom. */
IDIOM(shared_nodes_are_walked_once)
{
    Tree *top = NULL;
    for (int i = 0; i < 64; i++)
        top = ONE(Tree, i, top, top);
    Tree *node = COPY(Tree, top);
    for (int i = 64; i-- > 0; node = node->left) {
        ck_assert_int_eq(node->value, i);
        ck_assert_ptr_eq(node->left, node->right);
    }
    ck_assert_ptr_null(node);
}

IDIOM(rows_cut_from_a_block_that_no_member_owns)
{
    int *block = source_ints(12, 0);
    Matrix *copy = COPY(Matrix, ONE(Matrix, 3, 4, LIST(int *, block, block + 4, block + 8)));
    assert_matrix(copy, 3, 4);
    ASSERT_INTS(copy->cells[0], 12, 0);
}

IDIOM(touching_rows_in_any_order_stay_adjacent)
{
    int *block = source_ints(900, 0);
    Matrix *copy = COPY(Matrix, ONE(Matrix, 3, 300, LIST(int *, block + 600, block, block + 300)));
    ck_assert_ptr_eq(copy->cells[0], copy->cells[1] + 600);
    ck_assert_ptr_eq(copy->cells[2], copy->cells[1] + 300);
    ASSERT_INTS(copy->cells[1], 900, 0);
}

IDIOM(rows_with_gaps_between_them)
{
    int *block = source_ints(13, 0);
    Matrix *copy = COPY(Matrix, ONE(Matrix, 3, 3, LIST(int *, block, block + 5, block + 10)));
    for (int i = 0; i < 3; i++)
        ASSERT_INTS(copy->cells[i], 3, 5 * i);
}

IDIOM(table_and_rows_in_one_allocation)
{
    int **table = source_alloc(2 * sizeof(int *) + 2 * sizeof(int), _Alignof(int *));
    table[0] = (int *)(table + 2);
    table[1] = table[0] + 1;
    table[1][0] = 1;
    Matrix *copy = COPY(Matrix, ONE(Matrix, 2, 1, table));
    assert_matrix(copy, 2, 1);
    ck_assert_ptr_eq(copy->cells[0], copy->cells + 2);
}

IDIOM(one_row_in_every_place)
{
    int *row = source_ints(4, 9);
    Matrix *copy = COPY(Matrix, ONE(Matrix, 3, 4, LIST(int *, row, row, row)));
    ASSERT_INTS(copy->cells[0], 4, 9);
    ck_assert_ptr_eq(copy->cells[1], copy->cells[0]);
    ck_assert_ptr_eq(copy->cells[2], copy->cells[0]);
}

/* The first two have nothing in common, until the last bridges them. */
IDIOM(overlapping_extents_keep_their_distance)
{
    int *block = source_ints(20, 0);
    Vector *vectors = LIST(Vector, {5, block + 15}, {5, block}, {2, block + 1}, {13, block + 3});
    Vector *copy = copy_of(DC_ROOT(Vector, vectors, 4), NULL);
    ASSERT_INTS(copy[1].values, 20, 0);
    ck_assert_ptr_eq(copy[0].values, copy[1].values + 15);
    ck_assert_ptr_eq(copy[2].values, copy[1].values + 1);
    ck_assert_ptr_eq(copy[3].values, copy[1].values + 3);
}

static void copy_with_two_counts(int few, int many, int skip)
{
    Vector *vectors = NEW(Vector, 4);
    for (int i = 0; i < 4; i++)
        vectors[i] = *new_vector(2, 10 * i);
    TwoCounts *copy = COPY(TwoCounts, ONE(TwoCounts, few, many, vectors, vectors + skip));
    ck_assert_ptr_eq(copy->second, copy->first + skip);
    for (int i = 0; i < 4; i++)
        ASSERT_INTS(copy->first[i].values, 2, 10 * i);
}

IDIOM(one_object_with_two_counts)
{
    copy_with_two_counts(1, 4, 0);
    copy_with_two_counts(4, 1, 0);
    copy_with_two_counts(3, 2, 2);
}

IDIOM(one_object_as_several_types)
{
    Derived *object = ONE(Derived, *new_vector(3, 1), LIST(int, 9));
    ThreeViews *copy = COPY(ThreeViews, ONE(ThreeViews, &object->base, object, (void *)object));
    ck_assert_ptr_eq(copy->as_base, copy->as_derived);
    ck_assert_ptr_eq(copy->as_bytes, copy->as_derived);
    ASSERT_INTS(copy->as_base->values, 3, 1);
    ck_assert_int_eq(*copy->as_derived->extra, 9);
}

IDIOM(pointer_into_its_own_struct)
{
    SmallBuffer *buffer = ONE(SmallBuffer, 3, NULL, {5, 6, 7, 8});
    buffer->values = buffer->small;
    SmallBuffer *copy = COPY(SmallBuffer, buffer);
    ck_assert_ptr_eq(copy->values, copy->small);
    ASSERT_INTS(copy->values, 4, 5);
}

IDIOM(root_in_the_middle_of_a_block)
{
    Team *team = ONE(Team, 3, NEW(Player, 3), NULL);
    for (int i = 0; i < 3; i++)
        team->players[i] = (Player){i, team};
    team->captain = &team->players[2];
    Player *copy = COPY(Player, &team->players[1]);
    ck_assert_ptr_eq(copy->team->players, copy - 1);
    ck_assert_ptr_eq(copy->team->captain, copy + 1);
    ck_assert_ptr_eq(copy[-1].team, copy->team);
    ck_assert_int_eq(copy->team->captain->number, 2);
}

IDIOM(chained_hash_table)
{
    enum { SIZE = 7, KEYS = 20 };
    HashTable *table = ONE(HashTable, SIZE, NEW(Entry *, SIZE));
    for (int i = 0; i < KEYS; i++) {
        Entry **bucket = &table->buckets[i * i % SIZE];
        *bucket = ONE(Entry, LIST(char, 'a' + i, 0), i, *bucket);
    }
    HashTable *copy = COPY(HashTable, table);
    int found = 0;
    for (int i = 0; i < SIZE; i++)
        for (Entry *entry = copy->buckets[i]; entry; entry = entry->next, found++) {
            ck_assert_int_eq(entry->value * entry->value % SIZE, i);
            ck_assert_int_eq(entry->key[0], 'a' + entry->value);
        }
    ck_assert_int_eq(found, KEYS);
}

IDIOM(intrusive_list)
{
    Hook *head = NEW(Hook, 1);
    for (int i = 3; i-- > 0;)
        head->next = &ONE(Task, *new_vector(2, i), *head, source_string("after"))->hook;
    Hook *hook = COPY(Hook, head)->next;
    for (int i = 0; i < 3; i++, hook = hook->next) {
        ASSERT_INTS(CONTAINER(Task, hook, hook)->before.values, 2, i);
        ck_assert_str_eq(CONTAINER(Task, hook, hook)->after, "after");
    }
    ck_assert_ptr_null(hook);
}

static void copy_ring(int length)
{
    Queue *queue = ONE(Queue, .name = source_string("queue"));
    queue->head = (Ring){&queue->head, &queue->head};
    for (int i = 0; i < length; i++) {
        Ring *added = &ONE(Ticket, i, {&queue->head, queue->head.previous})->ring;
        added->previous->next = added;
        queue->head.previous = added;
    }
    Queue *copy = COPY(Queue, queue);
    Ring *link = copy->head.next;
    for (int i = 0; i < length; i++, link = link->next) {
        ck_assert_int_eq(CONTAINER(Ticket, ring, link)->number, i);
        ck_assert_ptr_eq(link->previous->next, link);
    }
    ck_assert_ptr_eq(link, &copy->head);
    ck_assert_ptr_eq(link->previous->next, link);
}

IDIOM(ring_with_its_head_inside_another_struct)
{
    copy_ring(4);
    copy_ring(1);
    copy_ring(0);
}

IDIOM(slot_that_one_way_follows_is_followed)
{
    Vector *vector = new_vector(3, 1);
    Readings *copy = COPY(Readings, ONE(Readings, (void *)vector, vector, vector, NULL));
    ASSERT_INTS(copy->plain->values, 3, 1);

    vector = new_vector(4, 1);
    vector->n = 3;
    copy = COPY(Readings, ONE(Readings, (void *)vector, vector, vector, (void *)vector));
    ASSERT_INTS(copy->shifted->values, 4, 1);
}

/* Walking the table once for each of its owners would take 10^9 steps. */
IDIOM_ON(long_table_with_many_owners, 1 << ROUTE_DEVICE | 1 << ROUTE_CLONE)
{
    enum { COUNT = 32000 };
    source_place_next(SOURCE_IN_HEAP);
    Matrix *owners = NEW(Matrix, COUNT);
    owners[0] = *new_matrix(COUNT, 1);
    for (int i = 1; i < COUNT; i++)
        owners[i] = owners[0];
    Matrix *copy = copy_of(DC_ROOT(Matrix, owners, COUNT), NULL);
    ck_assert_ptr_eq(copy[COUNT - 1].cells, copy[0].cells);
    assert_matrix(copy, COUNT, 1);
}

IDIOM(one_table_with_two_row_lengths)
{
    Matrix wide = *new_matrix(70, 5), narrow = {70, 2, wide.cells};
    Matrix *copy = copy_of(DC_ROOT(Matrix, LIST(Matrix, narrow, wide, narrow), 3), NULL);
    assert_matrix(&copy[1], 70, 5);
}

IDIOM(one_table_with_two_reserves)
{
    enum { ROWS = 70, ROOM = 50 };
    RoomyRows roomy = {ROWS, 2, ROOM, new_matrix(ROWS, ROOM)->cells};
    RoomyRows tight = {ROWS, 2, 2, roomy.rows};
    RoomyRows *copy = copy_of(DC_ROOT(RoomyRows, LIST(RoomyRows, tight, roomy, tight), 3), NULL);
    for (int i = 1; i < ROWS; i++)
        ck_assert_int_ge(labs(copy[1].rows[i] - copy[1].rows[i - 1]), ROOM);
}
