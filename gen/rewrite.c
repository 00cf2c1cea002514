#include "rewrite.h"

#include "canonical.h"
#include "containers.h"
#include "rewrite_methods.h"
#include "size_limits.h"
#include "traits.h"

static size_t parenthesis_depth(const char *code)
{
    Tokens tokens = tokenize(code);
    size_t depth = 0, deepest = 0;
    for (size_t at = 0; at < tokens.count; at++) {
        depth += (size_t)(token_is(tokens, at, "(") - token_is(tokens, at, ")"));
        deepest = depth > deepest ? depth : deepest;
    }
    return deepest;
}

static void rewrite(const Tags *tags, Expression *expression)
{
    Rewriter rewriter = {
        .tags = tags, .expression = expression, .checked = expression->role == ROLE_COUNT};
    const Node *tree = with_methods_as_loads(&rewriter, expression->probe.tree);
    const char *result;
    if (rewriter.checked)
        result = as_int64(&rewriter, tree);
    else if (is_operator(tree, NODE_BINARY, "== != < > <= >= && ||") ||
             is_operator(tree, NODE_UNARY, "!"))
        result = value_of(&rewriter, tree);
    else
        result = format("%s != 0", grouped(&rewriter, tree));
    /* The parser would find this too, but only after it has expanded all those nested macros. */
    const Word *word = expression->scoped.word;
    if (parenthesis_depth(result) > MAX_PARENTHESES)
        member_error(expression->member, word->where, "in %s: %s", word_name(word->kind),
                     TOO_MANY_PARENTHESES);
    push(&expression->statements, format("return %s;", result));
}

void rewrite_expressions(const Model *model)
{
    Tags tags = find_tags(model);
    foreach (const Table, table, model->tables) {
        unsigned id = 0;
        foreach (Expression, expression, table->expressions) {
            if (expression->scoped.word->implied) {
                expression->id = id++;
                write_implied(expression);
                continue;
            }
            expression->text = canonical_text(expression);
            if (expression->role == ROLE_CONSTANT)
                continue;
            expression->id = id++;
            rewrite(&tags, expression);
            find_traits(expression);
        }
    }
}
