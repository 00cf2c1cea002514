/* The reverse of describe.c. The text may be forged, so each size is worked out anew. */
#include "stored_types.h"

#include "base/error.h"
#include "describe.h"
#include "format.h"

#include <limits.h>
#include <stdlib.h>

/* dcgen allows no more nested types or dimensions. */
enum { DEEPEST = 10000 };
#define TOO_LARGE (DCI_IMAGE_MAX_BYTES + 1)

typedef struct {
    dci_stored_types *stored;
    const dci_listing *listing;
    dci_type *types;
    unsigned *heights; /* by type: how deep it holds others by value, plus one; or 0 if unknown */
    const char *words; /* what is left of the member's */
    DCI_ARRAY_OF(dci_level) levels;
    bool is_malformed, has_no_memory;
} parser;

static void *take_memory(parser *p, size_t bytes)
{
    void *memory = dci_pool_take_zeroed(&p->stored->pool, dci_max(bytes, 1));
    p->has_no_memory |= !memory;
    return memory;
}

static bool take(parser *p, const char *word)
{
    if (strncmp(p->words, word, strlen(word)) != 0)
        return false;
    p->words += strlen(word);
    p->words += *p->words == ' ';
    return true;
}

static uint64_t take_number(parser *p, const char *after)
{
    char *end;
    uint64_t number = strtoull(p->words, &end, 10);
    p->is_malformed |= end == p->words;
    p->words = end;
    p->is_malformed |= !take(p, after);
    return number;
}

const char *dci_skip_literal(const char *text)
{
    const char quote = *text++;
    for (; *text && *text != quote; text++)
        text += *text == '\\' && text[1];
    return text + (*text != '\0');
}

/* Takes what comes before the closing parenthesis or, if `end` is one, a comma. */
static const dci_expression *take_expression(parser *p, const char *end)
{
    const char *start = p->words, *at = start;
    for (size_t depth = 0; *at && (depth || *at != *end);) {
        depth += *at == '(' || *at == '[';
        depth -= depth && (*at == ')' || *at == ']');
        at = *at == '"' || *at == '\'' ? dci_skip_literal(at) : at + 1;
    }
    p->words = at;
    p->is_malformed |= !take(p, end);
    dci_expression *expression = take_memory(p, sizeof *expression);
    char *text = take_memory(p, (size_t)(at - start) + 1);
    if (expression && text)
        expression->text = memcpy(text, start, (size_t)(at - start));
    return expression;
}

static bool take_word(parser *p, dci_level *level)
{
    static const struct {
        const char *text;
        dc_word word;
    } words[] = {{"[] DC_COUNT(", DC_WORD_FLEXIBLE},
                 {"[", DC_WORD_ARRAY},
                 {"DC_ONE", DC_WORD_ONE},
                 {"DC_COUNT(", DC_WORD_COUNT},
                 {"DC_BYTES(", DC_WORD_BYTES},
                 {"DC_SECTION(", DC_WORD_SECTION},
                 {"DC_STRING", DC_WORD_STRING},
                 {"DC_UNTIL(", DC_WORD_UNTIL},
                 {"DC_INSIDE(", DC_WORD_INSIDE},
                 {"DC_REF", DC_WORD_REF},
                 {"DC_HOST", DC_WORD_HOST},
                 {"DC_RAW", DC_WORD_RAW},
                 {"end", DC_WORD_END}};
    if (strncmp(p->words, "DC_RAW_IF", strlen("DC_RAW_IF")) == 0)
        return false;
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        if (!take(p, words[i].text))
            continue;
        dc_word word = level->word = words[i].word;
        if (word == DC_WORD_SECTION)
            level->first = take_expression(p, ",");
        if (word == DC_WORD_ARRAY || word == DC_WORD_INSIDE)
            level->length = take_number(p, word == DC_WORD_ARRAY ? "]" : ")");
        else if (strchr(words[i].text, '('))
            level->count = take_expression(p, ")");
        return true;
    }
    return false;
}

