#include "value.h"

/* For bytes that have no type, and for the bits of a DC_RAW. */
static const dci_type byte_type = {.name = "u8", .size = 1, .head_bytes = 1};
static const dci_type word_type = {.name = "u64", .size = 8, .head_bytes = 8};

bool is_unnamed_record(const dci_member *member)
{
    return !*member->name && !member->level_count && member->type &&
           member->type->kind != DC_KIND_SCALAR;
}

static value container_value(value_reader *r, const value *v)
{
    const dci_type *type = v->type;
    value inner = member_of(r, v, &type->members[0]);
    if (type->container == DC_CONTAINER_STRING && inner.kind == VALUE_ARRAY) {
        inner.count -= inner.count > 0;
        inner.is_text = inner.type && inner.type->kind == DC_KIND_SCALAR;
    }
    if (type->container != DC_CONTAINER_OPTIONAL || type->member_count < 2 || v->is_absent)
        return inner;
    value engaged = member_of(r, v, &type->members[1]);
    inner.is_absent |=
        engaged.kind == VALUE_NUMBER && !engaged.is_absent && !r->stored->data[engaged.at];
    return inner;
}

/* `v` has its place, its member and its type. */
static value typed_value(value_reader *r, value v)
{
    const dci_type *type = v.type;
    if (!type)
        return (value){.is_absent = v.is_absent};
    dci_number_format format = format_of(&v);
    uint64_t bytes = v.member && v.member->bits ? format.bytes : type->head_bytes;
    /* Only a forged image has a value that sticks out of its extent. */
    if (!v.is_absent && (v.at > v.end || bytes > v.end - v.at))
        return (value){0};
    if (type->kind != DC_KIND_SCALAR) {
        v.kind = VALUE_RECORD;
        bool is_wrapper =
            (dci_hides_members(type) || type->kind == DC_KIND_ALIAS) && type->member_count;
        return is_wrapper ? container_value(r, &v) : v;
    }
    if (!format.kind && type->size == 1)
        v.type = &byte_type;
    else if (!format.kind)
        return (value){VALUE_ARRAY,
                       &byte_type,
                       .at = v.at,
                       .end = v.end,
                       .count = bytes,
                       .size = 1,
                       .is_absent = v.is_absent};
    v.kind = VALUE_NUMBER;
    return v;
}

/* The elements of a level, with no count as yet. */
static value array_at(value v, unsigned level, const dci_type *chosen)
{
    const dci_member *member = v.member;
    v.kind = VALUE_ARRAY;
    v.level = level + 1;
    v.type = chosen ? chosen : v.level == member->level_count ? member->type : NULL;
    v.size = v.type ? v.type->size : member->levels[level].size;
    v.is_text = v.type && v.type->kind == DC_KIND_SCALAR &&
                (strcmp(v.type->name, "char") == 0 || member->levels[level].word == DC_WORD_STRING);
    return v;
}

static value extent_value(const value_reader *r, value v, const dci_stored_pointer *pointer,
                          const dci_image_row *row, uint32_t form)
{
    const dci_level *l = &v.member->levels[v.level - 1];
    v.at = dci_row_offset(*row);
    v.end = dci_row_end(*row);
    if (l->reserve) {
        const dci_image_row *used = dci_find_extent(r->stored, pointer, 0, form, true);
        v.end = v.at + (used ? dci_min(dci_row_bytes(*used), dci_row_bytes(*row)) : 0);
    }
    if (l->word == DC_WORD_BYTES && (!v.size || (v.end - v.at) % v.size)) {
        v.type = &byte_type;
        v.size = 1;
    }
    v.is_single |= v.type && v.type->flexible;
    v.count = v.is_single ? 1 : v.size ? (v.end - v.at) / v.size : 0;
    v.count -= l->word == DC_WORD_STRING && v.count;
    if (l->word == DC_WORD_SECTION && v.size)
        v.first = (int64_t)(v.at - pointer->target) / (int64_t)v.size;
    return v;
}

