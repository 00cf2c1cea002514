/* Random structs are changed between saving and loading.
 *
 * A *design* has each type and member once, with what it is on either side: its name, its number
 * type, its place, or that it is absent. Both sets of tables are made from that, as dcgen would
 * make them. The oracle goes through the old memory and the loaded graph together, by the design
 * alone. It expects each number to be equal, each element to have one new address however it is
 * reached, and a refusal if and only if it meets a number that the new type can't hold.
 *
 * $DEEPCOPY_DESIGNS sets the number of designs. */
#include "images.h"

#include <deepcopy/schema.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { OLD, NOW, SIDES };
enum { NUMBERS = 5, STRUCTS = 4, TYPES = NUMBERS + STRUCTS, MOST_MEMBERS = 12, MOST_PLACES = 4096 };

#define SCALARS(X)                                                                                 \
    X(bool, "bool")                                                                                \
    X(int8_t, "i8")                                                                                \
    X(uint8_t, "u8")                                                                               \
    X(int16_t, "i16")                                                                              \
    X(uint16_t, "u16")                                                                             \
    X(int32_t, "i32")                                                                              \
    X(uint32_t, "u32")                                                                             \
    X(int64_t, "i64")                                                                              \
    X(uint64_t, "u64") X(float, "f32") X(double, "f64") X(long double, "long double")

#define AS_TABLE(T, text)                                                                          \
    {.version = DC_SCHEMA_VERSION, .name = (text), .size = sizeof(T), .align = _Alignof(T)},
static const dc_type scalars[] = {SCALARS(AS_TABLE)};
enum { BOOL, I8, U8, I16, U16, I32, U32, I64, U64, F32, F64, LONG_DOUBLE };

static long double read_scalar(int scalar, const char *at)
{
#define READ(T, text)                                                                              \
    if (scalar-- == 0)                                                                             \
        return *(const T *)at;
    SCALARS(READ)
    abort();
}

static void write_scalar(int scalar, char *at, long double value)
{
#define WRITE(T, text)                                                                             \
    if (scalar-- == 0)                                                                             \
        *(T *)at = (T)value;
    SCALARS(WRITE)
}

static bool can_hold(int scalar, long double value)
{
    if (scalar >= F32)
        return scalar == LONG_DOUBLE || !isfinite(value) ||
               (scalar == F32 ? (float)value == value : (double)value == value);
    const long double span = ldexpl(1, scalar == BOOL ? 1 : 8 * (int)scalars[scalar].size);
    const long double least = scalar % 2 ? -span / 2 : 0;
    return value == floorl(value) && value >= least && value < least + span;
}

typedef enum { VALUE, COUNT_OF_NEXT, TO_MANY, REF_TO_LAST, TO_ONE } member_kind;

typedef struct {
    member_kind kind;
    int type;      /* of the design's */
    size_t length; /* of a fixed array, or 0 */
    bool is_there[SIDES];
    size_t offset[SIDES];
    char name[SIDES][8];
    const char *former_names[2];
    dc_level level[SIDES];
    dc_expression count[SIDES];
} member;

typedef struct {
    int scalar[SIDES]; /* for the first few, which are numbers */
    member members[MOST_MEMBERS];
    int member_count;
    dc_type table[SIDES];
    dc_member rows[SIDES][MOST_MEMBERS];
    dc_member_extra extras[MOST_MEMBERS];
} type;

/* Elements that a pointer may lead to, and then where the oracle has found one in the graph. */
typedef struct {
    char *old;
    const char *now;
    int type;
    size_t count;
} place;

static struct {
    unsigned seed;
    type types[TYPES];
    place targets[MOST_PLACES], seen[4 * MOST_PLACES];
    size_t target_count, seen_count;
    int wild_numbers; /* one in so many is taken from the edges of the types */
    bool has_misfit;
    const char *fault;
} design;

static int below(size_t limit)
{
    return (int)((size_t)rand_r(&design.seed) % limit);
}

static size_t size_of(int t, int side)
{
    return design.types[t].table[side].size;
}

