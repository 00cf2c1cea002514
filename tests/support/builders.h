/* Specimens in source.h's memory, each piece an allocation of its own. Their ints count up. */
#ifndef TESTS_SUPPORT_BUILDERS_H
#define TESTS_SUPPORT_BUILDERS_H

#include "specimens.dc.h"
#include "support.h"

#ifdef __cplusplus
extern "C" {
#endif

Vector *new_vector(int n, int first);
Matrix *new_matrix(int rows, int cols);
List *new_list(int length);
Net *new_net(int depth, int width);
/* Input starts at 100, state at 200 and output at 300. */
Job *new_job(int n);
/* The items point at the pool's first ints, and are garbage past the count. */
Stack *new_stack(int count, int room);

void assert_matrix(const Matrix *matrix, int rows, int cols);
void assert_device_matrix(const Matrix *device, int rows, int cols);
void assert_list(const List *list, int length);
void assert_net(const Net *net, int depth, int width);

/* What a kernel would do. */
void reverse_device_list(List *device);

#ifdef __cplusplus
}
#endif

#endif