static void take_levels(parser *p, dci_member *member)
{
    p->levels.count = 0;
    for (dci_level level = {0}; !p->is_malformed && take_word(p, &level); level = (dci_level){0}) {
        level.capacity = take(p, "DC_CAPACITY(") ? take_expression(p, ")") : NULL;
        level.reserve = take(p, "DC_RESERVE(") ? take_expression(p, ")") : NULL;
        level.constant = take(p, "const");
        level.align = take(p, "aligned(") ? take_number(p, ")") : 0;
        if (p->levels.count) {
            dc_word outer = DCI_LAST(&p->levels)->word;
            p->is_malformed |= level.word == DC_WORD_FLEXIBLE || p->levels.count > DEEPEST ||
                               !(dci_is_array(outer) || dci_has_extent(outer));
        }
        p->has_no_memory |= !DCI_PUSH(&p->levels, level);
    }
    dci_level *levels = take_memory(p, p->levels.count * sizeof *levels);
    if (!levels || !p->levels.count)
        return;
    member->levels = memcpy(levels, p->levels.data, p->levels.count * sizeof *levels);
    member->level_count = (unsigned)p->levels.count;
    member->leading = dci_next_pointer(member, 0);
}

static void take_modifiers(parser *p, dci_member *member)
{
    member->when = take(p, "DC_WHEN(") ? take_expression(p, ")") : NULL;
    member->raw_if = take(p, "DC_RAW_IF(") ? take_expression(p, ")") : NULL;
    member->tag_mask = take(p, "DC_TAGGED(") ? take_number(p, ")") : 0;
    member->align = take(p, "DC_ALIGN(") ? take_number(p, ")") : 0;
    member->flags |= take(p, "DC_IN") ? DC_MEMBER_IN : 0;
    member->flags |= take(p, "DC_OUT") ? DC_MEMBER_OUT : 0;
    member->flags |= take(p, "DC_SCRATCH") ? DC_MEMBER_SCRATCH : 0;
    if (!take(p, CHAR_MIN < 0 ? DCI_CHAR_MARK "signed" : DCI_CHAR_MARK "unsigned") &&
        take(p, CHAR_MIN < 0 ? DCI_CHAR_MARK "unsigned" : DCI_CHAR_MARK "signed"))
        member->flags |= DCI_MEMBER_FOREIGN_CHAR;
}

static uint64_t times(uint64_t a, uint64_t b)
{
    uint64_t product;
    return __builtin_mul_overflow(a, b, &product) ? TOO_LARGE : dci_min(product, TOO_LARGE);
}

uint64_t dci_fixed_elements(const dci_member *member, unsigned level, unsigned *end)
{
    uint64_t count = 1;
    for (; level < member->level_count && member->levels[level].word == DC_WORD_ARRAY; level++)
        count = times(count, member->levels[level].length);
    *end = level;
    return count;
}

/* Gives each level the size of its elements, and the member its own. */
static void set_sizes(parser *p, dci_member *member)
{
    uint64_t size = member->type ? member->type->size : 1;
    bool lacks_type = !member->type;
    for (unsigned i = member->level_count; i--;) {
        dci_level *level = (dci_level *)&member->levels[i];
        level->size = size;
        size = level->word == DC_WORD_ARRAY      ? times(size, level->length)
               : level->word == DC_WORD_FLEXIBLE ? 0
                                                 : sizeof(void *);
        lacks_type &= dci_is_array(level->word);
        p->is_malformed |= size == TOO_LARGE;
    }
    p->is_malformed |=
        lacks_type ||
        (member->bits && (member->level_count || member->type->kind != DC_KIND_SCALAR));
    member->size = member->bits ? 0 : size;
}

/* A name has no backslash of its own. */
static const char *unescape(parser *p, const char *name)
{
    char *plain = strchr(name, '\\') ? take_memory(p, strlen(name) + 1) : NULL;
    for (char *out = plain; out && *name; name++) {
        bool is_escape = name[0] == '\\' && name[1] == 'x' && name[2] && name[3];
        *out++ = is_escape ? (char)strtoul((char[]){name[2], name[3], '\0'}, NULL, 16) : *name;
        name += is_escape ? 3 : 0;
    }
    return plain ? plain : name;
}

static const dci_type *type_of(const parser *p, const dci_listed_member *line)
{
    return line->type == DCI_NO_TYPE ? NULL : &p->types[line->type];
}

static void read_member(parser *p, const dci_listed_member *line, uint64_t room, dci_member *member)
{
    *member =
        (dci_member){.name = unescape(p, line->name), .offset = line->offset, .size = line->size};
    if (take(p, "left_behind")) {
        member->flags = DC_MEMBER_LEFT_BEHIND;
    } else {
        member->type = type_of(p, line);
        if (take(p, "bits(")) {
            uint64_t bit = take_number(p, ","), bits = take_number(p, ")");
            p->is_malformed |= bit >= CHAR_BIT || bits > UCHAR_MAX;
            member->bit = (unsigned)bit;
            member->bits = (unsigned)bits;
        }
        take_levels(p, member);
        take_modifiers(p, member);
        set_sizes(p, member);
    }
    p->is_malformed |= member->offset > room || dci_member_bytes(member) > room - member->offset;
}

