/* Words a warning, and says which others are the same. */
#include "auditor.h"

#include "base/error.h"

#include <stdarg.h>

/* The members on the way to the path, from its end up. A list or a tree has a path for each node,
 * so this stops at a struct that can lead to itself. */
static void append_members(const dci_path *path, char key[DCI_NAME_BYTES])
{
    for (; path && path->frame; path = path->frame->via) {
        const dci_frame *frame = path->frame;
        dci_append_text(key, " %s.%s_%u", frame->shape->type->name, path->field->member->name,
                        path->depth);
        if (!frame->shape->is_finite && !dci_outer(frame))
            return;
    }
    if (path)
        dci_append_text(key, " %s", dci_root_name(path->root));
}

static void spell_key(const dci_path *path, const dci_leaf *leaf, const char *format,
                      char key[DCI_NAME_BYTES])
{
    *key = '\0';
    dci_append_text(key, "%.24s%s", format, leaf ? leaf->name : "");
    if (leaf && leaf->node)
        dci_append_text(key, " %s", leaf->node->name);
    else
        append_members(path, key);
}

bool dci_has_warned(const dci_path *path, const char *format)
{
    char key[DCI_NAME_BYTES];
    spell_key(path, NULL, format, key);
    return dci_is_reported(key);
}

void dci_warn(const dci_path *path, const dci_leaf *leaf, const char *format, ...)
{
    char name[DCI_NAME_BYTES], key[DCI_NAME_BYTES], text[DCI_MESSAGE_BYTES];
    spell_key(path, leaf, format, key);
    if (dci_is_reported(key))
        return;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    dci_spell_path(path, name);
    dci_report_finding(DCI_WARNING, key, "%s%s: %s", name, leaf ? leaf->name : "", text);
}
