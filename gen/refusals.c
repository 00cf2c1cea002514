/* A copy is made of bytes, and no constructor or destructor runs on it. A class that declares one
 * of those may own something that its members don't show, so the user has to vouch for it: by
 * annotating a member, or with DC_BITWISE. Some classes can't be copied whatever the user says. */
#include "refusals.h"

static bool is_annotated_in_place(const Field *field)
{
    foreach (const Word, word, field->words)
        if (word->kind != WORD_WAS)
            return true;
    const Type *type = field->type;
    while (is_dimension(type) && !type->typedefs.count)
        type = type->element;
    return type->typedefs.count ||
           (!*field->name && type->record && has_annotated_member(type->record));
}

bool has_annotated_member(const Record *record)
{
    foreach (const Field, field, record->fields)
        if (is_annotated_in_place(field))
            return true;
    return record->directives.count;
}

static bool is_vouched_for(const Record *record, const Embedding *embedding)
{
    return record->bitwise || has_annotated_member(record) ||
           (embedding && (embedding->bitwise || embedding->paths.count));
}

static bool is_standard(const Record *record)
{
    return starts_with(record->scope, "std::") || starts_with(record->scope, "cuda::") ||
           starts_with(record->scope, "__gnu_cxx::");
}

static const char *advice_for_special(const Record *record)
{
    const char *bitwise = format("write DC_BITWISE(%s);", record->bitwise_name);
    if (is_standard(record) && equal(record->name, "enable_shared_from_this"))
        return "leave its count of owners behind with "
               "DC_FIELD(std::enable_shared_from_this, _M_weak_this, DC_HOST);";
    /* The library's other classes keep a file, a thread, a lock or the like. */
    if (is_standard(record))
        return among(record->name, "atomic atomic_flag complex")
                   ? format("to copy its bytes, %s", bitwise)
                   : "keep what kernels need in other members";
    if (record->fields.count &&
        !holds_pointer(&(Type){.kind = TYPE_RECORD, .record = (Record *)record}))
        return format("if its bytes are all there is to it, %s", bitwise);
    return format("annotate its raw pointers, in place or with DC_FIELD, or if it has none, %s",
                  bitwise);
}

const char *explain_refusal(const Type *type, const Embedding *embedding, bool may_stay)
{
    const Record *record = type->record;
    const char *reason, *advice;
    if (record && record->refusal) {
        reason = record->refusal;
        advice = format("use %s", record->instead);
    } else if (record && record->special && !is_vouched_for(record, embedding)) {
        reason = format("it has %s", record->special);
        advice = advice_for_special(record);
    } else {
        return NULL;
    }
    return format("'%s' can't be copied: %s; %s%s", describe_type(type), reason, advice,
                  !may_stay                ? ""
                  : ends_with(advice, ";") ? " or leave it behind with DC_HOST"
                                           : ", or leave it behind with DC_HOST");
}

/* The path to the first of those pointers, for a DC_FIELD. */
static const char *path_to_system_pointer(const Table *table)
{
    foreach (const Member, member, table->members) {
        const char *name = member->field->name;
        if (member->unannotated || lacks_when(member))
            return name;
        if (!member->table || !member->table->has_system_pointers || innermost_extent(member))
            continue;
        const char *rest = path_to_system_pointer(member->table);
        return format("%s%s%s", name, *name ? "." : "", rest);
    }
    return "";
}

const char *advice_for_system_pointers(const Member *member, const Table *target)
{
    const Record *record = target->record;
    if (!record || !record->is_library_class)
        return innermost_extent(member) ? "leave it behind with DC_HOST"
                                        : "copy its bits with DC_RAW";
    const char *to_follow = is_standard(record) ? "use a std::span, or a pointer with DC_COUNT"
                                                : format("give each a DC_FIELD line, first '%s'",
                                                         path_to_system_pointer(target));
    const char *as_raw = innermost_extent(member)
                             ? format("write DC_DEFAULT(%s, DC_RAW)", record->bitwise_name)
                             : "use DC_RAW";
    return format(
        "if they point to host memory, %s, or leave them behind with DC_HOST; if to device "
        "memory, %s",
        to_follow, as_raw);
}
