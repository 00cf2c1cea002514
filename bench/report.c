#include "report.h"
#include <string.h>

#define COLUMNS "  %-30s %14s %21s %5s  %-30s %-9s %s\n"

static Report *report;

Report *open_report(void)
{
    report = allocate_shared(sizeof *report);
    return report;
}

static bool targets_apply(void)
{
    return settings.device->backend == DC_BACKEND_CUDA && !settings.quick;
}

const char *verdict_on(const Row *row)
{
    if (row->target == NO_TARGET || !targets_apply())
        return NULL;
    double value = *row->reference ? row->ratio : row->result.median;
    return (row->is_speedup ? value >= row->target : value <= row->target) ? "met" : "missed";
}

void print_heading(void)
{
    printf("%s, %d threads. Every copy is checked. 1M is 1,048,576.\n", report->card,
           report->threads);
    if (!targets_apply())
        puts("Targets are for a GPU and full sizes, so this run doesn't judge them.");
    printf("\n" COLUMNS, "method", "median", "quartiles", "runs", "ratio", "target", "");
}

/* Three or more significant digits, and no exponent. */
static int decimals_for(double value)
{
    int decimals = 0;
    for (; value < 100 && value != (long)value && decimals < 4; value *= 10)
        decimals++;
    return decimals;
}

static void print_phases(const Result *result)
{
    int printed = 0;
    for (int phase = 0; phase < DCI_PHASE_COUNT; phase++) {
        double time = result->phases[phase];
        if (time > 0)
            printf("%s%s %.*f", printed++ ? ", " : "      ", dci_phase_name(phase),
                   decimals_for(time), time);
    }
    if (printed)
        puts(" ms");
}

static void print_row(const Row *row)
{
    const Result *result = &row->result;
    int decimals = decimals_for(result->median);
    char median[48], spread[48] = "", runs[16], ratio[2 * NAME_SIZE] = "", target[24] = "";
    snprintf(median, sizeof median, "%.*f %s", decimals, result->median, result->unit);
    if (result->runs > 1)
        snprintf(spread, sizeof spread, "%.*f - %.*f", decimals, result->low, decimals,
                 result->high);
    snprintf(runs, sizeof runs, "%d", result->runs);
    if (*row->reference)
        snprintf(ratio, sizeof ratio, "%.*f x %s%s", decimals_for(row->ratio), row->ratio,
                 row->is_speedup ? "faster than " : "", row->reference);
    if (row->target != NO_TARGET)
        snprintf(target, sizeof target, "%s %.4g", row->is_speedup ? ">=" : "<=", row->target);
    const char *verdict = verdict_on(row);
    printf(COLUMNS, result->method, median, spread, runs, ratio, target, verdict ? verdict : "");
    if (*result->note)
        printf("      %s\n", result->note);
    print_phases(result);
}

static void add_row(Row row)
{
    if (report->row_count == MAX_ROWS)
        fail("too many results");
    const Row *last = report->row_count ? &report->rows[report->row_count - 1] : NULL;
    if (!last || last->group != report->group ||
        strcmp(last->result.workload, row.result.workload) != 0)
        puts(row.result.workload);
    row.group = report->group;
    report->rows[report->row_count++] = row;
    print_row(&row);
    fflush(stdout);
}

void report_value(Result result, double at_most)
{
    add_row((Row){.result = result, .target = at_most});
}

static void add_comparison(Row row, const Result *reference)
{
    if (!reference || reference->median <= 0) {
        report_value(row.result, NO_TARGET);
        return;
    }
    double ratio = row.result.median / reference->median;
    row.ratio = row.is_speedup ? 1 / ratio : ratio;
    memcpy(row.reference, reference->method, sizeof row.reference);
    add_row(row);
}

void report_ratio(Result result, const Result *reference, double at_most)
{
    add_comparison((Row){.result = result, .target = at_most}, reference);
}

void report_speedup(Result result, const Result *reference, double at_least)
{
    add_comparison((Row){.result = result, .target = at_least, .is_speedup = true}, reference);
}

void print_summary(double seconds)
{
    int judged = 0, met = 0;
    for (size_t i = 0; i < report->row_count; i++) {
        const Row *row = &report->rows[i];
        const char *verdict = verdict_on(row);
        judged += verdict != NULL;
        if (verdict && strcmp(verdict, "met") == 0)
            met++;
        else if (verdict)
            printf("missed: %s: %s\n", row->result.workload, row->result.method);
    }
    for (size_t i = 0; i < report->failed_count; i++)
        printf("FAILED: group %s\n", report->failed[i]);
    if (judged)
        printf("%d of %d targets met. ", met, judged);
    printf("%zu results in %.1f s.\n", report->row_count, seconds);
}
