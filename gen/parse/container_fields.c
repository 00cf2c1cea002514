/* Describes a container by the members that dc_container lists in schema.h. Its real members are
 * not read: they hide behind bases, and their names are the library's own business. The offsets
 * here are those of libstdc++, whose ABI fixes them. */
#include "container_fields.h"

#include <stdlib.h>
#include <string.h>

static Type *new_type(Type type)
{
    type.natural_align = type.align;
    return memcpy(NEW(Type), &type, sizeof type);
}

static Type *unsigned_type(size_t size, const char *name)
{
    return new_type((Type){.kind = TYPE_INTEGER, .size = size, .align = size, .name = name});
}

static Type *pointer_to(Type *element, size_t size)
{
    return new_type((Type){.kind = TYPE_POINTER, .size = size, .align = size, .element = element});
}

static void add_field(Record *record, const char *name, Type *type, size_t offset)
{
    Field *field = NEW(Field);
    *field = (Field){.name = name,
                     .where = record->where,
                     .type = type,
                     .bit_offset = 8 * offset,
                     .inaccessible = true};
    push(&record->described, field);
}

static void add_string_fields(Record *record, Type *character, size_t word)
{
    enum { LOCAL_BYTES = 16 };
    add_field(record, "local",
              new_type((Type){.kind = TYPE_ARRAY,
                              .size = LOCAL_BYTES,
                              .align = character->align,
                              .element = character,
                              .length = (int64_t)(LOCAL_BYTES / character->size)}),
              2 * word);
}

static void add_fields(Record *record, Type *element, size_t word)
{
    Container container = record->container;
    if (container == CONTAINER_OPTIONAL) {
        add_field(record, "value", element, 0);
        add_field(record, "engaged", unsigned_type(1, "bool"), element->size);
        return;
    }
    add_field(record, "data", pointer_to(element, word), 0);
    if (container == CONTAINER_VECTOR) {
        add_field(record, "end", pointer_to(element, word), word);
        add_field(record, "capacity", pointer_to(element, word), 2 * word);
    } else if (container == CONTAINER_SHARED) {
        Type *nothing = new_type((Type){.kind = TYPE_VOID, .size = 1, .align = 1, .name = "void"});
        add_field(record, "owners", pointer_to(nothing, word), word);
    } else if (record->size > word) {
        add_field(record, "size", unsigned_type(word, format("u%zu", 8 * word)), word);
    }
    if (container == CONTAINER_STRING && element->size)
        add_string_fields(record, element, word);
}

/* libclang gives a template's integer arguments only as part of the instance's name. */
static size_t last_number_in(CXCursor instance)
{
    const char *comma = strrchr(take_string(clang_getCursorDisplayName(instance)), ',');
    return comma ? strtoull(comma + 1, NULL, 10) : 0;
}

void describe_container(Importer *importer, CXCursor cursor, Record *record)
{
    Container container = record->container;
    CXType type = clang_getCursorType(cursor);
    CXType argument = clang_getCanonicalType(clang_Type_getTemplateArgumentAsType(type, 0));
    record->takes_count = argument.kind == CXType_IncompleteArray;
    if (container == CONTAINER_SHARED && argument.kind == CXType_ConstantArray)
        record->fixed_length = (size_t)clang_getArraySize(argument);
    bool to_array = record->takes_count || record->fixed_length;
    if (to_array)
        argument = clang_getArrayElementType(argument);
    const char *lvalue = record->spelling && container < CONTAINER_ARRAY
                             ? element_lvalue(record, format("(*(%s *)0)", record->spelling))
                             : NULL;
    Type *element = import_type(importer, argument, lvalue);
    if (to_array)
        element->constant |= clang_isConstQualifiedType(
            clang_getCanonicalType(clang_Type_getTemplateArgumentAsType(type, 0)));
    push(&record->elements, element);
    if (container == CONTAINER_PAIR)
        push(&record->elements,
             import_type(importer, clang_Type_getTemplateArgumentAsType(type, 1), NULL));
    if (container == CONTAINER_SPAN && record->size == pointer_size(importer->unit))
        record->fixed_length = last_number_in(cursor);
    if (container < CONTAINER_ARRAY)
        add_fields(record, element, pointer_size(importer->unit));
}
