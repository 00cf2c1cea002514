/* DC_CONVERT, from each struct of pairs.h to its later forms. */
#include "images.h"
#include "pairs.dc.h"

#include <stdlib.h>
#include <string.h>

static const dc_options converting = {.flags = DC_CONVERT};

static const struct {
    const char *label;
    unsigned flags;
    bool to_device;
} routes[] = {{"graph", 0, false}, {"checked", DC_CHECK, false}, {"device", 0, true}};

/* The source is gone by the time that the result is read. */
static void *converted(dc_root saved, const dc_type *type, int route)
{
    const image stored = image_of(saved, NULL);
    const dc_options options = {.flags = DC_CONVERT | routes[route].flags};
    source_destroy();
    if (!routes[route].to_device)
        return graph_of(stored, type, &options);
    dc_mirror *mirror;
    dc_graph *graph;
    ASSERT_OK(dc_deserialize_to_device(stored.first, stored.bytes, type, &options, &mirror));
    dc_root device = dc_make_root(type, dc_device_ptr(keep_mirror(mirror)), saved.count, 0, 0, 0);
    ASSERT_OK(dc_from_device(device, NULL, &graph));
    return keep_graph(graph);
}

static dc_root old_world(int count)
{
    OldCell *cells = NEW(OldCell, count);
    for (int i = 0; i < count; i++)
        cells[i] =
            (OldCell){100 + i, i + 0.5f, i % 3, source_ints(3, 10 * i), source_string("gone")};
    return DC_ROOT(OldWorld,
                   ONE(OldWorld, count, cells, &cells[1], cells + count, &cells[2].id,
                       &cells[1].mass, &cells[2].mass, wild_pointer(), (void *)0x1234),
                   1);
}

static void assert_world(const NewWorld *w, int count)
{
    bool are_right = w->count == count;
    for (int i = 0; i < count; i++) {
        const NewCell *c = &w->cells[i];
        are_right &=
            c->id == 100 + i && c->weight == i + 0.5 && c->charge == 0 && c->length == i % 3;
        for (int j = 0; j < c->length; j++)
            are_right &= c->log[j] == 10 * i + j && (uintptr_t)c->log % 64 == 0;
    }
    ck_assert(are_right);
    ck_assert(w->chosen == &w->cells[1] && w->cursor == w->cells + count);
    ck_assert(w->id == &w->cells[2].id && w->mass == &w->cells[1].weight);
    ck_assert_ptr_eq(w->owner, &w->cells[2].weight);
    ck_assert(!w->handle && w->token == (void *)0x1234 && !w->work && !w->spares && !w->spare);
}

TEST_EACH(matches_members_and_moves_pointers_with_their_elements, routes)
{
    assert_world(converted(old_world(4), DC_TYPE(NewWorld), _i), 4);
}

HOST_TEST(gives_the_same_on_several_threads)
{
    enum { CELLS = 40000 };
    const dc_options options = {.flags = DC_CONVERT, .threads = 3};
    assert_world(graph_of(image_of(old_world(CELLS), NULL), DC_TYPE(NewWorld), &options), CELLS);
}

TEST(loads_a_file_and_builds_new_scratch_on_the_device)
{
    enter_new_folder();
    ASSERT_OK(dc_save(old_world(4), "world", NULL));
    dc_graph *graph;
    ASSERT_FAILS(dc_load("world", DC_TYPE(NewWorld), NULL, &graph), DC_ERR_SCHEMA, "OldWorld");
    ASSERT_OK(dc_load("world", DC_TYPE(NewWorld), &converting, &graph));
    assert_world(keep_graph(graph), 4);
    dc_mirror *mirror;
    ASSERT_OK(dc_load_to_device("world", DC_TYPE(NewWorld), &converting, &mirror));
    const NewWorld *device = dc_device_ptr(keep_mirror(mirror));
    ASSERT_DEVICE_ZEROS(PEEK(device->work), 4);
    ASSERT_FAILS(dc_to_host(mirror), DC_ERR_ARGUMENT, "");
}

