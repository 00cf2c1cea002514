/* The text must be the same for the same types, but generated files differ in how often they
 * repeat a type's table, and in what order. So equivalent tables are found first, in the way that
 * a finite automaton is minimised:
 *
 * 1. Each table gets the hash of its own lines, without its references to other types.
 * 2. Each hash is mixed with those of the members' types, again and again, until a round yields no
 *    more distinct hashes than the last. Tables with equal hashes are then equivalent.
 * 3. One table for each hash is listed, in the order in which the text first refers to them.
 *
 * A long double or a plain char can have the same size on two machines and mean another number.
 * The text marks those with what they are here, so that the other machine refuses the image.
 *
 * DC_RESIDENT and DC_WAS change nothing in an image, so the text leaves them out, and a program may
 * add them without losing its images. */
#include "describe.h"

#include "base/error.h"
#include "chars.h"
#include "format.h"
#include "types/tables.h"

#include <float.h>
#include <limits.h>

typedef struct {
    const dci_type *type;
    uint64_t hash, next_hash;
} node;

typedef struct {
    dci_schema *text;
    DCI_ARRAY_OF(node) nodes;              /* every table that the root reaches */
    dci_table indices;                     /* by table: its node's index, plus one */
    DCI_ARRAY_OF(const dci_type *) listed; /* by number */
    dci_table numbers;                     /* by hash: the number, plus one */
    dci_table read_as_numbers;             /* for chars.h */
    bool numbering;                        /* else references are left out of the text */
    bool marking;
    bool failed;
} describer;

static uint64_t hash_of(const describer *d, const dci_type *type)
{
    return d->nodes.data[dci_table_get(&d->indices, DCI_KEY((uintptr_t)type)) - 1].hash;
}

static void put(describer *d, const char *text)
{
    d->failed |= *text && !DCI_APPEND(d->text, text, strlen(text));
}

static void put_number(describer *d, const char *before, size_t number, const char *after)
{
    /* snprintf would take a quarter of the time of a small save or load. */
    char digits[24] = "", *first = digits + sizeof digits - 1;
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    put(d, before);
    put(d, first);
    put(d, after);
}

/* Keeps the text to printable ASCII, whatever a name or a literal holds. */
static void put_escaped(describer *d, const char *before, const char *text, const char *after)
{
    put(d, before);
    while (*text) {
        size_t plain = 0;
        while (text[plain] >= ' ' && text[plain] <= '~')
            plain++;
        d->failed |= !DCI_APPEND(d->text, text, plain);
        text += plain;
        if (*text) {
            char escape[5];
            (void)snprintf(escape, sizeof escape, "\\x%02x", (unsigned char)*text++);
            put(d, escape);
        }
    }
    put(d, after);
}

/* Each word is written with a space after it. */
static void end_line(describer *d)
{
    if (!d->failed && *DCI_LAST(d->text) == ' ')
        d->text->count--;
    put(d, "\n");
}

static void put_word(describer *d, const dci_level *level)
{
    static const char *const words[] = {[DC_WORD_FLEXIBLE] = "[] DC_COUNT(",
                                        [DC_WORD_ONE] = "DC_ONE ",
                                        [DC_WORD_COUNT] = "DC_COUNT(",
                                        [DC_WORD_BYTES] = "DC_BYTES(",
                                        [DC_WORD_SECTION] = "DC_SECTION(",
                                        [DC_WORD_STRING] = "DC_STRING ",
                                        [DC_WORD_UNTIL] = "DC_UNTIL(",
                                        [DC_WORD_REF] = "DC_REF ",
                                        [DC_WORD_HOST] = "DC_HOST ",
                                        [DC_WORD_RAW] = "DC_RAW ",
                                        [DC_WORD_END] = "end "};
    if (level->word == DC_WORD_ARRAY)
        put_number(d, "[", level->length, "] ");
    else if (level->word == DC_WORD_INSIDE)
        put_number(d, "DC_INSIDE(", level->length, ") ");
    else
        put(d, words[level->word]);
    if (level->first)
        put_escaped(d, "", level->first->text, ", ");
    if (level->count)
        put_escaped(d, "", level->count->text, ") ");
    if (level->capacity)
        put_escaped(d, "DC_CAPACITY(", level->capacity->text, ") ");
    if (level->reserve)
        put_escaped(d, "DC_RESERVE(", level->reserve->text, ") ");
}