static member *add_member(type *t, member_kind kind, int of)
{
    member *m = &t->members[t->member_count++];
    const int fate = t->member_count == 1 ? 9 : below(10);
    *m = (member){kind, of, .is_there = {fate != 0, fate != 1}};
    (void)snprintf(m->name[OLD], sizeof m->name[OLD], "m%c", 'a' + t->member_count);
    (void)snprintf(m->name[NOW], sizeof m->name[NOW], "%c%c", below(4) ? 'm' : 'r',
                   'a' + t->member_count);
    m->former_names[0] = m->name[NOW][0] == 'r' ? m->name[OLD] : NULL;
    return m;
}

/* Type 0 is for counts. A pointer shares its count's fate, and a DC_REF that of its pointer. */
static void invent_struct(type *t, int number)
{
    for (int wanted = 1 + below(MOST_MEMBERS - 3); t->member_count < wanted;) {
        const int choice = below(5);
        if (choice < 3) {
            add_member(t, VALUE, 1 + below((size_t)number - 1))->length =
                below(4) ? 0 : 1 + (size_t)below(3);
        } else if (choice == 3) {
            (void)add_member(t, TO_ONE, 1 + below(TYPES - 1));
        } else {
            const member *count = add_member(t, COUNT_OF_NEXT, 0);
            const int of = 1 + below(TYPES - 1), last = below(3) ? TO_MANY : REF_TO_LAST;
            for (int kind = TO_MANY; kind <= last; kind++)
                memcpy(add_member(t, kind, of)->is_there, count->is_there, sizeof count->is_there);
        }
    }
}

static void lay_out(type *t, int side, bool is_shuffled)
{
    dc_type *table = &t->table[side];
    *table =
        (dc_type){DC_SCHEMA_VERSION, DC_KIND_STRUCT,           side ? "New" : "Old",
                  .align = 1,        .members = t->rows[side], .extras = side ? t->extras : NULL};
    member *order[MOST_MEMBERS];
    for (int i = 0; i < t->member_count; i++) {
        const int j = is_shuffled ? below((size_t)i + 1) : i;
        order[i] = j < i ? order[j] : NULL;
        order[j] = &t->members[i];
    }
    for (int i = 0; i < t->member_count; i++) {
        member *m = order[i];
        const dc_type *of = &design.types[m->type].table[side];
        const bool is_pointer = m->kind >= TO_MANY;
        const size_t align = is_pointer ? sizeof(void *) : of->align;
        if (!m->is_there[side])
            continue;
        m->offset[side] = (table->size + align - 1) / align * align;
        t->extras[table->member_count].former_names = m->former_names;
        dc_member *row = &t->rows[side][table->member_count++];
        *row = (dc_member){m->name[side],
                           m->offset[side],
                           is_pointer ? sizeof(void *) : of->size * (m->length ? m->length : 1),
                           .type = m->kind == REF_TO_LAST ? NULL : of,
                           .levels = &m->level[side],
                           .level_count = is_pointer || m->length};
        table->size = row->offset + row->size;
        table->align = align > table->align ? align : table->align;
        table->walked |= is_pointer || of->walked;
    }
    table->size = (table->size + table->align - 1) / table->align * table->align;
}

/* This needs every type's size. */
static void fill_levels(type *t, int side)
{
    static const dc_word words[] = {
        [TO_MANY] = DC_WORD_COUNT, [REF_TO_LAST] = DC_WORD_REF, [TO_ONE] = DC_WORD_ONE};
    for (member *m = t->members; m < t->members + t->member_count; m++) {
        const dc_type *of = &design.types[m->type].table[side];
        m->level[side] =
            (dc_level){words[m->kind], .size = of->size, .align = of->align, .length = m->length};
        if (m->kind != TO_MANY)
            continue;
        m->count[side] = (dc_expression){m[-1].name[side], 0, DC_TRAIT_LOCAL | DC_TRAIT_MEMBER,
                                         m[-1].offset[side], size_of(0, side)};
        m->level[side].count = &m->count[side];
    }
}

