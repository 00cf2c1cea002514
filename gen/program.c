/* Questions about the declarations, and the ways to write a type as text. */
#include "program.h"

#include <inttypes.h>
#include <string.h>

const char *qualify_name(const Program *program, const char *scope, const char *name)
{
    for (size_t length = strlen(scope); length; length--) {
        if (length < 2 || scope[length - 1] != ':' || scope[length - 2] != ':')
            continue;
        const char *qualified = format("%.*s%s", (int)length, scope, name);
        if (map_get(&program->names, qualified))
            return qualified;
    }
    return name;
}

const char *qualify_type(const Program *program, const char *scope, Tokens type)
{
    Token *items = allocate(type.count * sizeof *items);
    for (size_t at = 0; at < type.count; at++) {
        items[at] = type.items[at];
        if (is_free_name(type, at))
            items[at].text = qualify_name(program, scope, items[at].text);
    }
    return join((Tokens){items, type.count});
}

const char *without_unnamed_namespaces(const char *text)
{
    static const char unnamed[] = "(anonymous namespace)::";
    Text out = {0};
    for (const char *at; (at = strstr(text, unnamed)); text = at + strlen(unnamed))
        append(&out, "%.*s", (int)(at - text), text);
    append(&out, "%s", text);
    return text_of(&out);
}

const NamedType *named_type(const Program *program, const char *scope, Tokens type)
{
    return map_get(&program->named_types, qualify_type(program, scope, type));
}

bool is_dimension(const Type *type)
{
    return type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY;
}

bool is_function_pointer(const Type *type)
{
    return type->kind == TYPE_POINTER && type->element->kind == TYPE_FUNCTION;
}

const Type *without_arrays(const Type *type)
{
    while (type->kind == TYPE_ARRAY)
        type = type->element;
    return type;
}

bool words_make_pointer(const Type *type, const List *words, bool takes_length)
{
    type = without_arrays(type);
    if (type->kind != TYPE_INTEGER || type->is_enum || type->size != sizeof(void *))
        return false;
    foreach (const Word, word, *words) {
        /* It was more likely meant for the array's length, which only DC_COUNT gives. */
        if (word->kind == WORD_BYTES && takes_length)
            return false;
        /* DC_RAW leaves an integer what it is, since its bits are copied either way. */
        if (word->kind == WORD_COUNT && takes_length)
            takes_length = false;
        else if ((is_extent(word->kind) && word->kind != WORD_RAW) || word->kind == WORD_AS ||
                 word->kind == WORD_AS_IF)
            return true;
    }
    return false;
}

static bool typedefs_make_pointer(const Type *type)
{
    foreach (const Typedef, name, type->typedefs)
        if (words_make_pointer(type, &name->words, false))
            return true;
    return type->kind == TYPE_ARRAY && typedefs_make_pointer(type->element);
}

bool holds_pointer(const Type *type)
{
    Record *record = without_arrays(type)->record;
    if (!record)
        return without_arrays(type)->kind == TYPE_POINTER || typedefs_make_pointer(type);
    if (!record->holds_pointer) {
        record->holds_pointer = -1;
        foreach (const Field, field, record->described.count ? record->described : record->fields)
            if (holds_pointer(field->type) || field->made_pointer ||
                words_make_pointer(field->type, &field->words, may_be_flexible(record, field)))
                record->holds_pointer = 1;
    }
    return record->holds_pointer > 0;
}

bool holds_only_pointers(const Type *type)
{
    type = without_arrays(type);
    if (type->kind != TYPE_RECORD)
        return type->kind == TYPE_POINTER;
    Record *record = type->record;
    if (!record->holds_only_pointers) {
        record->holds_only_pointers = 1;
        foreach (const Field, field, record->fields)
            if (!holds_only_pointers(field->type))
                record->holds_only_pointers = -1;
    }
    return record->holds_only_pointers > 0;
}

bool is_plain(const Type *type)
{
    type = without_arrays(type);
    Record *record = type->record;
    if (!record)
        return type->kind != TYPE_REFERENCE;
    if (!record->is_plain) {
        bool plain = !record->refusal && !record->special && !record->has_hidden_base &&
                     (!record->described.count || record->container == CONTAINER_SPAN);
        foreach (const Field, field, record->fields)
            plain = plain && is_plain(field->type);
        record->is_plain = plain ? 1 : -1;
    }
    return record->is_plain > 0;
}