HOST_TEST(leaves_out_what_only_dropped_members_reach)
{
    Counted counted = {1, 100000, 1, source_ints(1, 7), source_ints(100000, 0)};
    WiderTest *now = converted(DC_ROOT(Counted, &counted, 1), DC_TYPE(WiderTest), 0);
    ck_assert_int_eq(*now->values, 7);
    ck_assert_int_lt(labs((char *)now->values - (char *)now), 1000);
}

static dc_root old_kinds(void)
{
    OldKinds *k = ONE(OldKinds, .rows = 2, .cols = 3, .first = 100, .kind = 1, .used = 2,
                      .small = 5, .negative = -8);
    k->flat = LIST(short, 1, 2, 3, 4, 5, 6);
    k->table = LIST(short *, k->flat, k->flat + 3);
    k->window = (short *)((uintptr_t)LIST(short, 7, 8, 9) - 100 * sizeof(short));
    /* The next extent starts where this one ends. */
    k->begin = LIST(short, 10, 11, 12, 13, -1);
    k->end = k->stops = k->begin + 3;
    k->room = NEW(short, 500);
    k->room[1] = 21;
    k->room[2] = 22;
    k->pairs = (short(*)[2])LIST(short, 30, 31, 32, 33);
    k->blob = source_alloc(sizeof(OldBlob) + 2 * sizeof(short), _Alignof(OldBlob));
    k->blob->n = 2;
    k->blob->values[1] = 41;
    k->any = k->key = ONE(OldKey, 50);
    k->tagged = (OldKey *)((char *)k->key + 2);
    k->tagged_null = (OldKey *)1;
    k->raw = (OldKey *)0x5678;
    k->bytes = source_string("abc");
    return DC_ROOT(OldKinds, k, 1);
}

TEST_EACH(converts_each_kind_of_extent, routes)
{
    const NewKinds *k = converted(old_kinds(), DC_TYPE(NewKinds), _i);
    ck_assert(k->small == 5 && k->negative == -8 && k->sort == 1);
    ASSERT_INTS(k->flat, 6, 1);
    ck_assert(k->table[0] == k->flat && k->table[1] == k->flat + 3);
    ASSERT_INTS((int *)((uintptr_t)k->window + 100 * sizeof(int)), 3, 7);
    ASSERT_INTS(k->begin, 3, 10);
    ck_assert(k->end == k->begin + 3 && k->stops == k->end && k->stops[0] == 13 &&
              k->stops[1] == -1);
    ck_assert(k->room[1] == 21 && k->room[2] == 0 && k->room[499] == 0);
    ck_assert(k->pairs[0][1] == 31 && k->pairs[1][1] == 33);
    ck_assert(k->blob->n == 2 && !k->blob->added && k->blob->values[1] == 41);
    ck_assert(k->any == k->key && k->key->key == 50 && !k->key->added);
    ck_assert((char *)k->tagged == (char *)k->key + 2 && k->tagged_null == (NewKey *)1);
    ck_assert_ptr_eq(k->raw, (void *)0x5678);
    ck_assert_mem_eq(k->bytes, "abc", 3);
}

HOST_TEST(keeps_the_rows_after_an_empty_one)
{
    OldRows old = {{1, 0, 2},
                   LIST(short *, LIST(short, 1), wild_pointer(), LIST(short, 2, 3), NULL)};
    const NewRows *now = converted(DC_ROOT(OldRows, &old, 1), DC_TYPE(NewRows), 0);
    ck_assert(now->rows[0][0] == 1 && !now->rows[1] && now->rows[2][1] == 3 && !now->rows[3]);
}

