/* Converts libclang's types. Typedefs are stripped, and the annotated ones are remembered. A struct
 * or union becomes one Record however often it is met. Here it only gets its names and its size,
 * and joins a queue from which records.c gives it its fields. */
#include "types.h"

#include "classes.h"
#include "containers.h"
#include "nesting.h"
#include "size_limits.h"

#include <string.h>

static const struct {
    enum CXTypeKind kind;
    char class; /* signed, unsigned or floating */
    const char *spelling, *name;
} scalars[] = {
    {CXType_Bool, 'u', "_Bool", "bool"},
    {CXType_Char_S, 'i', "char", "char"},
    {CXType_Char_U, 'u', "char", "char"},
    {CXType_SChar, 'i', "signed char", NULL},
    {CXType_UChar, 'u', "unsigned char", NULL},
    {CXType_Short, 'i', "short", NULL},
    {CXType_UShort, 'u', "unsigned short", NULL},
    {CXType_Int, 'i', "int", NULL},
    {CXType_UInt, 'u', "unsigned", NULL},
    {CXType_Long, 'i', "long", NULL},
    {CXType_ULong, 'u', "unsigned long", NULL},
    {CXType_LongLong, 'i', "long long", NULL},
    {CXType_ULongLong, 'u', "unsigned long long", NULL},
    {CXType_Int128, 'i', "__int128_t", NULL},
    {CXType_UInt128, 'u', "__uint128_t", NULL},
    {CXType_WChar, 'i', "wchar_t", NULL},
    {CXType_Char16, 'u', "char16_t", NULL},
    {CXType_Char32, 'u', "char32_t", NULL},
    {CXType_Half, 'f', "__fp16", NULL},
    {CXType_Float16, 'f', "_Float16", NULL},
    {CXType_Float, 'f', "float", NULL},
    {CXType_Double, 'f', "double", NULL},
    {CXType_LongDouble, 'f', "long double", "long double"},
    {CXType_Float128, 'f', "__float128", NULL},
};

void import_annotation(const Importer *importer, const Annotation *annotation, List *words)
{
    const char *text = annotation->text, *arguments = annotation_arguments(text);
    const char *expanded = arguments ? map_get(&importer->expansions, arguments) : NULL;
    if (expanded)
        text = format("%.*s%s", (int)(arguments - text), text, expanded);
    parse_annotation(text, annotation->where, annotation->scope, words);
}

List import_words(const Importer *importer, CXCursor owner)
{
    List words = {0};
    if (!clang_Cursor_hasAttrs(owner))
        return words;
    const char *scope = scope_of(importer->declarations->program, owner);
    foreach (const CXCursor, child, children_of(owner))
        if (child->kind == CXCursor_AnnotateAttr)
            import_annotation(importer,
                              &(Annotation){name_of(*child), scope, location_of(*child), owner,
                                            clang_getCursorLocation(*child)},
                              &words);
    return words;
}

static Typedef *name_typedef(const Importer *importer, CXCursor cursor)
{
    Typedef *name = NEW(Typedef);
    name->name = name_of(cursor);
    if (!is_inaccessible(cursor))
        name->spelling =
            format("%s%s", scope_of(importer->declarations->program, cursor), name->name);
    name->where = location_of(cursor);
    name->in_input = is_in_input(importer->unit, cursor);
    name->words = import_words(importer, cursor);
    return name;
}

Typedef *import_typedef(Importer *importer, CXCursor cursor)
{
    Typedef *name = name_typedef(importer, cursor);
    importer->where = name->where;
    name->type = import_type(importer, clang_getCursorType(cursor),
                             name->spelling ? format("(*(%s *)0)", name->spelling) : NULL);
    return name;
}