bool may_be_flexible(const Record *record, const Field *field)
{
    return record && !record->is_union && field == last(&record->fields) &&
           field->type->kind == TYPE_ARRAY && field->type->length <= 1;
}

bool ends_in_array(const Type *type)
{
    Record *record = type->record;
    const Field *field = record ? last(&record->fields) : NULL;
    if (field && !record->ends_in_array)
        record->ends_in_array =
            may_be_flexible(record, field) || ends_in_array(field->type) ? 1 : -1;
    return field && record->ends_in_array > 0;
}

static bool has_refused_base(const Record *record)
{
    foreach (const Field, field, record->fields) {
        const Record *base = *field->name ? NULL : field->type->record;
        if (base && (base->refusal || has_refused_base(base)))
            return true;
    }
    return false;
}

bool is_worth_following(const Type *type)
{
    const Record *record = type->record;
    return record ? record->complete && !record->refusal && !has_refused_base(record) &&
                        !among(record->name, "FILE _IO_FILE")
                  : type->kind != TYPE_FUNCTION;
}

typedef struct {
    const Field *field;
    size_t offset;
} FoundField;

/* A later field replaces an earlier one of its name, so a class's own hide those of its bases. */
static void index_fields(Map *index, const Record *record, size_t start)
{
    foreach (const Field, field, record->fields) {
        FoundField *found = NEW(FoundField);
        *found = (FoundField){field, start + field->bit_offset / 8};
        if (*field->name)
            map_put(index, field->name, found);
        else if (field->type->record)
            index_fields(index, field->type->record, found->offset);
    }
}

const Field *find_field(const Record *record, const char *name, size_t *offset)
{
    if (!record->index->tree)
        index_fields(record->index, record, 0);
    const FoundField *found = map_get(record->index, name);
    if (found && offset)
        *offset += found->offset;
    return found ? found->field : NULL;
}

/* One macro may declare many members, so the location alone is not enough. */
const char *declaration_key(const char *name, Location where)
{
    return format("%s %s:%u:%u", name, where.file ? where.file : "", where.line, where.column);
}

bool has_member(const Program *program, const Record *record, const char *name)
{
    if (find_field(record, name, NULL) ||
        map_get(&program->methods, format("%s%s", record->scope, name)))
        return true;
    foreach (const Field, field, record->fields)
        if (!*field->name && field->type->record && has_member(program, field->type->record, name))
            return true;
    return false;
}

bool was_skipped(const Program *program, const Record *record, const char *name)
{
    return record && !find_field(record, name, NULL) &&
           (record->invalid || map_get(&program->skipped_names, name));
}

void list_field_names(const Record *record, List *names)
{
    foreach (const Field, field, record->fields) {
        if (*field->name)
            push(names, field->name);
        else if (field->type->record)
            list_field_names(field->type->record, names);
    }
}

const char *offer_names(const char *name, const List *names)
{
    enum { MOST = 12 };
    const char *nearest = nearest_name(name, names);
    if (nearest)
        return format("; did you mean '%s'?", nearest);
    Text text = {0};
    for (size_t i = 0; i < names->count && i <= MOST; i++)
        append(&text, "%s%s", i ? ", " : "; the members are ",
               i < MOST ? (const char *)names->items[i] : "...");
    return text_of(&text);
}

const char *element_lvalue(const Record *container, const char *lvalue)
{
    Container kind = container->container;
    bool is_view = kind == CONTAINER_UNIQUE || kind == CONTAINER_SHARED || kind == CONTAINER_SPAN;
    return format("(*(std::decay<decltype(%s)>::type::%s *)0)", lvalue,
                  is_view ? "element_type" : "value_type");
}

