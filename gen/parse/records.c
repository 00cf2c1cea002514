/* Works through the queue of imported records, and gives each its fields. A base class becomes a
 * first field without a name, so later passes treat it like an unnamed struct.
 *
 * A class with a destructor gets its fields only if something vouches for it. Otherwise one
 * std::ofstream in a struct that is never copied would bring in much of the library. */
#include "records.h"

#include "bases.h"
#include "classes.h"
#include "container_fields.h"
#include "lines.h"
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
    field->system_private = unstable && (*field->name == '_' || is_inaccessible(cursor));
    /* offsetof and sizeof would see through a reference. */
    enum CXTypeKind kind = clang_getCanonicalType(type).kind;
    field->inaccessible = is_inaccessible(cursor) || unstable || kind == CXType_LValueReference ||
                          kind == CXType_RValueReference;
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

static bool is_empty(const Importer *importer, CXType type)
{
    Bases bases = bases_of(importer->declarations, record_of(type));
    foreach (const Base, base, bases.known)
        if (!is_empty(importer, base->type))
            return false;
    return !bases.partial && fields_of(type).count == 0;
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
 * previous base, so where it would fit there, the offsets are asked for. */
static void import_bases(Importer *importer, Imported *imported)
{
    Record *record = imported->record;
    Bases bases = bases_of(importer->declarations, imported->cursor);
    imported->lacks_bases =
        bases.partial && !starts_with_member(&importer->measured, imported->cursor);
    size_t end = 0;
    CXType previous = {0};
    foreach (const Base, base, bases.known) {
        record->has_hidden_base |= base->has_offset;
        bool empty = is_empty(importer, base->type);
        if (empty && is_ordinary_class(record_of(base->type))) {
            record->has_hidden_base |= has_dependent_base(record_of(base->type));
            continue;
        }
        Field *field = NEW(Field);
        *field = (Field){.name = "", .where = base->where, .inaccessible = base->inaccessible};
        field->system_private = record->is_library_class;
        field->type = import_type(importer, base->type, NULL);
        push(&record->fields, field);
        field->bit_offset = 8 * base->offset;
        if (empty || base->has_offset)
            continue;
        size_t align = field->type->align ? field->type->align : 1;
        size_t offset = (end + align - 1) / align * align;
        imported->lacks_bases |= end && end - tail_padding(importer, previous) + align <= offset;
        field->bit_offset = 8 * offset;
        end = offset + field->type->size;
        previous = base->type;
    }
    if (imported->lacks_bases) {
        record->refusal = "its base classes, or their offsets, can't be determined";
        record->instead = "members in place of the bases";
    }
}

/* Is a member annotated, in place or by a line? Those of the bases count too. */
static bool is_annotated(const Importer *importer, CXCursor cursor)
{
    if (has_line(importer, cursor, WORD_FIELD) || has_line(importer, cursor, WORD_DEFAULT))
        return true;
    foreach (const CXCursor, field, fields_of(clang_getCursorType(cursor))) {
        CXCursor inner = record_of(clang_getCursorType(*field));
        if (import_words(importer, *field).count ||
            (clang_Cursor_isAnonymousRecordDecl(inner) && is_annotated(importer, inner)))
            return true;
    }
    foreach (const Base, base, bases_of(importer->declarations, cursor).known)
        if (is_annotated(importer, record_of(base->type)))
            return true;
    return false;
}

/* Returns whether the class needs its fields. */
static bool examine(Importer *importer, Imported *imported)
{
    Record *record = imported->record;
    CXCursor cursor = imported->cursor, template = template_of(cursor);
    CXType type = clang_getCursorType(cursor);
    bool annotated = !record->container && is_annotated(importer, cursor);
    /* Expressions need a name for it, though no public member may lead to it. */
    if (!record->spelling && !record->parent && (annotated || importer->spells_all) &&
        can_be_named(type))
        record->spelling = format("__typeof__(%s)", full_name_of(type));
    if (record->refusal || (record->container && record->container != CONTAINER_SPAN &&
                            record->container < CONTAINER_ARRAY))
        return false;
    examine_class(cursor, record);
    /* The lines that --suggest drafts for a class will vouch for it. */
    record->bitwise = has_line(importer, cursor, WORD_BITWISE) ||
                      (importer->declarations->program->options->suggest && record->in_input);
    record->bitwise_name = clang_Cursor_isNull(template) && !has_tag(cursor)
                               ? record->name
                               : short_name_of(cursor) + strlen("::");
    record->is_library_class = clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)) &&
                               (strstr(record->bitwise_name, "::") || is_instance(cursor) ||
                                cursor.kind == CXCursor_ClassDecl);
    imported->vouched_for |= record->bitwise || has_line(importer, cursor, WORD_FIELD);
    return record->refusal
               ? record->in_input
               : !record->special || record->in_input || annotated || imported->vouched_for;
}

static void import_fields(Importer *importer, Imported *imported)
{
    Record *record = imported->record;
    imported->opened = true;
    record->comment = comment_on(importer, imported->cursor);
    record->arguments = template_arguments_of(imported->cursor, &importer->declarations->mentioned);
    if (!record->refusal)
        import_bases(importer, imported);
    foreach (const CXCursor, field, fields_of(clang_getCursorType(imported->cursor)))
        if (!clang_Cursor_isBitField(*field) || *name_of(*field))
            push(&record->fields, import_field(importer, *field, record));
}

/* A line on a class may be meant for the classes that it holds by value too. */
static void vouch_for(Importer *importer, CXType type)
{
    while (clang_getArrayElementType(type = clang_getCanonicalType(type)).kind != CXType_Invalid)
        type = clang_getArrayElementType(type);
    Imported *imported = type.kind == CXType_Record ? find_record(importer, record_of(type)) : NULL;
    if (!imported || !imported->record || imported->vouched_for)
        return;
    imported->vouched_for = true;
    if (imported->examined)
        push(&importer->queue, imported);
}

static void fill_record(Importer *importer, Imported *imported)
{
    Record *record = imported->record;
    CXCursor cursor = imported->cursor;
    if (!record->complete || record->invalid)
        return;
    bool is_c = importer->declarations->program->options->language == LANGUAGE_C;
    if ((is_c || examine(importer, imported)) && !imported->opened)
        import_fields(importer, imported);
    if (record->container && !imported->examined)
        describe_container(importer, cursor, record);
    imported->examined = true;
    if (!imported->vouched_for)
        return;
    if (record->container == CONTAINER_OPTIONAL)
        vouch_for(importer, clang_Type_getTemplateArgumentAsType(clang_getCursorType(cursor), 0));
    if (!imported->opened)
        return;
    foreach (const Base, base, bases_of(importer->declarations, cursor).known)
        vouch_for(importer, base->type);
    foreach (const CXCursor, field, fields_of(clang_getCursorType(cursor)))
        vouch_for(importer, clang_getCursorType(*field));
}

void finish_imports(Importer *importer)
{
    while (importer->filled < importer->queue.count && !importer->over_limit)
        fill_record(importer, importer->queue.items[importer->filled++]);
}
