#include "listing.h"

#include "base/error.h"

typedef struct {
    char *next;
    bool malformed;
} cursor;

/* Cuts off the field that `end` closes. */
static const char *take_field(cursor *c, char end)
{
    char *field = c->next, *at = field;
    while (*at >= ' ' && *at <= '~')
        at++;
    c->malformed |= *at != end;
    if (c->malformed)
        return "";
    *at = '\0';
    c->next = at + 1;
    return field;
}

static uint64_t to_number(cursor *c, const char *field)
{
    enum { MOST_DIGITS = 19 };
    size_t digits = strspn(field, "0123456789");
    c->malformed |= !digits || digits > MOST_DIGITS || field[digits];
    uint64_t number = 0;
    for (size_t i = 0; i < digits; i++)
        number = 10 * number + (uint64_t)(field[i] - '0');
    return number;
}

static dci_listed_member take_member(cursor *c, size_t type_count)
{
    dci_listed_member member;
    c->next++;
    member.name = take_field(c, '\t');
    member.offset = to_number(c, take_field(c, '\t'));
    member.size = to_number(c, take_field(c, '\t'));
    const char *type = take_field(c, '\t');
    member.type = strcmp(type, "-") == 0 ? DCI_NO_TYPE : to_number(c, type);
    c->malformed |= member.type != DCI_NO_TYPE && member.type >= type_count;
    member.words = take_field(c, '\n');
    return member;
}

static void take_types(cursor *c, dci_listing *listing, dci_listed_member *members)
{
    for (size_t i = 0; i < listing->type_count && !c->malformed; i++) {
        dci_listed_type *type = &listing->types[i];
        type->kind = take_field(c, '\t');
        type->name = take_field(c, '\t');
        type->size = to_number(c, take_field(c, '\t'));
        type->align = to_number(c, take_field(c, '\n'));
        type->members = members;
        for (; *c->next == '\t' && !c->malformed; type->member_count++)
            *members++ = take_member(c, listing->type_count);
    }
}

dc_status dci_read_listing(dci_listing *listing, const char *schema, size_t bytes,
                           const char *image)
{
    *listing = (dci_listing){0};
    size_t length = strnlen(schema, bytes), member_count = 0;
    for (size_t i = 0; i < length; i++)
        if (i == 0 || schema[i - 1] == '\n')
            ++*(schema[i] == '\t' ? &member_count : &listing->type_count);
    dci_pool *pool = &listing->pool;
    char *text = dci_pool_copy(pool, schema, bytes);
    dci_listed_member *members = dci_pool_take(pool, member_count * sizeof *members);
    listing->types = dci_pool_take_zeroed(pool, listing->type_count * sizeof *listing->types);
    if (!text || !members || !listing->types)
        return DCI_NO_MEMORY();
    cursor c = {text, length == bytes || *text == '\t'};
    take_types(&c, listing, members);
    for (const char *rest = c.next; rest < text + bytes; rest++)
        c.malformed |= *rest != '\0';
    if (c.malformed)
        return DCI_FAIL(DC_ERR_FORMAT, "%s is damaged: its schema is malformed near byte %zu",
                        image, (size_t)(c.next - text));
    return DC_OK;
}

void dci_listing_free(dci_listing *listing)
{
    dci_pool_free(&listing->pool);
    *listing = (dci_listing){0};
}

const char *dci_listed_name(const dci_listing *listing, uint64_t type)
{
    if (type == DCI_NO_TYPE)
        return "";
    return *listing->types[type].name ? listing->types[type].name : listing->types[type].kind;
}
