/* Builds the catalog breadth first: a root's form names a shape, each shape gets its fields, and
 * their forms name further shapes, until no new one turns up. */
#include "catalog.h"

#include "base/error.h"
#include "cycles.h"
#include "form_slots.h"

typedef struct {
    dci_catalog *catalog;
    dci_table known; /* what is made only once, under one of the keys below */
    bool directed, failed;
} builder;

enum { KEY_SHAPE, KEY_STRUCT, KEY_NODE, KEY_ROOT, KEY_TAG_MASK };

static void *take(builder *b, size_t count, size_t size)
{
    void *memory = dci_pool_take_zeroed(&b->catalog->pool, count * size);
    b->failed |= !memory;
    return memory;
}

/* What the key stands for. If it is new, that is `value` from now on. */
static uint64_t intern(builder *b, const dci_key *key, uint64_t value)
{
    uint64_t *entry = dci_table_place(&b->known, key);
    b->failed |= !entry;
    if (entry && !*entry)
        *entry = value;
    return entry ? *entry : value;
}

static dci_form *add_form(builder *b, dci_form model)
{
    dci_catalog *catalog = b->catalog;
    dci_form *form = take(b, 1, sizeof *form);
    if (!form || !DCI_PUSH(&catalog->forms, form)) {
        b->failed = true;
        return NULL;
    }
    *form = model;
    form->id = (uint32_t)catalog->forms.count - 1;
    if (form->reserved && !b->directed) {
        model.reserved = false;
        model.role = DCI_ROLE_PORTION;
        form->counted = add_form(b, model);
        /* Only the counted elements are copied. The room itself has no direction, so an empty one
         * takes that of its neighbours. */
        form->travel = 0;
    }
    catalog->has_resident |= form->residence != DCI_NOT_RESIDENT;
    catalog->has_reserve |= form->reserved;
    catalog->has_flexible |= form->flexible;
    catalog->has_out |= form->travel == DCI_BACK;
    catalog->has_one_way |= form->travel == DCI_SEND;
    catalog->has_nested_inputs |= form->input && dci_is_walked(form);
    catalog->has_const_structs |= !form->input && form->travel == DCI_SEND && dci_is_walked(form);
    return form;
}

/* dcgen may write several tables for one struct, so only its name and size tell it. */
static uint32_t find_struct_id(builder *b, const dci_shape *shape)
{
    dci_key key = {{KEY_STRUCT, shape->type->size}};
    strncpy((char *)&key.word[2], shape->type->name, 3 * sizeof *key.word - 1);
    return (uint32_t)intern(b, &key, shape->id + 1) - 1;
}

/* Gives the type's shape, or NULL if it needs no visit. A new one gets its fields in add_fields. */
static const dci_shape *find_shape(builder *b, const dci_type *type, bool input, bool is_owned,
                                   dci_residence residence, unsigned travel)
{
    if (!type || !type->walked)
        return NULL;
    is_owned |= type->has_destructor && !type->container;
    /* The visit of a struct with a flexible array makes its extent, so each direction needs a shape
     * of its own. */
    const dci_key key = {{KEY_SHAPE, (uintptr_t)type, input | is_owned << 1,
                          type->flexible ? travel : 0, residence}};
    uint64_t known = dci_table_get(&b->known, &key);
    if (known)
        return (const dci_shape *)known;
    dci_shape *shape = take(b, 1, sizeof *shape);
    if (!shape || !DCI_PUSH(&b->catalog->shapes, shape)) {
        b->failed = true;
        return NULL;
    }
    (void)intern(b, &key, (uintptr_t)shape);
    *shape = (dci_shape){.type = type,
                         .id = (uint32_t)b->catalog->shapes.count - 1,
                         .input = input,
                         .is_owned = is_owned,
                         .residence = residence};
    shape->struct_id = dci_needs_ancestors(shape) ? find_struct_id(b, shape) : shape->id;
    if (type->flexible)
        shape->whole = add_form(b, (dci_form){.role = DCI_ROLE_EXTENT,
                                              .plain = !type->holds_slots,
                                              .array = true,
                                              .input = input,
                                              .travel = travel,
                                              .size = 1,
                                              .align = type->align});
    return shape;
}