static const char *describe_container(const Record *record)
{
    const Type *first = record->elements.items[0];
    if (record->container == CONTAINER_STRING)
        return equal(first->name, "char") ? "std::string"
                                          : format("std::basic_string<%s>", describe_type(first));
    const char *second = record->container == CONTAINER_PAIR
                             ? describe_type(last(&record->elements))
                         : record->container == CONTAINER_ARRAY ? "N"
                                                                : NULL;
    return format("%s%s<%s%s%s%s%s>",
                  starts_with(record->name, "std::") ? "" : "std::", record->name,
                  first->constant && !is_dimension(first) ? "const " : "", describe_type(first),
                  record->takes_count ? "[]" : "", second ? ", " : "", second ? second : "");
}

static const char *describe(const Type *type, bool canonical)
{
    Text lengths = {0};
    for (; type->kind == TYPE_ARRAY; type = type->element)
        append(&lengths, "[%s]", type->length < 0 ? "" : format("%" PRId64, type->length));
    const char *name = canonical || !type->spelling ? type->name : type->spelling;
    if (type->kind == TYPE_RECORD)
        name = *type->record->name      ? type->record->name
               : type->record->is_union ? "union"
                                        : "struct";
    if (type->kind == TYPE_RECORD && type->record->elements.count && !canonical)
        name = describe_container(type->record);
    if (type->kind == TYPE_POINTER) {
        name = describe(type->element, canonical);
        if (type->element->kind == TYPE_ARRAY)
            name = format("(%s)", name);
        name = format("%s%s*", name, ends_with(name, "*") ? "" : " ");
    }
    return format("%s%s", name, text_of(&lengths));
}

const char *describe_type(const Type *type)
{
    return describe(type, false);
}

const char *canonical_type(const Type *type)
{
    return describe(type, true);
}

static const char *spell_unqualified(const Type *type)
{
    if (type->kind == TYPE_RECORD)
        return type->record->spelling;
    if (!is_dimension(type))
        return type->spelling;
    const char *element = spell_type(type->element);
    if (type->kind == TYPE_POINTER)
        return format("%s%s*", element ? element : "void",
                      element && ends_with(element, "*") ? "" : " ");
    if (!element)
        return NULL;
    return format("__typeof__(%s[%s])", element,
                  type->length < 0 ? "" : format("%" PRId64, type->length));
}

const char *spell_type(const Type *type)
{
    const char *spelling = spell_unqualified(type);
    if (!spelling || !type->constant || type->kind == TYPE_ARRAY)
        return spelling;
    return type->kind == TYPE_POINTER ? format("%sconst", spelling) : format("const %s", spelling);
}

/* Names in deepcopy's headers that a macro of the user's would replace. */
static const char *const runtime_names[] = {"a",
                                            "address",
                                            "align",
                                            "b",
                                            "bit",
                                            "bits",
                                            "bytes",
                                            "capacity",
                                            "choices",
                                            "constant",
                                            "context",
                                            "count",
                                            "depth",
                                            "evaluate",
                                            "fail",
                                            "fault",
                                            "first",
                                            "flags",
                                            "frame",
                                            "from",
                                            "id",
                                            "index",
                                            "it",
                                            "kind",
                                            "length",
                                            "levels",
                                            "members",
                                            "name",
                                            "offset",
                                            "outer",
                                            "pass",
                                            "result",
                                            "scope",
                                            "see",
                                            "size",
                                            "test",
                                            "text",
                                            "traits",
                                            "type",
                                            "up",
                                            "ups",
                                            "value",
                                            "version",
                                            "walked",
                                            "when",
                                            "word",
                                            "choice_count",
                                            "level_count",
                                            "member_count",
                                            "spellings",
                                            "extras",
                                            "tag_mask",
                                            "raw_if",
                                            "former_names",
                                            "reserved",
                                            "container",
                                            "has_destructor"};

bool is_runtime_name(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(runtime_names); i++)
        if (equal(name, runtime_names[i]))
            return true;
    return false;
}

const char *undefine_runtime_names(const Program *program)
{
    Text out = {0};
    for (size_t i = 0; i < COUNT_OF(runtime_names); i++)
        if (map_get(&program->macros, runtime_names[i]) &&
            !map_get(&program->field_names, runtime_names[i]))
            append(&out, "#undef %s\n", runtime_names[i]);
    return text_of(&out);
}
