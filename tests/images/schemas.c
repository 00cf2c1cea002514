/* Which types an image fits, and how a mismatch is worded. */
#include "images.h"

#include <deepcopy/schema.h>
#include <string.h>

/* DC_TYPE(Model) from each of three generated files. */
extern const dc_type first_model, respelled_model, changed_model;

static image image_of_type(const dc_type *type)
{
    return image_of(dc_make_root(type, NULL, 0, 0, 0, 0), NULL);
}

HOST_TEST(does_not_depend_on_spelling_or_on_the_generated_file)
{
    image first = image_of_type(&first_model), respelled = image_of_type(&respelled_model);
    ck_assert_str_eq(first.first + HEADER_BYTES, respelled.first + HEADER_BYTES);
    ck_assert_mem_eq(first.first, respelled.first, HEADER_BYTES);
}

HOST_TEST(is_the_documented_text)
{
    ck_assert_str_eq(image_of_type(DC_TYPE(Vector)).first + HEADER_BYTES,
                     "struct\tVector\t16\t8\n"
                     "\tn\t0\t4\t1\t\n"
                     "\tvalues\t8\t8\t1\tDC_COUNT(n)\n"
                     "scalar\ti32\t4\t4\n");
}

HOST_TEST(names_the_member_that_came_or_went_and_not_those_it_moved)
{
    assert_refused(image_of_type(&first_model), &changed_model, NULL, DC_ERR_SCHEMA,
                   "Part.momentum differs");
    assert_refused(image_of_type(&changed_model), &first_model, NULL, DC_ERR_SCHEMA,
                   "Part.momentum differs: the image has `f64 momentum` at offset 8");
}

HOST_TEST(names_another_root)
{
    image vector = image_of_type(DC_TYPE(Vector));
    assert_refused(vector, DC_TYPE(Layer), NULL, DC_ERR_SCHEMA,
                   "holds struct Vector, not struct Layer");
    assert_refused(vector, NULL, NULL, DC_ERR_SCHEMA, "not a DC_ARRAY");
    assert_refused(image_of(DC_ARRAY("text", 4), NULL), DC_TYPE(Vector), NULL, DC_ERR_SCHEMA,
                   "holds a DC_ARRAY");
}

/* Net's tables, with Layer's in memory that a case may change. */
typedef struct {
    dc_type net, layer, scalar;
    dc_member net_members[2], members[2];
    dc_level level;
    dc_expression count;
    dc_choice choice;
} tables;

static tables *copy_tables(void)
{
    tables *t = NEW(tables, 1);
    t->net = *DC_TYPE(Net);
    memcpy(t->net_members, t->net.members, sizeof t->net_members);
    t->layer = *t->net_members[1].type;
    memcpy(t->members, t->layer.members, sizeof t->members);
    t->scalar = *t->members[1].type;
    t->level = *t->members[1].levels;
    t->count = *t->level.count;
    t->choice = (dc_choice){&t->count, &t->scalar, 0};
    t->net.members = t->net_members;
    t->net_members[1].type = &t->layer;
    t->layer.members = t->members;
    t->members[1].type = &t->scalar;
    t->members[1].levels = &t->level;
    t->level.count = &t->count;
    return t;
}

#define ASSERT_NOTICED(change, text)                                                               \
    do {                                                                                           \
        tables *t = copy_tables();                                                                 \
        ck_assert_ptr_null(graph_of(stored, &t->net, NULL));                                       \
        (change);                                                                                  \
        assert_refused(stored, &t->net, NULL, DC_ERR_SCHEMA, text);                                \
    } while (0)

HOST_TEST(notices_each_kind_of_change)
{
    image stored = image_of_type(DC_TYPE(Net));
    ASSERT_NOTICED(t->members[1].name = "w\t\n\xff", "Layer.w\\x09\\x0a\\xff differs");
    ASSERT_NOTICED(t->members[0].offset = 4, "Layer.n differs");
    ASSERT_NOTICED(t->members[0].bits = 3, "`i32 n bits(0, 3)`");
    ASSERT_NOTICED(t->layer.member_count = 1, "Layer.weights differs");
    ASSERT_NOTICED(t->layer.size = 24, "Layer differs: the image has 16 bytes");
    ASSERT_NOTICED(t->layer.name = "Level", "Net.layers differs");
    ASSERT_NOTICED(t->layer.kind = DC_KIND_UNION, "Net.layers differs");
    ASSERT_NOTICED(t->scalar.name = "f32", "`f32 weights DC_COUNT(n)`");
    ASSERT_NOTICED(t->count.text = "n + 1", "`i32 weights DC_COUNT(n + 1)`");
    ASSERT_NOTICED(t->level.word = DC_WORD_BYTES, "DC_BYTES(n)");
    ASSERT_NOTICED(t->level.capacity = &t->count, "DC_COUNT(n) DC_CAPACITY(n)");
    ASSERT_NOTICED(t->level.constant = 1, "DC_COUNT(n) const");
    ASSERT_NOTICED(t->level.align = 32, "aligned(32)");
    ASSERT_NOTICED(t->members[1].when = &t->count, "DC_WHEN(n)");
    ASSERT_NOTICED(t->members[1].align = 64, "DC_ALIGN(64)");
    ASSERT_NOTICED(t->members[1].flags = DC_MEMBER_OUT, "DC_OUT");
    ASSERT_NOTICED((t->members[1].choices = &t->choice, t->members[1].choice_count = 1),
                   "Layer.weights differs");
}

HOST_TEST(names_a_member_of_an_unnamed_union_by_its_path)
{
    image stored = image_of_type(DC_TYPE(Value));
    char *name = strstr(stored.first + HEADER_BYTES, "number");
    ck_assert_ptr_nonnull(name);
    *name = 'l';
    seal(stored.first, stored.bytes);
    assert_refused(stored, DC_TYPE(Value), NULL, DC_ERR_SCHEMA, "Value.as.number differs");
}
