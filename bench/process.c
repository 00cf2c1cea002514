#include "process.h"
#include "bench.h"
#include <errno.h>
#include <glob.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

int count_threads(void)
{
    glob_t tasks;
    if (glob("/proc/self/task/*", GLOB_NOSORT, NULL, &tasks) != 0)
        fail("can't list /proc/self/task");
    int count = (int)tasks.gl_pathc;
    globfree(&tasks);
    return count;
}

int confine_to_cores(int cores)
{
    cpu_set_t set;
    if (sched_getaffinity(0, sizeof set, &set) != 0)
        fail("sched_getaffinity: %s", strerror(errno));
    for (int cpu = CPU_SETSIZE - 1; CPU_COUNT(&set) > cores; cpu--)
        CPU_CLR(cpu, &set);
    if (sched_setaffinity(0, sizeof set, &set) != 0)
        fail("sched_setaffinity: %s", strerror(errno));
    return CPU_COUNT(&set);
}

static size_t resident_bytes(void)
{
    size_t pages;
    FILE *statm = fopen("/proc/self/statm", "r");
    if (!statm || fscanf(statm, "%*u %zu", &pages) != 1)
        fail("can't read /proc/self/statm");
    fclose(statm);
    return pages * (size_t)sysconf(_SC_PAGESIZE);
}

typedef struct {
    atomic_bool done;
    size_t peak;
} Watch;

/* The kernel's own high-water mark can't be reset in every container. */
static void *watch_memory(void *state)
{
    Watch *watch = state;
    for (bool last = false; !last; usleep(500)) {
        last = watch->done;
        size_t resident = resident_bytes();
        watch->peak = resident > watch->peak ? resident : watch->peak;
    }
    return NULL;
}

size_t peak_growth(void (*work)(void *), void *argument)
{
    malloc_trim(0); /* freed memory that is still resident could be reused unseen */
    size_t before = resident_bytes();
    Watch watch = {.peak = before};
    pthread_t watcher;
    if (pthread_create(&watcher, NULL, watch_memory, &watch) != 0)
        fail("can't start a thread");
    work(argument);
    watch.done = true;
    pthread_join(watcher, NULL);
    return watch.peak - before;
}
