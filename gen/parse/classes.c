/* What C++ adds to a struct: template arguments, access control, names with scopes, and the
 * reasons why a class can't be copied byte by byte. */
#include "classes.h"

#include "nesting.h"

#include <string.h>

/* libclang shows no children of a template's instance, so those of the template are used. */
List declarations_of(CXCursor record)
{
    List own = children_of(record);
    foreach (const CXCursor, child, own)
        if (clang_isDeclaration(child->kind) || child->kind == CXCursor_CXXBaseSpecifier)
            return own;
    CXCursor pattern = clang_getCursorDefinition(clang_getSpecializedCursorTemplate(record));
    return clang_Cursor_isNull(pattern) ? own : children_of(pattern);
}

CXCursor template_of(CXCursor record)
{
    CXCursor pattern = clang_getSpecializedCursorTemplate(record);
    if (pattern.kind == CXCursor_ClassTemplatePartialSpecialization)
        pattern = clang_getSpecializedCursorTemplate(pattern);
    return pattern.kind == CXCursor_ClassTemplate ? clang_getCanonicalCursor(pattern)
                                                  : clang_getNullCursor();
}

bool starts_with_member(Map *measured, CXCursor record)
{
    List fields = fields_of(clang_getCursorType(record));
    return fields.count && is_searchable(measured, clang_getCursorType(record)) &&
           clang_Cursor_getOffsetOfField(*(const CXCursor *)fields.items[0]) == 0;
}

bool is_template_parameter(CXCursor cursor)
{
    return cursor.kind >= CXCursor_TemplateTypeParameter &&
           cursor.kind <= CXCursor_TemplateTemplateParameter;
}

/* An instance's name may leave out the arguments that have their default. NULL if it is unknown. */
static const char *default_argument(CXCursor record, unsigned index)
{
    CXType type = clang_Type_getTemplateArgumentAsType(clang_getCursorType(record), index);
    if (type.kind != CXType_Invalid)
        return full_name_of(type);
    return clang_Cursor_getTemplateArgumentKind(record, index) == CXTemplateArgumentKind_Integral
               ? format("(%lld)", clang_Cursor_getTemplateArgumentValue(record, index))
               : NULL;
}

/* libclang gives the arguments of an instance only as part of its name. With nested instances that
 * name can be exponentially long, so it is read only if an annotation mentions a parameter. */
Map template_arguments_of(CXCursor record, const Map *mentioned)
{
    Map arguments = {0};
    CXCursor pattern = clang_getSpecializedCursorTemplate(record);
    if (pattern.kind != CXCursor_ClassTemplate)
        return arguments;
    bool needed = false;
    foreach (const CXCursor, child, children_of(pattern))
        needed |= is_template_parameter(*child) && map_get(mentioned, name_of(*child));
    const char *name = needed ? strchr(take_string(clang_getCursorDisplayName(record)), '<') : NULL;
    if (!name)
        return arguments;
    Tokens tokens = tokenize(name);
    tokens = slice(tokens, 1, tokens.count - 1);
    size_t at = 0;
    unsigned index = 0;
    foreach (const CXCursor, child, children_of(pattern)) {
        if (!is_template_parameter(*child))
            continue;
        size_t end = end_of_type(tokens, at);
        const char *argument =
            at < tokens.count ? join(slice(tokens, at, end)) : default_argument(record, index);
        if (argument)
            map_put(&arguments, name_of(*child), argument);
        at = end + 1;
        index++;
    }
    return arguments;
}

/* CUDA's __half2 and similar types declare a copy constructor, but it only copies their bytes. */
static bool is_cuda_number(CXCursor record)
{
    return starts_with(name_of(record), "__half") || starts_with(name_of(record), "__nv_");
}

void examine_class(CXCursor cursor, Record *record)
{
    foreach (const CXCursor, child, declarations_of(cursor)) {
        if (clang_CXXMethod_isVirtual(*child)) {
            record->refusal = "it has virtual functions";
            record->instead = "a class without them, and an enum that kernels switch on";
        } else if (clang_isVirtualBase(*child)) {
            record->refusal = "it has a virtual base class";
            record->instead = "a base that is not virtual";
        } else if (clang_CXXMethod_isDefaulted(*child)) {
            continue;
        } else if (child->kind == CXCursor_Destructor) {
            record->special = "a destructor";
            record->has_destructor = true;
        } else if (!record->special && !is_cuda_number(cursor) &&
                   (clang_CXXConstructor_isCopyConstructor(*child) ||
                    clang_CXXConstructor_isMoveConstructor(*child))) {
            record->special = "a copy or move constructor";
        }
    }
}