static Typedef *tag_of(Importer *importer, CXCursor cursor, Record *record)
{
    if (!has_tag(cursor) || is_instance(cursor) || is_inaccessible(cursor))
        return NULL;
    const char *keyword = record->is_union                    ? "union"
                          : cursor.kind == CXCursor_ClassDecl ? "class"
                                                              : "struct";
    Typedef *tag = NEW(Typedef);
    *tag = (Typedef){.name = name_of(cursor), .where = record->where, .is_tag = true};
    tag->spelling =
        format("%s %s%s", keyword, scope_of(importer->declarations->program, cursor), tag->name);
    tag->type = import_type(importer, clang_getCursorType(cursor), NULL);
    return tag;
}

/* C++ puts a tag in the scope of the struct around it, also in a header that was read as C. */
static const char *cxx_name_of(const Importer *importer, CXCursor cursor)
{
    const char *name =
        take_string(clang_getTypeSpelling(clang_getCanonicalType(clang_getCursorType(cursor))));
    CXCursor parent = clang_getCursorLexicalParent(cursor);
    if (importer->declarations->program->options->language != LANGUAGE_C || !is_record(parent))
        return name;
    return format("%s::%s", cxx_name_of(importer, parent), name_of(cursor));
}

/* A record takes the name of a typedef in its own file, or else its tag. Typedefs in other files
 * are ignored, so that the name is the same in every program. */
static void name_record(Importer *importer, CXCursor cursor, Record *record)
{
    const List *typedefs = map_get(&importer->declarations->typedefs_of, record_key(cursor));
    const Typedef *own = NULL, *tag = tag_of(importer, cursor, record);
    foreach (const CXCursor, each, typedefs ? *typedefs : (List){0}) {
        if (!clang_equalCursors(record_of(clang_getCursorType(*each)), cursor) ||
            is_inaccessible(*each))
            continue;
        const Typedef *name = import_typedef(importer, *each);
        push(&record->names, name);
        if (!own && (equal(name->where.file, record->where.file) || !has_tag(cursor)))
            own = name;
    }
    if (!record->name) /* a standard container has its name already */
        record->name = own && !is_instance(cursor) ? own->name
                       : has_tag(cursor)           ? name_of(cursor)
                                                   : "";
    if (tag)
        push(&record->names, tag);
    bool is_c = importer->declarations->program->options->language == LANGUAGE_C;
    if (has_tag(cursor) && (is_c ? record->nested : !tag))
        record->cxx_name = cxx_name_of(importer, cursor);
    const Typedef *best =
        own && (!tag || (own->type->align == record->align && !own->type->constant)) ? own : tag;
    /* C++ puts a nested tag in another scope than C does, and a .c may be compiled as either. Such
     * a record is spelled by the member that it was declared with. */
    if (is_c && record->nested && importer->declarations->program->options->one_file && best == tag)
        best = NULL;
    if (best) {
        record->spelling = best->spelling;
        record->align = best->type->align;
    }
}

Imported *find_record(Importer *importer, CXCursor cursor)
{
    List *known = list_at(&importer->known, record_key(cursor));
    foreach (Imported, imported, *known)
        if (clang_equalCursors(imported->cursor, cursor))
            return imported;
    Imported *imported = NEW(Imported);
    imported->cursor = cursor;
    push(known, imported);
    return imported;
}

static Record *import_record(Importer *importer, CXCursor cursor, const char *lvalue)
{
    Imported *imported = find_record(importer, cursor);
    Record *record = imported->record;
    if (!record) {
        record = imported->record = NEW(Record);
        push(&importer->records, imported);
        push(&importer->queue, imported);
        record->index = NEW(Map);
        CXType type = clang_getCursorType(cursor);
        record->where = location_of(cursor);
        record->scope =
            format("%s%s::", scope_of(importer->declarations->program, cursor), name_of(cursor));
        record->in_input = is_in_input(importer->unit, cursor);
        record->nested = is_record(clang_getCursorLexicalParent(cursor));
        record->is_union = cursor.kind == CXCursor_UnionDecl;
        record->invalid = clang_isInvalidDeclaration(cursor);
        record->complete = clang_Type_getSizeOf(type) >= 0;
        record->size = record->complete ? (size_t)clang_Type_getSizeOf(type) : 0;
        record->align = record->complete ? (size_t)clang_Type_getAlignOf(type) : 0;
        record->words = import_words(importer, cursor);
        if (importer->declarations->program->options->language != LANGUAGE_C)
            recognize_container(importer, cursor, record);
        name_record(importer, cursor, record);
    }
    if (!record->spelling && lvalue)
        record->spelling = format("__typeof__(%s)", lvalue);
    return record;
}

