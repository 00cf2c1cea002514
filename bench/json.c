#include "report.h"
#include <errno.h>
#include <string.h>

/* Of the strings, only the card's name is not our own. */
static void put_string(FILE *out, const char *text)
{
    if (!text || !*text) {
        fputs("null", out);
        return;
    }
    fputc('"', out);
    for (; *text; text++) {
        if (*text == '"' || *text == '\\' || (unsigned char)*text < ' ')
            fprintf(out, "\\u%04x", *text);
        else
            fputc(*text, out);
    }
    fputc('"', out);
}

static void put_text(FILE *out, const char *key, const char *text)
{
    fprintf(out, "\"%s\": ", key);
    put_string(out, text);
    fputs(", ", out);
}

static void put_number(FILE *out, const char *key, double value, bool exists)
{
    if (exists)
        fprintf(out, "\"%s\": %.6g, ", key, value);
    else
        fprintf(out, "\"%s\": null, ", key);
}

static void put_row(FILE *out, const Row *row)
{
    const Result *result = &row->result;
    fputs("    {", out);
    put_text(out, "group", row->group);
    put_text(out, "workload", result->workload);
    put_text(out, "method", result->method);
    put_text(out, "unit", result->unit);
    put_number(out, "median", result->median, true);
    put_number(out, "low", result->low, true);
    put_number(out, "high", result->high, true);
    put_number(out, "runs", result->runs, true);
    put_text(out, "reference", row->reference);
    put_number(out, row->is_speedup ? "speedup" : "ratio", row->ratio, *row->reference);
    put_number(out, "target", row->target, row->target != NO_TARGET);
    put_text(out, "verdict", verdict_on(row));
    put_text(out, "note", result->note);
    fputs("\"phases\": {", out);
    for (int phase = 0, written = 0; phase < DCI_PHASE_COUNT; phase++)
        if (result->phases[phase] > 0)
            fprintf(out, "%s\"%s\": %.6g", written++ ? ", " : "", dci_phase_name(phase),
                    result->phases[phase]);
    fputs("}}", out);
}

void write_json(const Report *report, const char *path)
{
    FILE *out = fopen(path, "w");
    if (!out)
        fail("%s: %s", path, strerror(errno));
    fputs("{\n  ", out);
    put_text(out, "card", report->card);
    put_number(out, "threads", report->threads, true);
    fprintf(out, "\"quick\": %s,\n  \"failed\": [", settings.quick ? "true" : "false");
    for (size_t i = 0; i < report->failed_count; i++)
        fprintf(out, "%s\"%s\"", i ? ", " : "", report->failed[i]);
    fputs("],\n  \"results\": [", out);
    for (size_t i = 0; i < report->row_count; i++) {
        fputs(i ? ",\n" : "\n", out);
        put_row(out, &report->rows[i]);
    }
    fputs("\n  ]\n}\n", out);
    if (fclose(out) != 0)
        fail("%s: %s", path, strerror(errno));
}
