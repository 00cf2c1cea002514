/* The calls on images, under faults. */
#include "trial.h"

#include <deepcopy/schema.h>
#include <stdlib.h>
#include <unistd.h>

static char folder[4096], path[sizeof folder + 16];

/* Fails if a call has left a temporary file behind. */
static void remove_folder(void *unused)
{
    (void)unused;
    (void)unlink(path);
    ck_assert_int_eq(rmdir(folder), 0);
}

static void make_folder(void)
{
    const char *parent = getenv("TMPDIR");
    (void)snprintf(folder, sizeof folder, "%s/deepcopy-XXXXXX", parent ? parent : "/tmp");
    ck_assert_ptr_nonnull(mkdtemp(folder));
    (void)snprintf(path, sizeof path, "%s/image", folder);
    defer(remove_folder, folder);
}

static dc_status serialize(stage *stage)
{
    return dc_serialize(root_of(stage), &stage->options, &stage->image, &stage->image_bytes);
}

static dc_status deserialize(stage *stage)
{
    return dc_deserialize(stage->image, stage->image_bytes, DC_TYPE(Scene), &stage->options,
                          &stage->graph);
}

static dc_status save(stage *stage)
{
    return dc_save(root_of(stage), path, &stage->options);
}

static dc_status load(stage *stage)
{
    return dc_load(path, DC_TYPE(Scene), &stage->options, &stage->graph);
}

static dc_status load_to_device(stage *stage)
{
    return dc_load_to_device(path, DC_TYPE(Scene), &stage->options, &stage->mirror);
}

static void make_image(stage *stage)
{
    ASSERT_OK(serialize(stage));
}

/* Every run of these sweeps has the same scene. */
static void make_file(stage *stage)
{
    if (access(path, F_OK) != 0)
        ASSERT_OK(save(stage));
}

/* Under another name, which its DC_UP has too, so that each pointer is checked as it is converted.
 */
static void make_earlier_image(stage *stage)
{
    dc_type earlier = *DC_TYPE(Scene);
    earlier.name = "Earlier";
    ASSERT_OK(dc_serialize(dc_make_root(&earlier, stage->scene, 1, 0, 0, 0), NULL, &stage->image,
                           &stage->image_bytes));
    stage->options.flags |= DC_CONVERT;
}

static dc_status deserialize_to_device(stage *stage)
{
    return dc_deserialize_to_device(stage->image, stage->image_bytes, DC_TYPE(Scene),
                                    &stage->options, &stage->mirror);
}

static void verify_image(stage *stage)
{
    ASSERT_OK(deserialize(stage));
    verify_graph(stage);
}

static void verify_file(stage *stage)
{
    ASSERT_OK(load(stage));
    verify_graph(stage);
    ck_assert_int_eq(unlink(path), 0);
}

static char dumped[1 << 16];

static dc_status dump(stage *stage, dc_dump_format format)
{
    FILE *out = fmemopen(dumped, sizeof dumped, "w");
    ck_assert_ptr_nonnull(out);
    dc_status status = dc_dump(root_of(stage), &stage->options, format, out);
    ck_assert_int_eq(fclose(out), 0);
    return status;
}

static dc_status dump_text(stage *stage)
{
    return dump(stage, DC_DUMP_TEXT);
}

static dc_status dump_dot(stage *stage)
{
    return dump(stage, DC_DUMP_DOT);
}

static void verify_dump(stage *stage)
{
    (void)stage;
    ck_assert_ptr_nonnull(strstr(dumped, "Scene"));
    dumped[0] = '\0';
}

static const trial host_trials[] = {
    {"dc_serialize", NULL, serialize, verify_image, false},
    {"dc_deserialize", make_image, deserialize, verify_graph, false},
    {"DC_CONVERT", make_earlier_image, deserialize, verify_graph, false},
    {"dc_save", NULL, save, verify_file, false},
    {"dc_load", make_file, load, verify_graph, false},
    {"dc_dump_text", NULL, dump_text, verify_dump, false},
    {"dc_dump_dot", NULL, dump_dot, verify_dump, false},
};

TEST_EACH_ON(survives_each_fault, host_trials, ON_HOST)
{
    make_folder();
    sweep(&host_trials[_i]);
}

TEST(load_to_device_survives_each_fault)
{
    make_folder();
    sweep(&(trial){"dc_load_to_device", make_file, load_to_device, verify_mirror, false});
}

TEST(conversion_to_the_device_survives_each_fault)
{
    sweep(&(trial){"DC_CONVERT", make_earlier_image, deserialize_to_device, verify_mirror, false});
}
