/* A container is known by its name and its namespace. Other libraries than libstdc++, and its modes
 * with another layout, put theirs in other namespaces, and are refused. */
#include "containers.h"

static const struct {
    const char *name, *scope;
    size_t pointers; /* its size; 0 if that depends on the arguments */
} known[] = {
    [CONTAINER_VECTOR] = {"vector", "std::", 3},
    [CONTAINER_STRING] = {"basic_string", "std::__cxx11::", 4},
    [CONTAINER_UNIQUE] = {"unique_ptr", "std::", 1},
    [CONTAINER_SHARED] = {"shared_ptr", "std::", 2},
    [CONTAINER_SPAN] = {"span", "std::", 0},
    [CONTAINER_OPTIONAL] = {"optional", "std::", 0},
    [CONTAINER_ARRAY] = {"array", "std::", 0},
    [CONTAINER_PAIR] = {"pair", "std::", 0},
};

static const struct {
    const char *names, *instead;
} unsupported[] = {
    {"deque list forward_list valarray queue stack priority_queue", "a std::vector"},
    {"set multiset unordered_set unordered_multiset flat_set", "a sorted std::vector"},
    {"map multimap unordered_map unordered_multimap flat_map", "a std::vector of std::pair"},
    {"tuple", "a struct or a std::pair"},
    {"variant any", "a union with DC_WHEN"},
    {"weak_ptr", "a pointer with DC_REF"},
    {"function move_only_function", "an enum that kernels switch on"},
};

static CXType argument_of(CXCursor record, unsigned index)
{
    return clang_Type_getTemplateArgumentAsType(clang_getCursorType(record), index);
}

static bool is_standard(const Importer *importer, CXType type, const char *name)
{
    CXCursor record = record_of(type);
    return equal(name_of(record), name) &&
           starts_with(scope_of(importer->declarations->program, record), "std::");
}

static bool has_known_layout(const Importer *importer, CXCursor cursor, Container container)
{
    CXType type = clang_getCursorType(cursor);
    long long size = clang_Type_getSizeOf(type);
    if (!map_get(&importer->declarations->macros, "__GLIBCXX__") ||
        !equal(scope_of(importer->declarations->program, cursor), known[container].scope))
        return false;
    if (container == CONTAINER_SPAN)
        return size < 0 || clang_Type_getOffsetOf(type, "_M_ptr") == 0;
    return size < 0 || !known[container].pointers ||
           (size_t)size == known[container].pointers * pointer_size(importer->unit);
}

static void refuse(Record *record, const char *refusal, const char *instead)
{
    record->refusal = refusal;
    record->instead = instead;
}

static void check_arguments(const Importer *importer, CXCursor cursor, Record *record,
                            Container container)
{
    bool is_vector = container == CONTAINER_VECTOR, is_string = container == CONTAINER_STRING;
    if (is_vector && clang_getCanonicalType(argument_of(cursor, 0)).kind == CXType_Bool) {
        record->name = "std::vector<bool>";
        refuse(record, "it packs its elements into bits", "a std::vector<unsigned char>");
    } else if ((is_vector || is_string) &&
               !is_standard(importer, argument_of(cursor, is_vector ? 1 : 2), "allocator")) {
        refuse(record, "its allocator is not std::allocator", "the default allocator");
    } else if (is_string && !is_standard(importer, argument_of(cursor, 1), "char_traits")) {
        refuse(record, "its traits are not std::char_traits", "a std::string");
    } else if (container == CONTAINER_UNIQUE &&
               !is_standard(importer, argument_of(cursor, 1), "default_delete")) {
        refuse(record, "its deleter is not std::default_delete", "the default deleter");
    } else if (!has_known_layout(importer, cursor, container)) {
        refuse(record, "this standard library lays it out in another way",
               "libstdc++ with its C++11 ABI and without _GLIBCXX_DEBUG");
    }
}

void recognize_container(const Importer *importer, CXCursor cursor, Record *record)
{
    const char *name = name_of(cursor);
    if (!starts_with(record->scope, "std::") || record->nested)
        return;
    for (size_t i = 0; i < COUNT_OF(unsupported); i++) {
        if (among(name, unsupported[i].names)) {
            record->name = format("std::%s", name);
            refuse(record, "deepcopy doesn't know its layout", unsupported[i].instead);
        }
    }
    Container container = CONTAINER_PAIR;
    while (container && !equal(name, known[container].name))
        container--;
    /* These three are ordinary structs too, and images know them by their plain names. */
    if (container == CONTAINER_ARRAY || container == CONTAINER_PAIR ||
        (container == CONTAINER_SPAN && has_known_layout(importer, cursor, container)))
        record->container = container;
    if (!container || record->container || container == CONTAINER_SPAN)
        return;
    record->name = container == CONTAINER_STRING ? "std::string" : format("std::%s", name);
    check_arguments(importer, cursor, record, container);
    if (record->refusal)
        return;
    record->container = container;
    /* Otherwise each container within another would cost a parse, to instantiate it. */
    if (known[container].pointers) {
        record->complete = true;
        record->align = pointer_size(importer->unit);
        record->size = known[container].pointers * record->align;
    }
}
