/* Structs that are reached in several ways, of which a part takes only one. */
#include "scenes.h"

RESHAPING_TEST(a_cycle_leaves_with_the_pointer_that_entered_it)
{
    List *list = ONE(List, ONE(Node, 1, NULL));
    Node *node = list->head;
    node->next = node;
    dc_mirror *mirror = PARTED(List, list);
    list->head = NULL;
    SEND(mirror, DC_PART(list->head));
    ck_assert_ptr_null(dc_device_address(mirror, node));
}

PART_TEST(an_owner_with_a_lower_count_drops_nothing_of_the_other)
{
    Vector *items = LIST(Vector, *new_vector(2, 0), *new_vector(2, 10), *new_vector(2, 20));
    Racks *racks = ONE(Racks, {1, 3, items}, {3, 3, items});
    dc_mirror *mirror = PARTED(Racks, racks);
    poke_ints(TWIN(mirror, items[2].values), 2, 70);
    SEND(mirror, DC_PART(racks->low));
    ASSERT_DEVICE_INTS(ON_DEVICE(mirror, items[2].values), 2, 70);
    FETCH(mirror, DC_PART(racks->high));
    ASSERT_INTS(items[2].values, 2, 70);
}

PART_TEST(a_count_may_read_its_own_large_struct_through_a_pointer)
{
    Daybook *book = ONE(Daybook, .size = 5, .values = source_ints(5, 0));
    book->chosen = &book->size;
    dc_mirror *mirror = PARTED(Daybook, book);
    poke_ints(TWIN(mirror, book->values), 5, 70);
    FETCH(mirror, DC_PART(book->values));
    ASSERT_INTS(book->values, 5, 70);
    fill_ints(book->values, 5, 20);
    SEND(mirror, DC_PART(book->values));
    ASSERT_DEVICE_INTS(ON_DEVICE(mirror, book->values), 5, 20);
}

RESHAPING_TEST(a_count_that_is_fetched_alone_makes_its_elements_followed)
{
    Rack *rack = ONE(Rack, 0, 2, NEW(Vector, 2));
    dc_mirror *mirror = PARTED(Rack, rack);
    SET_ON_DEVICE(mirror, rack->count, 1);
    FETCH(mirror, DC_PART(rack->count));
    rack->items[0] = *new_vector(3, 40);
    SEND(mirror, DC_PART(rack->items[0]));
    ASSERT_DEVICE_INTS(ON_DEVICE(mirror, rack->items[0].values), 3, 40);
}

RESHAPING_TEST(an_element_that_is_sent_before_its_count_arrives_with_that)
{
    Rack *rack = ONE(Rack, 0, 2, NEW(Vector, 2));
    dc_mirror *mirror = PARTED(Rack, rack);
    rack->items[rack->count++] = *new_vector(3, 40);
    SEND(mirror, DC_PART(rack->items[0]));
    SEND(mirror, DC_PART(rack->count));
    ASSERT_DEVICE_INTS(ON_DEVICE(mirror, rack->items[0].values), 3, 40);
}

RESHAPING_TEST(what_is_sent_as_an_input_comes_back_by_the_other_way_to_it)
{
    Tree *top = ONE(Tree, 1, NULL, NULL);
    Grove *grove = ONE(Grove, top, top);
    dc_mirror *mirror = PARTED(Grove, grove);
    top->left = ONE(Tree, 2, NULL, NULL);
    SEND(mirror, DC_PART(grove->frozen));
    SET_ON_DEVICE(mirror, top->left->value, 70);
    FETCH(mirror, DC_PART(top->left->value));
    ck_assert_int_eq(top->left->value, 70);
}

RESHAPING_TEST(what_only_an_input_still_reaches_no_longer_comes_back)
{
    Tree *top = ONE(Tree, 1, ONE(Tree, 2, NULL, NULL), NULL);
    Grove *grove = ONE(Grove, top, top);
    dc_mirror *mirror = PARTED(Grove, grove);
    grove->live = NULL;
    SEND(mirror, DC_PART(grove->live));
    SET_ON_DEVICE(mirror, top->left->value, 70);
    FETCH(mirror, DC_EVERY(Tree, value));
    ck_assert_int_eq(top->left->value, 2);
}

RESHAPING_TEST(a_count_that_is_sent_alone_leaves_the_other_owner_its_elements)
{
    Vector *items = LIST(Vector, *new_vector(2, 0), *new_vector(2, 10), *new_vector(2, 20));
    Racks *racks = ONE(Racks, {3, 3, items}, {3, 3, items});
    dc_mirror *mirror = PARTED(Racks, racks);
    racks->low.count = 1;
    SEND(mirror, DC_PART(racks->low.count));
    poke_ints(TWIN(mirror, items[2].values), 2, 70);
    FETCH(mirror, DC_PART(items[2]));
    ASSERT_INTS(items[2].values, 2, 70);
}