/* Strips typedefs, _Atomic and `struct` keywords, and collects the typedefs that are annotated. */
static CXType strip(const Importer *importer, CXType type, List *typedefs)
{
    for (;;) {
        if (type.kind == CXType_Elaborated) {
            type = clang_Type_getNamedType(type);
        } else if (type.kind == CXType_Atomic) {
            type = clang_Type_getValueType(type);
        } else if (type.kind == CXType_Typedef) {
            CXCursor cursor = clang_getTypeDeclaration(type);
            if (import_words(importer, cursor).count && !starts_with(name_of(cursor), "dc_line_"))
                push(typedefs, name_typedef(importer, cursor));
            type = clang_getTypedefDeclUnderlyingType(cursor);
        } else if ((type.kind == CXType_Unexposed || type.kind == CXType_Auto) &&
                   clang_getCanonicalType(type).kind != type.kind) {
            type = clang_getCanonicalType(type);
        } else {
            return type;
        }
    }
}

static void import_scalar(const Importer *importer, CXType from, Type *type)
{
    bool is_c = importer->declarations->program->options->language == LANGUAGE_C;
    if (from.kind == CXType_Enum) {
        CXCursor cursor = clang_getTypeDeclaration(from);
        import_scalar(importer, clang_getCanonicalType(clang_getEnumDeclIntegerType(cursor)), type);
        const char *spelling = take_string(clang_getTypeSpelling(clang_getCursorType(cursor)));
        type->is_enum = true;
        if (!is_c && !strchr(spelling, '(') && !is_inaccessible(cursor))
            type->spelling = spelling;
        return;
    }
    for (size_t i = 0; i < COUNT_OF(scalars); i++) {
        if (scalars[i].kind != from.kind)
            continue;
        char class = scalars[i].class;
        if (from.kind == CXType_WChar &&
            map_get(&importer->declarations->macros, "__WCHAR_UNSIGNED__"))
            class = 'u';
        type->kind = class == 'f' ? TYPE_FLOAT : TYPE_INTEGER;
        type->is_signed = class != 'u';
        type->spelling = from.kind == CXType_Bool && !is_c ? "bool" : scalars[i].spelling;
        type->name = scalars[i].name ? scalars[i].name : format("%c%zu", class, 8 * type->size);
        return;
    }
    type->kind = TYPE_OTHER;
    type->name = format("b%zu", 8 * type->size);
}

static void import_composite(Importer *importer, CXType from, Type *type)
{
    const Type *part = import_type(importer, clang_getElementType(from), NULL);
    type->kind = TYPE_OTHER;
    if (from.kind == CXType_Complex) {
        type->name = format("complex %s", part->name);
        type->spelling = format("%s _Complex", part->spelling);
    } else {
        type->name = format("%sx%lld", part->name, clang_getNumElements(from));
    }
}

static Type *import_element(Importer *importer, CXType from, const char *lvalue)
{
    importer->dimensions++;
    Type *type = import_type(importer, from, lvalue);
    importer->dimensions--;
    return type;
}

static void import_array(Importer *importer, CXType from, const char *element, Type *type)
{
    type->kind = TYPE_ARRAY;
    type->length = clang_getArraySize(from);
    type->element = import_element(importer, clang_getArrayElementType(from), element);
    if (!type->align && type->length > 0)
        type->size = (size_t)type->length * type->element->size;
    type->align = type->align ? type->align : type->element->align;
    /* An array and its elements are const together. */
    type->constant |= type->element->constant;
    for (Type *inner = type; inner->kind == TYPE_ARRAY; inner = inner->element)
        inner->element->constant = type->constant;
}

