/* DEEPCOPY_LOG: one line on stderr for each call, and nothing without it. */
#include "builders.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static FILE *captured;
static int real_stderr;

static void restore_stderr(void *file)
{
    (void)dup2(real_stderr, STDERR_FILENO);
    (void)close(real_stderr);
    (void)fclose(file);
}

static void capture_log(const char *value)
{
    set_variable("DEEPCOPY_LOG", value);
    set_variable("DEEPCOPY_PIPELINE", NULL);
    captured = tmpfile();
    ck_assert_ptr_nonnull(captured);
    real_stderr = dup(STDERR_FILENO);
    ck_assert_int_ge(dup2(fileno(captured), STDERR_FILENO), 0);
    defer(restore_stderr, captured);
}

/* What was printed since the last time. */
static const char *take_output(void)
{
    static char text[4096];
    ssize_t length = pread(fileno(captured), text, sizeof text - 1, 0);
    ck_assert_int_ge(length, 0);
    text[length] = '\0';
    ck_assert_int_eq(ftruncate(fileno(captured), 0), 0);
    ck_assert_int_eq(lseek(STDERR_FILENO, 0, SEEK_SET), 0);
    return text;
}

/* The output is one line, with `start` before the time and `end` after it. Both are patterns. */
static void assert_line(const char *start, const char *end)
{
    char pattern[512];
    (void)snprintf(pattern, sizeof pattern, "^deepcopy: %s, [0-9]+\\.[0-9]{3} ms%s\n$", start, end);
    regex_t regex;
    ck_assert_int_eq(regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB), 0);
    const char *output = take_output();
    int result = regexec(&regex, output, 0, NULL, 0);
    regfree(&regex);
    ck_assert_msg(result == 0, "%s does not match %s", output, pattern);
    ck_assert_str_eq(strchr(output, '\n'), "\n");
}

TEST(nothing_is_printed_without_the_variable)
{
    capture_log("0");
    Vector *vector = new_vector(100, 0);
    dc_mirror *mirror;
    ck_assert_int_eq(dc_to_device(DC_ROOT(Vector, vector, 1), NULL, &mirror), DC_OK);
    ck_assert_int_eq(dc_to_host(mirror), DC_OK);
    ck_assert_int_eq(dc_to_host(NULL), DC_ERR_ARGUMENT);
    dc_release(mirror);
    ck_assert_str_eq(take_output(), "");
}

TEST(each_call_on_a_mirror_has_a_line)
{
    capture_log("1");
    Vector *vector = new_vector(100, 0);
    dc_mirror *mirror;
    ck_assert_int_eq(dc_to_device(DC_ROOT(Vector, vector, 1), NULL, &mirror), DC_OK);
    char first[128];
    (void)snprintf(first, sizeof first, "dc_to_device Vector: %zu bytes, 1 copy, 1 kernel, staged",
                   (size_t)dc_get_stats(mirror).bytes_to_device);
    assert_line(first, "");
    ck_assert_int_eq(dc_send(mirror, DC_SLICE(vector->values, 10)), DC_OK);
    assert_line("dc_send Vector \\(vector->values\\): 40 bytes, 1 copy, 0 kernels, staged", "");
    ck_assert_int_eq(dc_to_host_range(mirror, vector->values, 8), DC_OK);
    assert_line("dc_to_host_range Vector: 8 bytes, 1 copy, 0 kernels, staged", "");
    ck_assert_int_eq(dc_wait(mirror), DC_OK);
    assert_line("dc_wait Vector: 0 bytes, 0 copies, 0 kernels, no transfer", "");

    int two[2];
    dc_var variable = {.address = dc_device_address(mirror, vector->values), .bytes = 400};
    ck_assert_int_eq(dc_read(DC_ARRAY(two, 2), variable, 0, NULL), DC_OK);
    assert_line("dc_read DC_ARRAY: 8 bytes, 1 copy, 0 kernels, plain copy", "");
    dc_graph *graph;
    ck_assert_int_eq(dc_from_device(DC_ROOT(Vector, dc_device_ptr(mirror), 1), NULL, &graph),
                     DC_OK);
    assert_line("dc_from_device Vector: [1-9][0-9]+ bytes, [1-9] copies, .* staged", "");
    dc_graph_free(graph);
    dc_release(mirror);
    assert_line("dc_release Vector: 0 bytes, 0 copies, 0 kernels, no transfer", "");
}

