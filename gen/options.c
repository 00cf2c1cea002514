#include "options.h"

#include "files.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: dcgen [-o BASE] [-I DIR] [-D NAME[=VALUE]] [-std=STD] [--type NAME]...\n"
    "             [--depfile FILE] [--explain] [--suggest] HEADER... [-- CLANG_FLAG...]\n"
    "       dcgen [OPTION]... SOURCE [-- CLANG_FLAG...]\n";

static const char help[] =
    "\nWrites the code that deepcopy needs for the annotated types of the headers.\n"
    "A .c, .cpp or .cu that has #include \"BASE.h\" after its types gets that header alone.\n\n"
    "  -o BASE          write BASE.h and BASE.c (.cu for a .cuh, .cpp for a .hpp);\n"
    "                   default: the first header's stem plus .dc\n"
    "  -I DIR           search DIR for included files\n"
    "  -D NAME[=VALUE]  define a macro\n"
    "  -U NAME          undefine a macro\n"
    "  -std=STD         the language standard; default: gnu17 or gnu++17\n"
    "  --type NAME      make this typedef or tag a root; default: the annotated types\n"
    "  --depfile FILE   list the files that were read, for Make or Ninja\n"
    "  --explain        print how each pointer is read, and write no file\n"
    "  --suggest        print DC_FIELD lines for pointers without an annotation,\n"
    "                   and write no file\n"
    "  --help, --version\n";

enum { TYPE = 256, DEPFILE, EXPLAIN, SUGGEST, STANDARD, VERSION };

static const struct option long_options[] = {
    {"type", required_argument, NULL, TYPE},    {"depfile", required_argument, NULL, DEPFILE},
    {"explain", no_argument, NULL, EXPLAIN},    {"suggest", no_argument, NULL, SUGGEST},
    {"std", required_argument, NULL, STANDARD}, {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, VERSION},    {NULL, 0, NULL, 0},
};

static _Noreturn void refuse(const char *reason)
{
    if (reason)
        fprintf(stderr, "dcgen: error: %s\n", reason);
    fputs(usage, stderr);
    exit(2);
}

static const char *value_of(const char *option)
{
    if (!optarg || !*optarg)
        refuse(format("%s needs a value", option));
    return optarg;
}

static const char cxx_sources[] = ".cpp .cc .cxx .c++ .C";

static bool has_extension(const char *path, const char *extensions)
{
    const char *extension = strrchr(path, '.');
    return extension && among(extension, extensions);
}

static Language language_of(const Options *options)
{
    Language language = LANGUAGE_C;
    foreach (const char, flag, options->clang_flags) {
        if (options->one_file && among(flag, "cuda -xcuda"))
            return LANGUAGE_CUDA;
        if (among(flag, "c++ -xc++ c++-header -xc++-header") ||
            (starts_with(flag, "-std=") && strstr(flag, "++")))
            language = LANGUAGE_CXX;
    }
    foreach (const char, header, options->headers) {
        if (has_extension(header, options->one_file ? ".cu" : ".cuh"))
            return LANGUAGE_CUDA;
        if (has_extension(header, options->one_file ? cxx_sources : ".hpp .hh .hxx .h++"))
            language = LANGUAGE_CXX;
    }
    return language;
}

static const OneFile *find_one_file(const Options *options)
{
    foreach (const char, path, options->headers) {
        if (!has_extension(path, ".c .cu") && !has_extension(path, cxx_sources))
            continue;
        const OneFile *file = read_one_file(path, file_name_of(options->header_path));
        if (file && options->headers.count > 1)
            refuse(format("'%s' includes its own generated header, so it must be the only input; "
                          "the headers that it includes are read with it",
                          path));
        if (file)
            return file;
    }
    return NULL;
}

static void choose_outputs(Options *options, const char *base)
{
    static const char *const extensions[] = {"c", "cpp", "cu"};
    if (!base) {
        const char *name = file_name_of(options->headers.items[0]), *dot = strrchr(name, '.');
        base = format("%.*s.dc", (int)(dot ? (size_t)(dot - name) : strlen(name)), name);
    }
    if (ends_with(base, "/"))
        refuse(format("-o takes a file name without its extension, such as %stypes.dc", base));
    options->header_path = format("%s.h", base);
    options->one_file = find_one_file(options);
    options->language = language_of(options);
    options->source_path = format("%s.%s", base, extensions[options->language]);
}

Options read_options(int argc, char **argv)
{
    Options options = {0};
    const char *base = NULL;
    /* getopt takes -std=c11 as a long option only if it has two dashes. */
    for (int i = 1; i < argc && !equal(argv[i], "--"); i++)
        if (starts_with(argv[i], "-std="))
            argv[i] = format("-%s", argv[i]);
    for (int option; (option = getopt_long(argc, argv, "-o:I:D:U:h", long_options, NULL)) != -1;) {
        switch (option) {
        case 1:
            push(&options.headers, value_of("HEADER"));
            break;
        case 'o':
            base = value_of("-o");
            break;
        case 'I':
        case 'D':
        case 'U':
            push(&options.clang_flags, format("-%c%s", option, value_of(format("-%c", option))));
            break;
        case STANDARD:
            push(&options.clang_flags, format("-std=%s", value_of("-std")));
            break;
        case TYPE:
            push(&options.types, value_of("--type"));
            break;
        case DEPFILE:
            options.depfile = value_of("--depfile");
            break;
        case EXPLAIN:
            options.explain = true;
            break;
        case SUGGEST:
            options.suggest = true;
            break;
        case VERSION:
            puts("dcgen " DCGEN_VERSION);
            exit(0);
        case 'h':
            printf("%s%s", usage, help);
            exit(0);
        default:
            refuse(NULL);
        }
    }
    while (optind < argc)
        push(&options.clang_flags, argv[optind++]);
    if (!options.headers.count)
        refuse("no header given");
    choose_outputs(&options, base);
    return options;
}
