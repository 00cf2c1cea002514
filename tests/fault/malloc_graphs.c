/* Graphs whose memory is the program's, under faults: a call that fails part way frees all of it.
 */
#include "trial.h"
#include "watch.h"

static dc_options with_flag(const stage *stage, unsigned flag)
{
    dc_options options = stage->options;
    options.flags |= flag;
    return options;
}

static dc_status clone_graph(stage *stage)
{
    dc_options options = with_flag(stage, DC_MALLOC_BLOCKS);
    return dc_clone(root_of(stage), &options, &stage->graph);
}

static dc_status from_device(stage *stage)
{
    dc_options options = with_flag(stage, DC_MALLOC_EXTENTS);
    return dc_from_device(DC_ROOT(Scene, dc_device_ptr(stage->mirror), 1), &options, &stage->graph);
}

static void make_image(stage *stage)
{
    ASSERT_OK(dc_serialize(root_of(stage), NULL, &stage->image, &stage->image_bytes));
}

static dc_status deserialize(stage *stage)
{
    dc_options options = with_flag(stage, DC_MALLOC_BLOCKS);
    return dc_deserialize(stage->image, stage->image_bytes, DC_TYPE(Scene), &options,
                          &stage->graph);
}

static void verify_and_free(stage *stage)
{
    verify_graph(stage);
    Scene *s = dc_graph_root(stage->graph);
    for (int i = 0; i < s->net.depth; i++)
        library_free(s->net.layers[i].weights);
    for (Node *node = s->list.head, *next; node; node = next) {
        next = node->next;
        library_free(node);
    }
    void *rest[] = {s->job.input,
                    s->job.state,
                    s->job.output,
                    s->net.layers,
                    s->stack.items,
                    s->stack.pool,
                    s->value.as.text,
                    s->label.text,
                    s->child->cells,
                    s->child,
                    s};
    for (size_t i = 0; i < LENGTH(rest); i++)
        library_free(rest[i]);
}

static const trial host_trials[] = {
    {"dc_clone", NULL, clone_graph, verify_and_free, false},
    {"dc_deserialize", make_image, deserialize, verify_and_free, false},
};

TEST_EACH_ON(survives_each_fault, host_trials, ON_HOST)
{
    sweep(&host_trials[_i]);
}

TEST(from_device_survives_each_fault)
{
    sweep(&(trial){"dc_from_device", make_mirror, from_device, verify_and_free, false});
}
