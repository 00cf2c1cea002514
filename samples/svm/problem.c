#include "problem.h"
#include "sample.h"

enum { ROWS = 600, CLASSES = 3, FEATURES = 12 };

/* Each class leans towards features of its own. A quarter of the values are absent. */
static struct svm_node *invent_row(int label, unsigned short seed[3])
{
    struct svm_node *row = allocate(FEATURES + 1, sizeof *row), *next = row;
    for (int index = 1; index <= FEATURES; index++) {
        double centre = index % CLASSES == label ? 0.4 : -0.4;
        if (erand48(seed) >= 0.25)
            *next++ = (struct svm_node){index, centre + 2 * erand48(seed) - 1};
    }
    next->index = -1;
    return row;
}

void invent_problem(struct svm_problem *problem)
{
    unsigned short seed[3] = {1, 2, 3};
    problem->l = ROWS;
    problem->y = allocate(ROWS, sizeof *problem->y);
    problem->x = allocate(ROWS, sizeof *problem->x);
    for (int row = 0; row < ROWS; row++) {
        problem->y[row] = row % CLASSES;
        problem->x[row] = invent_row(row % CLASSES, seed);
    }
}

int count_features(const struct svm_problem *problem)
{
    int highest = 1;
    for (int row = 0; row < problem->l; row++)
        for (const struct svm_node *node = problem->x[row]; node->index != -1; node++)
            highest = node->index > highest ? node->index : highest;
    return highest;
}

void free_problem(struct svm_problem *problem)
{
    for (int row = 0; row < problem->l; row++)
        free(problem->x[row]);
    free(problem->x);
    free(problem->y);
    *problem = (struct svm_problem){0};
}
