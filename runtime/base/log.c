#include "log.h"

#include "dccheck.h"
#include "error.h"
#include "options.h"

#include <deepcopy/schema.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <time.h>

typedef struct {
    unsigned depth; /* of the calls under way; 0 if there is no line */
    const char *call;
    const dc_type *type;
    const char *root, *subject, *route, *hint;
    unsigned device_routes;
    uint64_t bytes, device_bytes, copies, kernels;
    double start;
} call_log;

static _Thread_local call_log current;

static double milliseconds(void)
{
    struct timespec time;
    (void)clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec * 1e-6;
}

static bool is_printed(void)
{
    return dci_is_variable_on("DEEPCOPY_LOG");
}

bool dci_is_log_wanted(void)
{
    return is_printed() || dci_is_under_dccheck();
}

void dc_log_begin(const char *call, const dc_type *type, const char *route)
{
    if (current.depth) {
        current.depth++;
    } else if (dci_is_log_wanted()) {
        current = (call_log){1, call, type, .route = route, .start = milliseconds()};
    }
}

void dci_log_route(dci_logged_route route)
{
    current.device_routes |= route;
}

void dci_log_root(const char *name)
{
    if (!current.root)
        current.root = name;
}

void dci_log_subject(const char *text)
{
    current.subject = text;
}

void dci_log_bytes(uint64_t bytes)
{
    current.bytes = bytes;
}

void dci_log_hint(const char *text)
{
    current.hint = text;
}

static uint64_t bytes_in(const dc_stats *totals)
{
    return totals->bytes_to_device + totals->bytes_to_host;
}

static uint64_t copies_in(const dc_stats *totals)
{
    return totals->copies_to_device + totals->copies_to_host;
}

void dci_log_totals(const dc_stats *totals, dc_stats *logged)
{
    current.device_bytes += bytes_in(totals) - bytes_in(logged);
    current.copies += copies_in(totals) - copies_in(logged);
    current.kernels += totals->kernel_launches - logged->kernel_launches;
    *logged = *totals;
}

uint64_t dci_logged_bytes(dci_logged_route route)
{
    return current.depth && current.device_routes == route ? current.device_bytes : 0;
}

/* ---- The line ---- */

typedef struct {
    char text[2 * DCI_MESSAGE_BYTES];
    size_t length;
} line;

__attribute__((format(printf, 2, 3))) static void append(line *l, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(l->text + l->length, sizeof l->text - 1 - l->length, format, arguments);
    va_end(arguments);
    l->length += strlen(l->text + l->length);
}

static void append_route(line *l)
{
    /* In the order of dci_logged_route. DCI_LOG_GATHERED has no name of its own. */
    static const char *const names[] = {"staged", "pipelined", "direct", "captured"};
    const size_t before = l->length;
    if (current.device_routes & DCI_LOG_GATHERED)
        current.device_routes |= DCI_LOG_STAGED;
    append(l, "%s", current.route ? current.route : "");
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (current.device_routes & 1u << i)
            append(l, "%s%s", l->length > before ? " + " : "", names[i]);
    if (l->length == before)
        append(l, "%s", current.copies ? "plain copy" : "no transfer");
}

/* In one write, so that the lines of threads and ranks don't mix. */
static void print_line(dc_status status, uint64_t bytes)
{
    const double time = milliseconds() - current.start;
    dci_log_root(current.type ? current.type->name : "DC_ARRAY");
    line l = {.length = 0};
    append(&l, "deepcopy: %s%s%.200s", current.call, *current.root ? " " : "", current.root);
    if (current.subject)
        append(&l, " (%.400s)", current.subject);
    append(&l, ": %" PRIu64 " bytes, %" PRIu64 " %s, %" PRIu64 " %s, ", bytes, current.copies,
           current.copies == 1 ? "copy" : "copies", current.kernels,
           current.kernels == 1 ? "kernel" : "kernels");
    append_route(&l);
    append(&l, ", %.3f ms", time);
    if (status)
        append(&l, "; failed with %s: %s", dc_status_name(status), dc_last_error());
    else if (current.hint)
        append(&l, "; hint: %s", current.hint);
    for (char *c = l.text; (c = strchr(c, '\n'));)
        *c = ' ';
    l.text[l.length++] = '\n';
    (void)fwrite(l.text, 1, l.length, stderr);
}

dc_status dc_log_end(dc_status status, uint64_t bytes)
{
    if (!current.depth || --current.depth)
        return status;
    const int error = errno;
    dci_report_status(status);
    if (is_printed())
        print_line(status, bytes ? bytes : current.bytes ? current.bytes : current.device_bytes);
    errno = error;
    return status;
}
