/* Depth uses no stack. */
#include "expressions.dc.h"
#include "routes.h"

#include <pthread.h>

enum { SMALL_STACK = 256 * 1024, DEEP = 50000 };

static void on_a_small_stack(void *(*body)(void *))
{
    source_place_next(SOURCE_IN_HEAP);
    pthread_attr_t attributes;
    pthread_t thread;
    ck_assert_int_eq(pthread_attr_init(&attributes), 0);
    ck_assert_int_eq(pthread_attr_setstacksize(&attributes, SMALL_STACK), 0);
    ck_assert_int_eq(pthread_create(&thread, &attributes, body, NULL), 0);
    ck_assert_int_eq(pthread_join(thread, NULL), 0);
    pthread_attr_destroy(&attributes);
}

static void *copy_ten_million_nodes(void *unused)
{
    enum { NODES = 10 * 1000 * 1000 };
    Node *nodes = NEW(Node, NODES);
    for (int i = 0; i < NODES; i++)
        nodes[i] = (Node){i, i + 1 < NODES ? &nodes[i + 1] : NULL};
    assert_list(COPY(List, ONE(List, nodes)), NODES);
    dc_trim();
    return unused;
}

IDIOM_ON(list_of_ten_million_nodes, 1 << ROUTE_DEVICE)
{
    on_a_small_stack(copy_ten_million_nodes);
}

static void *copy_long_list(void *unused)
{
    assert_list(COPY(List, new_list(DEEP)), DEEP);
    return unused;
}

IDIOM_ON(long_list, MAIN_ROUTES | 1 << ROUTE_CHECKED | 1 << ROUTE_IMAGE)
{
    on_a_small_stack(copy_long_list);
}

/* The way down changes sides, so neither member is the last to be followed. */
static void *copy_zigzag_tree(void *unused)
{
    Tree *tree = NULL;
    for (int i = DEEP; i-- > 0;) {
        Tree *leaf = ONE(Tree, -i, NULL, NULL);
        tree = i % 2 ? ONE(Tree, i, tree, leaf) : ONE(Tree, i, leaf, tree);
    }
    int depth = 0;
    for (Tree *node = COPY(Tree, tree); node; node = depth++ % 2 ? node->left : node->right)
        if (node->value != depth || (depth % 2 ? node->right : node->left)->value != -depth)
            ck_abort_msg("level %d is wrong", depth);
    ck_assert_int_eq(depth, DEEP);
    return unused;
}

IDIOM_ON(deep_tree, MAIN_ROUTES)
{
    on_a_small_stack(copy_zigzag_tree);
}

static void *copy_deep_levels(void *unused)
{
    Level *top = NULL;
    for (int i = DEEP; i-- > 0;)
        top = ONE(Level, 1 + (i + 1) % 3, i ? source_ints(1 + i % 3, i) : NULL, top);
    int depth = 1;
    for (Level *level = COPY(Level, top)->below; level; level = level->below, depth++)
        if (!counts_up(level->values, 1 + depth % 3, depth))
            ck_abort_msg("level %d is wrong", depth);
    ck_assert_int_eq(depth, DEEP);
    return unused;
}

IDIOM_ON(deep_chain_of_parents, MAIN_ROUTES)
{
    on_a_small_stack(copy_deep_levels);
}

static void *refuse_the_last_node(void *unused)
{
    List *list = new_list(DEEP);
    Node *last = list->head;
    while (last->next)
        last = last->next;
    dc_mirror *mirror = mirror_of(DC_ROOT(List, list, 1), NULL);
    POKE(((Node *)dc_device_address(mirror, last))->next, wild_pointer());
    /* However long the path, the message has room for both its ends and the cause. */
    assert_to_host_fails(mirror, DC_ERR_SHAPE, "List.head");
    assert_to_host_fails(mirror, DC_ERR_SHAPE, "next: ");
    assert_to_host_fails(mirror, DC_ERR_SHAPE, "dc_from_device");
    return unused;
}

TEST(error_at_the_end_of_a_long_list)
{
    on_a_small_stack(refuse_the_last_node);
}