/* Completes a form whose elements are of `type`. */
static const dci_form *add_typed_form(builder *b, dci_form form, const dci_type *type)
{
    form.type = type;
    form.ends_in_array = type && type->ends_in_array;
    form.shape = find_shape(b, type, form.input, false,
                            form.residence ? DCI_BELOW_RESIDENT : DCI_NOT_RESIDENT, form.travel);
    form.plain = !form.shape || !form.shape->type->holds_slots;
    if (form.shape && form.shape->whole) {
        form.role = DCI_ROLE_PORTION;
        form.flexible = true;
        form.size = form.shape->type->head_bytes;
    }
    return add_form(b, form);
}

static bool is_input(const builder *b, const dci_field *field)
{
    return b->directed && (field->owner->input || field->member->flags & DC_MEMBER_IN);
}

static unsigned travel_of(const builder *b, const dci_field *field, unsigned level, bool constant)
{
    if (!b->directed || is_input(b, field) || constant)
        return DCI_SEND;
    if (field->member->flags & DC_MEMBER_OUT && level == field->last)
        return DCI_BACK;
    bool string = field->member->levels[level].word == DC_WORD_STRING;
    return DCI_SEND | (string ? DCI_BACK_IF_CHANGED : DCI_BACK);
}

/* `choice` is NULL for the member's own type. */
static const dci_form *add_level_form(builder *b, const dci_field *field, unsigned level,
                                      const dci_choice *choice)
{
    const dci_member *member = field->member;
    const dci_level *l = &member->levels[level];
    dci_form form = {
        .role = DCI_ROLE_EXTENT,
        .field = field,
        .level = level,
        .array = l->word != DC_WORD_ONE && l->word != DC_WORD_INSIDE,
        .ends_in_array = level + 1 < member->level_count && dci_is_array(l[1].word),
        .terminated = l->word == DC_WORD_STRING || l->word == DC_WORD_UNTIL,
        .input = is_input(b, field),
        .reserved = l->reserve,
        .residence = field->residence && !dci_says_resident(field, level) ? DCI_BELOW_RESIDENT
                                                                          : field->residence,
        .travel = travel_of(b, field, level, choice ? choice->constant : l->constant),
        .size = choice ? choice->type->size : l->size,
        .scale = 1,
        .align = choice ? choice->type->align : l->align,
        .forced_align = level == field->last ? member->align : 0,
    };
    if (l->word == DC_WORD_FLEXIBLE) {
        form.role = DCI_ROLE_PORTION;
        form.travel = 0;
        form.align = 1;
        form.plain = !dci_holds_slots(member, 1);
        form.leads_on = !form.plain;
        return add_form(b, form);
    }
    if (l->word == DC_WORD_BYTES) {
        form.size = 1;
        return add_typed_form(b, form, NULL);
    }
    if (choice)
        return add_typed_form(b, form, choice->type);
    for (unsigned inner = level + 1; inner < member->level_count; inner++) {
        if (member->levels[inner].word != DC_WORD_ARRAY) {
            form.plain = !dci_holds_slots(member, inner);
            form.leads_on = !form.plain;
            return add_form(b, form);
        }
    }
    /* Arrays behind the last pointer are just more elements. */
    for (unsigned inner = level + 1; inner < member->level_count; inner++) {
        form.scale *= member->levels[inner].length;
        form.size = member->levels[inner].size;
        form.array = true;
    }
    return add_typed_form(b, form, member->type);
}