RESHAPING_TEST(a_changed_pointer_past_the_count_is_followed_if_another_owner_counts_it)
{
    Vector *items = LIST(Vector, *new_vector(2, 0), *new_vector(2, 10), *new_vector(2, 20));
    Racks *racks = ONE(Racks, {1, 3, items}, {3, 3, items});
    dc_mirror *mirror = PARTED(Racks, racks);
    poke_ints(TWIN(mirror, items[1].values), 2, 70);
    items[2] = *new_vector(3, 40);
    SEND(mirror, DC_PART(racks->low));
    ck_assert_ptr_nonnull(ON_DEVICE(mirror, items[2].values));
    ASSERT_DEVICE_INTS(ON_DEVICE(mirror, items[2].values), 3, 40);
    ASSERT_DEVICE_INTS(ON_DEVICE(mirror, items[1].values), 2, 70);
}

RESHAPING_TEST(a_struct_that_becomes_an_array_of_one_moves_only_in_a_new_layout)
{
    Vector *vector = new_vector(2, 0), *other = new_vector(2, 10);
    Choice *choice = ONE(Choice, vector, 1, other);
    dc_mirror *mirror = PARTED(Choice, choice);
    outgrow_the_room(PART_MODE, mirror, other);
    const Vector *before = TWIN(mirror, vector);
    const uint64_t layouts = dc_get_stats(mirror).layouts;
    SWAP(choice->one, choice->many);
    SEND(mirror, DC_PART(*choice));
    ck_assert(TWIN(mirror, vector) == before || dc_get_stats(mirror).layouts > layouts);
    ck_assert_ptr_eq(ON_DEVICE(mirror, choice->many), TWIN(mirror, vector));
}

RESHAPING_TEST(a_reference_holds_its_seam_though_it_is_also_read_as_an_empty_pointer)
{
    int *ints = source_ints(4, 0);
    Pointer *seam = ONE(Pointer, ints + 2);
    Joint *joint =
        ONE(Joint, {.n = 2, .in = ints, .out = ints + 2}, (Idle *)seam, seam, (Idle *)seam);
    dc_mirror *mirror = PARTED(Joint, joint);
    outgrow_the_room(PART_MODE, mirror, &joint->halves.extra);
    ck_assert_ptr_eq(TWIN(mirror, ints) + 2, TWIN(mirror, ints + 2));
}

/* The two share their widths and their table. */
static Jags *new_jags(int first_width)
{
    Jagged jagged = {2, LIST(int, first_width, 3),
                     LIST(int *, source_ints(2, 0), source_ints(3, 10))};
    return ONE(Jags, jagged, jagged);
}

RESHAPING_TEST(a_row_leaves_when_a_shared_count_empties_it_for_every_owner)
{
    Jags *jags = new_jags(2);
    dc_mirror *mirror = PARTED(Jags, jags);
    jags->first.widths[0] = 0;
    SEND(mirror, DC_PART(jags->first));
    ck_assert_ptr_null(dc_device_address(mirror, jags->first.rows[0]));
    ck_assert_ptr_null(ON_DEVICE(mirror, jags->first.rows[0]));
    ASSERT_DEVICE_INTS(ON_DEVICE(mirror, jags->first.rows[1]), 3, 10);
}

RESHAPING_TEST(a_row_shrinks_when_a_shared_count_does_so_for_every_owner)
{
    Jags *jags = new_jags(2);
    dc_mirror *mirror = PARTED(Jags, jags);
    jags->first.widths[1] = 1;
    SEND(mirror, DC_PART(jags->first));
    ASSERT_DEVICE_INTS(ON_DEVICE(mirror, jags->first.rows[1]), 1, 10);
    ck_assert_ptr_null(dc_device_address(mirror, jags->first.rows[1] + 2));
}

RESHAPING_TEST(a_row_leaves_with_the_only_owner_of_its_table_that_counts_it)
{
    Jags *jags = new_jags(2);
    jags->second.widths = LIST(int, 0, 3);
    dc_mirror *mirror = PARTED(Jags, jags);
    jags->first.rows = NULL;
    SEND(mirror, DC_PART(jags->first.rows));
    ck_assert_ptr_null(dc_device_address(mirror, jags->second.rows[0]));
    ASSERT_DEVICE_INTS(ON_DEVICE(mirror, jags->second.rows[1]), 3, 10);
}

RESHAPING_TEST(a_pointer_past_the_count_drops_the_unlinked_rest_of_its_extent)
{
    int *values = source_ints(3, 0);
    Vector *items = LIST(Vector, {2, values});
    Racks *racks =
        LIST(Racks, {{0, 1, items}, {1, 1, items}}, {{1, 1, LIST(Vector, {3, values})}, {0}});
    dc_mirror *mirror = part_mirror(PART_MODE, DC_ROOT(Racks, racks, 2));
    SET_ON_DEVICE(mirror, racks[1].low.items, NULL);
    ASSERT_OK(dc_to_host(mirror));
    SEND(mirror, DC_PART(racks->low));
    ck_assert_ptr_null(dc_device_address(mirror, values + 2));
    ASSERT_DEVICE_INTS(ON_DEVICE(mirror, items->values), 2, 0);
}
