#include "report.h"

#include "catalog.h"
#include "runner.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* There only under a sanitizer, which handles the signals itself. */
void __sanitizer_set_death_callback(void (*callback)(void)) __attribute__((weak));

static char recipe[1024];
static const char *current_step = "";

static void print_recipe(void)
{
    const char *parts[] = {"in step: ", current_step, "\n", recipe, "\n"};
    for (size_t i = 0; i < LENGTH(parts); i++)
        if (write(STDERR_FILENO, parts[i], strlen(parts[i])) < 0)
            return;
}

static void on_crash(int number)
{
    print_recipe();
    raise(number);
}

void report_crashes(void)
{
    if (__sanitizer_set_death_callback) {
        __sanitizer_set_death_callback(print_recipe);
        return;
    }
    static const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGABRT};
    struct sigaction action = {.sa_handler = on_crash, .sa_flags = SA_RESETHAND};
    for (size_t i = 0; i < LENGTH(signals); i++)
        sigaction(signals[i], &action, NULL);
}

void report_graph(uint64_t seed)
{
    static const char *const others[] = {"PROPERTY_BIG_EVERY", "PROPERTY_MIRRORS_ONLY"};
    FILE *text = fmemopen(recipe, sizeof recipe, "w");
    if (!text)
        abort();
    fprintf(text, "to repeat, with header seed %" PRIu64 ": DEEPCOPY_BACKEND=%s", catalog_seed,
            on_gpu() ? "cuda" : "host");
    for (size_t i = 0; i < LENGTH(others); i++)
        if (getenv(others[i]))
            fprintf(text, " %s=%s", others[i], getenv(others[i]));
    fprintf(text, " PROPERTY_SEED=%" PRIu64 " PROPERTY_GRAPHS=1 %s", seed, program_invocation_name);
    fclose(text);
}

void report_step(const char *step)
{
    current_step = step;
}

void fail_graph(const char *format, ...)
{
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    ck_abort_msg("%s: %s; %s", current_step, message, recipe);
    abort();
}