bool is_ordinary_class(CXCursor cursor)
{
    Record record = {0};
    examine_class(cursor, &record);
    return !record.refusal && !record.special;
}

bool is_instance(CXCursor record)
{
    return clang_Type_getNumTemplateArguments(clang_getCursorType(record)) > 0;
}

static bool is_template(CXCursor cursor)
{
    return cursor.kind == CXCursor_ClassTemplate ||
           cursor.kind == CXCursor_ClassTemplatePartialSpecialization ||
           (is_record(cursor) && is_instance(cursor));
}

bool is_inaccessible(CXCursor declaration)
{
    enum CX_CXXAccessSpecifier access = clang_getCXXAccessSpecifier(declaration);
    if (access == CX_CXXPrivate || access == CX_CXXProtected)
        return true;
    CXCursor parent = clang_getCursorSemanticParent(declaration);
    if (declaration.kind == CXCursor_FieldDecl)
        return clang_Cursor_isAnonymousRecordDecl(parent) && is_inaccessible(parent);
    if (clang_Cursor_isAnonymousRecordDecl(declaration))
        return false;
    /* A type can't be named if the scope that holds it can't. */
    return is_template(parent) || parent.kind == CXCursor_FunctionDecl ||
           (is_record(parent) && (!has_tag(parent) || is_inaccessible(parent)));
}

const char *short_name_of(CXCursor declaration)
{
    CXCursor parent = clang_getCursorSemanticParent(declaration);
    while (clang_isDeclaration(parent.kind) &&
           (!*name_of(parent) || clang_Cursor_isInlineNamespace(parent)))
        parent = clang_getCursorSemanticParent(parent);
    return format("%s::%s", clang_isDeclaration(parent.kind) ? short_name_of(parent) : "",
                  name_of(declaration));
}

const char *full_name_of(CXType type)
{
    /* Some versions print the dynamic extent of a std::span without a suffix, which draws a
     * warning. */
    static const char largest[] = "18446744073709551615";
    Tokens tokens = tokenize(without_unnamed_namespaces(
        take_string(clang_getTypeSpelling(clang_getCanonicalType(type)))));
    Text name = {0};
    for (size_t at = 0; at < tokens.count; at++)
        append(&name, "%s%s%s", tokens.items[at].spaced ? " " : "", tokens.items[at].text,
               token_is(tokens, at, largest) ? "UL" : "");
    return text_of(&name);
}

/* Such as std::char_traits<char> or std::complex<float>. */
static bool is_standard_for_builtin(CXCursor instance)
{
    CXType first = clang_Type_getTemplateArgumentAsType(clang_getCursorType(instance), 0);
    enum CXTypeKind kind = clang_getCanonicalType(first).kind;
    return starts_with(short_name_of(instance), "::std::") && kind >= CXType_FirstBuiltin &&
           kind <= CXType_LastBuiltin;
}

/* `budget` counts down the parts of the name, which can be exponentially long. */
static bool can_be_named_within(CXType type, int *budget)
{
    type = clang_getCanonicalType(type);
    if (--*budget < 0)
        return false;
    if (type.kind == CXType_Pointer)
        return can_be_named_within(clang_getPointeeType(type), budget);
    if (clang_getArrayElementType(type).kind != CXType_Invalid)
        return can_be_named_within(clang_getArrayElementType(type), budget);
    if (type.kind != CXType_Record && type.kind != CXType_Enum)
        return true;
    CXCursor cursor = record_of(type), parent = clang_getCursorSemanticParent(cursor);
    enum CX_CXXAccessSpecifier access = clang_getCXXAccessSpecifier(cursor);
    if (access == CX_CXXPrivate || access == CX_CXXProtected ||
        parent.kind == CXCursor_FunctionDecl || clang_Cursor_isAnonymous(cursor) ||
        (is_record(parent) && !can_be_named_within(clang_getCursorType(parent), budget)))
        return false;
    /* An explicit specialization is printed as it was written, without its arguments' scopes. */
    if (is_instance(cursor) && children_of(cursor).count && !is_standard_for_builtin(cursor))
        return false;
    for (int i = 0; i < clang_Type_getNumTemplateArguments(type); i++)
        if (!can_be_named_within(clang_Type_getTemplateArgumentAsType(type, (unsigned)i), budget))
            return false;
    return true;
}

bool can_be_named(CXType type)
{
    return can_be_named_within(type, &(int){1024});
}