/* Whether a typedef has changed the alignment of what the level leads to. */
static bool is_realigned(const dci_member *member, unsigned level)
{
    size_t align = member->levels[level].align;
    for (unsigned inner = level + 1; inner < member->level_count; inner++)
        if (!dci_is_array(member->levels[inner].word))
            return align != sizeof(void *);
    return member->type && align != member->type->align;
}

static void put_words(describer *d, const dci_member *member)
{
    if (member->flags & DC_MEMBER_LEFT_BEHIND) {
        put(d, "left_behind ");
        return;
    }
    if (member->bits) {
        put_number(d, "bits(", member->bit, ", ");
        put_number(d, "", member->bits, ") ");
    }
    for (unsigned i = 0; i < member->level_count; i++) {
        const dci_level *level = &member->levels[i];
        put_word(d, level);
        if (!dci_has_extent(level->word))
            continue;
        put(d, level->constant ? "const " : "");
        if (is_realigned(member, i))
            put_number(d, "aligned(", level->align, ") ");
    }
    if (member->when)
        put_escaped(d, "DC_WHEN(", member->when->text, ") ");
    if (member->raw_if)
        put_escaped(d, "DC_RAW_IF(", member->raw_if->text, ") ");
    if (member->tag_mask)
        put_number(d, "DC_TAGGED(", member->tag_mask, ") ");
    if (member->align)
        put_number(d, "DC_ALIGN(", member->align, ") ");
    put(d, member->flags & DC_MEMBER_IN ? "DC_IN " : "");
    put(d, member->flags & DC_MEMBER_OUT ? "DC_OUT " : "");
    put(d, member->flags & DC_MEMBER_SCRATCH ? "DC_SCRATCH " : "");
    if (d->marking && dci_sign_matters(&d->read_as_numbers, member))
        put(d, CHAR_MIN < 0 ? DCI_CHAR_MARK "signed " : DCI_CHAR_MARK "unsigned ");
}

static void add_node(describer *d, const dci_type *type)
{
    uint64_t *index = dci_table_place(&d->indices, DCI_KEY((uintptr_t)type));
    if (index && !*index && DCI_PUSH(&d->nodes, (node){.type = type}))
        *index = d->nodes.count;
    d->failed |= !index || !*index;
}

/* A type gets the next number, unless an equivalent one has a number already. */
static size_t number_of(describer *d, const dci_type *type)
{
    uint64_t *number = dci_table_place(&d->numbers, DCI_KEY(hash_of(d, type)));
    if (number && !*number && DCI_PUSH(&d->listed, type))
        *number = d->listed.count;
    d->failed |= !number || !*number;
    return d->failed ? 0 : *number - 1;
}

static void start_member(describer *d, const dci_member *member, const dci_type *type)
{
    put_escaped(d, "\t", member->name, "\t");
    put_number(d, "", member->offset, "\t");
    put_number(d, "", member->size, "\t");
    if (!type)
        put(d, "-");
    else if (d->numbering)
        put_number(d, "", number_of(d, type), "");
    else
        add_node(d, type);
    put(d, "\t");
}

const char *dci_kind_name(const dci_type *type)
{
    static const char *const kinds[] = {[DC_KIND_SCALAR] = "scalar",
                                        [DC_KIND_STRUCT] = "struct",
                                        [DC_KIND_UNION] = "union",
                                        [DC_KIND_ALIAS] = "alias"};
    static const char *const containers[] = {
        [DC_CONTAINER_VECTOR] = "vector",     [DC_CONTAINER_STRING] = "string",
        [DC_CONTAINER_SPAN] = "span",         [DC_CONTAINER_UNIQUE] = "unique_ptr",
        [DC_CONTAINER_SHARED] = "shared_ptr", [DC_CONTAINER_OPTIONAL] = "optional"};
    return type->container ? containers[type->container] : kinds[type->kind];
}

static void put_type(describer *d, const dci_type *type)
{
    put(d, dci_kind_name(type));
    put_escaped(d, "\t", type->name, "");
    if (d->marking && type->kind == DC_KIND_SCALAR && strstr(type->name, "long double"))
        put_number(d, " " DCI_SIGNIFICAND_MARK, LDBL_MANT_DIG, "");
    put_number(d, "\t", type->size, "\t");
    put_number(d, "", type->align, "\n");
    for (size_t i = 0; i < type->member_count; i++) {
        const dci_member *member = &type->members[i];
        start_member(d, member, member->type);
        put_words(d, member);
        end_line(d);
        for (size_t c = 0; c < member->choice_count; c++) {
            const dci_choice *choice = &member->choices[c];
            start_member(d, member, choice->type);
            put_escaped(d, "DC_AS_IF(", choice->test->text, choice->constant ? ") const" : ")");
            end_line(d);
        }
    }
}

