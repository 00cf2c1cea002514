/* Has libclang check the expressions, and turns its syntax trees into Nodes.
 *
 * Each expression is put into a function prototype after the headers, whose parameters are the
 * names that the bind pass gave it. A function body would not do: bodies are skipped, since those
 * of a .cuh are not C++. An error on a prototype's line belongs to that expression. Otherwise the
 * tree is converted from the top down, without its parentheses and implicit conversions. */
#include "classes.h"
#include "nesting.h"
#include "parse.h"
#include "records.h"
#include "size_limits.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Importer *importer;
    Probe *probe;
    unsigned depth;
    size_t nodes;
} Converter;

static Node *convert(Converter *converter, CXCursor outer);
static CXCursor without_conversions(CXCursor cursor);

static unsigned offset_of(CXSourceLocation location)
{
    unsigned offset;
    clang_getExpansionLocation(location, NULL, NULL, NULL, &offset);
    return offset;
}

static unsigned begin_of(CXCursor cursor)
{
    return offset_of(clang_getRangeStart(clang_getCursorExtent(cursor)));
}

static unsigned end_of(CXCursor cursor)
{
    return offset_of(clang_getRangeEnd(clang_getCursorExtent(cursor)));
}

static const char *text_between(const Converter *converter, unsigned begin, unsigned end)
{
    const char *source = converter->importer->unit->source;
    return begin < end ? join(tokenize(copy_text(source + begin, end - begin))) : "";
}

static const char *text_at(const Converter *converter, CXCursor cursor)
{
    return text_between(converter, begin_of(cursor), end_of(cursor));
}

static List operands_of(CXCursor cursor)
{
    List operands = {0};
    foreach (const CXCursor, child, children_of(cursor))
        if (clang_isExpression(child->kind))
            push(&operands, child);
    return operands;
}

static CXCursor first_operand(CXCursor cursor)
{
    List operands = operands_of(cursor);
    return *(const CXCursor *)item_at(&operands, 0);
}

static bool evaluate(CXCursor cursor, int64_t *value)
{
    CXEvalResult result = clang_Cursor_Evaluate(cursor);
    bool known = result && clang_EvalResult_getKind(result) == CXEval_Int;
    if (known)
        *value = clang_EvalResult_isUnsignedInt(result)
                     ? (int64_t)clang_EvalResult_getAsUnsigned(result)
                     : clang_EvalResult_getAsLongLong(result);
    if (result)
        clang_EvalResult_dispose(result);
    return known;
}

static bool is_all_constants(CXCursor cursor)
{
    foreach (const CXCursor, each, operands_of(cursor))
        if (!is_all_constants(*each))
            return false;
    return cursor.kind != CXCursor_DeclRefExpr ||
           clang_getCursorReferenced(cursor).kind == CXCursor_EnumConstantDecl;
}

static void refuse(Converter *converter, const char *culprit, const char *problem)
{
    if (converter->probe->problem)
        return;
    converter->probe->culprit = culprit;
    converter->probe->problem = problem;
}

static void add_operands(Converter *converter, Node *node, NodeKind kind, List cursors)
{
    node->kind = kind;
    foreach (const CXCursor, cursor, cursors)
        push(&node->operands, convert(converter, *cursor));
}

static void convert_leaf(Converter *converter, CXCursor cursor, Node *node)
{
    node->kind = NODE_CONSTANT;
    node->text = text_at(converter, cursor);
    if (!evaluate(cursor, &node->value))
        refuse(converter, NULL,
               "this kind of expression is not supported; move it into an inline function");
    else if (strstr(node->text, "dc_"))
        node->text = NULL;
}