HOST_TEST(gives_the_program_rows_that_still_touch)
{
    short *flat = LIST(short, 1, 2, 3, 4);
    OldKinds old = {.rows = 2, .cols = 2, .table = LIST(short *, flat, flat + 2)};
    const image stored = image_of(DC_ROOT(OldKinds, &old, 1), NULL);
    NewKinds *k =
        graph_of(stored, DC_TYPE(NewKinds), &(dc_options){.flags = DC_CONVERT | DC_MALLOC_BLOCKS});
    ASSERT_INTS(k->table[0], 4, 1);
    ck_assert_ptr_eq(k->table[1], k->table[0] + 2);
    free(k->table[0]);
    free(k->table);
    free(k);
}

TEST_EACH(tells_a_type_apart_by_the_member_that_leads_to_it, routes)
{
    OldItems *old = ONE(OldItems, ONE(Item, 1, 2, source_ints(2, 10)),
                        ONE(Item, 1L << 40, 2, source_ints(2, 20)), ONE(Item, .big = 1L << 50));
    const NewItems *now = converted(DC_ROOT(OldItems, old, 1), DC_TYPE(NewItems), _i);
    ck_assert(now->first->big == 1 && now->first->values[1] == 11 && now->second->big == 1L << 40);
    ASSERT_INTS(now->second->values, 2, 20);
}

TEST_EACH(follows_renamed_members_in_counts, routes)
{
    OldGrid old = {{3, 2}, LIST(OldLine, {source_ints(3, 0)}, {source_ints(3, 3)})};
    const NewGrid *now = converted(DC_ROOT(OldGrid, &old, 1), DC_TYPE(NewGrid), _i);
    ASSERT_INTS(now->lines[1].cells, 3, 3);
}

TEST_EACH(tells_a_struct_from_its_first_member, routes)
{
    OldAddresses *old = ONE(OldAddresses, .name = "abc");
    old->label = old->name;
    old->self = old;
    const NewAddresses *now = converted(DC_ROOT(OldAddresses, old, 1), DC_TYPE(NewAddresses), _i);
    ck_assert(now->label == now->name && now->self == now);
}

TEST_EACH(pairs_alternatives_by_their_tests, routes)
{
    OldDrawing old = {(Head *)ONE(Circle, 1, 7)};
    const NewDrawing *now = converted(DC_ROOT(OldDrawing, &old, 1), DC_TYPE(NewDrawing), _i);
    ck_assert_int_eq(((const Disc *)now->shape)->radius, 7);
}

HOST_TEST(takes_a_new_flexible_array_that_is_empty)
{
    const NewFlexible *now =
        converted(DC_ROOT(Counted, ONE(Counted, .m = 1), 1), DC_TYPE(NewFlexible), 0);
    ck_assert_int_eq(now->n, 0);
}

/* `values` has 2 elements, and `others` the 3 from the same address on. */
static image counted_image(void)
{
    int *values = source_ints(3, 299);
    return image_of(DC_ROOT(Counted, ONE(Counted, 2, 3, 1, values, values), 1), NULL);
}

static image opaque_image(void)
{
    int *values = source_ints(4, 0);
    return image_of(DC_ROOT(Opaque, ONE(Opaque, 4, ONE(OldKey, 1), {2}, values, values + 1), 1),
                    NULL);
}

static image shared_item_image(void)
{
    Item *item = ONE(Item, .big = 1);
    return image_of(DC_ROOT(OldItems, ONE(OldItems, item, item, NULL), 1), NULL);
}

static image big_item_image(void)
{
    return image_of(DC_ROOT(OldItems, ONE(OldItems, .first = ONE(Item, .big = 40000)), 1), NULL);
}

static image driven_image(void)
{
    return image_of(DC_ROOT(OldDriven, ONE(OldDriven, 1, wild_pointer(), source_ints(1, 0)), 1),
                    NULL);
}

static image first_member_image(void)
{
    OldKey *key = ONE(OldKey, 1);
    return image_of(DC_ROOT(OldAddresses, ONE(OldAddresses, .key = key, .first = (int *)key), 1),
                    NULL);
}

static image array_image(void)
{
    return image_of(DC_ARRAY("text", 4), NULL);
}

