#include "workload.h"
#include "types.dc.h"
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HEAPS = 16, PARALLEL_BYTES = 1 << 16 };

void spell_count(char *text, size_t size, size_t count)
{
    if (count % MIB == 0)
        snprintf(text, size, "%zuM", count / MIB);
    else if (count >= 1000000)
        snprintf(text, size, "%zu,%03zu,%03zu", count / 1000000, count / 1000 % 1000, count % 1000);
    else if (count >= 1000)
        snprintf(text, size, "%zu,%03zu", count / 1000, count % 1000);
    else
        snprintf(text, size, "%zu", count);
}

static void name_grid(char *name, const Shape *shape, const char *count, const char *suffix)
{
    static const char *const units[] = {"B", "KiB", "MiB"};
    size_t size = item_bytes(shape, 0), unit = 0;
    if (size % 32 != 0) {
        snprintf(name, NAME_SIZE, "%zu x %zu x %zu floats", shape->planes,
                 shape->items / shape->planes, shape->width);
        return;
    }
    for (; size % 1024 == 0 && unit + 1 < LENGTH(units); size /= 1024)
        unit++;
    snprintf(name, NAME_SIZE, "%s x %u %s%s", count, (unsigned)size, units[unit], suffix);
}

/* All but the root and the digest. */
static Workload outline(Shape shape, const char *suffix)
{
    Workload workload = {.shape = shape, .extents = shape.items};
    char count[24];
    spell_count(count, sizeof count, shape.items);
    if (shape.kind == SHAPE_GRID) {
        name_grid(workload.name, &shape, count, suffix);
        workload.table_bytes = sizeof(Grid) + (shape.planes + shape.items) * sizeof(void *);
        workload.extents += 2 + shape.planes;
    } else if (shape.kind == SHAPE_POLYGONS) {
        snprintf(workload.name, NAME_SIZE, "%s polygons%s", count, suffix);
        workload.table_bytes = shape.items * sizeof(Polygon);
        workload.extents += 1;
    } else {
        snprintf(workload.name, NAME_SIZE, "%s of %s nodes%s",
                 shape.kind == SHAPE_TREE ? "tree" : "list", count, suffix);
    }
    workload.payload = workload.table_bytes;
    for (size_t i = 0; i < shape.items; i++)
        workload.payload += item_bytes(&shape, i);
    return workload;
}

static void shuffle(void **items, size_t count)
{
    for (size_t left = count; left > 1; left--) {
        size_t pick = scramble(left) % left;
        void *picked = items[pick];
        items[pick] = items[left - 1];
        items[left - 1] = picked;
    }
}

static void ask_for_huge_pages(void *item, size_t bytes)
{
    size_t lead = (uintptr_t)item % (size_t)sysconf(_SC_PAGESIZE);
    (void)madvise((void *)((uintptr_t)item - lead), lead + bytes, MADV_HUGEPAGE);
}

/* Only items of one size can be shuffled. */
static void **allocate_items(const Shape *shape, Placement placement)
{
    void **items = must_malloc(shape->items * sizeof *items);
#pragma omp parallel for schedule(static, 8) num_threads(HEAPS) if (placement == MANY_HEAPS)
    for (size_t i = 0; i < shape->items; i++) {
        items[i] = must_malloc(item_bytes(shape, i));
        if (placement == ON_HUGE_PAGES)
            ask_for_huge_pages(items[i], item_bytes(shape, i));
    }
    if (placement == SHUFFLED)
        shuffle(items, shape->items);
    return items;
}

static Grid grid_of(const Shape *shape, void *cells)
{
    return (Grid){(int)shape->planes, (int)(shape->items / shape->planes), (int)shape->width,
                  cells};
}

static Grid *link_grid(const Shape *shape, void *const *rows)
{
    Grid *grid = must_malloc(sizeof *grid);
    *grid = grid_of(shape, must_malloc(shape->planes * sizeof(float **)));
    for (int i = 0; i < grid->planes; i++) {
        grid->cells[i] = must_malloc(grid->rows * sizeof(float *));
        for (int j = 0; j < grid->rows; j++)
            grid->cells[i][j] = *rows++;
    }
    return grid;
}