TEST(graphs_and_images_have_lines_with_their_sizes)
{
    capture_log("1");
    const dc_root root = DC_ROOT(Vector, new_vector(100, 0), 1);
    dc_graph *graph;
    ck_assert_int_eq(dc_clone(root, NULL, &graph), DC_OK);
    assert_line("dc_clone Vector: [4-7][0-9]{2} bytes, 0 copies, 0 kernels, host", "");
    dc_graph_free(graph);

    void *image;
    size_t bytes;
    char start[128];
    ck_assert_int_eq(dc_serialize(root, NULL, &image, &bytes), DC_OK);
    (void)snprintf(start, sizeof start, "dc_serialize Vector: %zu bytes, .* image", bytes);
    assert_line(start, "");
    dc_mirror *mirror;
    ck_assert_int_eq(dc_deserialize_to_device(image, bytes, root.type, NULL, &mirror), DC_OK);
    (void)snprintf(start, sizeof start,
                   "dc_deserialize_to_device Vector: %zu bytes, 1 copy, .* image \\+ staged",
                   bytes);
    assert_line(start, "");
    dc_release(mirror);
    free(image);
}

TEST(a_failed_call_has_one_line_with_its_message)
{
    capture_log("1");
    Vector *vector = new_vector(100, 0);
    vector->n = -5;
    dc_mirror *mirror;
    ck_assert_int_eq(dc_to_device(DC_ROOT(Vector, vector, 1), NULL, &mirror), DC_ERR_DATA);
    assert_line("dc_to_device Vector: 0 bytes, .*",
                "; failed with DC_ERR_DATA: Vector.values: count -5 is negative");
    ck_assert_int_eq(dc_to_host(NULL), DC_ERR_ARGUMENT);
    assert_line("dc_to_host: .*", "; failed with DC_ERR_ARGUMENT: dc_to_host: the mirror is NULL");
    ck_assert_int_eq(dc_load_to_device("/no/such\nfile", DC_TYPE(Vector), NULL, &mirror),
                     DC_ERR_IO);
    assert_line("dc_load_to_device Vector \\(/no/such file\\): .*", "; failed with DC_ERR_IO: .*");
}

TEST(a_hint_names_a_flag_once_and_the_flag_changes_the_route)
{
    capture_log("1");
    const dc_root root = DC_ROOT(Matrix, new_matrix(1024, 4200), 1);
    dc_mirror *mirror;
    ck_assert_int_eq(dc_to_device(root, NULL, &mirror), DC_OK);
    assert_line("dc_to_device .* staged", "; hint: DC_PIPELINE .*");
    const char *const hints[] = {"", "", "; hint: .* DC_FIXED_SHAPE .*", "; hint: .* DC_PIN .*",
                                 ""};
    for (size_t i = 0; i < LENGTH(hints); i++) {
        ck_assert_int_eq(dc_update_device(mirror), DC_OK);
        assert_line("dc_update_device .* staged", hints[i]);
    }
    dc_release(mirror);

    const unsigned flags[] = {DC_PIPELINE, DC_PIN};
    const char *const routes[] = {"dc_to_device .* pipelined", "dc_to_device .*direct"};
    for (size_t i = 0; i < LENGTH(flags); i++) {
        (void)take_output();
        ck_assert_int_eq(dc_to_device(root, &(dc_options){.flags = flags[i]}, &mirror), DC_OK);
        assert_line(routes[i], "");
        dc_release(mirror);
    }
}
