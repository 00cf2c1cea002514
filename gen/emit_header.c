/* Writes the generated header. It declares the table of each root, the typed functions behind
 * DC_ROOT and DC_ROOT_IN, and the overloads by which <deepcopy/deepcopy.hpp> finds a type's table.
 * For a source file it also holds the tables themselves. */
#include "emit_header.h"

#include "files.h"

const char *banner_for(const Model *model)
{
    Text text = {0};
    foreach (const char, header, model->program->options->headers)
        append(&text, "%s%s", text.length ? ", " : "", file_name_of(header));
    return format("/* Written by dcgen from %s. Don't edit it: run dcgen again. */\n", text.bytes);
}

/* The include guard is named for the first and last root, because two generated headers may have
 * the same file name. If two share only some roots, both get included, and the compiler reports the
 * root that is defined twice. */
static const char *guard_for(const Model *model)
{
    const Root *first = item_at(&model->roots, 0), *final = last(&model->roots);
    return format("DC_GENERATED_%s%s", first->name->name,
                  first == final ? "" : format("_TO_%s", final->name->name));
}

/* `code`, with these macros out of its way. They are back after it. */
static const char *with_macros_hidden(const List *macros, const char *code)
{
    Text before = {0}, after = {0};
    foreach (const char, macro, *macros) {
        append(&before, "#pragma push_macro(\"%s\")\n#undef %s\n", macro, macro);
        append(&after, "#pragma pop_macro(\"%s\")\n", macro);
    }
    return format("%s%s%s", text_of(&before), code, text_of(&after));
}

static void emit_root(Text *out, const Model *model, const Typedef *root)
{
    const char *name = root->name, *element = format("dc_element_of_%s", name);
    const Record *record = root->type->record;
    const bool is_local = model->program->options->one_file;
    append(out, "\n/* DC_TYPE(%s), DC_ROOT(%s, ...) and DC_ROOT_IN(%s, ...) */\n", name, name,
           name);
    if (!is_local)
        append(out, "extern const dc_type dc_type_of_%s;\n", name);
    /* A .c may be compiled as C++, where a nested tag has another name. */
    append(out, "typedef %s %s;\n",
           is_local && root->is_tag && record->nested && record->spelling ? record->spelling
                                                                          : root->spelling,
           element);
    for (int input = 0; input < 2; input++) {
        append(out, "static inline dc_root dc_%s_of_%s(%s%s *dc_first, size_t dc_count)\n{\n",
               input ? "input" : "root", name, input && !root->type->constant ? "const " : "",
               element);
        append(out, "    return dc_make_root(&dc_type_of_%s, dc_first, dc_count, 0, 0, %s);\n}\n",
               name,
               input                  ? "1"
               : root->type->constant ? "DC_CONST_ROOT_"
                                      : "0");
    }
}

/* Does the root stand for its C++ type? A struct may have several names. Those with annotations of
 * their own don't count, and none does if an included header has made the struct a root already. */
static bool stands_for_type(const Program *program, const Root *root)
{
    const Record *record = root->name->type->record;
    if (!record)
        return true;
    foreach (const Typedef, name, record->names)
        if (program->options->one_file &&
            map_get(&program->names, format("dc_type_of_%s", name->name)))
            return false;
    return !root->table->is_alias;
}

/* The second parameter is a pointer to a pointer, so that a derived class doesn't match its base.
 * The third differs for each root. Two typedefs of one type with different annotations can then
 * both be declared, and only asking for that type is ambiguous. */
static void emit_overloads(Text *out, const Model *model)
{
    Map done = {0};
    append(out, "\n#ifdef __cplusplus\nextern \"C++\" {\n");
    foreach (const Root, root, model->roots) {
        const char *name = root->name->name;
        if (stands_for_type(model->program, root) &&
            first_time(&done, format("%p", (const void *)root->table)))
            append(out,
                   "static inline const dc_type *dc_table_for_(const dc_type *, const volatile "
                   "dc_element_of_%s **,\n    struct dc_name_of_%s ** = NULL)\n"
                   "{\n    return &dc_type_of_%s;\n}\n",
                   name, name, name);
    }
    append(out, "}\n#endif\n");
}

static const char *opening_of(const Model *model)
{
    const Options *options = model->program->options;
    Text out = {0};
    append(&out, "%s#ifndef %s\n#define %s\n\n", banner_for(model), guard_for(model),
           guard_for(model));
    if (options->one_file)
        return out.bytes;
    foreach (const char, header, options->headers)
        append(&out, "#include \"%s\"\n",
               relative_path(directory_of(options->header_path), header));
    append(&out, "\n");
    return out.bytes;
}

/* A program that has a `dc` of its own can't have the namespace. */
static const char *includes_of(const Program *program)
{
    const bool has_namespace =
        program->options->language != LANGUAGE_C && !map_get(&program->names, "dc");
    return with_macros_hidden(&program->lowercase_macros,
                              has_namespace
                                  ? "#include <deepcopy/deepcopy.h>\n#if __cplusplus >= 201703L\n"
                                    "#include <deepcopy/deepcopy.hpp>\n#endif\n"
                                  : "#include <deepcopy/deepcopy.h>\n");
}

const char *emit_trial_header(const Model *model)
{
    return format("%s#endif\n", opening_of(model));
}

const char *emit_header(const Model *model)
{
    Text out = {0};
    append(&out, "%s%s\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n", opening_of(model),
           includes_of(model->program));
    foreach (const Root, root, model->roots)
        emit_root(&out, model, root->name);
    append(&out, "\n#ifdef __cplusplus\n}\n#endif\n");
    emit_overloads(&out, model);
    append(&out, "\n#endif\n");
    return out.bytes;
}

/* The file may be compiled with any warnings, and must keep them for its own lines. As a system
 * header, this draws none. Those that generated.h turns off are restored at the end. */
static const char save_warnings[] = "#pragma GCC system_header\n"
                                    "#pragma GCC diagnostic push\n"
                                    "#ifdef __NVCC__\n#pragma nv_diagnostic push\n#endif\n";
static const char restore_warnings[] = "#ifdef __NVCC__\n#pragma nv_diagnostic pop\n#endif\n"
                                       "#pragma GCC diagnostic pop\n";

/* A #pragma pack that the file has left in force must not change the library's structs. */
static const char save_packing[] = "#pragma pack(push)\n#pragma pack()\n";
static const char restore_packing[] = "#pragma pack(pop)\n";

const char *emit_whole_header(const Model *model, const char *tables)
{
    const Program *program = model->program;
    List clashing = {0};
    foreach (const char, macro, program->lowercase_macros)
        if (is_runtime_name(macro))
            push(&clashing, macro);
    foreach (const char, macro, program->shadowing_macros)
        push(&clashing, macro);
    Text code = {0};
    append(&code, "%s", tables);
    foreach (const Root, root, model->roots)
        emit_root(&code, model, root->name);
    emit_overloads(&code, model);
    /* In C++, <stdbool.h> supplies C's _Bool. */
    const char *helpers = with_macros_hidden(&program->lowercase_macros,
                                             "#ifdef __cplusplus\n#include <stdbool.h>\n#endif\n"
                                             "#include <deepcopy/generated.h>\n");
    return format("%s%s%s\n%s\n%s\n%s\n%s%s\n#endif\n", opening_of(model), save_packing,
                  includes_of(program), save_warnings, helpers,
                  with_macros_hidden(&clashing, code.bytes), restore_warnings, restore_packing);
}