static void set_kind(Type *type, TypeKind kind, const char *name)
{
    type->kind = kind;
    type->name = name;
}

/* A type that no object can have, such as that of `s.method`. libclang crashes when asked for its
 * size. */
static bool is_placeholder(CXType type)
{
    return type.kind == CXType_Overload || type.kind == CXType_Dependent ||
           (type.kind == CXType_Unexposed && *take_string(clang_getTypeSpelling(type)) == '<');
}

/* This comes before any question about the layout, which libclang answers by recursion. */
static bool is_within_limits(Importer *importer, CXType type)
{
    if (importer->over_limit)
        return false;
    if (importer->dimensions > MAX_NESTING)
        error(importer->where, "this type has more than %d pointer levels and array dimensions",
              MAX_NESTING);
    else if (nesting_of(&importer->measured, type).depth > MAX_NESTING)
        error(importer->where,
              "this type nests structs and unions more than %d deep; hold some through a pointer",
              MAX_NESTING);
    else
        return true;
    importer->over_limit = true;
    return false;
}

/* NULL under an alias template, whose arguments are not those of the container. */
static const Type *import_written_element(Importer *importer, CXType container)
{
    CXType written = clang_Type_getTemplateArgumentAsType(container, 0),
           real = clang_Type_getTemplateArgumentAsType(clang_getCanonicalType(container), 0);
    return written.kind != CXType_Invalid &&
                   clang_equalTypes(clang_getCanonicalType(written), clang_getCanonicalType(real))
               ? import_type(importer, written, NULL)
               : NULL;
}

Type *import_type(Importer *importer, CXType from, const char *lvalue)
{
    Type *type = NEW(Type);
    if (!is_within_limits(importer, from)) {
        set_kind(type, TYPE_VOID, "void");
        return type;
    }
    CXType canonical = clang_getCanonicalType(from);
    type->constant = clang_isConstQualifiedType(canonical);
    if (!is_placeholder(canonical)) {
        long long size = clang_Type_getSizeOf(from), align = clang_Type_getAlignOf(from);
        type->size = size > 0 ? (size_t)size : 0;
        type->align = align > 0 ? (size_t)align : 0;
        type->natural_align = type->align ? (size_t)clang_Type_getAlignOf(canonical) : 0;
    }
    CXType written = from;
    from = strip(importer, from, &type->typedefs);
    const char *element = lvalue ? format("%s[0]", lvalue) : NULL;
    switch (from.kind) {
    case CXType_Void:
        set_kind(type, TYPE_VOID, type->spelling = "void");
        type->size = type->align = type->natural_align = 1;
        break;
    case CXType_Pointer:
        type->kind = TYPE_POINTER;
        type->element = import_element(importer, clang_getPointeeType(from), element);
        break;
    case CXType_ConstantArray:
    case CXType_IncompleteArray:
        import_array(importer, from, element, type);
        break;
    case CXType_Record:
        type->kind = TYPE_RECORD;
        type->record = import_record(importer, record_of(from), lvalue);
        if (type->record->container)
            type->written_element = import_written_element(importer, written);
        /* A container may have a size though the parser has not instantiated it. */
        if (!type->align && type->record->container) {
            type->size = type->record->size;
            type->align = type->natural_align = type->record->align;
        }
        break;
    case CXType_FunctionProto:
    case CXType_FunctionNoProto:
        set_kind(type, TYPE_FUNCTION, "function");
        break;
    case CXType_LValueReference:
    case CXType_RValueReference:
        set_kind(type, TYPE_REFERENCE, "reference");
        /* libclang gives the size of what it refers to. */
        type->size = type->align = type->natural_align = pointer_size(importer->unit);
        break;
    case CXType_Complex:
    case CXType_Vector:
    case CXType_ExtVector:
        import_composite(importer, from, type);
        break;
    default:
        import_scalar(importer, from, type);
    }
    return type;
}
