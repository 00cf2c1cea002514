/* Reads the generated tables of any schema version.
 *
 * A dc_type only ever gains fields at its end, and a field that is zero means what the versions
 * without it meant. So it is read by copying as many bytes as its version has over zeros. That is
 * also right for old source that was compiled with newer headers, whose further fields are zero.
 * To add a field, raise DC_SCHEMA_VERSION and add a line to `type_sizes`. */
#include "tables.h"

#include "base/error.h"
#include "base/log.h"

static const size_t type_sizes[] = {[1] = 72, [2] = 80, [3] = 96};

_Static_assert(sizeof type_sizes / sizeof *type_sizes == DC_SCHEMA_VERSION + 1 &&
                   sizeof(dc_type) == 96,
               "the last of type_sizes must be that of <deepcopy/schema.h>");
_Static_assert(sizeof(dc_member) == 88 && sizeof(dc_level) == 56 && sizeof(dc_choice) == 24 &&
                   sizeof(dc_expression) == 32 && sizeof(dc_member_extra) == 48,
               "rows that stand in arrays keep their size in every version");

/* A type that has been met, and whose members are still to be read. */
typedef struct {
    dci_type *type;
    const dc_member *members;
    const dc_member_extra *extras;
} waiting_type;

typedef struct {
    dci_table_reader *reader;
    DCI_ARRAY_OF(waiting_type) met;
} reading;

static void *take(const reading *r, size_t count, size_t size)
{
    void *memory = count ? dci_pool_take_zeroed(r->reader->pool, count * size) : NULL;
    r->reader->failed |= count && !memory;
    return memory;
}

/* Members are read later, so that a long chain of types uses no stack. */
static const dci_type *meet_type(reading *r, const dc_type *table)
{
    uint64_t *known = table ? dci_table_place(&r->reader->known, DCI_KEY((uintptr_t)table)) : NULL;
    r->reader->failed |= table && !known;
    if (!known || *known)
        return known ? (const dci_type *)*known : NULL;
    dc_type t = {0};
    memcpy(&t, table, type_sizes[table->version]);
    dci_type *type = take(r, 1, sizeof *type);
    if (!type || !DCI_PUSH(&r->met, (waiting_type){type, t.members, t.extras})) {
        r->reader->failed = true;
        return NULL;
    }
    *type = (dci_type){.kind = t.kind,
                       .name = t.name,
                       .spellings = t.spellings,
                       .size = t.size,
                       .align = t.align,
                       .member_count = t.member_count,
                       .walked = t.walked,
                       .up_id = t.up_id,
                       .ups = t.ups,
                       .evaluate = t.evaluate,
                       .container = t.container,
                       .has_destructor = t.has_destructor,
                       .head_bytes = t.size};
    *known = (uintptr_t)type;
    return type;
}

static dci_level read_level(const dc_level *l)
{
    bool reserved = l->word == DC_WORD_RESERVE;
    return (dci_level){.word = reserved ? DC_WORD_COUNT : l->word,
                       .constant = l->constant,
                       .size = l->size,
                       .align = l->align,
                       .length = l->length,
                       .count = l->count,
                       .first = l->first,
                       .capacity = reserved ? NULL : l->capacity,
                       .reserve = reserved ? l->capacity : NULL};
}

static dci_member read_member(reading *r, const dc_member *m, const dc_member_extra *extra)
{
    dci_level *levels = take(r, m->level_count, sizeof *levels);
    dci_choice *choices = take(r, m->choice_count, sizeof *choices);
    unsigned leading = 0;
    for (unsigned i = 0; levels && i < m->level_count; i++) {
        levels[i] = read_level(&m->levels[i]);
        leading += leading == i && dci_is_array(levels[i].word);
    }
    for (size_t i = 0; choices && i < m->choice_count; i++) {
        const dc_choice *c = &m->choices[i];
        choices[i] = (dci_choice){c->test, meet_type(r, c->type), c->constant};
    }
    return (dci_member){.name = m->name,
                        .offset = m->offset,
                        .size = m->size,
                        .align = m->align,
                        .bit = m->bit,
                        .bits = m->bits,
                        .flags = m->flags,
                        .type = meet_type(r, m->type),
                        .levels = levels,
                        .level_count = m->level_count,
                        .leading = leading,
                        .when = m->when,
                        .raw_if = extra->raw_if,
                        .tag_mask = extra->tag_mask,
                        .former_names = extra->former_names,
                        .choices = choices,
                        .choice_count = m->choice_count};
}

/* A member that stays behind on the host gets one DC_HOST level, so that the walk meets it like a
 * pointer, whatever its size. A shared_ptr's pointer to its count of owners stays behind too: a
 * plain DC_HOST would keep its value in a clone, and the clone is no owner. */
static void complete_member(const dci_type *owner, dci_member *member)
{
    static const dci_level on_host = {.word = DC_WORD_HOST};
    const bool is_first = member == owner->members;
    member->is_vector_data = owner->container == DC_CONTAINER_VECTOR && is_first;
    if (owner->container == DC_CONTAINER_SHARED && !is_first)
        member->flags |= DC_MEMBER_LEFT_BEHIND;
    if (member->flags & DC_MEMBER_LEFT_BEHIND && member->size) {
        member->levels = &on_host;
        member->level_count = 1;
        member->leading = 0;
    }
}

static const dci_member *size_member_of(const dci_type *type)
{
    const bool has_one = type->container == DC_CONTAINER_STRING ||
                         type->container == DC_CONTAINER_SPAN ||
                         type->container == DC_CONTAINER_OPTIONAL;
    return has_one && type->member_count > 1 ? &type->members[1] : NULL;
}