static const struct {
    const char *label;
    image (*make)(void);
    const dc_type *type;
    const char *cause;
} refusals[] = {
    {"count", counted_image, DC_TYPE(OtherCount), "OtherCount.values has a count that now exceeds"},
    {"context", counted_image, DC_TYPE(FromContext), "FromContext.values: its 4000000 bytes"},
    {"new_in_count", counted_image, DC_TYPE(NewInCount),
     "NewInCount.values has elements in the image, but its count or test now reads the new member "
     "width"},
    {"new_in_test", counted_image, DC_TYPE(NewInTest), "the new member valid"},
    {"test", counted_image, DC_TYPE(OtherTest),
     "OtherTest.values has elements in the image, but its test"},
    {"word", counted_image, DC_TYPE(OtherWord), "OtherWord.values can't be converted"},
    {"element", counted_image, DC_TYPE(Narrower),
     "Narrower.values was i32, and has a value that would change as i8"},
    {"member", big_item_image, DC_TYPE(NewItems), "RealItem.big was i64"},
    {"overlap", counted_image, DC_TYPE(Clashing),
     "Clashing.values and Clashing.others share bytes"},
    {"shared_struct", shared_item_image, DC_TYPE(NewItems), "share bytes"},
    {"dimension", counted_image, DC_TYPE(NowArray), "NowArray.n can't be converted"},
    {"kind", counted_image, DC_TYPE(NowStruct), "NowStruct.n can't be converted"},
    {"flexible_array", counted_image, DC_TYPE(NewFlexible), "NewFlexible.extra"},
    {"bytes", opaque_image, DC_TYPE(OtherBytes), "OtherBytes.packed can't be converted"},
    {"union", opaque_image, DC_TYPE(OtherUnion), "OtherUnion.either.real can't be converted"},
    {"reference", opaque_image, DC_TYPE(Dangling), "Dangling.cursor: this DC_REF"},
    {"dropped_first_member", first_member_image, DC_TYPE(NewAddresses),
     "NewAddresses.first: this DC_REF"},
    {"test_of_host_pointer", driven_image, DC_TYPE(NewDriven),
     "NewDriven.values has elements in the image, but its test"},
    {"plain_bytes", array_image, DC_TYPE(Counted), "holds a DC_ARRAY"},
};

TEST_EACH(names_the_member_with_another, refusals)
{
    const dc_options options = {.flags = DC_CONVERT, .context = &(OldKey){1000000}};
    assert_refused(refusals[_i].make(), refusals[_i].type, &options, DC_ERR_SCHEMA,
                   refusals[_i].cause);
}

HOST_TEST(takes_other_expressions_where_the_data_allows)
{
    const dc_options options = {.flags = DC_CONVERT, .context = &(OldKey){1}};
    ASSERT_INTS(((FromContext *)graph_of(counted_image(), DC_TYPE(FromContext), &options))->values,
                1, 299);
    ASSERT_INTS(((WiderTest *)graph_of(counted_image(), DC_TYPE(WiderTest), &options))->values, 2,
                299);
    const image null = image_of(DC_ROOT(Counted, &((Counted){.n = 2, .kind = 1}), 1), NULL);
    ck_assert_ptr_null(((NewInCount *)graph_of(null, DC_TYPE(NewInCount), &options))->values);
}

HOST_TEST(refuses_to_lose_elements_to_another_context)
{
    const image stored = image_of(DC_ROOT(OldSettled, ONE(OldSettled, 2, source_ints(2, 5)), 1),
                                  &(dc_options){.context = &(OldKey){2}});
    OldKey context = {0};
    const dc_options options = {.flags = DC_CONVERT, .context = &context};
    for (; context.key < 2; context.key++)
        assert_refused(stored, DC_TYPE(NewSettled), &options, DC_ERR_SCHEMA,
                       "NewSettled.values now reaches less than the image holds");
    ASSERT_INTS(((NewSettled *)graph_of(stored, DC_TYPE(NewSettled), &options))->values, 2, 5);
}

