/* LIBSVM's own structs, annotated from outside, and the job that a kernel gets. */
#ifndef JOB_H
#define JOB_H

#include <deepcopy/annotate.h>
#include <libsvm/svm.h>

#define PAIRS(classes) ((classes) * ((classes)-1) / 2)

DC_FIELD(struct svm_problem, y, DC_COUNT(l));
DC_FIELD(struct svm_problem, x, DC_COUNT(l) DC_UNTIL(dc_it.index == -1));

/* Class weights matter to training only. */
DC_DEFAULT(struct svm_parameter, DC_HOST);

/* A trained model's support vectors are rows of its problem. They are in the copy too. */
DC_FIELD(struct svm_model, SV, DC_COUNT(l) DC_UNTIL(dc_it.index == -1));
DC_FIELD(struct svm_model, sv_coef, DC_COUNT(nr_class - 1, l));
DC_FIELD(struct svm_model, rho, DC_COUNT(PAIRS(nr_class)));
/* Only a model that was trained for probabilities has these two. */
DC_FIELD(struct svm_model, probA, DC_WHEN(probA != 0) DC_COUNT(PAIRS(nr_class)));
DC_FIELD(struct svm_model, probB, DC_WHEN(probB != 0) DC_COUNT(PAIRS(nr_class)));
DC_FIELD(struct svm_model, sv_indices, DC_COUNT(l));
DC_FIELD(struct svm_model, label, DC_COUNT(nr_class));
DC_FIELD(struct svm_model, nSV, DC_COUNT(nr_class));
/* Later versions of LIBSVM have pointers that a classifier doesn't need. */
DC_DEFAULT(struct svm_model, DC_HOST);

typedef struct {
    const struct svm_model *model DC_ONE DC_IN;
    const struct svm_problem *problem DC_ONE DC_IN;
    /* For each row, a running sum for each pair of classes. */
    double **sums DC_COUNT(problem->l, PAIRS(model->nr_class)) DC_SCRATCH;
    int *predictions DC_COUNT(problem->l) DC_OUT;
} Job;

#endif