static void read_members(parser *p, const dci_listed_type *listed, dci_type *type)
{
    dci_member *members = take_memory(p, listed->member_count * sizeof *members);
    dci_choice *choice = take_memory(p, listed->member_count * sizeof *choice);
    type->members = members;
    for (size_t i = 0; i < listed->member_count && !p->has_no_memory && !p->is_malformed; i++) {
        const dci_listed_member *line = &listed->members[i];
        p->words = line->words;
        if (type->member_count && take(p, "DC_AS_IF(")) {
            dci_member *member = &members[type->member_count - 1];
            choice->test = take_expression(p, ")");
            choice->type = type_of(p, line);
            choice->constant = take(p, "const");
            p->is_malformed |= !choice->type;
            member->choices = choice++ - member->choice_count++;
        } else {
            read_member(p, line, type->size, &members[type->member_count++]);
        }
        p->is_malformed |= *p->words != '\0';
    }
    p->is_malformed |= type->kind == DC_KIND_SCALAR && type->member_count;
    p->stored->member_count += type->member_count;
}

static bool find_kind(const char *name, dci_type *type)
{
    for (type->kind = DC_KIND_SCALAR; type->kind <= DC_KIND_ALIAS; type->kind++)
        if (strcmp(name, dci_kind_name(type)) == 0)
            return true;
    type->kind = DC_KIND_STRUCT;
    for (type->container = DC_CONTAINER_VECTOR; type->container <= DC_CONTAINER_OPTIONAL;
         type->container++)
        if (strcmp(name, dci_kind_name(type)) == 0)
            return true;
    return false;
}

/* A type that holds itself is too deep as well. */
static unsigned measure_height(parser *p, const dci_type *type, unsigned depth)
{
    unsigned *known = &p->heights[type - p->types], height = 1;
    p->is_malformed |= depth > DEEPEST;
    for (size_t i = 0; !*known && !p->is_malformed && i < type->member_count; i++) {
        const dci_member *member = &type->members[i];
        if (member->type && dci_is_by_value(member))
            height = (unsigned)dci_max(height, 1 + measure_height(p, member->type, depth + 1));
    }
    *known = *known ? *known : height;
    p->is_malformed |= *known > DEEPEST + 2;
    return *known;
}

static void read_types(parser *p)
{
    const size_t count = p->listing->type_count;
    p->types = take_memory(p, count * sizeof *p->types);
    p->heights = take_memory(p, count * sizeof *p->heights);
    for (size_t i = 0; i < count && !p->has_no_memory; i++) {
        const dci_listed_type *listed = &p->listing->types[i];
        dci_type *type = &p->types[i];
        *type = (dci_type){.name = unescape(p, listed->name),
                           .size = listed->size,
                           .align = listed->align,
                           .walked = true,
                           .head_bytes = listed->size};
        p->is_malformed |= !find_kind(listed->kind, type) || listed->size >= TOO_LARGE;
    }
    for (size_t i = 0; i < count && !p->has_no_memory && !p->is_malformed; i++)
        read_members(p, &p->listing->types[i], &p->types[i]);
    for (size_t i = 0; i < count && !p->has_no_memory && !p->is_malformed; i++)
        (void)measure_height(p, &p->types[i], 0);
    for (size_t i = 0; i < count && !p->has_no_memory && !p->is_malformed; i++) {
        dci_summarize(&p->types[i]);
        p->has_no_memory |= !dci_number_forms(&p->stored->forms, &p->types[i], NULL);
    }
}

dc_status dci_read_stored_types(dci_stored_types *types, const dci_listing *listing,
                                const char *image)
{
    *types = (dci_stored_types){0};
    parser p = {.stored = types, .listing = listing};
    read_types(&p);
    DCI_FREE(&p.levels);
    if (p.has_no_memory)
        return DCI_NO_MEMORY();
    if (p.is_malformed || types->forms.count > DCI_IMAGE_MAX_FORMS)
        return DCI_FAIL(DC_ERR_FORMAT, "%s is damaged: its schema describes impossible types",
                        image);
    types->root = listing->type_count ? p.types : NULL;
    types->forms.count = dci_max(types->forms.count, DCI_FIRST_FORM);
    return DC_OK;
}

void dci_stored_types_free(dci_stored_types *types)
{
    dci_table_free(&types->forms.firsts);
    dci_pool_free(&types->pool);
}