/* Going through the table for each owner would run out of time. */
HOST_TEST(goes_through_a_shared_table_once)
{
    enum { COUNT = 30000 };
    short *values = NEW(short, COUNT), **rows = NEW(short *, COUNT);
    OldOwner *owners = NEW(OldOwner, COUNT);
    for (int i = 0; i < COUNT; i++) {
        values[i] = (short)i;
        rows[i] = &values[i];
        owners[i] = (OldOwner){COUNT, rows};
    }
    const dc_options options = {.flags = DC_CONVERT, .context = &(OldKey){1}};
    const NewOwner *now =
        graph_of(image_of(DC_ROOT(OldOwner, owners, COUNT), &options), DC_TYPE(NewOwner), &options);
    ck_assert(now[COUNT - 1].rows == now[0].rows && *now[0].rows[COUNT - 1] == COUNT - 1);
}

HOST_TEST(converts_several_roots_or_none)
{
    Counted old[] = {{.n = 5}, {.n = 6}};
    for (size_t count = 0; count <= 2; count += 2) {
        const image stored = image_of(DC_ROOT(Counted, old, count), NULL);
        dc_graph *graph;
        ASSERT_OK(
            dc_deserialize(stored.first, stored.bytes, DC_TYPE(WiderTest), &converting, &graph));
        const WiderTest *now = keep_graph(graph);
        ck_assert(dc_graph_count(graph) == count && (count ? now[1].n == 6 : !now));
    }
}

TEST(applies_max_bytes_to_the_new_size)
{
    const image stored = image_of(old_kinds(), NULL);
    const dc_options options = {.flags = DC_CONVERT,
                                .max_bytes = word_at(stored.first, AT_DATA_BYTES)};
    assert_refused(stored, DC_TYPE(NewKinds), &options, DC_ERR_LIMIT, "max_bytes");
}

/* Under ASan, this shows that no such image leads a conversion out of its memory. */
HOST_TEST(survives_a_change_to_any_word)
{
    const image stored = image_of(old_kinds(), NULL);
    const dc_options options = {.flags = DC_CONVERT, .max_bytes = 1 << 16};
    const uint64_t deltas[] = {1, -1, 1 << 8, 1 << 20, (uint64_t)1 << 45};
    unsigned outcomes = 0;
    for (size_t at = start_of(stored.first, DATA); at < stored.bytes; at += sizeof(uint64_t)) {
        for (size_t i = 0; i < LENGTH(deltas); i++) {
            dc_graph *graph;
            forge(stored, at, deltas[i]);
            outcomes |= 1u << dc_deserialize(stored.first, stored.bytes, DC_TYPE(NewKinds),
                                             &options, &graph);
            dc_graph_free(graph);
            forge(stored, at, -deltas[i]);
        }
    }
    ck_assert_uint_eq(outcomes & ~(1u << DC_ERR_LIMIT),
                      1u << DC_OK | 1u << DC_ERR_FORMAT | 1u << DC_ERR_SCHEMA);
}

HOST_TEST(survives_a_change_to_any_number_in_the_schema)
{
    const image stored = image_of(old_kinds(), NULL);
    const dc_options options = {.flags = DC_CONVERT, .max_bytes = 1 << 16};
    unsigned outcomes = 0;
    for (char *at = stored.first + HEADER_BYTES; (at = strpbrk(at, "0123456789")); at++) {
        const char digit = *at;
        for (const char *other = "039"; *other; other++) {
            dc_graph *graph;
            *at = *other;
            seal(stored.first, stored.bytes);
            outcomes |= 1u << dc_deserialize(stored.first, stored.bytes, DC_TYPE(NewKinds),
                                             &options, &graph);
            dc_graph_free(graph);
        }
        *at = digit;
    }
    ck_assert_uint_eq(outcomes, 1u << DC_OK | 1u << DC_ERR_FORMAT | 1u << DC_ERR_SCHEMA);
}
