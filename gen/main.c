/* dcgen turns annotated headers into layout tables, in these passes:
 *
 *     parse     libclang's declarations become a Program (program.h)
 *     build     the annotations are applied to the types, which gives a Model (model.h)
 *     bind      each name in an expression is tied to a member, an index or a global
 *     parse     again, to check the types of the expressions and get their trees (nodes.h)
 *     check     missing and contradictory annotations are reported
 *     rewrite   each expression becomes C that reads the source through the runtime
 *     emit      the tables and that C are written out
 *
 * Errors don't stop the passes before rewrite, so that one run reports as many as it can. */
#include "bind.h"
#include "build.h"
#include "check.h"
#include "emit_header.h"
#include "emit_source.h"
#include "explain.h"
#include "files.h"
#include "output.h"
#include "parse.h"
#include "rewrite.h"
#include "suggest/suggest.h"
#include "ups.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static void check_headers(const Options *options)
{
    foreach (const char, header, options->headers) {
        if (!read_file(header))
            error(NOWHERE, "can't read '%s': %s", header, strerror(errno));
        else if (strpbrk(header, "\"\n"))
            error(NOWHERE, "#include can't name '%s'; rename it", header);
    }
    if (options->one_file && options->one_file->late_annotation.file)
        warning(options->one_file->late_annotation,
                "this annotation is not read, since it comes after the #include of %s; move that "
                "line below it",
                file_name_of(options->header_path));
}

static const Model *analyze(const Program *program)
{
    const Model *model = build_model(program);
    if (!model)
        return NULL;
    List probes = {0};
    bind_expressions(model, &probes);
    parse_probes(program, &probes);
    check_model(model);
    if (error_count())
        return NULL;
    link_ups(model);
    rewrite_expressions(model);
    return error_count() ? NULL : model;
}

static void warn_of_missing_guards(const Program *program)
{
    foreach (const char, header, program->unguarded_headers)
        warning((Location){header, 1, 1},
                "this header has no include guard, and the generated header includes it again; "
                "add #pragma once");
}

static void report(const Options *options, const Model *model)
{
    if (options->suggest)
        fputs(emit_suggestions(model), stdout);
    else
        fputs(emit_explanation(model), stdout);
    if (fflush(stdout) != 0)
        error(NOWHERE, "can't write the output: %s", strerror(errno));
}

static void generate(const Program *program, const Model *model)
{
    check_outputs(program->options, &program->files);
    if (error_count())
        return;
    name_tables(model);
    parse_generated(program, emit_trial_header(model), emit_trial(model));
    if (error_count())
        return;
    if (program->options->one_file)
        write_outputs(program->options, &program->files,
                      emit_whole_header(model, emit_local_tables(model)), NULL);
    else
        write_outputs(program->options, &program->files, emit_header(model), emit_source(model));
}

static void *run(void *argument)
{
    const Options *options = argument;
    bool writes = !options->explain && !options->suggest;
    check_headers(options);
    const Program *program = error_count() ? NULL : parse_headers(options);
    const Model *model = program ? analyze(program) : NULL;
    if (model && !options->suggest)
        warn_of_missing_guards(program);
    if (model && writes)
        generate(program, model);
    else if (model)
        report(options, model);
    print_diagnostics();
    if (error_count() && writes)
        remove_outputs(options, program ? &program->files : &options->headers);
    return NULL;
}

/* The parser and the passes recurse, and the largest input that size_limits.h allows needs far more
 * stack than a process starts with. Only the pages that are used cost memory. */
static bool run_on_large_stack(Options *options)
{
    enum { STACK_BYTES = 512 << 20 };
    pthread_attr_t attributes;
    pthread_t thread;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    /* Otherwise libclang parses on a thread of its own, with a stack of 8 MiB. */
    setenv("LIBCLANG_NOTHREADS", "1", 1);
    bool started = pthread_attr_setstacksize(&attributes, STACK_BYTES) == 0 &&
                   pthread_create(&thread, &attributes, run, options) == 0;
    pthread_attr_destroy(&attributes);
    if (started)
        pthread_join(thread, NULL);
    else
        unsetenv("LIBCLANG_NOTHREADS");
    return started;
}

/* Under `ulimit -v`, that stack could take the room that the parser needs for its heap. */
static bool has_address_space_limit(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur < (rlim_t)2 << 30;
}

int main(int argc, char **argv)
{
    Options options = read_options(argc, argv);
    if (has_address_space_limit() || !run_on_large_stack(&options))
        run(&options);
    return error_count() ? 1 : 0;
}
