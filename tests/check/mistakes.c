/* Usage: mistakes CASE...
 * Programs for dccheck to judge, in command.sh. They ignore what the library refuses, so the exit
 * status is dccheck's own. dc_write stands in for a kernel, so that they run on both backends. */
#include "structs.dc.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define NEW(count, T) ((T *)calloc(count, sizeof(T)))
/* Leaks are left, since the cases end at once. NOLINTBEGIN(clang-analyzer-unix.Malloc) */

enum { NO_GPU = 77, UNEXPECTED = 9 };

static void must(dc_status status)
{
    if (status) {
        (void)fprintf(stderr, "unexpected: %s\n", dc_last_error());
        exit(status == DC_ERR_NO_DEVICE ? NO_GPU : UNEXPECTED);
    }
}

static dc_mirror *mirror_of(dc_root root, unsigned flags)
{
    dc_mirror *mirror;
    must(dc_to_device(root, &(dc_options){.flags = flags}, &mirror));
    return mirror;
}

static void copy(dc_root root)
{
    dc_mirror *mirror;
    dc_status status = dc_to_device(root, NULL, &mirror);
    must(status == DC_ERR_NO_DEVICE ? status : DC_OK);
    dc_release(mirror);
}

static void write_on_device(dc_mirror *mirror, void *host, const void *value, size_t bytes)
{
    dc_var place = {.address = dc_device_address(mirror, host), .bytes = bytes};
    must(dc_write(place, 0, DC_ARRAY((const char *)value, bytes), NULL));
}

/* The compiler must not see that the cases go on to use it. */
static void (*volatile release)(void *) = free;

/* ---- Errors ---- */

static void right(void)
{
    copy(DC_ROOT(Series, &((Series){100, NEW(100, float)}), 1));
}

static void too_long(void)
{
    Series series[3] = {{100, NEW(100, float)}, {100, NEW(100, float)}, {100, NEW(100, float)}};
    Table table = {3, series};
    for (int i = 2; i >= 0; i--) {
        series[i].n += i == 2 ? 1 : 10;
        copy(DC_ROOT(Table, &table, 1));
        series[i].n = 100;
    }
}

static void wild(void)
{
    dc_graph *graph;
    Series series = {1 << 30, NEW(100, float)};
    (void)dc_clone(DC_ROOT(Series, &series, 1), &(dc_options){.max_bytes = 1 << 20}, &graph);
}

static void freed(void)
{
    Series series = {100, NEW(100, float)};
    release(series.values);
    void *image;
    size_t bytes;
    (void)dc_serialize(DC_ROOT(Series, &series, 1), NULL, &image, &bytes);
}

static void freed_under_mirror(void)
{
    Series series = {100, NEW(100, float)};
    dc_mirror *mirror = mirror_of(DC_ROOT(Series, &series, 1), 0);
    release(series.values);
    if (!dc_to_host(mirror) || !dc_fetch(mirror, DC_SLICE(series.values, 4)) ||
        !dc_update_device_range(mirror, series.values, 4))
        exit(UNEXPECTED);
}

static void variable(void)
{
    float *values = NEW(100, float);
    dc_mirror *mirror = mirror_of(DC_ARRAY(values, 100), 0);
    (void)dc_read(DC_ARRAY(NEW(9, float), 10), (dc_var){.address = dc_device_ptr(mirror), 400}, 0,
                  NULL);
}

static void changed_shape(void)
{
    Series series = {100, NEW(100, float)};
    dc_mirror *mirror = mirror_of(DC_ROOT(Series, &series, 1), DC_FIXED_SHAPE);
    series.values = NEW(100, float);
    (void)dc_update_device(mirror);
}

static void other_failures(void)
{
    dc_graph *graph;
    Series series = {100, NEW(100, float)};
    if (dc_load("no such file", DC_TYPE(Series), NULL, &graph) != DC_ERR_IO ||
        dc_to_host(NULL) != DC_ERR_ARGUMENT ||
        dc_clone(DC_ROOT(Series, &series, 1), &(dc_options){.max_bytes = 99}, &graph) !=
            DC_ERR_LIMIT)
        exit(UNEXPECTED);
}

static void forked(void)
{
    for (int i = 0; i < 3; i++) {
        if (fork() == 0) {
            freed();
            _exit(0);
        }
    }
    while (wait(NULL) > 0) {
    }
}

/* ---- Warnings ---- */

