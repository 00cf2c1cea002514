/* Labelled rows for LIBSVM to train on, each row its own allocation. */
#ifndef PROBLEM_H
#define PROBLEM_H

#include <libsvm/svm.h>
#include <stdbool.h>
#include <stdio.h>

enum { PROBLEM_ERROR_SIZE = 256 };

/* Reads lines of `label index:value ...`. If it can't, `error` gives the line and the cause, and
 * there is nothing to free. */
bool read_problem(FILE *file, struct svm_problem *problem, char error[PROBLEM_ERROR_SIZE]);
/* Three classes that overlap a little; the same every time. */
void invent_problem(struct svm_problem *problem);
/* The highest index, as svm-train counts them, and at least 1. */
int count_features(const struct svm_problem *problem);
void free_problem(struct svm_problem *problem);

#endif
