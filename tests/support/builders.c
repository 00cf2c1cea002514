#include "builders.h"

Vector *new_vector(int n, int first)
{
    return ONE(Vector, n, source_ints(n, first));
}

Matrix *new_matrix(int rows, int cols)
{
    Matrix *matrix = ONE(Matrix, rows, cols, NEW(int *, rows));
    for (int i = 0; i < rows; i++)
        matrix->cells[i] = source_ints(cols, i * cols);
    return matrix;
}

List *new_list(int length)
{
    List *list = NEW(List, 1);
    for (int i = length; i-- > 0;)
        list->head = ONE(Node, i, list->head);
    return list;
}

Net *new_net(int depth, int width)
{
    Net *net = ONE(Net, depth, NEW(Layer, depth));
    for (int i = 0; i < depth; i++)
        net->layers[i] = (Layer){width, source_ints(width, i * width)};
    return net;
}

Job *new_job(int n)
{
    return ONE(Job, n, source_ints(n, 100), source_ints(n, 200), source_ints(n, 300), NULL);
}

Stack *new_stack(int count, int room)
{
    Stack *stack = ONE(Stack, count, room, NEW(int *, room), source_ints(room, 0));
    for (int i = 0; i < room; i++)
        stack->items[i] = i < count ? &stack->pool[i] : wild_pointer();
    return stack;
}

/* The loops here use no ck_assert, which costs a system call even when it passes. */

void assert_matrix(const Matrix *matrix, int rows, int cols)
{
    ck_assert_int_eq(matrix->rows, rows);
    ck_assert_int_eq(matrix->cols, cols);
    for (int i = 0; i < rows; i++)
        if (!counts_up(matrix->cells[i], cols, i * cols))
            ck_abort_msg("row %d is wrong", i);
}

void assert_device_matrix(const Matrix *device, int rows, int cols)
{
    Matrix matrix = PEEK(*device);
    ck_assert_int_eq(matrix.rows, rows);
    ck_assert_int_eq(matrix.cols, cols);
    for (int i = 0; i < rows; i++)
        if (!device_counts_up(PEEK(matrix.cells[i]), cols, i * cols))
            ck_abort_msg("row %d is wrong on the device", i);
}

void assert_list(const List *list, int length)
{
    int seen = 0;
    for (const Node *node = list->head; node; node = node->next)
        if (node->value != seen++)
            ck_abort_msg("node %d holds %d", seen - 1, node->value);
    ck_assert_int_eq(seen, length);
}

void assert_net(const Net *net, int depth, int width)
{
    ck_assert_int_eq(net->depth, depth);
    for (int i = 0; i < depth; i++)
        if (net->layers[i].n != width || !counts_up(net->layers[i].weights, width, i * width))
            ck_abort_msg("layer %d is wrong", i);
}

void reverse_device_list(List *device)
{
    Node *previous = NULL;
    for (Node *node = PEEK(device->head), *next; node; previous = node, node = next) {
        next = PEEK(node->next);
        POKE(node->next, previous);
    }
    POKE(device->head, previous);
}
