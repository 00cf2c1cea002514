/* Prediction with an RBF classifier, for the GPU and the CPU alike. It follows LIBSVM's pointers
 * as they are, and adds in the order that svm_predict does, so that it rounds the same way. */
#ifndef PREDICT_H
#define PREDICT_H

#include "job.h"
#include <math.h>

#ifdef __CUDACC__
#define ANYWHERE __host__ __device__
#else
#define ANYWHERE
#endif

/* Rows are sparse: indices ascend, absent ones are 0, and -1 ends them. */
ANYWHERE static inline double squared_distance(const struct svm_node *a, const struct svm_node *b)
{
    double sum = 0;
    while (a->index != -1 || b->index != -1) {
        unsigned in_a = a->index, in_b = b->index; /* so that -1 comes last */
        double difference = 0;
        if (in_a <= in_b)
            difference += (a++)->value;
        if (in_b <= in_a)
            difference -= (b++)->value;
        sum += difference * difference;
    }
    return sum;
}

/* Pairs are numbered (0, 1), (0, 2), ... (1, 2), ... */
ANYWHERE static inline int pair_of(int classes, int a, int b)
{
    int low = a < b ? a : b, high = a < b ? b : a;
    return PAIRS(classes) - PAIRS(classes - low) + high - low - 1;
}

/* A support vector has a say in the contest of its own class with each other one. */
ANYWHERE static inline void weigh(const struct svm_model *model, const struct svm_node *row,
                                  double *sums)
{
    int classes = model->nr_class;
    for (int own = 0, vector = 0; own < classes; own++) {
        for (int end = vector + model->nSV[own]; vector < end; vector++) {
            double likeness = exp(-model->param.gamma * squared_distance(row, model->SV[vector]));
            for (int rival = 0; rival < classes - 1; rival++) {
                int pair = pair_of(classes, own, rival < own ? rival : rival + 1);
                sums[pair] += model->sv_coef[rival][vector] * likeness;
            }
        }
    }
}

ANYWHERE static inline int count_wins(const struct svm_model *model, const double *sums, int own)
{
    int wins = 0;
    for (int rival = 0; rival < model->nr_class; rival++) {
        if (rival == own)
            continue;
        int pair = pair_of(model->nr_class, own, rival);
        wins += (sums[pair] > model->rho[pair]) == (own < rival);
    }
    return wins;
}

/* The class that wins most contests; of several, the first. */
ANYWHERE static inline void predict_row(const Job *job, int row)
{
    const struct svm_model *model = job->model;
    weigh(model, job->problem->x[row], job->sums[row]);
    for (int own = 0, most = -1; own < model->nr_class; own++) {
        int wins = count_wins(model, job->sums[row], own);
        if (wins > most) {
            most = wins;
            job->predictions[row] = model->label[own];
        }
    }
}

#ifdef __cplusplus
extern "C" {
#endif

/* Queues predict_row for every row of a job that is on the GPU. */
void predict_on_gpu(const Job *job, int rows);

#ifdef __cplusplus
}
#endif

#endif