/* Whether a count that no index changes is all that the walk needs to follow this level. */
static bool is_simple(const dci_field *field, unsigned level)
{
    const dci_member *member = field->member;
    const dci_level *l = &member->levels[level];
    const dci_form *form = field->forms[level];
    if (!form || form->leads_on || form->flexible || form->scale != 1 || !form->size ||
        dci_needs_ancestors(form->shape) || member->choice_count || dci_needs_note(member, level))
        return false;
    bool counted = l->word == DC_WORD_COUNT || l->word == DC_WORD_BYTES;
    return l->word == DC_WORD_ONE ||
           (counted && !l->capacity && !l->reserve && !(l->count->traits & DC_TRAIT_INDEXED));
}

static void find_fast_paths(dci_field *field)
{
    const dci_member *member = field->member;
    for (unsigned level = 1; level < member->level_count; level++)
        if (field->forms[level - 1])
            ((dci_form *)field->forms[level - 1])->uniform = is_simple(field, level);
    if (!member->level_count || member->when || !is_simple(field, 0))
        return;
    const dci_expression *count = member->levels[0].count;
    if (!count || count->traits & DC_TRAIT_MEMBER || member->is_vector_data) {
        field->direct = field->forms[0];
        field->direct_count = member->is_vector_data ? NULL : count;
    }
}

static bool is_remote(const dci_expression *expression)
{
    return expression && !(expression->traits & DC_TRAIT_LOCAL);
}

static void add_forms(builder *b, dci_field *field)
{
    const dci_member *member = field->member;
    dci_catalog *catalog = b->catalog;
    catalog->has_scratch |= member->flags & DC_MEMBER_SCRATCH;
    catalog->has_remote_tests |= is_remote(member->when) || is_remote(member->raw_if);
    catalog->has_remote_counts |= catalog->has_remote_tests;
    catalog->has_raw_if |= member->raw_if != NULL;
    catalog->has_variants |= catalog->has_raw_if;
    catalog->has_vectors |= member->is_vector_data;
    field->forms = take(b, member->level_count, sizeof(dci_form *));
    field->choice_forms = take(b, member->choice_count, sizeof(dci_form *));
    for (unsigned level = 0; level < member->level_count; level++) {
        const dci_level *l = &member->levels[level];
        if (l->word != DC_WORD_ARRAY && !dci_ends_levels(l->word))
            field->last = level;
        catalog->has_host |= l->word == DC_WORD_HOST;
        catalog->has_terminated |= l->word == DC_WORD_STRING || l->word == DC_WORD_UNTIL;
        catalog->has_section |= l->word == DC_WORD_SECTION;
        catalog->has_remote_counts |= is_remote(l->count) || is_remote(l->first) ||
                                      is_remote(l->capacity) || is_remote(l->reserve);
    }
    for (unsigned level = 0; level < member->level_count && !b->failed; level++) {
        dc_word word = member->levels[level].word;
        bool chosen_only = level == field->last && member->choice_count && !member->type;
        if (word != DC_WORD_ARRAY && !dci_ends_levels(word) && !chosen_only)
            field->forms[level] = add_level_form(b, field, level, NULL);
    }
    for (size_t i = 0; i < member->choice_count && !b->failed; i++) {
        field->choice_forms[i] = add_level_form(b, field, field->last, &member->choices[i]);
        catalog->has_variants |= member->choices[i].type->walked;
        catalog->has_remote_counts |= is_remote(member->choices[i].test);
    }
    catalog->has_variants |= member->choice_count && member->type && member->type->walked;
}

static bool is_formula(const dci_expression *expression)
{
    return expression && !(expression->traits & DC_TRAIT_MEMBER);
}

/* Whether an expression of the member is more than the name of another. */
static bool has_formula(const dci_member *member)
{
    bool found = is_formula(member->when) || is_formula(member->raw_if) || member->choice_count;
    for (const dci_level *l = member->levels; l < member->levels + member->level_count; l++)
        found |= is_formula(l->count) || is_formula(l->first) || is_formula(l->capacity) ||
                 is_formula(l->reserve);
    return found;
}