static void invent_types(void)
{
    for (int i = 0; i < TYPES; i++) {
        type *t = &design.types[i];
        for (int side = OLD; side < SIDES && i < NUMBERS; side++) {
            const int any = i ? below(LENGTH(scalars)) : I8 + below(U64);
            t->scalar[side] = side == NOW && below(2) ? t->scalar[OLD] : any;
            t->table[side] = scalars[t->scalar[side]];
        }
        if (i < NUMBERS)
            continue;
        invent_struct(t, i);
        lay_out(t, OLD, false);
        lay_out(t, NOW, below(2));
    }
    for (int i = NUMBERS; i < TYPES; i++)
        for (int side = OLD; side < SIDES; side++)
            fill_levels(&design.types[i], side);
}

static long double random_number(int scalar)
{
    const long double edges[] = {-1,      0.5,          0.1L,     127,      128,         -129,
                                 65536,   0x1p24 + 1,   0x1p31,   -0x1p31,  0x1p53L + 1, 0x1p63,
                                 -0x1p63, 0x1p64L - 1,  0x1p64,   0x1p-149, 0x1p-150,    FLT_MAX,
                                 DBL_MAX, DBL_TRUE_MIN, LDBL_MAX, INFINITY, NAN};
    const long double edge = edges[below(LENGTH(edges))];
    return !below((size_t)design.wild_numbers) && can_hold(scalar, edge) ? edge : below(2);
}

static void fill_values(int of, char *at, size_t count)
{
    const type *t = &design.types[of];
    if (design.target_count < MOST_PLACES)
        design.targets[design.target_count++] = (place){at, NULL, of, count};
    for (; count--; at += size_of(of, OLD)) {
        if (of < NUMBERS)
            write_scalar(t->scalar[OLD], at, random_number(t->scalar[OLD]));
        for (const member *m = t->members; m < t->members + t->member_count; m++)
            if (m->kind == VALUE && m->is_there[OLD])
                fill_values(m->type, at + m->offset[OLD], m->length ? m->length : 1);
    }
}

/* Some elements of an array, be it an allocation or a member. There may be none. */
static place random_target(int of)
{
    for (int tries = below(4) ? 40 : 0; tries--;) {
        place p = design.targets[below(design.target_count)];
        const size_t skipped = (size_t)below(p.count);
        if (p.type == of)
            return (place){p.old + skipped * size_of(of, OLD), NULL, of,
                           (size_t)below(p.count - skipped + 1)};
    }
    return (place){0};
}

static void fill_pointers(place p)
{
    const type *t = &design.types[p.type];
    for (char *at = p.old; p.count--; at += size_of(p.type, OLD)) {
        for (const member *m = t->members; m < t->members + t->member_count; m++) {
            if (!m->is_there[OLD] || (m->kind != TO_ONE && m->kind != TO_MANY))
                continue;
            const place target = random_target(m->type);
            *(char **)(at + m->offset[OLD]) = target.old;
            if (m->kind == TO_MANY)
                write_scalar(design.types[0].scalar[OLD], at + m[-1].offset[OLD], target.count);
            if (m + 1 < t->members + t->member_count && m[1].kind == REF_TO_LAST && target.count)
                *(char **)(at + m[1].offset[OLD]) =
                    target.old + (target.count - 1) * size_of(m->type, OLD);
        }
    }
}

static place invent_graph(void)
{
    place root = {0};
    for (int i = 0; i < 16; i++) {
        const int of = i ? 1 + below(TYPES - 1) : TYPES - 1;
        const size_t count = 1 + (size_t)below(4);
        char *at = source_alloc(count * size_of(of, OLD), design.types[of].table[OLD].align);
        fill_values(of, at, count);
        root = i ? root : (place){at, NULL, of, count};
    }
    for (size_t i = 0; i < design.target_count; i++)
        fill_pointers(design.targets[i]);
    return root;
}

static void expect(bool holds, const char *fault)
{
    design.fault = holds || design.fault ? design.fault : fault;
}

/* False if the element has been compared already. */
static bool meet(place element)
{
    size_t i = ((uintptr_t)element.old * 31 + (size_t)element.type) % LENGTH(design.seen);
    for (; design.seen[i].old; i = (i + 1) % LENGTH(design.seen)) {
        if (design.seen[i].old == element.old && design.seen[i].type == element.type) {
            expect(design.seen[i].now == element.now, "an element has two new addresses");
            return false;
        }
    }
    design.seen[i] = element;
    return ++design.seen_count < LENGTH(design.seen) || (abort(), false);
}

