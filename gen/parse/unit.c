/* Runs libclang on a source file that exists only in memory. It includes the headers, and ends with
 * lines that the caller gives. C++ takes long to parse, so there the first run is saved, and later
 * ones load that in place of the headers. */
#include "unit.h"

#include "cuda.h"
#include "files.h"
#include "precompiled.h"
#include "search.h"

#include <string.h>

/* Older versions of libclang don't know counted_by, and headers test for it with __has_attribute.
 * So it is renamed to objc_bridge_related, which every version knows and no C header uses. A macro
 * then turns each use of that attribute into an annotation. */
static const char *const annotation_flags[] = {
    "-DDCGEN=1",
    "-Dcounted_by=objc_bridge_related",
    "-D__counted_by__=objc_bridge_related",
    "-Dobjc_bridge_related(n)=annotate(\"counted_by\\n\\n\" #n)",
    "-D__counted_by(n)=__attribute__((counted_by(n)))",
    "-fno-access-control",
};

/* These make every version of libclang report the same errors, and accept headers written for
 * gcc. */
static const char *const common_flags[] = {
    "-ferror-limit=0",
    "-fno-spell-checking",
    "-Werror=implicit-function-declaration",
    "-Werror=implicit-int",
    "-Werror=int-conversion",
    "-Werror=incompatible-pointer-types",
    "-Wno-error=incompatible-pointer-types-discards-qualifiers",
    "-D__malloc__(...)=__malloc__",
};

/* Holds the files that only the parser sees. */
#define OWN_DIRECTORY "/dcgen-built-in"
#define PRELUDE_PATH OWN_DIRECTORY "/cuda-prelude.h"

/* The path of the saved first run, if there is one. */
static const char *precompiled;

const char *take_string(CXString string)
{
    const char *text = clang_getCString(string);
    text = text ? copy_text(text, strlen(text)) : "";
    clang_disposeString(string);
    return text;
}

const char *name_of(CXCursor cursor)
{
    return take_string(clang_getCursorSpelling(cursor));
}

static const char *path_of(CXFile file)
{
    const char *path = take_string(clang_getFileName(file));
    while (starts_with(path, "./"))
        path += 1 + strspn(path + 1, "/");
    return path;
}

static Location convert_location(CXSourceLocation location, unsigned *offset)
{
    CXFile file;
    Location where = {0};
    clang_getFileLocation(location, &file, &where.line, &where.column, offset);
    where.file = file ? path_of(file) : NULL;
    return where;
}

Location location_of(CXCursor cursor)
{
    return convert_location(clang_getCursorLocation(cursor), NULL);
}

bool is_in_input(const Unit *unit, CXCursor cursor)
{
    CXFile file;
    clang_getExpansionLocation(clang_getCursorLocation(cursor), &file, NULL, NULL, NULL);
    foreach (void, header, unit->headers)
        if (clang_File_isEqual(header, file))
            return true;
    return false;
}

CXCursor *keep(CXCursor cursor)
{
    CXCursor *copy = NEW(CXCursor);
    *copy = cursor;
    return copy;
}

static enum CXChildVisitResult add_child(CXCursor cursor, CXCursor parent, CXClientData children)
{
    (void)parent;
    push(children, keep(cursor));
    return CXChildVisit_Continue;
}

List children_of(CXCursor cursor)
{
    List children = {0};
    clang_visitChildren(cursor, add_child, &children);
    return children;
}

bool is_record(CXCursor cursor)
{
    return cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_UnionDecl ||
           cursor.kind == CXCursor_ClassDecl;
}

/* Versions of libclang make up different names for a record without a tag. But all locate it at its
 * keyword, and a record with a tag at that tag. */
bool has_tag(CXCursor record)
{
    return !clang_equalLocations(clang_getCursorLocation(record),
                                 clang_getRangeStart(clang_getCursorExtent(record)));
}

const char *scope_of(const Program *program, CXCursor cursor)
{
    if (program->options->language == LANGUAGE_C)
        return "";
    CXCursor parent = clang_getCursorSemanticParent(cursor);
    if (!clang_isDeclaration(parent.kind))
        return "";
    const char *scope = scope_of(program, parent);
    bool named = parent.kind == CXCursor_Namespace || parent.kind == CXCursor_ClassTemplate ||
                 (is_record(parent) && has_tag(parent));
    return named && *name_of(parent) ? format("%s%s::", scope, name_of(parent)) : scope;
}

