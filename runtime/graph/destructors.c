/* The catalog has only the types that hold pointers, so this goes through the types themselves. */
#include "destructors.h"

#include "base/error.h"

typedef struct {
    dci_table seen;
    DCI_ARRAY_OF(const dci_type *) waiting;
} search;

/* `member` of `owner` leads to the type. Both are NULL for the root. */
static dc_status meet(search *s, const dci_type *type, const dci_type *owner,
                      const dci_member *member)
{
    if (!type)
        return DC_OK;
    if (type->has_destructor)
        return DCI_FAIL(DC_ERR_ARGUMENT,
                        "%s%s%s: %s has a destructor, so DC_MALLOC_EXTENTS and DC_MALLOC_BLOCKS "
                        "can't be used",
                        owner ? owner->name : "the root", member && *member->name ? "." : "",
                        member ? member->name : "", *type->name ? type->name : "its class");
    uint64_t *is_seen = dci_table_place(&s->seen, DCI_KEY((uintptr_t)type));
    if (!is_seen || (!*is_seen && !DCI_PUSH(&s->waiting, type)))
        return DCI_NO_MEMORY();
    *is_seen = true;
    return DC_OK;
}

static dc_status meet_all(search *s, const dci_type *root)
{
    DCI_TRY(meet(s, root, NULL, NULL));
    for (size_t next = 0; next < s->waiting.count; next++) {
        const dci_type *type = s->waiting.data[next];
        for (size_t i = 0; i < type->member_count; i++) {
            const dci_member *member = &type->members[i];
            DCI_TRY(meet(s, member->type, type, member));
            for (size_t j = 0; j < member->choice_count; j++)
                DCI_TRY(meet(s, member->choices[j].type, type, member));
        }
    }
    return DC_OK;
}

dc_status dci_refuse_destructors(const dci_type *root)
{
    search s = {0};
    dc_status status = meet_all(&s, root);
    dci_table_free(&s.seen);
    DCI_FREE(&s.waiting);
    return status;
}
