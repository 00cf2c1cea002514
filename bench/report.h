/* The table, printed as results come, and the same as JSON. Results are kept in shared memory, so
 * they outlive the child that measured them. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "measure.h"

#define NO_TARGET (-1.0)

typedef struct {
    Result result;
    const char *group;
    char reference[NAME_SIZE]; /* what `ratio` compares with, or "" */
    double ratio;
    double target;   /* for the ratio, or without one for the median */
    bool is_speedup; /* the ratio is reference / result, and the target is its least */
} Row;

enum { MAX_ROWS = 256, MAX_GROUPS = 32 };

typedef struct {
    char card[256];
    int threads;
    const char *group; /* that is running */
    Row rows[MAX_ROWS];
    size_t row_count;
    const char *failed[MAX_GROUPS];
    size_t failed_count;
} Report;

/* Call it before the first fork. */
Report *open_report(void);
void print_heading(void);
void print_summary(double seconds);

void report_value(Result result, double at_most);
/* `reference` may be NULL, if that baseline was skipped. */
void report_ratio(Result result, const Result *reference, double at_most);
void report_speedup(Result result, const Result *reference, double at_least);

/* "met" or "missed". NULL without a target, and where targets don't apply: on the host backend and
 * at quick sizes. */
const char *verdict_on(const Row *row);

void write_json(const Report *report, const char *path);

#endif