/* Older versions of libclang know C23 only as c2x, and C++23 as c++2b. Newer ones accept both. */
static const char *as_draft(const char *flag)
{
    /* Version 64 of the interface came with clang 17, the first to know C++26. */
    if (starts_with(flag, "-std=") && (ends_with(flag, "++26") || ends_with(flag, "++2c")))
        return format("%.*s%s", (int)strlen(flag) - 1, flag, CINDEX_VERSION_MINOR < 64 ? "b" : "c");
    if (!starts_with(flag, "-std=") || !ends_with(flag, "23"))
        return flag;
    return format("%.*s%s", (int)strlen(flag) - 1, flag, strstr(flag, "++") ? "b" : "x");
}

static List flags_for(const Options *options, bool annotations)
{
    List flags = {0};
    bool is_c = options->language == LANGUAGE_C;
    if (options->language == LANGUAGE_CUDA)
        add_cuda_flags(options, &flags);
    else
        push(&flags, is_c ? "-xc" : "-xc++");
    push(&flags, is_c ? "-std=gnu17" : "-std=gnu++17");
    /* A dcgen that was built for a cross build reads headers for that build's target. */
    if (*TARGET_TRIPLE)
        push(&flags, "--target=" TARGET_TRIPLE);
    if (*TARGET_SYSROOT && !equal(TARGET_SYSROOT, "/"))
        push(&flags, "--sysroot=" TARGET_SYSROOT);
    for (size_t i = 0; i < COUNT_OF(common_flags); i++)
        push(&flags, common_flags[i]);
    for (size_t i = 0; annotations && i < COUNT_OF(annotation_flags); i++)
        push(&flags, annotation_flags[i]);
    if (options->language == LANGUAGE_CUDA)
        push(&flags, "-include" PRELUDE_PATH);
    if (options->suggest) {
        push(&flags, "-fparse-all-comments");
        push(&flags, "-fretain-comments-from-system-headers");
    }
    /* A build may pass all its compiler's flags, but a warning must not stop dcgen. */
    foreach (const char, flag, options->clang_flags)
        if (!starts_with(flag, "-Werror") && !equal(flag, "-pedantic-errors"))
            push(&flags, as_draft(flag));
    if (annotations && precompiled) {
        push(&flags, "-include-pch");
        push(&flags, precompiled);
    }
    push(&flags, "-isystem" OWN_DIRECTORY);
    add_search_paths(&flags);
    return flags;
}

static struct CXUnsavedFile unsaved(const char *path, const char *text)
{
    return (struct CXUnsavedFile){path, text, strlen(text)};
}

/* OpenMP's locks have another layout in each compiler's omp.h. So the real compiler's is read, and
 * not libclang's. */
static struct CXUnsavedFile omp_header(void)
{
    const char *path = compiler_omp_header();
    return unsaved(OWN_DIRECTORY "/omp.h",
                   path ? format("#include \"%s\"\n", path) : "#include_next <omp.h>\n");
}

/* `header` is a file that `source` includes, if it has a name. */
static bool parse(Unit *unit, const Options *options, const List *flags,
                  struct CXUnsavedFile source, struct CXUnsavedFile header, unsigned mode)
{
    struct CXUnsavedFile files[] = {source, unsaved(PRELUDE_PATH, cuda_prelude(options)),
                                    omp_header(), header};
    unsigned count = COUNT_OF(files) - !header.Filename;
    unit->source = source.Contents;
    unit->index = clang_createIndex(0, 0);
    if (clang_parseTranslationUnit2(
            unit->index, source.Filename, (const char *const *)flags->items, (int)flags->count,
            files, count, mode | CXTranslationUnit_KeepGoing, &unit->handle) == CXError_Success)
        return true;
    clang_disposeIndex(unit->index);
    error(NOWHERE, "libclang could not run; check -std and the flags after --");
    return false;
}

static bool open_with_mode(Unit *unit, const Program *program, const char *path, const char *tail,
                           unsigned mode)
{
    const Options *options = program->options;
    Text source = {0};
    *unit = (Unit){.first_line = 1};
    for (size_t i = 0; !precompiled && i < options->headers.count; i++, unit->first_line++)
        append(&source, "#include \"%s\"\n", (const char *)options->headers.items[i]);
    foreach (const char, macro, program->shadowing_macros)
        append(&source, "#undef %s\n", macro);
    unit->first_line += program->shadowing_macros.count;
    append(&source, "%s", tail);
    struct CXUnsavedFile cut = {0};
    if (options->one_file)
        cut = unsaved(options->headers.items[0], options->one_file->leading_text);
    List flags = flags_for(options, true);
    if (!parse(unit, options, &flags, unsaved(path, source.bytes), cut,
               mode | CXTranslationUnit_DetailedPreprocessingRecord))
        return false;
    foreach (const char, header, options->headers) {
        CXFile file = clang_getFile(unit->handle, header);
        if (file)
            push(&unit->headers, file);
    }
    return true;
}

