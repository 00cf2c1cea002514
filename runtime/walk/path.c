#include "path.h"

#include <inttypes.h>
#include <stdarg.h>

dci_path *dci_keep_path(dci_pool *pool, const dci_path *path)
{
    dci_path *kept = dci_pool_copy(pool, path, sizeof *path);
    if (!kept || !path->frame)
        return kept;
    dci_frame *frame = dci_pool_copy(pool, path->frame, sizeof *frame);
    if (!frame)
        return NULL;
    kept->frame = frame;
    if (frame->base.outer) {
        frame->via = dci_keep_path(pool, frame->via);
        if (!frame->via)
            return NULL;
        frame->base.outer = &frame->via->frame->base;
    }
    return kept;
}

void dci_append_text(char *name, const char *format, ...)
{
    size_t used = strlen(name);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(name + used, DCI_NAME_BYTES - used, format, arguments);
    va_end(arguments);
}

static void append_member(char *name, const dci_path *path)
{
    const dci_member *member = path->field->member;
    if (path->frame->element != DCI_UNNUMBERED)
        dci_append_text(name, "[%" PRId64 "]", path->frame->element);
    if (*member->name && !dci_hides_members(path->frame->shape->type))
        dci_append_text(name, ".%s", member->name);
    for (unsigned level = 0; level < dci_min(path->depth, DCI_INDICES); level++)
        if (member->levels[level].word != DC_WORD_ONE)
            dci_append_text(name, "[%" PRId64 "]", path->index[level]);
}

void dci_spell_path(const dci_path *path, char name[DCI_NAME_BYTES])
{
    enum { FIRST = 6, LAST = 10 };
    const dci_path *last[LAST], *first[FIRST]; /* the latter is a ring */
    const char *root = "";
    size_t count = 0;
    for (; path && path->frame; path = path->frame->via, count++) {
        *(count < LAST ? &last[count] : &first[count % FIRST]) = path;
        root = path->frame->shape->type->name;
    }
    name[0] = '\0';
    dci_append_text(name, "%s", path ? dci_root_name(path->root) : root);
    size_t omitted = count > FIRST + LAST ? count - FIRST - LAST : 0;
    for (size_t i = count; i > LAST + omitted; i--)
        append_member(name, first[(i - 1) % FIRST]);
    if (omitted)
        dci_append_text(name, ".(%zu more)", omitted);
    for (size_t i = dci_min(count, LAST); i > 0; i--)
        append_member(name, last[i - 1]);
}

void dci_spell_form(const dci_form *form, char name[DCI_NAME_BYTES])
{
    name[0] = '\0';
    if (!form->field) {
        dci_append_text(name, "%s", form->scale ? "the root" : "a struct with a flexible array");
        return;
    }
    const dci_type *type = form->field->owner->type;
    const char *owner = type->name,
               *member = dci_hides_members(type) ? "" : form->field->member->name;
    dci_append_text(name, "%s%s%s", owner, *owner && *member ? "." : "", member);
}
