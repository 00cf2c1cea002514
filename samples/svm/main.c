/* Trains a classifier with LIBSVM, deep-copies the model and the data in the library's own
 * structs, predicts every row in a kernel, and compares with svm_predict. */
#include "job.dc.h"
#include "predict.h"
#include "problem.h"
#include "sample.h"
#include <errno.h>
#include <inttypes.h>
#include <string.h>

static const char usage[] =
    "usage: svm [FILE]\n"
    "Trains on FILE (- for standard input) and predicts its rows; with no FILE, on made-up data.\n"
    "FILE is in LIBSVM's format: on each line a label, then index:value pairs.\n"
    "Uses the GPU if there is one, else the host backend. DEEPCOPY_BACKEND=cuda or host insists.\n";

static bool load(const char *path, struct svm_problem *problem)
{
    char error[PROBLEM_ERROR_SIZE];
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    if (!file) {
        fprintf(stderr, "svm: %s: %s\n", path, strerror(errno));
        return false;
    }
    bool loaded = read_problem(file, problem, error);
    if (!loaded)
        fprintf(stderr, "svm: %s: %s\n", path, error);
    fclose(file);
    return loaded;
}

static void print_nothing(const char *text)
{
    (void)text;
}

/* With the defaults of svm-train. */
static struct svm_model *train(const struct svm_problem *problem)
{
    struct svm_parameter parameter = {.svm_type = C_SVC,
                                      .kernel_type = RBF,
                                      .gamma = 1.0 / count_features(problem),
                                      .cache_size = 100,
                                      .eps = 1e-3,
                                      .C = 1,
                                      .shrinking = 1};
    EXPECT(svm_check_parameter(problem, &parameter) == NULL);
    svm_set_print_string_function(print_nothing);
    return svm_train(problem, &parameter);
}

/* The library never falls back to the host backend by itself. */
static dc_backend send_job(Job *job, dc_mirror **mirror)
{
    const char *wanted = getenv("DEEPCOPY_BACKEND");
    bool insists = wanted && *wanted;
    dc_status status = dc_to_device(DC_ROOT(Job, job, 1), NULL, mirror);
    if (status == DC_ERR_NO_DEVICE && !insists) {
        dc_options options = {.backend = DC_BACKEND_HOST};
        CHECK_DC(dc_to_device(DC_ROOT(Job, job, 1), &options, mirror));
        return DC_BACKEND_HOST;
    }
    CHECK_DC(status);
    return insists && strcmp(wanted, "host") == 0 ? DC_BACKEND_HOST : DC_BACKEND_CUDA;
}

static void predict(const Job *copy, int rows, dc_backend backend)
{
    if (backend == DC_BACKEND_HOST) {
        puts("backend:   host (no GPU is used: the kernel's function runs on the CPU)");
        for (int row = 0; row < rows; row++)
            predict_row(copy, row);
        return;
    }
#ifdef HAVE_CUDA
    puts("backend:   CUDA (the kernel runs on the GPU)");
    predict_on_gpu(copy, rows);
#else
    stop(__FILE__, __LINE__, "built without CUDA; set DEEPCOPY_BACKEND=host", EXIT_NO_GPU);
#endif
}

static void run_job(Job *job)
{
    dc_mirror *mirror;
    dc_backend backend = send_job(job, &mirror);
    predict(dc_device_ptr(mirror), job->problem->l, backend);
    CHECK_DC(dc_to_host(mirror));

    dc_stats stats = dc_get_stats(mirror);
    printf("copy:      %" PRIu64 " pointers in %" PRIu64 " allocation; %" PRIu64
           " bytes there in %" PRIu64 " copy, %" PRIu64 " back in %" PRIu64 "\n",
           stats.pointers, stats.device_allocations, stats.bytes_to_device, stats.copies_to_device,
           stats.bytes_to_host, stats.copies_to_host);
    dc_release(mirror);
}

static bool agrees_with_libsvm(const Job *job)
{
    const struct svm_problem *problem = job->problem;
    int equal = 0, right = 0;
    for (int row = 0; row < problem->l; row++) {
        equal += job->predictions[row] == svm_predict(job->model, problem->x[row]);
        right += job->predictions[row] == problem->y[row];
    }
    printf("check:     %d of %d predictions equal svm_predict's\n", equal, problem->l);
    printf("accuracy:  %d of %d right (%.1f%%)\n", right, problem->l, 100.0 * right / problem->l);
    return equal == problem->l;
}

int main(int argc, char **argv)
{
    const char *path = argc > 1 ? argv[1] : NULL;
    if (path && (strcmp(path, "--help") == 0 || strcmp(path, "-h") == 0)) {
        fputs(usage, stdout);
        return 0;
    }
    if (argc > 2 || (path && path[0] == '-' && path[1])) {
        fputs(usage, stderr);
        return 2;
    }

    struct svm_problem problem;
    if (!path)
        invent_problem(&problem);
    else if (!load(path, &problem))
        return 1;
    printf("data:      %d %srows, %d features\n", problem.l, path ? "" : "made-up ",
           count_features(&problem));
    struct svm_model *model = train(&problem);
    printf("model:     %d classes, %d support vectors\n", model->nr_class, model->l);

    Job job = {model, &problem, NULL, allocate(problem.l, sizeof(int))};
    run_job(&job);
    bool agrees = agrees_with_libsvm(&job);

    free(job.predictions);
    svm_free_and_destroy_model(&model);
    free_problem(&problem);
    return agrees ? 0 : 1;
}