static void too_short(void)
{
    Grid grid = {6, 7, 80, NEW(42, double), NEW(80, float), NEW(7, Series), NEW(6, int *)};
    int *block = NEW(42, int);
    for (size_t i = 0; i < 6; i++)
        grid.carved[i] = block + 7 * i;
    for (int i = 0; i < 3; i++)
        copy(DC_ROOT(Grid, &grid, 1));
}

static void wrong_words(void)
{
    Uncounted u = {90, 6, 7, NEW(90, char), NEW(42, double) - 1, NEW(6, Series *)};
    Series *block = NEW(42, Series);
    for (size_t i = 0; i < 6; i++)
        u.cut[i] = block + 7 * i;
    u.binary[0] = u.binary[50] = 1;
    copy(DC_ROOT(Uncounted, &u, 1));
}

static void copy_halves(int n)
{
    float *both = NEW(100, float);
    copy(DC_ROOT(Halves, &((Halves){n, both, both + n}), 1));
}

static void half_together(void)
{
    copy_halves(25);
}

static void less_together(void)
{
    copy_halves(24);
}

static void null_with_count(void)
{
    Series series[50] = {[0] = {0, NULL}};
    for (int i = 1; i < 50; i++)
        series[i].n = i;
    copy(DC_ROOT(Table, &((Table){50, series}), 1));
}

static void addresses(void)
{
    Link *links = NEW(40, Link);
    for (int i = 1; i < 40; i++) {
        links[i - 1].next = &links[i];
        links[i].parent = (uintptr_t)&links[i - 1] | 1;
    }
    Opaque opaque = {32, "", NEW(32, char), links};
    memcpy((char *)opaque.blob + 16, (void *)&links, sizeof(void *));
    memcpy(opaque.tag + 8, (void *)&links, sizeof(void *));
    copy(DC_ROOT(Opaque, &opaque, 1));

    Packet *packet = calloc(1, sizeof *packet + 3 * sizeof *packet->items);
    packet->n = 3;
    packet->items[2] = (uintptr_t)packet;
    copy(DC_ROOT(Packet, packet, 1));
}

