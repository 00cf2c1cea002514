/* Pointers with tags, pointers in integers, and pointers that a flag makes raw. */
#include "disguised.dc.h"
#include "steps.h"

#include <string.h>

#define WITH_TAG(pointer, tag) ((__typeof__(pointer))((uintptr_t)(pointer) | (tag)))
#define BARE(pointer) ((__typeof__(pointer))((uintptr_t)(pointer) & ~(VERSION | 3)))
#define TAG_OF(pointer) ((uintptr_t)(pointer) & (VERSION | 3))
#define STAMP(version, low) ((uint64_t)(version) << 48 | (low))
#define ELSEWHERE ((int *)(uintptr_t)0x7000)

/* Enough ints to make a send lay the mirror out anew. */
enum { MANY = 200000 };

static Knot *new_tree(void)
{
    Knot *top = ONE(Knot, .parent = COLOUR, .key = 1);
    top->low = ONE(Knot, .parent = (uintptr_t)top, .key = 0);
    top->high = ONE(Knot, .parent = (uintptr_t)top | COLOUR, .key = 2);
    return top;
}

static Stamped *new_stamped(void)
{
    return ONE(Stamped, 4, 1, WITH_TAG(source_ints(4, 10), STAMP(0xbeef, 1)),
               WITH_TAG(source_ints(4, 20), 2), source_ints(1, 0));
}

IDIOM(colour_in_the_parent_travels_on_null_too)
{
    const Knot *top = COPY(Knot, new_tree());
    ck_assert_uint_eq(top->parent, COLOUR);
    ck_assert_uint_eq(top->low->parent, (uintptr_t)top);
    ck_assert_uint_eq(top->high->parent, (uintptr_t)top | COLOUR);
}

IDIOM(tags_at_both_ends_of_a_pointer)
{
    const Stamped *copy = COPY(Stamped, new_stamped());
    ck_assert_uint_eq(TAG_OF(copy->first), STAMP(0xbeef, 1));
    ck_assert_uint_eq(TAG_OF(copy->second), 2);
    ASSERT_INTS(BARE(copy->first), 4, 10);
    ASSERT_INTS(BARE(copy->second), 4, 20);
}

IDIOM(tag_stays_on_a_pointer_that_is_not_followed)
{
    const Stamped *copy = COPY(Stamped, ONE(Stamped, .first = WITH_TAG(ELSEWHERE, STAMP(7, 3))));
    ck_assert_uint_eq((uintptr_t)copy->first, STAMP(7, 3));
}

IDIOM(tag_in_a_packed_struct)
{
    const Crooked *copy =
        COPY(Crooked, ONE(Crooked, 'x', WITH_TAG(source_ints(1, 5), STAMP(9, 2))));
    int *one = copy->one;
    ck_assert_uint_eq(TAG_OF(one), STAMP(9, 2));
    ck_assert_int_eq(*BARE(one), 5);
}

IDIOM(tag_chooses_the_type)
{
    Fork *forks = LIST(Fork, {(uintptr_t)LIST(double, 2.5), NULL},
                       {(uintptr_t)ONE(Twig, 3, source_ints(3, 7)) | 1, NULL});
    const Fork *copy = copy_of(DC_ROOT(Fork, forks, 2), NULL);
    ck_assert_double_eq(*(const double *)copy[0].child, 2.5);
    ASSERT_INTS(((const Twig *)(copy[1].child - 1))->values, 3, 7);
}

TEST(address_that_would_run_into_its_tag_is_refused)
{
    char *bytes = NEW(char, 4096) + 1;
    Pinpointed *marked = ONE(Pinpointed, 2000, bytes, (uintptr_t)bytes + 1);
    dc_mirror *mirror;
    ASSERT_FAILS(dc_to_device(DC_ROOT(Pinpointed, marked, 1), NULL, &mirror), DC_ERR_DATA,
                 "Pinpointed.mark");
}

STEP_TEST(tags_are_data_both_ways)
{
    Stamped *s = new_stamped();
    int *first = BARE(s->first);
    dc_mirror *mirror = STEPPED(Stamped, s);
    Stamped *device = dc_device_ptr(mirror);
    int *twin = dc_device_address(mirror, first);
    for (unsigned step = 1; step < 4; step++) {
        POKE(device->first, WITH_TAG(twin, STAMP(step, step)));
        ASSERT_OK(dc_to_host(mirror));
        ck_assert_ptr_eq(s->first, WITH_TAG(first, STAMP(step, step)));
        s->first = WITH_TAG(first, STAMP(step + 0x8000, 3 - step));
        ASSERT_OK(SEND_STEP(mirror, s->first));
        ck_assert_ptr_eq(PEEK(device->first), WITH_TAG(twin, STAMP(step + 0x8000, 3 - step)));
    }
}

