#include "options.h"

#include "cache.h"
#include "dccheck.h"
#include "error.h"
#include "log.h"
#include "parallel.h"

#include <stdlib.h>

static dc_status choose_backend(dc_backend *backend)
{
    if (*backend == DC_BACKEND_CUDA || *backend == DC_BACKEND_HOST)
        return DC_OK;
    if (*backend != DC_BACKEND_DEFAULT)
        return DCI_FAIL(DC_ERR_ARGUMENT, "options->backend is %d, which is no dc_backend",
                        (int)*backend);
    const char *name = getenv("DEEPCOPY_BACKEND");
    if (!name || !*name || strcmp(name, "cuda") == 0)
        *backend = DC_BACKEND_CUDA;
    else if (strcmp(name, "host") == 0)
        *backend = DC_BACKEND_HOST;
    else
        return DCI_FAIL(DC_ERR_ARGUMENT, "DEEPCOPY_BACKEND is \"%s\"; it must be cuda or host",
                        name);
    return DC_OK;
}

static dc_status check_fields(const dc_options *options)
{
    unsigned unknown = options->flags & ~(DC_PIPELINE | DC_FIXED_SHAPE | DC_CHECK | DC_PIN |
                                          DC_CONVERT | DCI_MALLOC_FLAGS);
    if (unknown)
        return DCI_FAIL(DC_ERR_ARGUMENT, "options->flags holds unknown flags, %#x", unknown);
    if ((options->flags & DCI_MALLOC_FLAGS) == DCI_MALLOC_FLAGS)
        return DCI_FAIL(DC_ERR_ARGUMENT,
                        "options->flags holds both DC_MALLOC_EXTENTS and DC_MALLOC_BLOCKS");
    if (options->threads < 0)
        return DCI_FAIL(DC_ERR_ARGUMENT, "options->threads is negative, %d", options->threads);
    if (options->allocator && (!options->allocator->allocate || !options->allocator->release))
        return DCI_FAIL(DC_ERR_ARGUMENT, "options->allocator needs both allocate and release");
    for (size_t i = 0; i < sizeof options->reserved / sizeof *options->reserved; i++)
        if (options->reserved[i])
            return DCI_FAIL(DC_ERR_ARGUMENT, "options->reserved is not zero: start from {0}");
    return DC_OK;
}

static bool is_word(const char *text, size_t length, const char *word)
{
    return length == strlen(word) && memcmp(text, word, length) == 0;
}

/* False if the word is unknown. */
static bool apply_debug_word(const char *word, size_t length, dci_options *options)
{
    enum { LEAST_CHUNK = 256, LARGEST_CHUNK = 16 << 20 };
    /* In the order of dci_fast_path. */
    static const char *const switches[] = {"no-rows",  "no-nodes",  "no-runs",   "no-blocks",
                                           "no-index", "no-bitmap", "no-rounds", "no-series",
                                           "no-ranks", "no-order"};
    for (size_t i = 0; i < sizeof switches / sizeof *switches; i++) {
        if (is_word(word, length, switches[i])) {
            options->fast_paths &= ~(1u << i);
            return true;
        }
    }
    if (is_word(word, length, "general")) {
        options->fast_paths = 0;
    } else if (is_word(word, length, "no-direct")) {
        options->stages_all = true;
    } else if (is_word(word, length, "queue")) {
        options->queue = true;
    } else if (strncmp(word, "chunk=", strlen("chunk=")) == 0) {
        uint64_t bytes = strtoull(word + strlen("chunk="), NULL, 10);
        options->chunk_bytes = 1u << dci_log2(dci_min(dci_max(bytes, LEAST_CHUNK), LARGEST_CHUNK));
    } else {
        return !length;
    }
    return true;
}

bool dci_is_variable_on(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value && strcmp(value, "0") != 0;
}

static dc_status read_environment(dci_options *options)
{
    options->is_audited = dci_is_under_dccheck();
    options->flags |= options->is_audited || dci_is_variable_on("DEEPCOPY_CHECK") ? DC_CHECK : 0;
    options->flags |= dci_is_variable_on("DEEPCOPY_PIPELINE") ? DC_PIPELINE : 0;
    options->is_logged = dci_is_log_wanted();
    for (const char *word = getenv("DEEPCOPY_DEBUG"); word && *word;) {
        size_t length = strcspn(word, ",");
        if (!apply_debug_word(word, length, options))
            return DCI_FAIL(DC_ERR_ARGUMENT, "DEEPCOPY_DEBUG holds the unknown word \"%.*s\"",
                            (int)length, word);
        word += length + (word[length] == ',');
    }
    return choose_backend(&options->backend);
}

dc_status dci_resolve_options(const dc_options *given, dci_options *options)
{
    static const dc_options defaults;
    given = given ? given : &defaults;
    DCI_TRY(check_fields(given));
    *options = (dci_options){.backend = given->backend,
                             .flags = given->flags | (given->flags & DC_PIN ? DC_FIXED_SHAPE : 0),
                             .stream = given->stream,
                             .allocator = given->allocator,
                             .context = given->context,
                             .max_bytes = given->max_bytes ? given->max_bytes : dci_memory_limit(),
                             .threads = dci_team_size(given->threads),
                             .fast_paths = ~0u};
    return read_environment(options);
}