/* An image has NULL for a pointer with a count of 0, so any NULL with a count is an empty array. */
static value pointer_value(value_reader *r, value v, unsigned level)
{
    const dci_member *member = v.member;
    const dci_level *l = &member->levels[level];
    const uint64_t tag_mask = level == member->leading ? member->tag_mask : 0;
    dci_stored_pointer pointer;
    bool points = !v.is_absent && dci_find_pointer(r->stored, &r->cursor, v.at, &pointer);
    bool is_raw = !points && !v.is_absent && member->raw_if && level == member->leading &&
                  dci_load_address(r->stored->data + v.at) & ~tag_mask;
    if (l->word == DC_WORD_RAW || is_raw)
        return (value){VALUE_NUMBER, &word_type, .at = v.at, .end = v.end,
                       .is_absent = v.is_absent};
    if (!dci_has_extent(l->word) || member->flags & DC_MEMBER_SCRATCH)
        return (value){points ? VALUE_ADDRESS : VALUE_NULL, .at = points ? pointer.target : 0,
                       .is_absent = v.is_absent};
    v.is_single = l->word == DC_WORD_ONE || l->word == DC_WORD_INSIDE;
    size_t choices = dci_is_last_pointer(member, level) ? member->choice_count : 0;
    for (size_t i = 0; points && i <= choices; i++) {
        const dci_choice *choice = i < choices ? &member->choices[i] : NULL;
        uint32_t form = dci_form_of_level(&r->stored->types.forms, member, level, choice);
        const dci_image_row *row = dci_find_extent(
            r->stored, &pointer, l->word == DC_WORD_INSIDE ? l->length : 0, form, false);
        if (row)
            return extent_value(r, array_at(v, level, choice ? choice->type : NULL), &pointer, row,
                                form);
    }
    if (choices)
        return (value){.is_absent = true};
    v = array_at(v, level, NULL);
    v.is_absent |= v.is_single || l->word == DC_WORD_STRING;
    return v;
}

/* What `level` of the member indexes. `v` has its place and its member. */
static value level_value(value_reader *r, value v, unsigned level)
{
    const dci_member *member = v.member;
    if (level == member->level_count) {
        v.type = member->type;
        return typed_value(r, v);
    }
    const dci_level *l = &member->levels[level];
    uint64_t room = v.end - dci_min(v.at, v.end);
    if (!dci_is_array(l->word))
        return v.is_absent || room >= sizeof(void *) ? pointer_value(r, v, level) : (value){0};
    v = array_at(v, level, NULL);
    v.count = l->word == DC_WORD_ARRAY ? l->length : v.size && !v.is_absent ? room / v.size : 0;
    return v.is_absent || v.count * v.size <= room ? v : (value){0};
}

value member_of(value_reader *r, const value *record, const dci_member *member)
{
    return level_value(r,
                       (value){.member = member,
                               .at = record->at + member->offset,
                               .end = record->end,
                               .is_absent = record->is_absent},
                       0);
}

value element_of(value_reader *r, const value *array, uint64_t index)
{
    value v = {.type = array->type,
               .member = array->member,
               .at = array->at + index * array->size,
               .end = array->end,
               .is_absent = array->is_absent || index >= array->count};
    return array->type ? typed_value(r, v) : level_value(r, v, array->level);
}

value unwrap(value_reader *r, value v)
{
    /* A forged pointer may lead to itself. */
    enum { MOST_LEVELS = 10000 };
    for (unsigned i = 0; v.kind == VALUE_ARRAY && v.is_single; i++)
        v = i < MOST_LEVELS ? element_of(r, &v, 0) : (value){0};
    return v;
}

value root_value(value_reader *r, const dci_image_header *header)
{
    const dci_stored *s = r->stored;
    const dci_type *type = s->types.root;
    const dci_image_row *row =
        dci_find_extent(s, &(dci_stored_pointer){.target = header->root_offset}, 0,
                        dci_form_of_root(&s->types.forms, type), false);
    value v = {VALUE_ARRAY, type ? type : &byte_type, .at = header->root_offset,
               .end = row ? dci_row_end(*row) : header->root_offset};
    v.size = v.type->size;
    v.count = type ? header->root_count : v.end - v.at;
    v.is_single = type && v.count == 1;
    return v;
}