typedef enum { WHOLE, RANGE, PART } way;
static const struct {
    const char *label;
    unsigned flags;
    way way;
} ways[] = {{"whole", 0, WHOLE},       {"checked", DC_CHECK, WHOLE},
            {"pinned", DC_PIN, WHOLE}, {"range", 0, RANGE},
            {"part", 0, PART},         {"pinned part", DC_PIN, PART}};

#define WAY_TEST(name) TEST_EACH(name, ways)
#define WAY_MIRROR(T, first) mirror_of(DC_ROOT(T, first, 1), &(dc_options){.flags = ways[_i].flags})
#define BRING_BACK(mirror, lvalue)                                                                 \
    (ways[_i].way == WHOLE   ? dc_to_host(mirror)                                                  \
     : ways[_i].way == RANGE ? dc_to_host_range(mirror, &(lvalue), sizeof(lvalue))                 \
                             : dc_fetch(mirror, DC_PART(lvalue)))

#define SEND_OUT(mirror, lvalue)                                                                   \
    (ways[_i].way == WHOLE   ? dc_update_device(mirror)                                            \
     : ways[_i].way == RANGE ? dc_update_device_range(mirror, &(lvalue), sizeof(lvalue))           \
                             : dc_send(mirror, DC_PART(lvalue)))

WAY_TEST(resident_pointer_is_sent_if_the_host_changes_only_its_tag)
{
    int *values = source_ints(4, 10);
    Settled *s = ONE(Settled, 4, WITH_TAG(values, 1));
    dc_mirror *mirror = WAY_MIRROR(Settled, s);
    Settled *device = dc_device_ptr(mirror);
    int *twin = dc_device_address(mirror, values);
    poke_ints(twin, 4, 70);
    for (unsigned step = 1; step < 3; step++) {
        s->values = WITH_TAG(values, STAMP(step, 2));
        ASSERT_OK(SEND_OUT(mirror, *s));
        ck_assert_ptr_eq(PEEK(device->values), WITH_TAG(twin, STAMP(step, 2)));
        POKE(device->values, WITH_TAG(twin, 3));
        ASSERT_OK(SEND_OUT(mirror, *s));
        ck_assert_ptr_eq(PEEK(device->values), WITH_TAG(twin, 3));
        ASSERT_DEVICE_INTS(twin, 4, 70);
    }
    ASSERT_OK(BRING_BACK(mirror, *s));
    ck_assert_ptr_eq(s->values, WITH_TAG(values, 3));
    s->values = values;
    ASSERT_OK(dc_send(mirror, DC_PART(s->values)));
    ck_assert_ptr_eq(PEEK(device->values), twin);
}

WAY_TEST(kernel_swaps_tagged_pointers)
{
    Stamped *s = new_stamped();
    const Stamped before = *s;
    dc_mirror *mirror = WAY_MIRROR(Stamped, s);
    Stamped *device = dc_device_ptr(mirror);
    SWAP_ON_DEVICE(device->first, device->second);
    ASSERT_OK(BRING_BACK(mirror, *s));
    ck_assert_ptr_eq(s->first, before.second);
    ck_assert_ptr_eq(s->second, before.first);
    POKE(device->first, WITH_TAG((int *)NULL, STAMP(1, 1)));
    ASSERT_OK(BRING_BACK(mirror, *s));
    ck_assert_uint_eq((uintptr_t)s->first, STAMP(1, 1));
}

WAY_TEST(kernel_changes_only_a_tag)
{
    Knot *top = new_tree();
    dc_mirror *mirror = WAY_MIRROR(Knot, top);
    POKE(((Knot *)dc_device_ptr(mirror))->parent, 0);
    ASSERT_OK(BRING_BACK(mirror, *top));
    ck_assert_uint_eq(top->parent, 0);
    ck_assert_uint_eq(top->high->parent, (uintptr_t)top | COLOUR);
}

MIRROR_TEST(tag_that_a_count_reads_changes_what_comes_back)
{
    Twig *branch = ONE(Twig, 3, source_ints(3, 7));
    Fork *fork = ONE(Fork, (uintptr_t)branch | 1, NULL);
    dc_mirror *mirror = MIRROR(Fork, fork);
    Fork *device = dc_device_ptr(mirror);
    int *values = dc_device_address(mirror, branch->values);
    POKE(device->child, PEEK(device->child) - 1);
    ASSERT_OK(dc_to_host(mirror));
    /* The kernel has cut the values off, so they come back no more. */
    poke_ints(values, 3, 70);
    ASSERT_OK(dc_to_host(mirror));
    ck_assert_uint_eq(fork->child, (uintptr_t)branch);
    ASSERT_INTS(branch->values, 3, 7);
}