static void convert_variable(Converter *converter, CXCursor cursor, CXCursor variable, Node *node)
{
    bool fixed = node->type->constant && !clang_isVolatileQualifiedType(
                                             clang_getCanonicalType(clang_getCursorType(variable)));
    node->kind = fixed && node->type->kind == TYPE_INTEGER && evaluate(cursor, &node->value)
                     ? NODE_CONSTANT
                     : NODE_VARIABLE;
    if (node->kind == NODE_CONSTANT && is_inaccessible(variable))
        node->text = NULL;
    if (!node->type->constant && clang_getCursorLinkage(variable) != CXLinkage_External &&
        !converter->importer->declarations->program->options->one_file)
        refuse(converter, node->name,
               format("'%s' is static, so generated code would see a copy of its own; declare it "
                      "extern, or const",
                      node->name));
    if (line_mentions(location_of(variable), "__device__ __constant__") &&
        node->kind == NODE_VARIABLE)
        refuse(converter, node->name,
               format("'%s' lives on the device, but expressions run on the host; pass its value "
                      "through DC_CONTEXT",
                      node->name));
    if (clang_getCursorTLSKind(variable) != CXTLS_None)
        refuse(converter, node->name,
               format("'%s' is thread-local, but expressions run on any thread; pass it through "
                      "DC_CONTEXT",
                      node->name));
}

static void convert_name(Converter *converter, CXCursor cursor, Node *node)
{
    CXCursor target = clang_getCursorReferenced(cursor);
    node->name = name_of(target);
    node->text = text_at(converter, cursor);
    if (target.kind == CXCursor_ParmDecl)
        node->kind = NODE_BOUND;
    else if (target.kind == CXCursor_VarDecl)
        convert_variable(converter, cursor, target, node);
    else if (target.kind == CXCursor_EnumConstantDecl)
        convert_leaf(converter, cursor, node);
    else
        node->kind = NODE_FUNCTION;
    node->is_enumerator = target.kind == CXCursor_EnumConstantDecl;
    if (node->is_enumerator &&
        converter->importer->declarations->program->options->language != LANGUAGE_C &&
        is_inaccessible(clang_getCursorSemanticParent(target)))
        node->text = NULL;
}

/* libclang gives no offset for a member of a base. The program has this class from an earlier
 * parse, with its bases in their places. Gives the offset in bits, or -1. */
static long long inherited_offset(Converter *converter, CXType holder, const Node *member)
{
    const Record *own = import_type(converter->importer, holder, NULL)->record;
    const char *key = declaration_key(member->name, member->declared);
    foreach (const Record, record, converter->importer->declarations->program->records) {
        if (!own || !equal(record->scope, own->scope) || record->size != own->size ||
            ((record->cxx_name || own->cxx_name) && !equal(record->cxx_name, own->cxx_name)))
            continue;
        size_t offset = 0;
        const Field *field = find_field(record, member->name, &offset);
        if (field && equal(key, declaration_key(field->name, field->where)))
            return 8 * (long long)offset + (long long)(field->bit_offset % 8);
    }
    return -1;
}

static void locate_member(Converter *converter, CXCursor field, CXCursor base, Node *node)
{
    CXType holder = clang_getCanonicalType(clang_getCursorType(base));
    if (holder.kind != CXType_Record)
        holder = holder.kind == CXType_Pointer ? clang_getPointeeType(holder)
                                               : clang_getArrayElementType(holder);
    if (!is_searchable(&converter->importer->measured, holder)) {
        refuse(converter, node->name,
               format("'%s' is a bit-field or private, in a struct of more than %d members, "
                      "counting those of the structs inside it; read it with a function",
                      node->name, MAX_SEARCHED_MEMBERS));
        return;
    }
    long long offset = clang_Type_getOffsetOf(holder, node->name);
    if (offset < 0)
        offset = inherited_offset(converter, holder, node);
    if (offset < 0)
        refuse(converter, node->name,
               format("'%s' is a bit-field or private member of a base class; read it with a "
                      "member function",
                      node->name));
    node->by_offset = true;
    node->bit_offset = (size_t)offset;
    node->bits = clang_Cursor_isBitField(field) ? (unsigned)clang_getFieldDeclBitWidth(field) : 0;
}