static void compare(place p);

/* `now` is NULL if the load was refused, and then this only looks for a reason. */
static void compare_member(const member *m, char *old, const char *now)
{
    const char *mine = now ? now + m->offset[NOW] : NULL;
    const size_t length = m->length ? m->length : 1;
    if (!m->is_there[OLD]) {
        for (size_t i = 0;
             now && i < (m->kind >= TO_MANY ? sizeof(void *) : length * size_of(m->type, NOW)); i++)
            expect(!mine[i], "a new member is not zero");
    } else if (m->kind < TO_MANY) {
        compare((place){old + m->offset[OLD], mine, m->type, length});
    } else {
        place target = {*(char **)(old + m->offset[OLD]), now ? *(char *const *)mine : NULL,
                        m->type, 1};
        if (m->kind == TO_MANY)
            target.count =
                (size_t)read_scalar(design.types[0].scalar[OLD], old + m[-1].offset[OLD]);
        expect(!now || !target.count || !target.old == !target.now,
               "a pointer is NULL on one side");
        if (target.old)
            compare(target);
    }
}

static void compare(place p)
{
    const type *t = &design.types[p.type];
    for (; p.count--;
         p.old += size_of(p.type, OLD), p.now = p.now ? p.now + size_of(p.type, NOW) : NULL) {
        if (!meet(p))
            continue;
        if (p.type < NUMBERS) {
            const long double old = read_scalar(t->scalar[OLD], p.old);
            const long double now = p.now ? read_scalar(t->scalar[NOW], p.now) : old;
            design.has_misfit |= !can_hold(t->scalar[NOW], old);
            expect(old == now || (isnan(old) && isnan(now)), "a number differs");
        }
        for (const member *m = t->members; m < t->members + t->member_count; m++)
            if (m->is_there[NOW])
                compare_member(m, p.old, p.now);
    }
}

static dc_status load(image stored, unsigned seed, size_t count, dc_graph **graph)
{
    const dc_type *root = &design.types[TYPES - 1].table[NOW];
    const dc_options options = {.flags = DC_CONVERT | (seed % 3 ? 0 : DC_CHECK)};
    if (seed % 4)
        return dc_deserialize(stored.first, stored.bytes, root, &options, graph);
    dc_mirror *mirror;
    *graph = NULL;
    dc_status status =
        dc_deserialize_to_device(stored.first, stored.bytes, root, &options, &mirror);
    if (!status)
        status =
            dc_from_device(dc_make_root(root, dc_device_ptr(mirror), count, 0, 0, 0), NULL, graph);
    dc_release(mirror);
    return status;
}

/* Gives whether the design was converted. */
static bool try_design(unsigned seed)
{
    memset(&design, 0, sizeof design);
    design.seed = seed;
    design.wild_numbers = 1 << below(12);
    invent_types();
    place root = invent_graph();
    const image stored = image_of(
        dc_make_root(&design.types[root.type].table[OLD], root.old, root.count, 0, 0, 0), NULL);
    dc_graph *graph;
    const dc_status status = load(stored, seed, root.count, &graph);
    root.now = dc_graph_root(graph);
    compare(root);
    expect(status == (design.has_misfit ? DC_ERR_SCHEMA : DC_OK),
           status ? dc_last_error() : "a number that does not fit was taken");
    if (design.fault)
        ck_abort_msg("design %u: %s", seed, design.fault);
    dc_graph_free(graph);
    release_now(stored.first);
    source_destroy();
    return !status;
}

/* Both have a DC_REF and a pointer with an extent to a member that is dropped. */
HOST_TEST(rare_designs_convert_too)
{
    ck_assert(try_design(4271) && try_design(9456));
}

TEST(random_structs_convert_as_the_oracle_says)
{
    const char *wanted = getenv("DEEPCOPY_DESIGNS");
    const unsigned designs = wanted ? (unsigned)strtoul(wanted, NULL, 10) : 400;
    unsigned converted = 0;
    for (unsigned seed = 1; seed <= designs; seed++)
        converted += try_design(seed);
    ck_assert_msg(converted > designs / 2 && converted < designs, "%u of %u converted", converted,
                  designs);
}
