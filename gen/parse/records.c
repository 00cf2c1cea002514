/* Works through the queue of imported records, and gives each its fields. A base class becomes a
 * first field without a name, so later passes treat it like an unnamed struct. */
#include "records.h"

#include "classes.h"
#include "nesting.h"
#include "offsets.h"

#include <string.h>

/* An expression for a member of `record`, or NULL. Those of an unnamed struct are reached through
 * its parent. */
static const char *member_lvalue(const Record *record, const char *name)
{
    while (record->parent)
        record = record->parent;
    return record->spelling ? format("((%s *)0)->%s", record->spelling, name) : NULL;
}

/* A header may define counted_by as an empty macro, for compilers that lack the attribute. It is
 * then read from the source text. */
static void find_counted_by(Field *field)
{
    foreach (const Word, word, field->words)
        if (word->counted_by)
            return;
    const char *text = source_at(field->where);
    if (!starts_with(text, field->name))
        return;
    Tokens tokens = tokenize(copy_text(text, strcspn(text, ",;/")));
    for (size_t at = 1; at + 3 < tokens.count; at++)
        if (among(tokens.items[at].text, "counted_by __counted_by __counted_by__") &&
            token_is(tokens, at + 1, "(") && token_is(tokens, at + 3, ")"))
            parse_annotation(format("counted_by\n\n%s", tokens.items[at + 2].text), field->where,
                             "", &field->words);
}

static const char *comment_on(const Importer *importer, CXCursor cursor)
{
    return importer->declarations->program->options->suggest
               ? take_string(clang_Cursor_getRawCommentText(cursor))
               : NULL;
}

static Field *import_field(Importer *importer, CXCursor cursor, Record *record)
{
    Field *field = NEW(Field);
    CXType type = clang_getCursorType(cursor);
    bool unnamed = clang_Cursor_isAnonymousRecordDecl(record_of(type));
    field->name = unnamed ? "" : name_of(cursor);
    importer->where = field->where = location_of(cursor);
    field->bits =
        clang_Cursor_isBitField(cursor) ? (unsigned)clang_getFieldDeclBitWidth(cursor) : 0;
    field->words = import_words(importer, cursor);
    field->comment = comment_on(importer, cursor);
    /* A member of a system type may have another name under another compiler or -std. So generated
     * code names it only if the user's annotations do. */
    bool unstable = clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)) &&
                    !field->words.count &&
                    !map_get(&importer->declarations->mentioned, field->name);
    field->system_private = unstable && *field->name == '_';
    field->inaccessible = is_inaccessible(cursor) || unstable;
    field->type = import_type(
        importer, type,
        *field->name && !field->inaccessible ? member_lvalue(record, field->name) : NULL);
    if (is_dimension(field->type))
        find_counted_by(field);
    Record *inner = without_arrays(field->type)->record;
    if (inner)
        foreach (const Word, word, inner->words)
            push(&field->words, word);
    if (inner && unnamed) {
        inner->parent = record;
        inner->parent_field = field;
    }
    FieldAt *at = NEW(FieldAt);
    *at = (FieldAt){cursor, field, record};
    push(&importer->fields, at);
    return field;
}

static bool is_empty(CXType type)
{
    foreach (const CXCursor, base, bases_of(record_of(type)))
        if (!is_empty(clang_getCursorType(*base)))
            return false;
    return fields_of(type).count == 0;
}

/* The bytes after a class's last field, or the most that there can be if it is too large to ask. */
static size_t tail_padding(Importer *importer, CXType type)
{
    List fields = fields_of(type);
    const CXCursor *final = last(&fields);
    if (!final)
        return 0;
    if (!is_searchable(&importer->measured, type))
        return (size_t)clang_Type_getAlignOf(type) - 1;
    return (size_t)(clang_Type_getSizeOf(type) - clang_Cursor_getOffsetOfField(*final) / 8 -
                    clang_Type_getSizeOf(clang_getCursorType(*final)));
}

/* libclang gives no offsets for base classes. The first base that holds data is at 0, and each
 * later one follows it, aligned. The ABI may instead put it into the padding at the end of the
 * previous base, so a class where it would fit there is refused. */
static void import_bases(Importer *importer, CXCursor cursor, Record *record)
{
    size_t end = 0;
    CXType previous = {0};
    foreach (const CXCursor, base, bases_of(cursor)) {
        CXType type = clang_getCanonicalType(clang_getCursorType(*base));
        if (is_empty(type) && !refusal_of(&importer->measured, record_of(type)))
            continue;
        Field *field = NEW(Field);
        *field = (Field){
            .name = "", .where = location_of(*base), .inaccessible = is_inaccessible(*base)};
        field->type = import_type(importer, type, NULL);
        size_t align = field->type->align ? field->type->align : 1;
        size_t offset = (end + align - 1) / align * align;
        if (end && end - tail_padding(importer, previous) + align <= offset)
            record->refusal = "the offset of its second base class can't be determined";
        field->bit_offset = 8 * offset;
        end = offset + field->type->size;
        previous = type;
        push(&record->fields, field);
    }
}

static void fill_record(Importer *importer, CXCursor cursor, Record *record)
{
    if (!record->complete || record->invalid)
        return;
    if (importer->declarations->program->options->language != LANGUAGE_C)
        record->refusal = refusal_of(&importer->measured, cursor);
    record->comment = comment_on(importer, cursor);
    record->arguments = template_arguments_of(cursor, &importer->declarations->mentioned);
    if (record->refusal && starts_with(record->scope, "std::"))
        record->name =
            equal(record->name, "basic_string") ? "std::string" : format("std::%s", record->name);
    /* The fields of a class that can't be copied are needed only to tell whether the user annotated
     * it. */
    if (record->refusal && !record->in_input)
        return;
    if (!record->refusal)
        import_bases(importer, cursor, record);
    foreach (const CXCursor, field, fields_of(clang_getCursorType(cursor)))
        if (!clang_Cursor_isBitField(*field) || *name_of(*field))
            push(&record->fields, import_field(importer, *field, record));
}

void finish_imports(Importer *importer)
{
    while (importer->filled < importer->records.count && !importer->over_limit) {
        const Imported *imported = importer->records.items[importer->filled++];
        fill_record(importer, imported->cursor, imported->record);
    }
}
