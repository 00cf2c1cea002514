/* The benchmark's command line. Each group of workloads runs in a forked child, which gives it a
 * fresh heap and keeps its failure from the others. */
#include "groups.h"
#include "report.h"
#include <getopt.h>
#include <limits.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *name;
    void (*run)(void);
    const char *summary;
} Group;

static const Group groups[] = {
    {"rows", run_rows, "a float *** of 65,536 rows of 4 KiB, there and back"},
    {"large", run_large, "16 rows of 64 MiB, there and back"},
    {"polygons", run_polygons, "1M polygons of 4 to 12 points, there and back, and updated"},
    {"vectors", run_vectors, "1M rows in a vector of vectors, against the same in C structs"},
    {"tree", run_tree, "a tree of 4M nodes, shuffled"},
    {"list", run_list, "a list of 1M nodes"},
    {"small", run_small, "an update of 10 x 4 x 5 floats"},
    {"pinned", run_pinned, "DC_PIN, and arrays that the program pinned, on one thread"},
    {"parts", run_parts, "the transfers of a time step, in a mirror of 300,000 extents"},
    {"first", run_first, "the first call of a process"},
    {"first-large", run_first_large, "the same with DC_PIPELINE, for 3 x 256 MiB on one core"},
    {"from-device", run_from_device, "rows and a tree that kernels allocated"},
    {"kernel-list", run_list_from_device, "a list that kernels allocated"},
    {"images", run_images, "loading and converting images, from a file in $TMPDIR"},
    {"two-cores", run_two_cores, "rows, large and polygons on 2 cores"},
    {"scale-rows", run_scale_rows, "time and memory from 1M to 10M rows, placed in three ways"},
    {"scale-nodes", run_scale_nodes, "the same for the nodes of a tree"},
    {"huge", run_huge, "16 GiB through DC_PIPELINE (2 GiB with --host)"},
};
_Static_assert(LENGTH(groups) <= MAX_GROUPS, "the report must have room for every failure");

typedef struct {
    bool host;
    const char *json;
    bool chosen[LENGTH(groups)];
} Command;

static void print_usage(FILE *out)
{
    fputs("usage: bench [OPTION]... [GROUP]...\n"
          "  --json FILE        write the results there too\n"
          "  --skip-slow        leave out the per-row, batch and by-hand baselines, but for\n"
          "                     those that a target needs\n"
          "  --host             use the host backend, with memcpy as the wire\n"
          "  --quick            use small sizes, to see that it all works\n"
          "  --runs N           time everything N times (default: 3 to 1,001, as time allows)\n"
          "  --timeout SECONDS  give up on a group after this long (default: 120)\n"
          "OMP_NUM_THREADS sets the number of threads. The exit status is 1 if a copy fails or is\n"
          "wrong, and 77 without a GPU. A missed target doesn't change it.\n\n"
          "Groups (default: all):\n",
          out);
    for (size_t i = 0; i < LENGTH(groups); i++)
        fprintf(out, "  %-12s %s\n", groups[i].name, groups[i].summary);
}

__attribute__((noreturn)) static void refuse(const char *word, const char *why)
{
    if (word)
        fprintf(stderr, "bench: '%s' %s\n", word, why);
    print_usage(stderr);
    exit(EXIT_USAGE);
}

static int parse_positive(const char *word)
{
    char *end;
    long value = strtol(word, &end, 10);
    if (*end || value < 1 || value > INT_MAX)
        refuse(word, "is not a positive whole number");
    return (int)value;
}

static size_t find_group(const char *name)
{
    for (size_t i = 0; i < LENGTH(groups); i++)
        if (strcmp(groups[i].name, name) == 0)
            return i;
    refuse(name, "is not a group");
}

static Command parse_command(int argc, char **argv)
{
    static const struct option options[] = {
        {"json", required_argument, NULL, 'j'}, {"skip-slow", no_argument, NULL, 's'},
        {"host", no_argument, NULL, 'H'},       {"quick", no_argument, NULL, 'q'},
        {"runs", required_argument, NULL, 'r'}, {"timeout", required_argument, NULL, 't'},
        {"help", no_argument, NULL, 'h'},       {NULL, 0, NULL, 0}};
    Command command = {0};
    settings.timeout = 120;
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        switch (option) {
        case 'j':
            command.json = optarg;
            break;
        case 's':
            settings.skip_slow = true;
            break;
        case 'H':
            command.host = true;
            break;
        case 'q':
            settings.quick = true;
            break;
        case 'r':
            settings.runs = parse_positive(optarg);
            break;
        case 't':
            settings.timeout = parse_positive(optarg);
            break;
        case 'h':
            print_usage(stdout);
            exit(EXIT_SUCCESS);
        default:
            refuse(NULL, NULL);
        }
    }
    for (size_t i = 0; i < LENGTH(groups); i++)
        command.chosen[i] = optind == argc;
    for (int i = optind; i < argc; i++)
        command.chosen[find_group(argv[i])] = true;
    return command;
}

static const Device *choose_device(const Command *command)
{
    if (command->host)
        return &host_device;
#ifdef HAVE_CUDA
    return &cuda_device;
#else
    fputs("bench: built without CUDA; --host runs without it\n", stderr);
    exit(EXIT_NO_GPU);
#endif
}

static void describe_machine(void *state)
{
    Report *report = state;
    report->threads = omp_get_max_threads();
    if (settings.device->describe(report->card, sizeof report->card))
        return;
    fprintf(stderr, "bench: no GPU (%s); --host runs without one\n", report->card);
    _exit(EXIT_NO_GPU);
}

static void enter_group(void *group)
{
    ((const Group *)group)->run();
}

static void run_group(Report *report, Group group)
{
    double start = seconds_now();
    report->group = group.name;
    bool failed = run_in_child(enter_group, &group) != EXIT_SUCCESS;
    if (failed)
        report->failed[report->failed_count++] = group.name;
    printf("[%s: %s %.1f s]\n\n", group.name, failed ? "FAILED after" : "took",
           seconds_now() - start);
}

int main(int argc, char **argv)
{
    double start = seconds_now();
    Command command = parse_command(argc, argv);
    settings.device = choose_device(&command);
    Report *report = open_report();
    int status = run_in_child(describe_machine, report);
    if (status != EXIT_SUCCESS)
        return status;

    print_heading();
    /* First to find a bad path early, then after each group in case the run is cut short. */
    if (command.json)
        write_json(report, command.json);
    for (size_t i = 0; i < LENGTH(groups); i++) {
        if (!command.chosen[i])
            continue;
        run_group(report, groups[i]);
        if (command.json)
            write_json(report, command.json);
    }
    print_summary(seconds_now() - start);
    return report->failed_count ? EXIT_FAILURE : EXIT_SUCCESS;
}
