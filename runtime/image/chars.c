/* Generated tables don't say which members an expression reads, so the names are taken from its
 * canonical text. A name stands for every member that has it, in any type. That may find a member
 * too many, which only makes the image less portable. */
#include "chars.h"

#include "format.h"

#include <limits.h>
#include <stdlib.h>

#define DIGITS "0123456789"
#define NAME_CHARACTERS DIGITS "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* A pointer or an array counts only where its elements are read, so strlen(name) reads none. */
static bool add_name(dci_table *names, const char *name, size_t length, bool elements)
{
    uint64_t *entry = dci_table_place(names, DCI_KEY(dci_fingerprint(name, length), elements));
    if (entry)
        *entry = 1;
    return entry;
}

static bool add_names(dci_table *names, const dci_member *member, const dci_expression *expression)
{
    /* A lone member that is signed was not negative when it was saved, so it reads alike anywhere.
     */
    if (!expression || (expression->traits & DC_TRAIT_MEMBER &&
                        (expression->size > 1 || expression->traits & DC_TRAIT_SIGNED)))
        return true;
    const char *text = expression->text;
    for (const char *name = text; (name = strpbrk(name, NAME_CHARACTERS));) {
        size_t length = strspn(name, NAME_CHARACTERS);
        bool is_element = length == strlen("dc_it") && memcmp(name, "dc_it", length) == 0;
        bool has_elements = name[length] == '[' || (name > text && name[-1] == '*');
        if (!(is_element ? add_name(names, member->name, strlen(member->name), true)
                         : add_name(names, name, length, has_elements)))
            return false;
        name += length;
    }
    return true;
}

/* Most tests only ask whether a char equals some ASCII character, which its sign can't change. */
static bool add_test(dci_table *names, const dci_member *member, const dci_expression *test)
{
    if (!test)
        return true;
    bool matters = strstr(test->text, " <") || strstr(test->text, " >") || strstr(test->text, " -");
    for (const char *at = test->text; (at = strpbrk(at, DIGITS)); at += strspn(at, DIGITS))
        matters |= strtoull(at, NULL, 10) > SCHAR_MAX;
    return !matters || add_names(names, member, test);
}

bool dci_collect_numbers(dci_table *names, const dci_type *type)
{
    bool added = true;
    for (size_t i = 0; i < type->member_count; i++) {
        const dci_member *member = &type->members[i];
        for (size_t l = 0; l < member->level_count; l++) {
            const dci_level *level = &member->levels[l];
            added &= (level->word == DC_WORD_UNTIL ? add_test : add_names)(names, member,
                                                                           level->count) &&
                     add_names(names, member, level->first) &&
                     add_names(names, member, level->capacity) &&
                     add_names(names, member, level->reserve);
        }
        for (size_t c = 0; c < member->choice_count; c++)
            added &= add_test(names, member, member->choices[c].test);
        added &= add_test(names, member, member->when) && add_test(names, member, member->raw_if);
    }
    return added;
}

bool dci_sign_matters(const dci_table *names, const dci_member *member)
{
    const dci_type *type = member->type;
    return type && type->kind == DC_KIND_SCALAR && strcmp(type->name, "char") == 0 &&
           dci_table_get(names, DCI_KEY(dci_fingerprint(member->name, strlen(member->name)),
                                        member->level_count > 0));
}