/* Decides how many of the field's levels are locked. A container owns its elements but not what
 * they point to, so only its first level is. A span owns nothing, and an optional has no pointer of
 * its own. In a class with a destructor, any pointer may be one that the destructor frees. */
static void find_locks(dci_catalog *catalog, dci_field *field)
{
    const dci_type *type = field->owner->type;
    const bool owns_data = type->container && type->container != DC_CONTAINER_OPTIONAL &&
                           type->container != DC_CONTAINER_SPAN;
    if (field->member->flags & DC_MEMBER_SCRATCH)
        return;
    if (field->owner->is_owned)
        field->locked_levels = field->member->level_count;
    else
        field->locked_levels = owns_data;
    catalog->has_locks |= field->locked_levels || type->container;
    catalog->has_locked_sizes |= type->size_member != NULL;
}

/* Gives a field's `tag_number`, and adds the mask to the catalog if it is new. */
static unsigned number_tag_mask(builder *b, uint64_t mask)
{
    __auto_type masks = &b->catalog->tag_masks;
    if (!mask)
        return 0;
    const uint64_t number = intern(b, DCI_KEY(KEY_TAG_MASK, mask), masks->count + 1);
    b->failed |= number > masks->count && !DCI_PUSH(masks, mask);
    return (unsigned)number;
}

/* A vector's end and capacity get no field. The walk deals with them along with its data. */
static bool needs_field(const dci_member *member)
{
    if (member->level_count && member->levels[0].word == DC_WORD_END)
        return false;
    if (dci_is_by_value(member) && member->type && member->type->walked)
        return true;
    return dci_is_flexible(member) || dci_holds_slots(member, 0);
}

static void add_fields(builder *b, dci_shape *shape)
{
    const dci_type *type = shape->type;
    size_t count = 0;
    for (size_t i = 0; i < type->member_count; i++)
        count += needs_field(&type->members[i]);
    dci_field *fields = take(b, count, sizeof *fields);
    shape->fields = fields;
    b->catalog->largest_struct = dci_max(b->catalog->largest_struct, type->size);
    shape->all_direct =
        type->kind != DC_KIND_UNION && !dci_needs_ancestors(shape) && !type->size_member;
    b->catalog->has_variants |= type->kind == DC_KIND_UNION && type->holds_slots;
    for (size_t i = 0; i < type->member_count && !b->failed; i++) {
        const dci_member *member = &type->members[i];
        if (!needs_field(member))
            continue;
        dci_field *field = &fields[shape->field_count++];
        *field = (dci_field){.member = member, .owner = shape, .offset = member->offset};
        bool says_resident = b->directed && member->flags & DC_MEMBER_RESIDENT;
        field->residence = says_resident ? DCI_SAID_RESIDENT : shape->residence;
        field->fixed_count = !dci_is_flexible(member);
        for (unsigned level = 0; level < member->leading; level++)
            field->fixed_count *= member->levels[level].length;
        if (dci_is_by_value(member))
            field->inner = find_shape(b, member->type, is_input(b, field), shape->is_owned,
                                      field->residence, 0);
        field->tag_number = number_tag_mask(b, member->tag_mask);
        find_locks(b->catalog, field);
        add_forms(b, field);
        shape->reads_outward |= field->inner || has_formula(member);
        if (!b->failed)
            find_fast_paths(field);
        shape->all_direct &= field->direct != NULL;
    }
}

/* A tree's `left` and `right` lead to extents that the layout need not tell apart. */
static void find_node(builder *b, dci_form *form)
{
    if (form->shape && form->shape->all_direct && !form->array && !form->forced_align)
        form->node = (const dci_form *)intern(
            b, DCI_KEY(KEY_NODE, (uintptr_t)form->shape, form->travel, form->align),
            (uintptr_t)form);
}

