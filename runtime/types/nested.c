/* Describes DC_NESTED(p, 2, 3, 4) as dcgen would describe a root of 2 elements of
 *
 *     typedef T **DC_NESTED DC_COUNT(3, 4);
 *
 * so that nothing else in the runtime needs to know of it. */
#include "nested.h"

#include "base/error.h"

#include <inttypes.h>

enum { MOST_INNER_LEVELS = 3 };

/* What dc_make_nested has packed into the root's reserved words. */
typedef struct {
    uint32_t counts[MOST_INNER_LEVELS];
    uint8_t depth;        /* the number of counts, with the root's own */
    uint8_t const_levels; /* a bit for each level that leads to const, outermost first */
    uint8_t too_large;    /* which count did not fit in 32 bits, or 0 */
} nesting;

static nesting nesting_of(const dc_root *root)
{
    const uint64_t low = root->reserved[0], high = root->reserved[1];
    return (nesting){{(uint32_t)low, (uint32_t)(low >> 32), (uint32_t)high},
                     (uint8_t)(high >> 32),
                     (uint8_t)(high >> 40),
                     (uint8_t)(high >> 48)};
}

typedef struct {
    dc_type type, element;
    dc_member member;
    dc_level levels[MOST_INNER_LEVELS];
    dc_expression counts[MOST_INNER_LEVELS];
    char texts[MOST_INNER_LEVELS][sizeof "4294967295"];
} nested_tables;

dc_status dci_check_nested(const dc_root *root)
{
    const nesting nested = nesting_of(root);
    if (nested.depth < 2 || nested.depth > MOST_INNER_LEVELS + 1)
        return DCI_FAIL(DC_ERR_ARGUMENT, "the root was not made by DC_ROOT, DC_ARRAY or DC_NESTED");
    if (nested.too_large)
        return DCI_FAIL(DC_ERR_ARGUMENT,
                        "DC_NESTED: count n%u is negative, or above the limit of %" PRIu32
                        " for an inner count",
                        nested.too_large, UINT32_MAX);
    return DC_OK;
}

/* A type's function is told nothing but the expression's id, so the id is the count itself. */
static int64_t evaluate(dc_scope *scope, unsigned id)
{
    (void)scope;
    return id;
}

const dc_type *dci_make_nested_type(dci_pool *pool, const dc_root *root)
{
    nested_tables *t = dci_pool_take_zeroed(pool, sizeof *t);
    if (!t)
        return NULL;
    const nesting nested = nesting_of(root);
    const unsigned level_count = nested.depth - 1u;
    for (unsigned i = 0; i < level_count; i++) {
        const bool innermost = i + 1 == level_count;
        (void)snprintf(t->texts[i], sizeof t->texts[i], "%" PRIu32, nested.counts[i]);
        t->counts[i] =
            (dc_expression){.text = t->texts[i], .id = nested.counts[i], .traits = DC_TRAIT_LOCAL};
        t->levels[i] = (dc_level){.word = DC_WORD_COUNT,
                                  .constant = nested.const_levels >> (i + 1) & 1,
                                  .size = innermost ? root->size : sizeof(void *),
                                  .align = innermost ? root->align : _Alignof(void *),
                                  .count = &t->counts[i]};
    }
    t->element = (dc_type){.version = DC_SCHEMA_VERSION,
                           .kind = DC_KIND_SCALAR,
                           .name = "data",
                           .size = root->size,
                           .align = root->align};
    t->member = (dc_member){.name = "",
                            .size = sizeof(void *),
                            .type = &t->element,
                            .levels = t->levels,
                            .level_count = level_count};
    t->type = (dc_type){.version = DC_SCHEMA_VERSION,
                        .kind = DC_KIND_ALIAS,
                        .name = "DC_NESTED",
                        .size = sizeof(void *),
                        .align = _Alignof(void *),
                        .members = &t->member,
                        .member_count = 1,
                        .walked = 1,
                        .evaluate = evaluate};
    return &t->type;
}