static Polygon *link_polygons(const Shape *shape, void *const *rows)
{
    Polygon *polygons = must_malloc(shape->items * sizeof *polygons);
    for (size_t i = 0; i < shape->items; i++)
        polygons[i] = (Polygon){corners_of(i), rows[i]};
    return polygons;
}

static uint64_t digest_of(const Workload *workload, const Device *device)
{
    return device->visit(&(Visit){workload->shape, workload->root, .reach = SIZE_MAX});
}

Workload build_workload(Shape shape, Placement placement)
{
    static const char *const suffixes[] = {"", ", shuffled", ", 16 heaps", ""};
    Workload workload = outline(shape, suffixes[placement]);
    void **items = allocate_items(&shape, placement);
#pragma omp parallel for if (workload.payload >= PARALLEL_BYTES)
    for (size_t i = 0; i < shape.items; i++)
        fill_item(&shape, items, i);

    if (shape.kind == SHAPE_GRID)
        workload.root = link_grid(&shape, items);
    else if (shape.kind == SHAPE_POLYGONS)
        workload.root = link_polygons(&shape, items);
    else
        workload.root = items[0];
    free(items);
    workload.digest = digest_of(&workload, &host_device);
    return workload;
}

static void *put_on_device(const void *value, size_t bytes)
{
    void *copy = settings.device->allocate(bytes);
    settings.device->send(copy, value, bytes);
    return copy;
}

Workload build_on_device(Shape shape)
{
    Workload workload = outline(shape, ", in-kernel");
    void **items = settings.device->allocate(shape.items * sizeof *items);
    settings.device->build(&shape, items);
    if (shape.kind == SHAPE_GRID) {
        /* It has one plane, whose table of rows is `items`. */
        Grid grid = grid_of(&shape, put_on_device(&items, sizeof items));
        workload.root = put_on_device(&grid, sizeof grid);
    } else {
        settings.device->fetch(&workload.root, items, sizeof workload.root);
    }
    workload.digest = digest_of(&workload, settings.device);
    return workload;
}

dc_root root_of(const Workload *workload)
{
    ShapeKind kind = workload->shape.kind;
    if (kind == SHAPE_GRID)
        return DC_ROOT(Grid, workload->root, 1);
    if (kind == SHAPE_POLYGONS)
        return DC_ROOT(Polygon, workload->root, workload->shape.items);
    if (kind == SHAPE_TREE)
        return DC_ROOT(TreeNode, workload->root, 1);
    return DC_ROOT(ListNode, workload->root, 1);
}

Shape subset_of(Shape shape, size_t rows)
{
    if (shape.items > rows) {
        shape.items = rows;
        shape.planes = 1;
    }
    return shape;
}

static void expect_digest(const Workload *workload, uint64_t digest)
{
    if (digest != workload->digest)
        fail("%s: the copy differs from its source", workload->name);
}

void check_device_copy(const Workload *workload, void *root, size_t reach)
{
    Visit visit = {workload->shape, root, reach, .add_after = 1};
    expect_digest(workload, settings.device->visit(&visit));
}

void check_host_copy(const Workload *workload, void *root)
{
    Visit visit = {workload->shape, root, SIZE_MAX, .add_after = 1};
    expect_digest(workload, host_device.visit(&visit));
}

void check_mirror(const Workload *workload, const dc_mirror *mirror)
{
    check_device_copy(workload, dc_device_ptr(mirror), dc_get_stats(mirror).arena_bytes);
}

void change_mirror(Workload *workload, const dc_mirror *mirror)
{
    Visit visit = {workload->shape, dc_device_ptr(mirror), dc_get_stats(mirror).arena_bytes,
                   .add_before = 1};
    workload->digest = settings.device->visit(&visit);
}

void check_source(const Workload *workload)
{
    expect_digest(workload, digest_of(workload, &host_device));
}