bool dci_holds_slots(const dci_member *member, unsigned level)
{
    while (level < member->level_count && dci_is_array(member->levels[level].word))
        level++;
    if (level < member->level_count)
        return member->levels[level].word != DC_WORD_RAW;
    return member->type && member->type->holds_slots;
}

/* Each type is summed up once, however many others hold it. */
void dci_summarize(dci_type *type)
{
    if (type->summarized)
        return;
    type->summarized = true;
    type->size_member = size_member_of(type);
    for (size_t i = 0; i < type->member_count; i++) {
        const dci_member *member = &type->members[i];
        dci_type *held = dci_is_by_value(member) ? (dci_type *)member->type : NULL;
        if (held)
            dci_summarize(held);
        const dci_type *lone = member->level_count ? NULL : held;
        if (member->offset + member->size == type->size)
            type->ends_in_array |= member->leading || (lone && lone->ends_in_array);
        if (!type->walked)
            continue;
        type->holds_slots |= dci_holds_slots(member, 0);
        type->has_variable_slots |= (type->holds_slots && type->kind == DC_KIND_UNION) ||
                                    member->raw_if || (held && held->has_variable_slots);
        type->has_conditions |=
            member->when || member->choice_count || (held && held->has_conditions);
        for (unsigned level = 0; level < member->level_count; level++) {
            type->has_variable_slots |= member->levels[level].word == DC_WORD_SECTION;
            type->has_conditions |= member->levels[level].capacity != NULL;
        }
        type->flexible |= dci_is_flexible(member) || (held && held->flexible);
        if (type->kind == DC_KIND_UNION || i + 1 < type->member_count)
            continue;
        if (dci_is_flexible(member))
            type->head_bytes = member->offset;
        else if (lone && lone->flexible && lone->kind != DC_KIND_UNION)
            type->head_bytes = member->offset + lone->head_bytes;
    }
}

const dci_type *dci_read_type(dci_table_reader *reader, const dc_type *table)
{
    static const dc_member_extra no_extra;
    if (!table)
        return NULL;
    reading r = {.reader = reader};
    const dci_type *root = meet_type(&r, table);
    for (size_t t = 0; t < r.met.count && !reader->failed; t++) {
        waiting_type next = r.met.data[t];
        dci_member *members = take(&r, next.type->member_count, sizeof *members);
        next.type->members = members;
        for (size_t i = 0; members && i < next.type->member_count; i++) {
            members[i] =
                read_member(&r, &next.members[i], next.extras ? &next.extras[i] : &no_extra);
            complete_member(next.type, &members[i]);
        }
    }
    for (size_t t = 0; t < r.met.count && !reader->failed; t++)
        dci_summarize(r.met.data[t].type);
    DCI_FREE(&r.met);
    return reader->failed ? NULL : root;
}

const dci_type *dci_read_root_type(dci_table_reader *reader, const dc_root *root)
{
    if (!dci_is_nested(root))
        return dci_read_type(reader, root->type);
    const dc_type *table = dci_make_nested_type(reader->pool, root);
    reader->failed |= !table;
    return dci_read_type(reader, table);
}

dc_status dci_check_type(const dc_type *type)
{
    if (type && (type->version < 1 || type->version > DC_SCHEMA_VERSION))
        return DCI_FAIL(DC_ERR_ARGUMENT,
                        "the generated code has schema version %u and this library reads up to "
                        "%d: use the dcgen that came with the library",
                        type->version, DC_SCHEMA_VERSION);
    return DC_OK;
}

static dc_status check_lookup(dc_status lookup)
{
    if (lookup == DC_OK)
        return DC_OK;
    return DCI_FAIL(lookup, "the device variable was not found: %s",
                    lookup == DC_ERR_NO_DEVICE  ? "there is no usable GPU"
                    : lookup == DC_ERR_ARGUMENT ? "it is no __device__ or __constant__ variable, "
                                                  "or not of the type named"
                                                : "cudaGetSymbolAddress failed");
}

dc_status dci_check_variable(dc_var variable)
{
    DCI_TRY(check_lookup(variable.lookup));
    return variable.address ? DC_OK : DCI_FAIL(DC_ERR_ARGUMENT, "the variable's address is NULL");
}

bool dci_root_has_pointers(const dc_root *root)
{
    return root->type ? root->type->walked : dci_is_nested(root);
}

const char *dci_root_name(const dc_root *root)
{
    return root->type ? root->type->name : dci_is_nested(root) ? "DC_NESTED" : "DC_ARRAY";
}

dc_status dci_resolve_root(dc_root *root)
{
    dci_log_root(dci_root_name(root));
    DCI_TRY(check_lookup(root->lookup));
    DCI_TRY(dci_check_type(root->type));
    if (root->type) {
        root->size = root->type->size;
        root->align = root->type->align;
    }
    const char *name = dci_root_name(root);
    if (!root->align || root->align & (root->align - 1))
        return DCI_FAIL(DC_ERR_ARGUMENT, "the root was not made by DC_ROOT or DC_ARRAY");
    if (dci_is_nested(root))
        DCI_TRY(dci_check_nested(root));
    if (!root->first && root->count)
        return DCI_FAIL(DC_ERR_ARGUMENT, "%s: the root is NULL, with count %zu", name, root->count);
    int64_t bytes;
    if ((int64_t)root->count < 0)
        return DCI_FAIL(DC_ERR_DATA, "%s: count %lld is negative", name, (long long)root->count);
    if (__builtin_mul_overflow(root->count, dci_root_element_size(root), &bytes))
        return DCI_FAIL(DC_ERR_DATA, "%s: count %zu overflows with elements of %zu bytes", name,
                        root->count, dci_root_element_size(root));
    return DC_OK;
}