static const char end_mark[] = "dc_end_of_source";

bool ends_in_function(const Unit *unit)
{
    foreach (const CXCursor, cursor, children_of(clang_getTranslationUnitCursor(unit->handle)))
        if (cursor->kind == CXCursor_TypedefDecl && equal(name_of(*cursor), end_mark))
            return false;
    return true;
}

bool open_first_unit(Unit *unit, const Program *program)
{
    bool is_saved = program->options->language != LANGUAGE_C;
    unsigned saving = CXTranslationUnit_Incomplete | CXTranslationUnit_ForSerialization;
    const char *tail = program->options->one_file ? format("typedef int %s;\n", end_mark) : "";
    if (!open_with_mode(unit, program, "dcgen-headers", tail,
                        CXTranslationUnit_SkipFunctionBodies | (is_saved ? saving : 0)))
        return false;
    precompiled = is_saved ? save_precompiled(unit->handle) : NULL;
    return true;
}

bool open_unit(Unit *unit, const Program *program, const char *tail)
{
    return open_with_mode(unit, program, "dcgen-input", tail, CXTranslationUnit_SkipFunctionBodies);
}

bool open_unit_with_bodies(Unit *unit, const Program *program, const char *tail)
{
    return open_with_mode(unit, program, "dcgen-input", tail, 0);
}

bool open_generated_unit(Unit *unit, const Program *program, const char *header, const char *source)
{
    const Options *options = program->options;
    const char *directory = real_path(directory_of(options->source_path));
    *unit = (Unit){0};
    List flags = flags_for(options, false);
    push(&flags, "-w"); /* the search for warnings is slow */
    return parse(unit, options, &flags,
                 unsaved(format("%s/%s", directory, file_name_of(options->source_path)), source),
                 unsaved(format("%s/%s", directory, file_name_of(options->header_path)), header),
                 0);
}

void close_unit(Unit *unit)
{
    clang_disposeTranslationUnit(unit->handle);
    clang_disposeIndex(unit->index);
}

List errors_of(const Unit *unit)
{
    List errors = {0};
    const char *main_file = take_string(clang_getTranslationUnitSpelling(unit->handle));
    CXDiagnosticSet all = clang_getDiagnosticSetFromTU(unit->handle);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(all); i++) {
        CXDiagnostic diagnostic = clang_getDiagnosticInSet(all, i);
        if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error) {
            ParseError *parse_error = NEW(ParseError);
            parse_error->where =
                convert_location(clang_getDiagnosticLocation(diagnostic), &parse_error->offset);
            parse_error->message = take_string(clang_getDiagnosticSpelling(diagnostic));
            parse_error->in_system_header =
                clang_Location_isInSystemHeader(clang_getDiagnosticLocation(diagnostic));
            parse_error->in_main_file = equal(parse_error->where.file, main_file);
            push(&errors, parse_error);
        }
        clang_disposeDiagnostic(diagnostic);
    }
    clang_disposeDiagnosticSet(all);
    return errors;
}

bool is_about_bracket_depth(const ParseError *parse_error)
{
    return starts_with(parse_error->message, "bracket nesting level exceeded");
}

static void add_file(CXFile file, CXSourceLocation *stack, unsigned depth, CXClientData files)
{
    (void)stack;
    if (depth && !starts_with(path_of(file), OWN_DIRECTORY "/"))
        push(files, path_of(file));
}

List files_of(const Unit *unit)
{
    List files = {0};
    clang_getInclusions(unit->handle, add_file, &files);
    return files;
}

bool line_mentions(Location where, const char *words)
{
    const char *line = source_at((Location){where.file, where.line, 1});
    Tokens tokens = tokenize(copy_text(line, strcspn(line, "\r\n")));
    for (size_t at = 0; at < tokens.count; at++)
        if (among(tokens.items[at].text, words))
            return true;
    return false;
}

static enum CXVisitorResult add_cursor(CXCursor cursor, CXClientData cursors)
{
    push(cursors, keep(cursor));
    return CXVisit_Continue;
}

List fields_of(CXType record)
{
    List fields = {0};
    clang_Type_visitFields(record, add_cursor, &fields);
    return fields;
}

size_t pointer_size(const Unit *unit)
{
    CXTargetInfo target = clang_getTranslationUnitTargetInfo(unit->handle);
    size_t size = (size_t)clang_TargetInfo_getPointerWidth(target) / 8;
    clang_TargetInfo_dispose(target);
    return size;
}