static void convert_member(Converter *converter, CXCursor cursor, CXCursor base, Node *node)
{
    CXCursor target = clang_getCursorReferenced(cursor);
    if (target.kind == CXCursor_VarDecl || target.kind == CXCursor_EnumConstantDecl) {
        convert_leaf(converter, cursor, node);
        return;
    }
    /* In `s.x`, libclang puts a step for each unnamed struct or union that holds x. Skip those. */
    while ((base = without_conversions(base)).kind == CXCursor_MemberRefExpr &&
           clang_Cursor_isAnonymousRecordDecl(record_of(clang_getCursorType(base))))
        base = first_operand(base);
    node->kind = target.kind == CXCursor_FieldDecl ? NODE_MEMBER : NODE_METHOD;
    node->name = name_of(target);
    node->declared = location_of(target);
    if (node->kind == NODE_METHOD && clang_getCXXAccessSpecifier(target) == CX_CXXPrivate)
        refuse(converter, node->name,
               format("generated code can't call the private function '%s'; make it public, or "
                      "name the members that it reads",
                      node->name));
    push(&node->operands, convert(converter, base));
    const Node *holder = operand(node, 0);
    bool in_private_struct =
        holder->kind == NODE_BOUND && map_get(&converter->probe->private_structs, holder->name);
    if (node->kind == NODE_MEMBER && (in_private_struct || clang_Cursor_isBitField(target) ||
                                      is_inaccessible(target) || holder->by_offset))
        locate_member(converter, target, base, node);
}

static const char *as_symbol(const char *text)
{
    static const char *const words[][2] = {{"and", "&&"},    {"or", "||"},    {"not", "!"},
                                           {"not_eq", "!="}, {"bitand", "&"}, {"bitor", "|"},
                                           {"xor", "^"},     {"compl", "~"}};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (equal(text, words[i][0]))
            return words[i][1];
    return text;
}

/* GNU C's `a ?: b` has four children, of which the first and the last were written. */
static void convert_elvis(Converter *converter, List operands, Node *node)
{
    List written = {0};
    push(&written, operands.items[0]);
    push(&written, operands.items[0]);
    push(&written, last(&operands));
    add_operands(converter, node, NODE_CONDITIONAL, written);
}

static void convert_operator(Converter *converter, CXCursor cursor, List operands, Node *node)
{
    const CXCursor *first = item_at(&operands, 0), *final = last(&operands);
    if (operands.count == 2)
        node->text = text_between(converter, end_of(*first), begin_of(*final));
    else if (begin_of(cursor) < begin_of(*first))
        node->text = text_between(converter, begin_of(cursor), begin_of(*first));
    else
        node->text = text_between(converter, end_of(*first), end_of(cursor));
    node->text = as_symbol(node->text);
    if (cursor.kind == CXCursor_CompoundAssignOperator || among(node->text, "= ++ --"))
        refuse(converter, NULL,
               format("expressions must be pure, but '%s' changes something%s", node->text,
                      equal(node->text, "=") ? "; compare with '=='" : ""));
    else if (!among(node->text, "+ - * / % << >> & | ^ ~ ! < > <= >= == != && || ,"))
        refuse(converter, NULL,
               format("the operator '%s' is not supported here; use C's own", node->text));
    add_operands(converter, node, operands.count == 2 ? NODE_BINARY : NODE_UNARY, operands);
}

/* An overloaded operator is a call whose second child names the function. */
static void convert_call(Converter *converter, CXCursor cursor, List operands, Node *node)
{
    CXCursor function = clang_getCursorReferenced(cursor);
    add_operands(converter, node, NODE_CALL, operands);
    if (operands.count > 1 && starts_with(name_of(function), "operator") &&
        !is_name_character(name_of(function)[strlen("operator")])) {
        const Node *object = operand(node, 0);
        Node *callee = node->operands.items[1];
        if (function.kind == CXCursor_CXXMethod && callee->kind == NODE_FUNCTION) {
            callee->kind = NODE_METHOD;
            push(&callee->operands, object);
            node->operands.items++;
            node->operands.count--;
            return;
        }
    } else if (function.kind != CXCursor_Constructor) {
        return;
    }
    refuse(
        converter, NULL,
        format("'%s' is not supported here; move it into an inline function", name_of(function)));
}

