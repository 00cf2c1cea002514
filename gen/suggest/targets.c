/* The vocabulary of pointers' names. English puts a compound's main noun last, so most questions
 * are about a name's last word: `name_table` is a table, and `table_name` a name. */
#include "targets.h"

#include "comments.h"

#include <string.h>

static bool has_link_named(const Type *type, const char *words)
{
    foreach (const Field, field, type->record ? type->record->fields : (List){0}) {
        if (field->type->kind != TYPE_POINTER || field->type->element->record != type->record)
            continue;
        Name name = split_name(field->name);
        if (has_word(&name, words))
            return true;
    }
    return false;
}

/* Each pointer to a struct asks this, and a struct may have thousands of both. */
static bool links_to_itself(const Type *type, const char *words)
{
    static Map asked, linked;
    const char *key = format("%p %s", (const void *)type->record, words);
    if (first_time(&asked, key) && has_link_named(type, words))
        map_put(&linked, key, type);
    return map_get(&linked, key);
}

bool is_list_node(const Type *type)
{
    return links_to_itself(type, "next link sibling");
}

bool is_named_as_link(const Sibling *pointer)
{
    static const char links[] = "next prev previous parent left right sibling owner";
    const Name *name = &pointer->name;
    const Type *element = pointer->field->type->element;
    return element->record && !is_plural(name) &&
           (ends_in_word(name, "parent owner root") ||
            (among(name->plain, "next prev") && holds_pointer(element)) ||
            (has_word(name, links) && links_to_itself(element, links)));
}

bool is_named_as_string(const Sibling *pointer)
{
    const Name *name = &pointer->name;
    return ends_with(name->plain, "name") || ends_with(name->plain, "path") ||
           ends_with(name->plain, "string") || ends_with(name->plain, "errstr") ||
           starts_with(name->whole, "psz") || starts_with(name->whole, "lpsz") ||
           ends_in_word(name, "path title label description desc comment message msg url uri "
                              "string str dir directory file prefix suffix version author vendor "
                              "language lang locale host user password help usage family "
                              "copyright extension encoding unit units passwd");
}

bool is_named_as_storage(const Sibling *pointer)
{
    const Name *name = &pointer->name;
    return ends_with(name->plain, "buf") || ends_with(name->plain, "buffer") ||
           ends_with(name->plain, "data") || ends_with(name->plain, "list") ||
           ends_with(name->plain, "table") || ends_with(name->plain, "map") ||
           ends_in_word(name,
                        "array arr vec vector tab tbl lut palette pool heap stack queue "
                        "base ptr p mem memory storage block bytes payload body content "
                        "contents value val blob raw grid matrix mask work workspace space arena");
}

bool is_named_as_position(const Sibling *pointer)
{
    return has_word(&pointer->name, "begin start first end last limit top cur curr current cursor "
                                    "pos position pointer ptr next head tail");
}

bool is_named_as_opaque(const Sibling *pointer)
{
    const Name *name = &pointer->name;
    return has_word(name, "user userdata userptr opaque priv private internal cookie closure "
                          "handle context ctx client app reserved callback");
}

bool is_named_for_its_type(const Sibling *pointer)
{
    const Record *record = pointer->field->type->element->record;
    if (!record || !pointer->name.words.count)
        return false;
    Name type = split_name(record->name);
    const char *noun = last(&pointer->name.words);
    size_t end = type.words.count - ends_in_word(&type, "t s rec struct object ref");
    return strlen(noun) > 2 && (ends_with(join_words(&type, 0, end), noun) ||
                                (end && starts_with(type.words.items[end - 1], noun)));
}

bool is_said_to_be_array(const Sibling *pointer)
{
    return comment_says(pointer,
                        "array,arrays,table,vector,list,buffer,each,per,elements,entries,");
}

bool suggests_array(const Sibling *pointer)
{
    if (pointer->field->type->kind == TYPE_ARRAY ||
        pointer->field->type->element->kind == TYPE_POINTER ||
        comment_says(pointer, "array,arrays,"))
        return true;
    return (is_plural(&pointer->name) || is_named_as_storage(pointer)) &&
           !is_named_for_its_type(pointer);
}

bool is_said_to_be_terminated(const Sibling *pointer)
{
    return comment_says(pointer, "null terminated,nul terminated,zero terminated,0 terminated,"
                                 "terminated by null,terminated by a null,terminated with a null,"
                                 "terminated with null,c string,") &&
           !comment_says(pointer, "not null,not nul,not zero,not be,not necessarily,non null "
                                  "terminated,need not,separated,");
}

bool may_be_array(const Sibling *pointer)
{
    const Type *element = pointer->field->type->element;
    if (!is_worth_following(element) || is_named_as_link(pointer))
        return false;
    if (element->kind == TYPE_VOID)
        return !is_named_as_opaque(pointer);
    if (element->record && holds_pointer(element) && is_named_for_its_type(pointer))
        return suggests_array(pointer);
    return !equal(element->name, "char") || !is_named_as_string(pointer);
}