TEST(function_in_a_fetch_reads_the_tag_that_the_kernel_left)
{
    int *values = source_ints(8, 0);
    Fat *fat = ONE(Fat, WITH_TAG(values, STAMP(8, 0)));
    dc_mirror *mirror = mirror_of(DC_ROOT(Fat, fat, 1), NULL);
    Fat *device = dc_device_ptr(mirror);
    int *twin = dc_device_address(mirror, values);
    for (int length = 2; length <= 6; length += 4) {
        poke_ints(twin, 8, 10 * length);
        POKE(device->values, WITH_TAG(twin, STAMP(length, 0)));
        ASSERT_OK(dc_fetch(mirror, DC_PART(*fat)));
        ck_assert_int_eq(length_of_fat(fat), length);
        ASSERT_INTS(values, length, 10 * length);
    }
    ASSERT_INTS(values + 6, 2, 6);
}

WAY_TEST(kernel_switches_to_a_member_with_another_mask)
{
    int *number = source_ints(2, 0);
    Either *either = ONE(Either, 0, {.low = WITH_TAG(number, 3)});
    dc_mirror *mirror = WAY_MIRROR(Either, either);
    Either *device = dc_device_ptr(mirror);
    POKE(device->kind, 1);
    POKE(device->high, WITH_TAG((char *)dc_device_address(mirror, number) + 1, STAMP(5, 0)));
    ASSERT_OK(BRING_BACK(mirror, *either));
    ck_assert_ptr_eq(either->high, WITH_TAG((char *)number + 1, STAMP(5, 0)));
    POKE(device->kind, 2);
    POKE(device->number, UINT64_MAX);
    ASSERT_OK(BRING_BACK(mirror, *either));
    ck_assert_uint_eq(either->number, UINT64_MAX);
}

TEST(tags_outlast_a_new_layout)
{
    Stamped *s = new_stamped();
    dc_mirror *mirror = mirror_of(DC_ROOT(Stamped, s, 1), NULL);
    Stamped *device = dc_device_ptr(mirror);
    POKE(device->second, WITH_TAG(BARE(PEEK(device->first)), STAMP(0x4321, 3)));
    s->inbox = source_ints(s->m = MANY, 0);
    ASSERT_OK(dc_send(mirror, DC_PART(s->inbox)));
    ck_assert_uint_eq(dc_get_stats(mirror).layouts, 2);
    device = dc_device_ptr(mirror);
    int *twin = dc_device_address(mirror, BARE(s->first));
    ck_assert_ptr_eq(PEEK(device->first), WITH_TAG(twin, STAMP(0xbeef, 1)));
    ck_assert_ptr_eq(PEEK(device->second), WITH_TAG(twin, STAMP(0x4321, 3)));
    Stamped value;
    ASSERT_OK(dc_device_value_of(mirror, s, &value, sizeof value));
    ck_assert_ptr_eq(value.first, PEEK(device->first));
    ASSERT_OK(dc_to_host(mirror));
    ck_assert_ptr_eq(s->second, WITH_TAG(BARE(s->first), STAMP(0x4321, 3)));
}

TEST(part_sends_a_new_tagged_pointer)
{
    Stamped *s = new_stamped();
    dc_mirror *mirror = mirror_of(DC_ROOT(Stamped, s, 1), NULL);
    s->first = WITH_TAG(source_ints(4, 50), STAMP(3, 2));
    ASSERT_OK(dc_send(mirror, DC_PART(s->first)));
    int *sent = PEEK(((Stamped *)dc_device_ptr(mirror))->first);
    ck_assert_uint_eq(TAG_OF(sent), STAMP(3, 2));
    ASSERT_DEVICE_INTS(BARE(sent), 4, 50);
}

TEST(values_by_value_have_their_tags)
{
    Stamped *s = new_stamped(), value, of;
    dc_mirror *mirror = mirror_of(DC_ROOT(Stamped, s, 1), NULL);
    ASSERT_OK(dc_device_value(mirror, &value, sizeof value));
    ASSERT_OK(dc_device_value_of(mirror, s, &of, sizeof of));
    ck_assert_ptr_eq(value.first, PEEK(((Stamped *)dc_device_ptr(mirror))->first));
    ck_assert_ptr_eq(of.first, value.first);
}

/* ---- DC_RAW_IF ---- */

static Ladder *new_ladder(void)
{
    return ONE(Ladder, 3, 1,
               LIST(Placed, {4, ON_THE_HOST, source_ints(4, 1)}, {4, ON_THE_DEVICE, ELSEWHERE},
                    {4, ON_THE_HOST, NULL}),
               source_ints(1, 0));
}

