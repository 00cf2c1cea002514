#include "place.h"

#include "base/options.h"

#include <inttypes.h>
#include <stdarg.h>

dci_place *dci_keep_place(dci_pool *pool, const dci_place *place)
{
    dci_place *kept = dci_pool_copy(pool, place, sizeof *place);
    if (!kept || !place->frame)
        return kept;
    dci_frame *frame = dci_pool_copy(pool, place->frame, sizeof *frame);
    if (!frame)
        return NULL;
    kept->frame = frame;
    if (frame->base.outer) {
        frame->via = dci_keep_place(pool, frame->via);
        if (!frame->via)
            return NULL;
        frame->base.outer = &frame->via->frame->base;
    }
    return kept;
}

void dci_append_to_path(char *path, const char *format, ...)
{
    size_t used = strlen(path);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(path + used, DCI_PATH_BYTES - used, format, arguments);
    va_end(arguments);
}

static void append_member(char *path, const dci_place *place)
{
    const dc_member *member = place->step->member;
    if (place->frame->element != DCI_UNNUMBERED)
        dci_append_to_path(path, "[%" PRId64 "]", place->frame->element);
    if (*member->name)
        dci_append_to_path(path, ".%s", member->name);
    for (unsigned level = 0; level < dci_min(place->depth, DCI_INDICES); level++)
        if (member->levels[level].word != DC_WORD_ONE)
            dci_append_to_path(path, "[%" PRId64 "]", place->index[level]);
}

void dci_spell_place(const dci_place *place, char path[DCI_PATH_BYTES])
{
    enum { FIRST = 6, LAST = 10 };
    const dci_place *last[LAST], *first[FIRST]; /* the latter is a ring */
    const char *root = "";
    size_t count = 0;
    for (; place && place->frame; place = place->frame->via, count++) {
        *(count < LAST ? &last[count] : &first[count % FIRST]) = place;
        root = place->frame->shape->type->name;
    }
    path[0] = '\0';
    dci_append_to_path(path, "%s", place ? dci_root_name(place->root) : root);
    size_t omitted = count > FIRST + LAST ? count - FIRST - LAST : 0;
    for (size_t i = count; i > LAST + omitted; i--)
        append_member(path, first[(i - 1) % FIRST]);
    if (omitted)
        dci_append_to_path(path, ".(%zu more)", omitted);
    for (size_t i = dci_min(count, LAST); i > 0; i--)
        append_member(path, last[i - 1]);
}

void dci_spell_form(const dci_form *form, char path[DCI_PATH_BYTES])
{
    path[0] = '\0';
    if (!form->step) {
        dci_append_to_path(path, "%s", form->scale ? "the root" : "a struct with a flexible array");
        return;
    }
    const char *owner = form->step->owner->type->name, *member = form->step->member->name;
    dci_append_to_path(path, "%s%s%s", owner, *owner && *member ? "." : "", member);
}