static const dci_form *find_root_form(builder *b, const dc_root *root, const dci_type *type)
{
    const dci_key key = {
        {KEY_ROOT, (uintptr_t)type, (unsigned)root->input, root->size, root->align}};
    uint64_t known = dci_table_get(&b->known, &key);
    if (known)
        return (const dci_form *)known;
    dci_form form = {.role = DCI_ROLE_EXTENT,
                     .array = true,
                     .input = b->directed && root->input && root->input != DC_CONST_ROOT_,
                     .travel = DCI_SEND | (b->directed && !root->input ? DCI_BACK : 0),
                     .size = type ? type->size : root->size,
                     .scale = 1,
                     .align = type ? type->align : root->align};
    const dci_form *made = add_typed_form(b, form, type);
    return made ? (const dci_form *)intern(b, &key, (uintptr_t)made) : NULL;
}

/* Bytes whose type is no longer known are taken to have the strictest alignment that they may have
 * had, and to be resident if they may have been. */
static void add_untyped_form(builder *b)
{
    dci_form model = {.role = DCI_ROLE_EXTENT, .plain = true, .array = true, .size = 1, .scale = 1};
    model.is_untyped = true;
    model.travel = DCI_SEND | DCI_BACK;
    model.residence = b->catalog->has_resident ? DCI_BELOW_RESIDENT : DCI_NOT_RESIDENT;
    DCI_EACH (form, &b->catalog->forms)
        model.align = dci_max(model.align, dci_max((*form)->align, (*form)->forced_align));
    b->catalog->untyped = add_form(b, model);
}

static void build(builder *b, const dc_root *roots, size_t count)
{
    dci_catalog *catalog = b->catalog;
    for (dci_role role = 0; role < DCI_ROLE_EXTENT; role++)
        (void)add_form(b, (dci_form){.role = role});
    catalog->root_forms = take(b, count, sizeof(dci_form *));
    dci_table_reader reader = {.pool = &catalog->pool};
    for (size_t i = 0; i < count && !b->failed; i++) {
        catalog->root_forms[i] =
            find_root_form(b, &roots[i], dci_read_root_type(&reader, &roots[i]));
        b->failed |= reader.failed;
    }
    dci_table_free(&reader.known);
    for (size_t i = 0; i < catalog->shapes.count && !b->failed; i++)
        add_fields(b, (dci_shape *)catalog->shapes.data[i]);
    for (size_t i = 0; i < catalog->forms.count && !b->failed; i++) {
        dci_form *form = (dci_form *)catalog->forms.data[i];
        dci_set_slot_masks(form);
        find_node(b, form);
    }
    if (b->failed)
        return;
    dci_find_cycles(catalog);
    if (b->directed)
        add_untyped_form(b);
}

dc_status dci_catalog_build(dci_catalog *catalog, const dc_root *roots, size_t count,
                            dci_directions directions)
{
    *catalog = (dci_catalog){0};
    builder b = {.catalog = catalog, .directed = directions == DCI_DIRECTED};
    build(&b, roots, count);
    dc_status status = b.failed ? DCI_NO_MEMORY() : DC_OK;
    if (!status && dci_max(catalog->forms.count, catalog->shapes.count) > DCI_MAX_FORMS)
        status = DCI_FAIL(DC_ERR_LIMIT, "the roots reach more than %d pointer members",
                          (int)DCI_MAX_FORMS);
    if (!status && catalog->tag_masks.count > DCI_MAX_TAG_MASKS)
        status = DCI_FAIL(DC_ERR_LIMIT, "the roots reach more than %d different DC_TAGGED masks",
                          (int)DCI_MAX_TAG_MASKS);
    dci_table_free(&b.known);
    if (status)
        dci_catalog_free(catalog);
    return status;
}

void dci_catalog_free(dci_catalog *catalog)
{
    DCI_FREE(&catalog->forms);
    DCI_FREE(&catalog->shapes);
    DCI_FREE(&catalog->tag_masks);
    dci_pool_free(&catalog->pool);
    *catalog = (dci_catalog){0};
}