/* Step 1. Writing a table's lines also adds the tables that it refers to. */
static void find_nodes(describer *d, const dci_type *root)
{
    add_node(d, root);
    for (size_t i = 0; i < d->nodes.count && !d->failed; i++) {
        put_type(d, d->nodes.data[i].type);
        if (!d->failed)
            d->nodes.data[i].hash = dci_fingerprint(d->text->data, d->text->count);
        d->text->count = 0;
    }
}

static uint64_t mix(const describer *d, uint64_t hash, const dci_type *type)
{
    const uint64_t both[] = {hash, type ? hash_of(d, type) : 0};
    return dci_fingerprint(both, sizeof both);
}

/* One round of step 2. Gives the number of distinct hashes. */
static size_t refine(describer *d)
{
    DCI_EACH (n, &d->nodes) {
        n->next_hash = n->hash;
        for (size_t i = 0; i < n->type->member_count; i++) {
            const dci_member *member = &n->type->members[i];
            n->next_hash = mix(d, n->next_hash, member->type);
            for (size_t c = 0; c < member->choice_count; c++)
                n->next_hash = mix(d, n->next_hash, member->choices[c].type);
        }
    }
    DCI_EACH (n, &d->nodes)
        n->hash = n->next_hash;
    DCI_EACH (n, &d->nodes)
        (void)number_of(d, n->type);
    size_t distinct = d->listed.count;
    d->listed.count = 0;
    dci_table_free(&d->numbers);
    return distinct;
}

static void list_types(describer *d, const dci_type *root)
{
    find_nodes(d, root);
    for (size_t before = 0, distinct; !d->failed && (distinct = refine(d)) > before;)
        before = distinct;
    DCI_EACH (n, &d->nodes)
        d->failed |= !dci_collect_numbers(&d->read_as_numbers, n->type);
    if (d->failed)
        return;
    d->numbering = true;
    (void)number_of(d, root);
    for (size_t i = 0; i < d->listed.count && !d->failed; i++)
        put_type(d, d->listed.data[i]);
}

static void number_forms(describer *d, dci_form_numbers *forms)
{
    DCI_EACH (type, &d->listed)
        d->failed |= !dci_number_forms(forms, *type, NULL);
    for (size_t i = 0; i < d->nodes.count && !d->failed; i++) {
        const node *n = &d->nodes.data[i];
        const dci_type *listed = d->listed.data[dci_table_get(&d->numbers, DCI_KEY(n->hash)) - 1];
        d->failed |= listed != n->type && !dci_number_forms(forms, n->type, listed);
    }
}

static dc_status describe(const dci_type *type, bool marking, dci_schema *schema,
                          dci_form_numbers *forms)
{
    static const char zeros[DCI_IMAGE_SCHEMA_UNIT];
    describer d = {.text = schema, .marking = marking};
    if (type)
        list_types(&d, type);
    if (forms && !d.failed)
        number_forms(&d, forms);
    DCI_FREE(&d.nodes);
    DCI_FREE(&d.listed);
    dci_table_free(&d.indices);
    dci_table_free(&d.numbers);
    dci_table_free(&d.read_as_numbers);
    size_t padding = sizeof zeros - schema->count % sizeof zeros;
    if (d.failed || !DCI_APPEND(schema, zeros, padding))
        return DCI_NO_MEMORY();
    if (schema->count > DCI_IMAGE_MAX_SCHEMA)
        return DCI_FAIL(DC_ERR_LIMIT, "the types take more than 64 MiB to describe");
    if (forms && forms->count > DCI_IMAGE_MAX_FORMS)
        return DCI_FAIL(DC_ERR_LIMIT, "an image holds at most %d types and pointer members",
                        (int)DCI_IMAGE_MAX_FORMS);
    return DC_OK;
}

dc_status dci_describe(const dci_type *type, dci_schema *schema, dci_form_numbers *forms)
{
    return describe(type, true, schema, forms);
}

dc_status dci_describe_like(const dci_type *type, const char *stored, size_t bytes,
                            dci_schema *schema)
{
    bool has_marks = memmem(stored, bytes, DCI_SIGNIFICAND_MARK, strlen(DCI_SIGNIFICAND_MARK)) ||
                     memmem(stored, bytes, DCI_CHAR_MARK, strlen(DCI_CHAR_MARK));
    return describe(type, has_marks, schema, NULL);
}
