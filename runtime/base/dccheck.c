#include "dccheck.h"

#include "error.h"
#include "sanitizer.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <xxhash.h>

static const char *findings_path;

static void read_variable(void)
{
    const char *path = secure_getenv(DCI_DCCHECK_VARIABLE);
    findings_path = path && *path ? path : NULL;
    if (findings_path && !dci_has_sanitized_malloc())
        dci_report_finding(DCI_UNCHECKED, program_invocation_short_name,
                           "the counts of %s: its malloc is not AddressSanitizer's. It is static, "
                           "has an allocator of its own, or was started without LD_PRELOAD",
                           program_invocation_short_name);
}

bool dci_is_under_dccheck(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, read_variable);
    return findings_path;
}

/* Leaves out each word that starts with a digit. The digits in a name such as `layer2` stay. */
static uint64_t hash_without_numbers(const char *key)
{
    char rest[2 * DCI_MESSAGE_BYTES];
    size_t length = 0;
    bool in_word = false, in_number = false;
    for (const unsigned char *c = (const unsigned char *)key; *c && length < sizeof rest; c++) {
        const bool continues = in_word;
        in_word = isalnum(*c) || *c == '_';
        in_number = in_word && (continues ? in_number : isdigit(*c));
        if (!in_number)
            rest[length++] = (char)*c;
    }
    return XXH3_64bits(rest, length);
}

/* A loop makes the same finding at each turn, which then costs no look at the file. */
static _Atomic uint64_t *place_among_recent(uint64_t hash)
{
    static _Atomic uint64_t recent[4096];
    return &recent[hash % (sizeof recent / sizeof *recent)];
}

bool dci_is_reported(const char *key)
{
    const uint64_t hash = hash_without_numbers(key);
    return *place_among_recent(hash) == hash;
}

/* Adds the finding's line to the file, and says whether it is new. If the file can't be opened, as
 * by a rank on another machine, every finding counts as new. */
static bool add_to_file(dci_severity severity, uint64_t hash)
{
    FILE *file = fopen(findings_path, "r+e");
    if (!file)
        return true;
    char wanted[32], line[32];
    (void)snprintf(wanted, sizeof wanted, "%c %016" PRIx64 "\n", severity, hash);
    while (flock(fileno(file), LOCK_EX) != 0 && errno == EINTR) {
    }
    bool is_new = true;
    while (is_new && fgets(line, sizeof line, file))
        is_new = strcmp(line, wanted) != 0;
    if (is_new && fputs(wanted, file) >= 0)
        (void)fflush(file);
    /* Closing would not unlock it if another thread has forked meanwhile. */
    (void)flock(fileno(file), LOCK_UN);
    (void)fclose(file);
    return is_new;
}

void dci_report_finding(dci_severity severity, const char *key, const char *format, ...)
{
    const uint64_t hash = hash_without_numbers(key);
    if (atomic_exchange(place_among_recent(hash), hash) == hash || !add_to_file(severity, hash))
        return;
    char text[2 * DCI_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "dccheck: %s %s\n",
                  severity == DCI_WARNING ? "warning:"
                  : severity == DCI_ERROR ? "error:"
                                          : "can't check",
                  text);
    (void)fflush(stderr);
}

void dci_report_status(dc_status status)
{
    /* An MPI call also fails on the peers of the rank at fault, which reports it. */
    const char *message = dc_last_error();
    if ((status == DC_ERR_DATA || status == DC_ERR_SHAPE) && dci_is_under_dccheck() &&
        strncmp(message, "rank ", strlen("rank ")) != 0)
        dci_report_finding(DCI_ERROR, message, "%s", message);
}
