/* Data that is shared or scattered costs what its payload does. */
#include "builders.h"
#include "structs.dc.h"
#include "walk/walk.h"
#include "watch.h"

#include <string.h>
#include <sys/mman.h>

enum { MIB = 1 << 20 };

static const struct {
    const char *label;
    dc_options options;
} modes[] = {
    {"plain", {.threads = 1}}, {"threads", {.threads = 4}}, {"check", {.flags = DC_CHECK}}};

/* All the bytes that a mirror and an image allocate on their ways there and back. */
static long bytes_for_all_routes(dc_root root, const dc_options *options)
{
    dc_trim();
    tally before = tally_now();
    dc_mirror *mirror = mirror_of(root, options);
    ASSERT_OK(dc_to_host(mirror));
    ASSERT_OK(dc_update_device(mirror));
    release_now(mirror);
    void *image;
    size_t bytes;
    dc_graph *graph;
    ASSERT_OK(dc_serialize(root, options, &image, &bytes));
    ASSERT_OK(dc_deserialize(image, bytes, root.type, options, &graph));
    library_free(image);
    dc_graph_free(graph);
    return risen(&before, BYTES_ALLOCATED);
}

enum { WINDOWS = 20000 };

/* Window `i` starts at row `i`. It has `steps` rows, or as many as are left. */
static Window *new_windows(int steps)
{
    /* The walk cuts a long table at multiples of 8 KiB, and visits a piece of a few rows for each
     * owner. So that the cost does not depend on where malloc puts it, the table starts on a cut.
     */
    enum { CUT = 8192 };
    const uintptr_t room = (uintptr_t)NEW(char, WINDOWS * sizeof(int *) + CUT);
    int **rows = (int **)dci_round_up(room, CUT), *pool = source_ints(3 * (size_t)WINDOWS, 0);
    Window *windows = NEW(Window, WINDOWS);
    for (int i = 0; i < WINDOWS; i++) {
        rows[i] = pool + 3 * (size_t)i;
        windows[i] = (Window){steps < WINDOWS - i ? steps : WINDOWS - i, 2, rows + i};
    }
    return windows;
}

TEST_EACH_ON(long_windows_cost_what_short_ones_do, modes, ON_HOST)
{
    const dc_options *options = &modes[_i].options;
    long least = bytes_for_all_routes(DC_ROOT(Window, new_windows(1), WINDOWS), options);
    for (int steps = 64; steps < 2 * WINDOWS; steps *= 8) {
        Window *windows = new_windows(steps);
        /* How many threads get a share, and grow arrays of their own, varies from run to run. A
         * walk of each window would take about a hundred times the least. */
        ck_assert_int_le(bytes_for_all_routes(DC_ROOT(Window, windows, WINDOWS), options),
                         (options->threads == 1 ? 4 : 10) * least);
        dc_graph *graph;
        ASSERT_OK(dc_clone(DC_ROOT(Window, windows, WINDOWS), options, &graph));
        const Window *copy = keep_graph(graph);
        ck_assert_ptr_eq(copy[7].frames, copy->frames + 7);
        ASSERT_INTS(copy[7].frames[63], 2, 3 * 70);
    }
}

enum { OBJECTS = 32768, GAP = 16384 };

static void unmap_heap(void *heap)
{
    munmap(heap, (size_t)OBJECTS * GAP);
}

/* A bitmap of the whole heap for each type would take 256 MiB. */
HOST_TEST(many_types_in_a_sparse_heap)
{
    char *heap = mmap(NULL, (size_t)OBJECTS * GAP, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert_ptr_ne(heap, MAP_FAILED);
    defer(unmap_heap, heap);
    Any *all = NEW(Any, OBJECTS);
    for (int i = 0; i < OBJECTS; i++)
        all[i] = (Any){10 + i / 4 % 8 * 10 + i % 4, heap + (size_t)i * GAP};
    dc_trim();
    tally before = tally_now();
    dc_mirror *mirror = mirror_of(DC_ROOT(Any, all, OBJECTS), &modes->options);
    ck_assert_uint_eq(dc_get_stats(mirror).blocks, OBJECTS + 1);
    ck_assert_int_le(risen(&before, BYTES_ALLOCATED), 64L * MIB);
}

enum { TOKENS = 2000, TEXT_BYTES = 4 * MIB };

static const struct {
    const char *label;
    size_t size, step; /* of a character, and from one token's start to the next one's */
} texts[] = {{"narrow", 1, 0},
             {"narrow_suffixes", 1, 1001},
             {"wide", sizeof(wchar_t), 0},
             {"wide_suffixes", sizeof(wchar_t), 1004}};

static dc_root new_tokens(int row)
{
    char *text = memset(source_alloc(TEXT_BYTES, 8), 'a', TEXT_BYTES - texts[row].size);
    char **tokens = NEW(char *, TOKENS);
    for (size_t i = 0; i < TOKENS; i++)
        tokens[i] = text + i * texts[row].step;
    return texts[row].size == 1 ? DC_ROOT(Token, (Token *)tokens, TOKENS)
                                : DC_ROOT(WideToken, (WideToken *)tokens, TOKENS);
}

static size_t bytes_seen;

static dci_answer count_bytes(dci_source *source, uintptr_t at, size_t bytes, const char **view)
{
    (void)source;
    bytes_seen += bytes;
    *view = (const char *)at;
    return DCI_YES;
}

/* DC_CHECK makes the walk read through a source, for mirrors and for loads. Each pointer may cost
 * the rest of its page. */
TEST_EACH_ON(a_source_is_asked_for_a_shared_string_once, texts, ON_HOST)
{
    dc_root root = new_tokens(_i);
    dci_options options;
    dci_catalog catalog = {0};
    dci_findings findings;
    dci_source source = {.see = count_bytes};
    ASSERT_OK(dci_resolve_options(NULL, &options));
    ASSERT_OK(dci_resolve_root(&root));
    ASSERT_OK(dci_catalog_build(&catalog, &root, 1, DCI_DIRECTED));
    dci_request request = {.catalog = &catalog,
                           .roots = &root,
                           .root_count = 1,
                           .options = &options,
                           .source = &source};
    bytes_seen = 0;
    ASSERT_OK(dci_walk(&request, &findings));
    ck_assert_uint_ge(bytes_seen, TEXT_BYTES);
    ck_assert_uint_le(bytes_seen, TEXT_BYTES + TOKENS * 8192);
    dci_findings_free(&findings);
    dci_catalog_free(&catalog);
}

TEST_EACH_ON(checked_shared_strings_are_copied_once, texts, ON_HOST)
{
    const dc_options check = {.flags = DC_CHECK};
    dc_root root = new_tokens(_i);
    ck_assert_int_le(bytes_for_all_routes(root, &check), 12L * TEXT_BYTES);
    ck_assert_uint_eq(dc_get_stats(mirror_of(root, &check)).payload_bytes,
                      TEXT_BYTES + TOKENS * sizeof(Token));
}

TEST_EACH_ON(structs_that_each_hold_two_of_the_last, modes, ON_HOST)
{
    Doubling *root = ONE(Doubling, NULL, ONE(Twice2, .b.a.value = source_ints(1, 5)));
    ck_assert_int_le(bytes_for_all_routes(DC_ROOT(Doubling, root, 1), &modes[_i].options),
                     4L * MIB);
    const Doubling *device = dc_device_ptr(mirror_of(DC_ROOT(Doubling, root, 1), NULL));
    ASSERT_DEVICE_INTS(PEEK(PEEK(device->small)->b.a.value), 1, 5);
}
