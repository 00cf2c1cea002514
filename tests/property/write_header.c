/* write_header SEED FAMILIES HEADER CATALOG
 *
 * Prints random annotated types as a header, and a source file that implements catalog.h for it
 * and asserts that the compiler lays the types out as the model does. A SEED of - stands for
 * $PROPERTY_HEADER_SEED. */
#include "model.h"

#include <inttypes.h>
#include <stdio.h>

static FILE *out;

#define PRINT(...) fprintf(out, __VA_ARGS__)

static void print_expression(const expression *e)
{
    static const char *const operators[] = {"+", "-", "*", "&", "==", "<"};
    switch (e->operation) {
    case OP_CONSTANT:
        PRINT("%" PRId64, e->value);
        break;
    case OP_INDEX:
        PRINT("dc_%c", 'i' + (int)e->value);
        break;
    case OP_MEMBER:
        PRINT("%s", e->member->name);
        break;
    case OP_SELF:
        PRINT("dc_self->%s", e->member->name);
        break;
    case OP_UP:
        PRINT("DC_UP(%s)->%s", e->type->name, e->member->name);
        break;
    case OP_CONTEXT:
        PRINT("DC_CONTEXT(Context)->n");
        break;
    case OP_ELEMENT:
        PRINT("%s[", e->member->name);
        print_expression(e->left);
        PRINT("]");
        break;
    case OP_IT:
        PRINT("dc_it");
        break;
    case OP_IT_KEY:
        PRINT("dc_it.key");
        break;
    case OP_KEY_AT_IT:
        PRINT("*(const signed char *)dc_it");
        break;
    default:
        PRINT("(");
        print_expression(e->left);
        PRINT(" %s ", operators[e->operation - OP_ADD]);
        print_expression(e->right);
        PRINT(")");
    }
}

static void print_call(const char *before, const expression *e, const char *after)
{
    PRINT("%s", before);
    print_expression(e);
    PRINT("%s", after);
}

static bool joins_next_count(const member *m, int k)
{
    return m->terse && k >= 0 && k + 1 < m->depth && m->levels[k].word == COUNT &&
           m->levels[k + 1].word == COUNT && !m->levels[k].capacity && !m->levels[k + 1].capacity;
}

static void print_word(const member *m, int k)
{
    static const char *const bare[] = {[ONE] = " DC_ONE",
                                       [STRING] = " DC_STRING",
                                       [REF] = " DC_REF",
                                       [HOST] = " DC_HOST",
                                       [RAW] = " DC_RAW"};
    const level *l = &m->levels[k];
    if (l->word == COUNT || l->word == FLEXIBLE) {
        print_call(joins_next_count(m, k - 1) ? ", " : " DC_COUNT(", l->count,
                   joins_next_count(m, k) ? "" : ")");
    } else if (l->word == BYTES || l->word == UNTIL) {
        print_call(l->word == BYTES ? " DC_BYTES(" : " DC_UNTIL(", l->count, ")");
    } else if (l->word == SECTION) {
        print_call(" DC_SECTION(", l->first, ", ");
        print_call("", l->count, ")");
    } else if (l->word == INSIDE) {
        PRINT(" DC_INSIDE(%s, %s)", m->type->name, l->inside->name);
    } else if (l->word != ARRAY) {
        PRINT("%s", bare[l->word]);
    }
    if (l->capacity)
        print_call(" DC_CAPACITY(", l->capacity, ")");
}

static const char *qualifier(const member *m, int k)
{
    while (k >= 0 && is_array(&m->levels[k]))
        k--;
    return k >= 0 && m->levels[k].constant ? "const " : "";
}

static void print_annotations(const member *m)
{
    const char *constant = qualifier(m, m->depth - 1);
    if (m->when)
        print_call(" DC_WHEN(", m->when, ")");
    for (int k = 0; k < m->depth; k++)
        print_word(m, k);
    for (const choice *c = m->choices; c < m->choices + m->choice_count; c++) {
        print_call(" DC_AS_IF(", c->test, ", ");
        PRINT("%s%s)", constant, c->type->name);
    }
    if (m->cast && !m->must_choose)
        PRINT(" DC_AS(%s%s)", constant, m->type->name);
    if (m->align)
        PRINT(" DC_ALIGN(%zu)", m->align);
    PRINT("%s%s%s", m->in ? " DC_IN" : "", m->out ? " DC_OUT" : "",
          m->scratch ? " DC_SCRATCH" : "");
    PRINT("%s%s", m->all_host ? " DC_HOST" : "", m->all_raw ? " DC_RAW" : "");
}

