/* What C++ adds to a struct. */
#include "import.h"

/* libclang shows no children of a template's instance, so its template has to answer for it. */
static List declarations_of(CXCursor record)
{
    List own = children_of(record);
    foreach (const CXCursor, child, own)
        if (clang_isDeclaration(child->kind) || child->kind == CXCursor_CXXBaseSpecifier)
            return own;
    CXCursor pattern = clang_getCursorDefinition(clang_getSpecializedCursorTemplate(record));
    return clang_Cursor_isNull(pattern) ? own : children_of(pattern);
}

List bases_of(CXCursor record)
{
    List bases = {0};
    foreach (const CXCursor, child, declarations_of(record))
        if (child->kind == CXCursor_CXXBaseSpecifier)
            push(&bases, child);
    return bases;
}

const char *refusal_of(CXCursor record)
{
    const char *refusal = NULL;
    foreach (const CXCursor, child, declarations_of(record)) {
        if (clang_CXXMethod_isVirtual(*child))
            return "it has virtual functions";
        if (clang_isVirtualBase(*child))
            return "it has a virtual base class";
        if (clang_CXXMethod_isDefaulted(*child))
            continue;
        if (child->kind == CXCursor_Destructor)
            refusal = "it has a destructor";
        else if (!refusal && (clang_CXXConstructor_isCopyConstructor(*child) ||
                              clang_CXXConstructor_isMoveConstructor(*child)))
            refusal = "it has a copy or move constructor";
    }
    foreach (const CXCursor, base, bases_of(record))
        if (!refusal && clang_getCanonicalType(clang_getCursorType(*base)).kind != CXType_Record)
            refusal = "its base class depends on a template's argument";
    return refusal;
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

bool is_hidden(CXCursor declaration)
{
    enum CX_CXXAccessSpecifier access = clang_getCXXAccessSpecifier(declaration);
    if (access == CX_CXXPrivate || access == CX_CXXProtected)
        return true;
    CXCursor parent = clang_getCursorSemanticParent(declaration);
    if (declaration.kind == CXCursor_FieldDecl)
        return clang_Cursor_isAnonymousRecordDecl(parent) && is_hidden(parent);
    if (clang_Cursor_isAnonymousRecordDecl(declaration))
        return false;
    /* A type's name is no use without that of its scope. */
    return is_template(parent) || parent.kind == CXCursor_FunctionDecl ||
           (is_record(parent) && (!has_tag(parent) || is_hidden(parent)));
}
