/* A container gets a table like any struct, from the fields that parse/container_fields.c describes
 * it by. Its own pointers have implied words, as if the library had been annotated:
 *
 *     struct vector { T *data DC_COUNT(end - data); T *end, *capacity; };
 *
 * The words that a user writes on it are handed inward, container by container, until they reach a
 * pointer that has none. handing.c does that. */
#include "containers.h"

Container container_of(const Type *type)
{
    const Record *record = without_arrays(type)->record;
    return record ? record->container : CONTAINER_NONE;
}

const char *container_word(Container container)
{
    static const char *const words[] = {"NONE", "VECTOR",   "STRING", "UNIQUE", "SHARED",
                                        "SPAN", "OPTIONAL", "ARRAY",  "PAIR"};
    return words[container];
}

static List elements_of(const Type *type)
{
    return container_of(type) ? without_arrays(type)->record->elements : (List){0};
}

static bool holds_container_up_to(const Type *type, Container final)
{
    if (container_of(type) && container_of(type) <= final)
        return true;
    foreach (const Type, element,
             container_of(type) > CONTAINER_SPAN ? elements_of(type) : (List){0})
        if (holds_container_up_to(element, final))
            return true;
    return false;
}

bool holds_indirect_container(const Type *type)
{
    return holds_container_up_to(type, CONTAINER_SPAN);
}

bool holds_owning_container(const Type *type)
{
    return holds_container_up_to(type, CONTAINER_SHARED);
}

size_t words_needed_by(const Type *type)
{
    if (is_dimension(type))
        return (type->kind == TYPE_POINTER) + words_needed_by(type->element);
    size_t most = 0;
    foreach (const Type, element, elements_of(type)) {
        size_t needed = type->record->takes_count + words_needed_by(element);
        most = needed > most ? needed : most;
    }
    return most;
}

static bool points_to_void(const Type *type)
{
    foreach (const Type, element, elements_of(type))
        if (element->kind == TYPE_VOID || points_to_void(element))
            return true;
    return false;
}

bool has_use_for(const Type *type, WordKind kind)
{
    switch (kind) {
    case WORD_OUT:
    case WORD_SCRATCH:
    case WORD_ALIGN:
        return words_needed_by(type) || holds_indirect_container(type);
    case WORD_AS:
    case WORD_AS_IF:
        return words_needed_by(type) || points_to_void(type);
    /* These are about a member's outermost pointer, and in a vector that is the vector's own. */
    case WORD_TAGGED:
    case WORD_RAW_IF:
        return words_needed_by(type) && !holds_indirect_container(type);
    case WORD_CAPACITY:
    case WORD_RESERVE:
        return words_needed_by(type);
    default:
        return is_extent(kind) && words_needed_by(type);
    }
}

static const Word *imply(const Member *member, WordKind kind, const char *value)
{
    Word *word = NEW(Word);
    *word = (Word){.kind = kind,
                   .where = member->where,
                   .scope = "",
                   .written = value,
                   .value = tokenize(value),
                   .implied = true};
    return word;
}

static bool is_described_as(const Member *member, const char *name)
{
    Container container = member->owner->container;
    return container && container < CONTAINER_ARRAY && equal(member->field->name, name);
}

bool is_vector_end(const Member *member)
{
    return is_described_as(member, "end") || is_described_as(member, "capacity");
}

const Word *implied_extent(const Member *member)
{
    const Record *record = member->owner->record;
    if (is_vector_end(member))
        return imply(member, WORD_REF, "");
    if (is_described_as(member, "owners"))
        return imply(member, WORD_HOST, "");
    if (!is_described_as(member, "data") || record->takes_count)
        return NULL;
    switch (record->container) {
    case CONTAINER_VECTOR:
        return imply(member, WORD_COUNT, "end - data");
    case CONTAINER_STRING:
        return imply(member, WORD_COUNT, "size + 1");
    case CONTAINER_SPAN:
        return imply(member, WORD_COUNT,
                     record->described.count > 1 ? "size" : format("%zu", record->fixed_length));
    default:
        return record->fixed_length ? imply(member, WORD_COUNT, format("%zu", record->fixed_length))
                                    : imply(member, WORD_ONE, "");
    }
}

const Word *implied_when(const Member *member)
{
    return is_described_as(member, "value") ? imply(member, WORD_WHEN, "engaged") : NULL;
}

const char *size_code(const Record *container, const char *address)
{
    const Type *element = container->elements.items[0];
    if (container->container == CONTAINER_VECTOR)
        return format("dc_vector_size(dc_here, %s, %zu)", address, element->size);
    bool is_span = container->container == CONTAINER_SPAN;
    if (container->container == CONTAINER_STRING || (is_span && container->described.count > 1))
        return format("dc_size_word(dc_here, %s)", address);
    return is_span || container->fixed_length ? format("%zu", container->fixed_length) : NULL;
}

void write_implied(Expression *expression)
{
    static const char self[] = "dc_frame_at(dc_here, 0)";
    const Record *record = expression->member->owner->record;
    const Field *second = record->described.items[1]; /* NULL in a span of fixed length */
    const char *code = size_code(record, self);
    if (record->container == CONTAINER_STRING)
        code = format("dc_add(dc_here, %s, 1)", code);
    else if (record->container == CONTAINER_OPTIONAL)
        code = format("dc_read_bits(dc_here, %s, %zu, 8, 0) != 0", self, second->bit_offset);
    push(&expression->statements, format("return %s;", code));
    expression->text = join(expression->tokens);
    expression->local = true;
    if (second && equal(second->name, expression->text)) {
        expression->field = second;
        expression->offset = second->bit_offset / 8;
    }
}