static void innocent(void)
{
    Innocent *many = NEW(10, Innocent), *one = many;
    *one = (Innocent){2,
                      100,
                      10,
                      0,
                      NEW(100, uintptr_t),
                      NEW(100, uintptr_t),
                      NEW(100, float),
                      .text = NEW(100, char),
                      one,
                      one,
                      NEW(2, void *),
                      .pooled = NEW(100, Link),
                      NEW(10, int *),
                      .typed = NEW(1, Series),
                      .either.pointer = one};
    one->spare[50] = one->reserved[50] = (uintptr_t)one;
    one->raws[0] = one;
    one->pooled->next = one->pooled + 7;
    int *arena = NEW(1000, int);
    for (size_t i = 0; i < 10; i++)
        one->arena[i] = arena + 3 * i;
    memcpy(one->halves, (void *)&one, sizeof one->halves);
    memcpy(&one->number, (void *)&one, sizeof one->number);
    memcpy(one->name, "text", sizeof "text");
    memcpy(one->name + 8, (void *)&one, sizeof(void *));
    one->coloured = (uintptr_t)one->pooled | 1;
    one->only_colour = 1;
    one->on_device = one->window;
    one->untyped = one->typed;
    *one->typed = (Series){1, NEW(1, float)};
    copy(DC_ROOT(Innocent, one, 1));

    /* CUDA pins memory in the sanitizer's shadow gap. */
    float *mapped =
        mmap((void *)0x200000000, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    static float fixed[100];
    copy(DC_ROOT(Halves, &((Halves){2, mapped, fixed}), 1));

    /* A graph has room for alignment, and a part of it may be copied. */
    dc_graph *graph;
    must(dc_clone(DC_ROOT(Series, one->typed, 1), NULL, &graph));
    copy(DC_ROOT(Series, (Series *)dc_graph_root(graph), 1));
}

static void only_what_is_sent(void)
{
    Halves halves = {8, NEW(8, float), NEW(8, float)};
    dc_mirror *mirror = mirror_of(DC_ROOT(Halves, &halves, 1), 0);
    halves.high = NULL;
    halves.low = NEW(80, float);
    must(dc_send(mirror, DC_PART(halves.low)));
}

/* ---- Updates ---- */

enum { N = 5000 };
static const float one = 1;

static Loop new_loop(void)
{
    return (Loop){N, 0, NEW(N, float), NEW(N, float), NEW(N, float), NEW(N, float), NULL, 0};
}

static void swap_on_device(dc_mirror *mirror, float **front_and_back)
{
    void *swapped[] = {dc_device_address(mirror, front_and_back[1]),
                       dc_device_address(mirror, front_and_back[0])};
    write_on_device(mirror, (void *)front_and_back, (void *)swapped, sizeof swapped);
}

static void overwrite(unsigned flags)
{
    Loop loop = new_loop();
    dc_mirror *mirror = mirror_of(DC_ROOT(Loop, &loop, 1), flags);
    for (int step = 1; step < 4; step++) {
        write_on_device(mirror, &loop.state[4000 + step], &one, sizeof one);
        write_on_device(mirror, &loop.steps, &step, sizeof step);
        write_on_device(mirror, &loop.marked, &(uintptr_t){1}, sizeof loop.marked);
        write_on_device(mirror, loop.output, &one, sizeof one);
        swap_on_device(mirror, &loop.front);
        must(dc_update_device(mirror));
    }
}

static void overwritten(void)
{
    overwrite(0);
}

static void overwritten_pinned(void)
{
    overwrite(DC_PIN);
}

/* Each way to bring a kernel's values back, and then the host changes them again. */
static void in_step(void)
{
    Loop loop = new_loop();
    dc_mirror *mirror = mirror_of(DC_ROOT(Loop, &loop, 1), 0);
    for (int way = 0; way < 6; way++) {
        const float value = 1.1f * (float)way + 1;
        write_on_device(mirror, &loop.state[7], &value, sizeof value);
        write_on_device(mirror, loop.output, &value, sizeof value);
        if (way < 2)
            swap_on_device(mirror, &loop.front);
        must(way == 0   ? dc_to_host(mirror)
             : way == 1 ? dc_fetch(mirror, DC_PART(loop))
             : way == 2 ? dc_to_host_range(mirror, loop.state, 100)
             : way == 3 ? dc_fetch_async(mirror, DC_STRIDED(loop.state + 1, 1, 3, 3))
             : way == 4 ? dc_to_host_async(mirror)
                        : dc_fetch(mirror, DC_SLICE(loop.state, 8)));
        must(dc_wait(mirror));
        loop.state[7] = -value;
        loop.steps++;
        loop.marked ^= 1;
        must(way % 2 ? dc_send(mirror, DC_PART(loop.state))
                     : dc_update_device_range(mirror, loop.state, 100));
        loop.state[7] *= 3.3f;
        if (way == 2)
            loop.back = NEW(N, float);
        must(dc_update_device_async(mirror));
    }
}

static void resident(int changes_on_host)
{
    Resident r = {N,   0, NEW(N, float), NEW(N, float), NEW(N, float), NEW(N, float), NEW(N, float),
                  NULL};
    dc_mirror *mirror = mirror_of(DC_ROOT(Resident, &r, 1), 0);
    write_on_device(mirror, &r.kept[1], &one, sizeof one);
    must(dc_update_device(mirror));
    must(dc_to_host(mirror));
    r.kept[2] = 2;
    must(dc_send(mirror, DC_PART(r.kept[2])));
    must(dc_update_device(mirror));
    for (int step = 0; changes_on_host && step < 3; step++) {
        r.kept[4321 + step] = 3;
        write_on_device(mirror, &r.state[step], &one, sizeof one);
        must(dc_update_device(mirror));
    }
}

static void resident_kept(void)
{
    resident(0);
}

static void resident_skipped(void)
{
    resident(1);
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */

int main(int argc, char **argv)
{
#define CASE(function)                                                                             \
    {                                                                                              \
#function, function                                                                        \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {
        CASE(right),
        CASE(too_long),
        CASE(wild),
        CASE(freed),
        CASE(freed_under_mirror),
        CASE(variable),
        CASE(changed_shape),
        CASE(other_failures),
        CASE(forked),
        CASE(too_short),
        CASE(wrong_words),
        CASE(half_together),
        CASE(less_together),
        CASE(null_with_count),
        CASE(addresses),
        CASE(innocent),
        CASE(only_what_is_sent),
        CASE(overwritten),
        CASE(overwritten_pinned),
        CASE(in_step),
        CASE(resident_kept),
        CASE(resident_skipped),
    };
    int found = 0;
    for (int i = 1; i < argc; i++)
        for (size_t j = 0; j < sizeof cases / sizeof *cases; j++)
            if (strcmp(argv[i], cases[j].name) == 0) {
                cases[j].run();
                found++;
            }
    return found == argc - 1 ? EXIT_SUCCESS : UNEXPECTED;
}