static CXCursor without_conversions(CXCursor cursor)
{
    for (;;) {
        List operands = operands_of(cursor);
        const CXCursor *inner = operands.count == 1 ? operands.items[0] : NULL;
        /* A node with the same source range as its operand is an implicit conversion or copy. */
        bool implicit = inner &&
                        (cursor.kind == CXCursor_UnexposedExpr ||
                         (cursor.kind == CXCursor_CallExpr &&
                          clang_getCursorReferenced(cursor).kind == CXCursor_Constructor)) &&
                        begin_of(*inner) == begin_of(cursor) && end_of(*inner) == end_of(cursor);
        if (!inner || (!implicit && cursor.kind != CXCursor_ParenExpr))
            return cursor;
        cursor = *inner;
    }
}

static void convert_cast(Converter *converter, const CXCursor *from, Node *node)
{
    List listed = from->kind == CXCursor_InitListExpr ? operands_of(*from) : (List){0};
    if (listed.count == 1 && !node->type->record) /* int64_t{n} */
        from = listed.items[0];
    node->kind = NODE_CAST;
    push(&node->operands, convert(converter, *from));
    if (node->type->kind == TYPE_POINTER && operand(node, 0)->kind == NODE_CONSTANT &&
        operand(node, 0)->value == 0 && node->type->element->kind == TYPE_VOID)
        node->kind = NODE_NULL;
}

static void convert_literal(const Converter *converter, CXCursor cursor, Node *node)
{
    node->kind = NODE_LITERAL;
    node->text = text_at(converter, cursor);
}

static void convert_by_kind(Converter *converter, CXCursor cursor, Node *node)
{
    List operands = operands_of(cursor);
    enum CXCursorKind kind = cursor.kind;
    if (kind == CXCursor_DeclRefExpr)
        convert_name(converter, cursor, node);
    else if (kind == CXCursor_FloatingLiteral || kind == CXCursor_StringLiteral ||
             (kind == CXCursor_CompoundLiteralExpr && is_all_constants(cursor)))
        convert_literal(converter, cursor, node);
    else if (kind == CXCursor_GNUNullExpr || kind == CXCursor_CXXNullPtrLiteralExpr)
        node->kind = NODE_NULL;
    else if (kind == CXCursor_MemberRefExpr && operands.count)
        convert_member(converter, cursor, first_operand(cursor), node);
    else if (kind == CXCursor_ArraySubscriptExpr)
        add_operands(converter, node, NODE_SUBSCRIPT, operands);
    else if (kind == CXCursor_ConditionalOperator)
        add_operands(converter, node, NODE_CONDITIONAL, operands);
    else if (kind == CXCursor_UnaryOperator || kind == CXCursor_BinaryOperator ||
             kind == CXCursor_CompoundAssignOperator)
        convert_operator(converter, cursor, operands, node);
    else if (kind == CXCursor_UnexposedExpr && operands.count == 4 &&
             strchr(text_at(converter, cursor), '?'))
        convert_elvis(converter, operands, node);
    else if (kind == CXCursor_CallExpr)
        convert_call(converter, cursor, operands, node);
    else if (operands.count &&
             (kind == CXCursor_CStyleCastExpr ||
              (kind >= CXCursor_CXXStaticCastExpr && kind <= CXCursor_CXXFunctionalCastExpr)))
        convert_cast(converter, last(&operands), node);
    else
        convert_leaf(converter, cursor, node);
}