/* The declarator of the first `depth` levels. */
static void print_declarator(const member *m, int depth)
{
    if (depth == 0) {
        PRINT("%s", m->name);
        return;
    }
    const level *l = &m->levels[depth - 1];
    if (!is_array(l)) {
        PRINT("*%s", qualifier(m, depth - 2));
        print_declarator(m, depth - 1);
        return;
    }
    bool behind_pointer = depth > 1 && !is_array(l - 1);
    PRINT("%s", behind_pointer ? "(" : "");
    print_declarator(m, depth - 1);
    PRINT("%s[%.0d]", behind_pointer ? ")" : "", l->length < 0 ? 0 : l->length);
}

static const char *declared_type(const member *m)
{
    const member *inside = m->depth ? m->levels[m->depth - 1].inside : NULL;
    if (inside)
        return inside->type->name;
    return m->cast ? "void" : m->type->name;
}

static void print_members(const type *t, int indent)
{
    for (const member *m = t->members; m < t->members + t->member_count; m++) {
        if (m->type->kind == UNION) {
            PRINT("%*sunion {\n", indent, "");
            print_members(m->type, indent + 4);
            PRINT("%*s} %s;\n", indent, "", m->terse ? "" : m->name);
            continue;
        }
        PRINT("%*s%s%s ", indent, "", qualifier(m, m->depth - 1), declared_type(m));
        print_declarator(m, m->depth);
        if (!m->outside)
            print_annotations(m);
        PRINT(";\n");
    }
}

static void print_struct(const type *t)
{
    PRINT("struct %s", t->packed ? "__attribute__((packed)) " : "");
    if (t->aligned)
        PRINT("__attribute__((aligned(%zu))) ", t->align);
    PRINT("%s {\n", t->name);
    print_members(t, 4);
    PRINT("};\n");
    for (const member *m = t->members; m < t->members + t->member_count; m++) {
        if (m->outside) {
            PRINT("DC_FIELD(%s, %s,", t->name, m->name);
            print_annotations(m);
            PRINT(");\n");
        }
    }
}

static void print_family(const family *f)
{
    PRINT("\n");
    for (const type *t = f->structs; t < f->structs + f->count; t++)
        PRINT("typedef struct %s %s;\n", t->name, t->name);
    for (const type *t = f->structs; t < f->structs + f->count; t++)
        print_struct(t);
}

static void print_catalog_entry(const type *t, int index)
{
    PRINT("    _Static_assert(sizeof(%s) == %zu && _Alignof(%s) == %zu, \"layout\");\n", t->name,
          t->size, t->name, t->align);
    for (const member *m = t->members; m < t->members + t->member_count; m++) {
        bool unnamed = m->terse && m->type->kind == UNION;
        PRINT("    _Static_assert(offsetof(%s, %s) == %zu, \"layout\");\n", t->name,
              unnamed ? m->type->members->name : m->name, m->offset);
    }
    if (!t->plain)
        PRINT("    if (family == %d && key == %d)\n"
              "        return input ? DC_ROOT_IN(%s, first, count) : DC_ROOT(%s, first, count);\n",
              index, t->key, t->name, t->name);
}

int main(int argc, char **argv)
{
    FILE *header = argc == 5 ? fopen(argv[3], "w") : NULL;
    FILE *catalog = header ? fopen(argv[4], "w") : NULL;
    if (!catalog) {
        fputs("usage: write_header SEED FAMILIES HEADER CATALOG\n", stderr);
        exit(2);
    }
    const char *seed_text = strcmp(argv[1], "-") == 0 ? getenv("PROPERTY_HEADER_SEED") : argv[1];
    uint64_t seed = seed_text ? strtoull(seed_text, NULL, 0) : 0;
    const char *name = basename(argv[3]);
    int families = (int)strtol(argv[2], NULL, 0);

    fprintf(header, "#pragma once\n#include <deepcopy/annotate.h>\n#include <stddef.h>\n"
                    "#include <stdint.h>\n\ntypedef struct {\n    int n;\n} Context;\n");
    fprintf(catalog,
            "#include \"catalog.h\"\n#include \"%.*s.dc.h\"\n#include <stdlib.h>\n\n"
            "const uint64_t catalog_seed = %" PRIu64 "U;\nconst int catalog_families = %d;\n\n"
            "dc_root catalog_root(int family, int key, void *first, size_t count, int input)\n{\n",
            (int)strcspn(name, "."), name, seed, families);
    for (int index = 0; index < families; index++) {
        family f;
        invent_family(&f, seed, index);
        out = header;
        print_family(&f);
        out = catalog;
        for (int i = 0; i < f.count; i++)
            print_catalog_entry(&f.structs[i], index);
        free_family(&f);
    }
    fprintf(catalog, "    abort();\n}\n");
    int failed = fclose(header);
    return fclose(catalog) || failed;
}
