/* LIBSVM frees all support vectors as one allocation, and each row of coefficients by itself. */
#include "job.dc.h"
#include "reload.h"

enum { CLASSES = 3, POINTS = 30 };

static void say_nothing(const char *text)
{
    (void)text;
}

/* Only a model that LIBSVM has read from its own file owns its support vectors. */
static struct svm_model *new_model(struct svm_node points[POINTS][3])
{
    struct svm_node *rows[POINTS];
    double labels[POINTS];
    for (int i = 0; i < POINTS; i++) {
        labels[i] = i % CLASSES;
        points[i][0] = (struct svm_node){1, labels[i] + i / 100.0};
        points[i][1] = (struct svm_node){i % 2 ? 2 : -1, i / 50.0};
        points[i][2] = (struct svm_node){-1, 0};
        rows[i] = points[i];
    }
    svm_set_print_string_function(say_nothing);
    struct svm_parameter parameter = {
        .svm_type = C_SVC, .kernel_type = RBF, .gamma = 1, .cache_size = 1, .eps = 1e-3, .C = 10};
    struct svm_model *trained = svm_train(&(struct svm_problem){POINTS, labels, rows}, &parameter);
    const char *path = temporary_file();
    ck_assert_int_eq(svm_save_model(path, trained), 0);
    svm_free_and_destroy_model(&trained);
    return svm_load_model(path);
}

TEST(loaded_model_predicts_and_is_destroyed)
{
    struct svm_node points[POINTS][3];
    struct svm_model *model = new_model(points);
    struct svm_model *copy = reload(DC_ROOT(svm_model, model, 1), DC_MALLOC_BLOCKS);
    ck_assert(copy->free_sv && copy->l >= CLASSES);
    ck_assert_int_eq(copy->SV[copy->l - 1] - copy->SV[0], model->SV[model->l - 1] - model->SV[0]);
    svm_free_and_destroy_model(&model);
    for (int i = 0; i < POINTS; i++)
        ck_assert_double_eq(svm_predict(copy, points[i]), i % CLASSES);
    svm_free_and_destroy_model(&copy);
}