IDIOM(flag_says_which_pointers_are_raw)
{
    const Ladder *copy = COPY(Ladder, new_ladder());
    ASSERT_INTS(copy->levels[0].values, 4, 1);
    ck_assert_ptr_eq(copy->levels[1].values, ELSEWHERE);
    ck_assert_ptr_null(copy->levels[2].values);
}

IDIOM(flag_behind_a_pointer_is_not_read_for_null)
{
    PlacedAfar *all = LIST(PlacedAfar, {4, LIST(int, ON_THE_DEVICE), ELSEWHERE}, {4, NULL, NULL},
                           {4, LIST(int, ON_THE_HOST), source_ints(4, 1)});
    const PlacedAfar *copy = copy_of(DC_ROOT(PlacedAfar, all, 3), NULL);
    ck_assert_ptr_eq(copy[0].values, ELSEWHERE);
    ck_assert_ptr_null(copy[1].values);
    ASSERT_INTS(copy[2].values, 4, 1);
}

WAY_TEST(raw_pointer_comes_back_as_data)
{
    Placed *placed = ONE(Placed, 4, ON_THE_DEVICE, ELSEWHERE);
    dc_mirror *mirror = WAY_MIRROR(Placed, placed);
    Placed *device = dc_device_ptr(mirror);
    POKE(device->values, &device->n);
    ASSERT_OK(BRING_BACK(mirror, *placed));
    ck_assert_ptr_eq(placed->values, &device->n);
}

WAY_TEST(kernel_may_not_change_the_flag)
{
    Ladder *ladder = new_ladder();
    dc_mirror *mirror = WAY_MIRROR(Ladder, ladder);
    for (int i = 0; i < 3; i++) {
        Placed *level = &ladder->levels[i], *device = dc_device_address(mirror, level);
        const uint64_t digest = source_digest();
        POKE(device->where, !level->where);
        ASSERT_FAILS(BRING_BACK(mirror, *level), DC_ERR_SHAPE,
                     "values: a kernel has changed the result");
        ASSERT_FAILS(BRING_BACK(mirror, level->where), DC_ERR_SHAPE, "DC_RAW_IF");
        ck_assert_uint_eq(source_digest(), digest);
        POKE(device->where, level->where);
        ASSERT_OK(BRING_BACK(mirror, *level));
    }
}

TEST(host_may_change_the_flag)
{
    Ladder *ladder = new_ladder();
    dc_mirror *mirror = mirror_of(DC_ROOT(Ladder, ladder, 1), NULL);
    for (int by_part = 0; by_part < 2; by_part++) {
        Placed *raw = &ladder->levels[by_part], *followed = &ladder->levels[!by_part];
        *raw = (Placed){4, ON_THE_DEVICE, ELSEWHERE + by_part};
        *followed = (Placed){4, ON_THE_HOST, source_ints(4, 30)};
        ASSERT_OK(by_part ? dc_send(mirror, DC_SLICE(ladder->levels, 2))
                          : dc_update_device(mirror));
        ck_assert_ptr_eq(PEEK(((Placed *)dc_device_address(mirror, raw))->values), raw->values);
        poke_ints(PEEK(((Placed *)dc_device_address(mirror, followed))->values), 4, 60);
        ASSERT_OK(dc_to_host(mirror));
        ASSERT_INTS(followed->values, 4, 60);
        ck_assert_ptr_eq(raw->values, ELSEWHERE + by_part);
    }
}

TEST(flag_is_not_sent_without_its_pointer)
{
    Ladder *ladder = new_ladder();
    dc_mirror *mirror = mirror_of(DC_ROOT(Ladder, ladder, 1), NULL);
    for (int i = 0; i < 2; i++) {
        Placed *level = &ladder->levels[i];
        level->where ^= 1;
        ASSERT_FAILS(dc_send(mirror, DC_PART(level->where)), DC_ERR_SHAPE, "values");
        level->where ^= 1;
    }
    ASSERT_OK(dc_to_host(mirror));
}

TEST(raw_pointer_into_the_arena_is_not_moved_by_a_new_layout)
{
    Ladder *ladder = new_ladder();
    dc_mirror *mirror = mirror_of(DC_ROOT(Ladder, ladder, 1), NULL);
    int *old = dc_device_address(mirror, ladder->levels[0].values);
    POKE(((Placed *)dc_device_address(mirror, &ladder->levels[1]))->values, old);
    ladder->inbox = source_ints(ladder->m = MANY, 0);
    ASSERT_OK(dc_send(mirror, DC_PART(ladder->inbox)));
    Placed *levels = dc_device_address(mirror, ladder->levels);
    ck_assert_ptr_eq(PEEK(levels[1].values), old);
    ASSERT_DEVICE_INTS(PEEK(levels[0].values), 4, 1);
}
