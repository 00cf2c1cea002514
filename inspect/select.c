#include "select.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    sink *sink;
    const char *path;
} selection;

#define REFUSE(s, at, format, ...)                                                                 \
    DCI_FAIL(DC_ERR_ARGUMENT, "%s%.*s%s " format, (at) > (s)->path ? "`" : "the root",             \
             (int)((at) - (s)->path), (s)->path, (at) > (s)->path ? "`" : "", __VA_ARGS__)

static size_t name_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_' || text[length] == '$' ||
           (unsigned char)text[length] > '~')
        length++;
    return length;
}

/* The length of the subscript at `text`, brackets included, or 0 if it is none. */
static size_t subscript_length(const char *text)
{
    if (*text != '[')
        return 0;
    size_t sign = text[1] == '-', digits = strspn(text + 1 + sign, "0123456789");
    size_t inside = text[1] == '*' ? 1 : digits ? sign + digits : 0;
    return inside && text[1 + inside] == ']' ? inside + 2 : 0;
}

static size_t separator_length(const char *text)
{
    return *text == '.' ? 1 : strncmp(text, "->", 2) == 0 ? 2 : 0;
}

static dc_status check_syntax(const char *path)
{
    enum { MOST_LISTS = 256 };
    unsigned lists = 0;
    for (const char *at = path; *at;) {
        size_t separator = separator_length(at), length = subscript_length(at);
        if (!length && (separator || at == path) && name_length(at + separator))
            length = separator + name_length(at + separator);
        if (!length || (at[1] == '*' && ++lists > MOST_LISTS))
            return DCI_FAIL(DC_ERR_ARGUMENT,
                            "the path `%s` goes wrong at `%s`: write one like cells[*].mass or "
                            "layers[2].weights",
                            path, at);
        at += length;
    }
    return *path ? DC_OK : DCI_FAIL(DC_ERR_ARGUMENT, "the path is empty; [*] is all of the root");
}

static bool find_member(value_reader *r, const value *record, const char *name, size_t length,
                        size_t *budget, value *found)
{
    const dci_type *type = record->type;
    for (const dci_member *m = type->members; m < type->members + type->member_count && *budget;
         m++) {
        bool is_it = strncmp(m->name, name, length) == 0 && !m->name[length];
        --*budget;
        if (!is_it && !is_unnamed_record(m))
            continue;
        value inner = *found = member_of(r, record, m);
        if (is_it ||
            (inner.kind == VALUE_RECORD && find_member(r, &inner, name, length, budget, found)))
            return true;
    }
    return false;
}

static dc_status enter_member(const selection *s, value *v, const char *at)
{
    value_reader *r = &s->sink->reader;
    const char *name = at + separator_length(at);
    const int length = (int)name_length(name);
    const value record = unwrap(r, *v);
    if (record.kind == VALUE_ARRAY)
        return REFUSE(s, at, "is an array, so it needs [*] or an index before `%.*s`", length,
                      name);
    /* What a DC_AS_IF would lead to has no one type to check the path against. */
    if (record.kind == VALUE_NULL && record.is_absent)
        *v = record;
    else if (record.kind != VALUE_RECORD ||
             !find_member(r, &record, name, (size_t)length,
                          &(size_t){r->stored->types.member_count}, v))
        return REFUSE(s, at, "has no member `%.*s`", length, name);
    return DC_OK;
}

/* A pointer to one element may be subscripted too, unless that element is an array itself. */
static dc_status find_array(const selection *s, value *v, const char *at)
{
    value inner = unwrap(&s->sink->reader, *v);
    *v = inner.kind == VALUE_ARRAY ? inner : *v;
    if (v->kind == VALUE_ARRAY || (v->kind == VALUE_NULL && v->is_absent))
        return DC_OK;
    return REFUSE(s, at, "%s", "is no array");
}

static dc_status enter_element(const selection *s, value *v, const char *at)
{
    DCI_TRY(find_array(s, v, at));
    errno = 0;
    const int64_t subscript = strtoll(at + 1, NULL, 10);
    const uint64_t index = (uint64_t)subscript - (uint64_t)v->first;
    if (!v->is_absent && !v->count)
        return REFUSE(s, at, "is empty, so it has no %.*s", (int)subscript_length(at), at);
    if (!v->is_absent && (errno || index >= v->count))
        return REFUSE(s, at, "has the elements %" PRId64 " to %" PRId64 ", and no %.*s", v->first,
                      (int64_t)((uint64_t)v->first + v->count - 1), (int)subscript_length(at), at);
    if (v->kind == VALUE_ARRAY)
        *v = element_of(&s->sink->reader, v, index);
    return DC_OK;
}

static dc_status follow(const selection *s, value v, const char *at, bool in_list);

static dc_status list_elements(const selection *s, const value *array, const char *rest)
{
    const uint64_t count = array->is_absent ? dci_min(array->count, 1) : array->count;
    DCI_TRY(s->sink->open(s->sink, array->count, array->is_absent));
    for (uint64_t i = 0; i < dci_max(count, 1); i++)
        DCI_TRY(follow(s,
                       array->kind == VALUE_ARRAY ? element_of(&s->sink->reader, array, i) : *array,
                       rest, true));
    s->sink->close(s->sink);
    return DC_OK;
}

/* In a list, what lies behind a NULL is null. Elsewhere the path is wrong to go there. */
static dc_status follow(const selection *s, value v, const char *at, bool in_list)
{
    while (*at) {
        if (!in_list && unwrap(&s->sink->reader, v).is_absent)
            return REFUSE(s, at, "%s", "is NULL");
        if (at[0] == '[' && at[1] == '*') {
            DCI_TRY(find_array(s, &v, at));
            return list_elements(s, &v, at + subscript_length(at));
        }
        DCI_TRY((*at == '[' ? enter_element : enter_member)(s, &v, at));
        at += *at == '[' ? subscript_length(at)
                         : separator_length(at) + name_length(at + separator_length(at));
    }
    return s->sink->take(s->sink, unwrap(&s->sink->reader, v));
}

dc_status select_values(sink *s, value root, const char *path)
{
    const selection chosen = {s, path};
    DCI_TRY(check_syntax(path));
    /* A member of several roots means that of each. */
    if (!root.is_single && *path != '[')
        return list_elements(&chosen, &root, path);
    return follow(&chosen, root, path, false);
}
