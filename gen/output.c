#include "output.h"

#include "diagnostics.h"
#include "files.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static List outputs_of(const Options *options)
{
    List paths = {0};
    if (!options->one_file)
        push(&paths, options->source_path);
    push(&paths, options->header_path);
    if (options->depfile)
        push(&paths, options->depfile);
    return paths;
}

static bool is_input(const char *path, const List *inputs)
{
    foreach (const char, input, *inputs)
        if (same_file(path, input))
            return true;
    return false;
}

/* A device such as /dev/null, or a symbolic link. It is written to, but never replaced or
 * removed. */
static bool is_special(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

void check_outputs(const Options *options, const List *inputs)
{
    foreach (const char, path, outputs_of(options)) {
        if (is_input(path, inputs))
            error(NOWHERE, "the output '%s' is one of the headers; choose another name with -o",
                  path);
        else if (!real_path(directory_of(path)))
            error(NOWHERE, "can't write into '%s': %s", directory_of(path), strerror(errno));
    }
}

static const char *escaped_for_make(const char *path)
{
    Text text = {0};
    for (; *path; path++)
        append(&text, "%s%c", *path == '$' ? "$" : strchr(" \t#", *path) ? "\\" : "", *path);
    return text_of(&text);
}

static const char *dependencies(const Options *options, const List *inputs)
{
    Text text = {0}, phony = {0};
    Map listed = {0};
    if (!options->one_file)
        append(&text, "%s ", escaped_for_make(options->source_path));
    append(&text, "%s:", escaped_for_make(options->header_path));
    foreach (const char, input, *inputs) {
        /* Ninja would resolve ".." without regard to links. */
        const char *path =
            *input == '/' && real_path(input) && strstr(input, "/../") ? real_path(input) : input;
        if (!first_time(&listed, path))
            continue;
        append(&text, " \\\n %s", escaped_for_make(path));
        /* Without a rule of its own, a header that has since been deleted would stop Make. */
        append(&phony, "\n%s:\n", escaped_for_make(path));
    }
    return format("%s\n%s", text.bytes, text_of(&phony));
}

/* Writes under a temporary name and renames, so that a run that is killed leaves no partial
 * file. */
static void replace_file(const char *path, const char *text)
{
    bool direct = is_special(path);
    const char *temporary = direct ? path : format("%s.%ld.tmp", path, (long)getpid());
    if (write_file(temporary, text) && (direct || rename(temporary, path) == 0))
        return;
    error(NOWHERE, "can't write '%s': %s", path, strerror(errno));
    if (!direct)
        unlink(temporary);
}

void write_outputs(const Options *options, const List *inputs, const char *header,
                   const char *source)
{
    replace_file(options->header_path, header);
    if (!options->one_file)
        replace_file(options->source_path, source);
    if (options->depfile)
        replace_file(options->depfile, dependencies(options, inputs));
}

void remove_outputs(const Options *options, const List *inputs)
{
    foreach (const char, path, outputs_of(options)) {
        const char *text = is_special(path) || is_input(path, inputs) ? NULL : read_file(path);
        /* After an early error not all inputs are known, so this path could be a header of the
         * user's. It is removed only if dcgen wrote it. */
        if (text && (path != options->header_path || starts_with(text, "/* Written by dcgen")))
            unlink(path);
    }
}