static Node *convert(Converter *converter, CXCursor outer)
{
    CXCursor cursor = without_conversions(outer);
    Node *node = NEW(Node);
    node->type = import_type(converter->importer, clang_getCursorType(cursor), NULL);
    node->converted = import_type(converter->importer, clang_getCursorType(outer), NULL);
    if (converter->depth > MAX_EXPRESSION_DEPTH)
        refuse(converter, NULL,
               format("operators nest more than %d deep; move some into an inline function",
                      MAX_EXPRESSION_DEPTH));
    /* Only `a ?: b` gives more nodes than characters, since it stands for `a ? a : b`. */
    if (++converter->nodes > MAX_EXPRESSION_LENGTH)
        refuse(converter, NULL,
               format("with each 'a ?: b' written out, this is longer than %d characters; move "
                      "it into an inline function",
                      MAX_EXPRESSION_LENGTH));
    if (converter->probe->problem)
        return node;
    converter->depth++;
    convert_by_kind(converter, cursor, node);
    converter->depth--;
    return node;
}

/* parse_probes writes `(void)(expression)`, so the expression is the operand of the first cast. */
static enum CXChildVisitResult find_expression(CXCursor cursor, CXCursor parent, CXClientData found)
{
    (void)parent;
    if (cursor.kind != CXCursor_CStyleCastExpr)
        return CXChildVisit_Recurse;
    List operands = operands_of(cursor);
    *(const CXCursor **)found = last(&operands);
    return CXChildVisit_Break;
}

static void answer(Importer *importer, CXCursor prototype, Probe *probe)
{
    const CXCursor *cursor = NULL;
    int parameters = clang_Cursor_getNumArguments(prototype);
    clang_visitChildren(clang_Cursor_getArgument(prototype, (unsigned)parameters - 1),
                        find_expression, &cursor);
    if (!cursor)
        return;
    const Node *tree = convert(&(Converter){.importer = importer, .probe = probe}, *cursor);
    probe->tree = probe->problem ? NULL : tree;
    probe->is_constant = probe->tree && evaluate(*cursor, &probe->value);
}

static void take_error(const Unit *unit, const ParseError *parse_error, Probe *probe)
{
    const char *at = unit->source + parse_error->offset, *message = parse_error->message;
    size_t length = 0;
    while (is_name_character(at[length]))
        length++;
    probe->culprit = length ? copy_text(at, length) : NULL;
    probe->problem = is_about_bracket_depth(parse_error) ? TOO_MANY_PARENTHESES : message;
    probe->undeclared =
        length && (strstr(message, "undeclared") || starts_with(message, "implicit"));
}

void parse_probes(const Program *program, const List *probes)
{
    Text tail = {0};
    for (size_t i = 0; i < probes->count; i++) {
        const Probe *probe = probes->items[i];
        append(&tail, "void dc_probe_%zu(%schar (*dc_value)[sizeof((void)(%s), 0)]);\n", i,
               probe->parameters, probe->text);
    }
    Unit unit;
    if (!probes->count || !open_unit(&unit, program, tail.bytes))
        return;
    foreach (const ParseError, parse_error, errors_of(&unit)) {
        size_t index = parse_error->where.line - unit.first_line;
        Probe *probe =
            parse_error->in_main_file && index < probes->count ? probes->items[index] : NULL;
        if (probe && !probe->problem)
            take_error(&unit, parse_error, probe);
    }
    Declarations declarations = index_declarations(&unit, program);
    Importer importer = {.unit = &unit, .declarations = &declarations, .spells_all = true};
    foreach (const CXCursor, cursor, children_of(clang_getTranslationUnitCursor(unit.handle))) {
        const char *name = cursor->kind == CXCursor_FunctionDecl ? name_of(*cursor) : "";
        Probe *probe =
            starts_with(name, "dc_probe_") ? probes->items[atol(name + strlen("dc_probe_"))] : NULL;
        if (probe && !probe->problem)
            answer(&importer, *cursor, probe);
    }
    finish_imports(&importer);
    close_unit(&unit);
}
