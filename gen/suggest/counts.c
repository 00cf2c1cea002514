/* Evidence for a count is tried from the strongest down:
 *
 *  1. The pointer's comment states a size.
 *  2. An integer is named after the pointer: `n_items`.
 *  3. An integer's comment names the pointer: "length of items".
 *  4. The integer next to it is nearly named after it: `nvert` and `vertices`.
 *  5. The pointer holds something of each thing that is counted: `n_fields` and `field_sizes`,
 *     or `nnz` and `values`.
 *  6. An integer is named just `count`, and can belong to nothing else.
 *
 * Evidence that is there but unclear ends the search, and the pointer stays open: a wrong count
 * copies without an error, and an open one doesn't compile. */
#include "counts.h"

#include "comments.h"
#include "targets.h"

#include <string.h>

/* In a struct of so few members, each is likely to have to do with the others. */
enum { FEW_MEMBERS = 12 };

static Count unclear(const char *reason)
{
    return (Count){.evidence = reason};
}

static Count counted(const char *expression, bool in_bytes, const char *evidence)
{
    Count count = {.in_bytes = in_bytes, .evidence = evidence};
    push(&count.dimensions, expression);
    return count;
}

static bool is_number(const Type *type)
{
    return type->kind != TYPE_RECORD && !is_dimension(type);
}

/* Decides between elements and bytes. */
static Count measured(const Sibling *pointer, const Sibling *integer, Measure measure,
                      const char *evidence)
{
    const Type *element = pointer->field->type->element;
    const char *name = integer->field->name;
    if (measure != MEASURE_COUNT &&
        comment_says(integer,
                     "per,each,bytes element,element size,of an element,of one,of a single,"))
        return unclear(format("%s may be the size of one element", name));
    if (measure != MEASURE_COUNT &&
        comment_says(integer, "in bytes,number of bytes,byte size,byte length,bytes in,"))
        measure = MEASURE_BYTES;
    else if (comment_says(integer, "bits,") && measure != MEASURE_COUNT)
        return unclear(format("%s may be in bits", name));
    else if (measure == MEASURE_SIZE && comment_says(integer, "number of,in elements,"))
        measure = MEASURE_COUNT;
    if (element->kind == TYPE_VOID && measure == MEASURE_COUNT)
        return unclear(format("%s counts elements of an unknown type, which DC_AS can give", name));
    if (measure == MEASURE_SIZE && element->size > 1 && is_number(element) &&
        !bare_reading(integer))
        return unclear(format("%s may be in bytes or in elements", name));
    if ((measure == MEASURE_LENGTH || measure == MEASURE_SIZE) && element->record &&
        !suggests_array(pointer))
        return unclear(format("%s may be the bytes of one struct", name));
    if (is_list_node(element))
        return unclear(format("%s may count a linked list, which takes DC_ONE", name));
    return counted(name, measure == MEASURE_BYTES || element->kind == TYPE_VOID, evidence);
}

static Count from_own_comment(const Siblings *siblings, const Sibling *pointer)
{
    StatedSize size = size_in_comment(siblings, pointer);
    if (size.is_unclear)
        return unclear("see its comment");
    if (!size.dimensions.count)
        return (Count){0};
    if (pointer->field->type->element->kind == TYPE_VOID && !size.in_bytes)
        return unclear("its comment gives a size, but DC_AS must give the elements' type");
    return (Count){size.dimensions, size.in_bytes, "the size is in its comment"};
}

/* In `int *space, *space_table; int n_space;` the first is the table's current element. */
static Count from_table_of_its_name(const Siblings *siblings, const Sibling *pointer)
{
    const Sibling *table = pointer_like(siblings, pointer, pointer->name.plain, "tab table stack");
    return table && !is_plural(&pointer->name)
               ? unclear(format("it may point into %s, which takes DC_REF", table->field->name))
               : (Count){0};
}

/* In `Item *item, *items; int n_items;` the count is that of the plural. */
static bool suits_another_better(const Sibling *integer, const Sibling *pointer)
{
    foreach (const Sibling, other, integer->named_pointers)
        if (other != pointer && !suggests_array(pointer) && suggests_array(other))
            return true;
    return false;
}

static Count from_matching_name(const Siblings *siblings, const Sibling *pointer)
{
    const Sibling *best = NULL;
    Measure measure = MEASURE_ROOM;
    size_t equals = 0;
    foreach (const Sibling, integer, siblings->integers) {
        const Reading *reading = reading_for(integer, pointer);
        if (!reading || (best && reading->measure > measure) ||
            suits_another_better(integer, pointer))
            continue;
        equals = best && reading->measure == measure ? equals + 1 : 1;
        best = integer;
        measure = reading->measure;
    }
    if (!best)
        return (Count){0};
    const Type *element = pointer->field->type->element;
    const char *name = best->field->name;
    if (equals > 1)
        return unclear("several names match");
    if (element->kind == TYPE_POINTER && is_number(element->element) &&
        !is_plural(&pointer->name) &&
        (element->element->size > 1 || !are_neighbours(pointer, best)))
        return unclear(format("%s may count its rows or its columns", name));
    if (element->record && is_plural(&best->name) && !suggests_array(pointer) &&
        holds_pointer(element) && !are_neighbours(pointer, best) &&
        siblings->record->fields.count > FEW_MEMBERS)
        return unclear(format("it may be all %s, or one of them", name));
    /* A layer of `outputs` has that many numbers for each sample of a batch. */
    if (is_number(element) && is_plural(&best->name) && !best->sounds_like_count &&
        !comment_says(best, "number of,"))
        return unclear(format("%s may be only one of its dimensions", name));
    if (measure == MEASURE_ROOM)
        return unclear(format("%s is its room, of which less may be in use", name));
    if (measure == MEASURE_COUNT && equal(element->name, "char") &&
        (is_named_as_string(pointer) ||
         (!suggests_array(pointer) && !are_neighbours(pointer, best))))
        return unclear(format("%s may count other things than its characters", name));
    return measured(pointer, best, measure, format("the name %s matches", name));
}

static Count from_integers_comment(const Siblings *siblings, const Sibling *pointer)
{
    Count count = {0};
    foreach (const Sibling, integer, siblings->integers) {
        Measure measure;
        if (!comment_measures(integer, pointer, &measure))
            continue;
        if (count.evidence)
            return unclear("several comments name it");
        count = measured(pointer, integer, measure,
                         format("the comment of %s names it", integer->field->name));
    }
    return count;
}

/* `subject` is an abbreviation of the pointer's name, its main noun, or its elements' type. */
static bool nearly_names(const char *subject, const Sibling *pointer)
{
    const Name *name = &pointer->name;
    const Type *element = pointer->field->type->element;
    const char *stem = stem_of(subject);
    size_t words = name->words.count;
    if (strlen(stem) < 3 || among(stem, "row col") || !words)
        return false;
    while (element->kind == TYPE_POINTER)
        element = element->element;
    if (element->record && suggests_array(pointer)) {
        Name type = split_name(element->record->name);
        size_t end = type.words.count - ends_in_word(&type, "t s rec");
        if (end && equal(stem_of(type.words.items[end - 1]), stem))
            return true;
    }
    if (element->record && strlen(name->plain) > 2 && ends_with(stem, stem_of(name->plain)))
        return true;
    if (!is_plural(name) && !(element->record && is_said_to_be_array(pointer)))
        return false;
    for (size_t first = 0; first < words; first++)
        if (equal(stem_of(join_words(name, first, words)), stem))
            return true;
    return starts_with(name->plain, stem) &&
           strlen(stem) >= strlen(join_words(name, 0, words - 1)) + 3;
}

static Count from_neighbour(const Sibling *pointer)
{
    for (size_t side = 0; side < COUNT_OF(pointer->neighbours); side++) {
        const Sibling *integer = pointer->neighbours[side];
        if (!integer || !is_integer(integer) || integer->named_pointers.count ||
            has_word(&integer->name, "no"))
            continue;
        const char *name = integer->field->name,
                   *evidence = format("the name %s beside it nearly matches", name);
        if (ends_with(name, "c") && pointer->field->type->element->kind == TYPE_POINTER &&
            equal(pointer->field->name, format("%.*sv", (int)strlen(name) - 1, name)))
            return counted(name, false, evidence);
        foreach (const Reading, reading, integer->readings)
            if (reading->measure == MEASURE_COUNT && nearly_names(reading->subject, pointer))
                return measured(pointer, integer, MEASURE_COUNT, evidence);
    }
    return (Count){0};
}

/* A field has one size, but a vertex has three coordinates, and rows have one more start. */
static bool is_one_for_each(const Sibling *pointer)
{
    const Type *element = pointer->field->type->element;
    const Name *name = &pointer->name;
    if (ends_in_word(name, "id ids type types kind kinds len lens length lengths size sizes count "
                           "counts flags formats labels weights masses scores"))
        return element->kind != TYPE_VOID;
    if (ends_in_word(name, "name names"))
        return element->kind == TYPE_POINTER;
    if (ends_in_word(name, "values"))
        return element->kind != TYPE_FLOAT && element->size > 1;
    return !is_number(element) &&
           ends_in_word(name, "info infos desc descs descriptors index list array states");
}

/* The integers that count these first words of the pointer's name. */
static List counts_of(const Siblings *siblings, const Sibling *pointer, size_t words)
{
    const char *stem = stem_of(join_words(&pointer->name, 0, words));
    const List *integers = map_get(&siblings->by_subject, stem);
    List counts = {0};
    foreach (const Sibling, integer, integers ? *integers : (List){0})
        foreach (const Reading, reading, integer->readings)
            if (reading->measure == MEASURE_COUNT && equal(stem_of(reading->subject), stem) &&
                !contains(&counts, integer))
                push(&counts, integer);
    return counts;
}

static bool has_blocks(const Siblings *siblings)
{
    foreach (const Sibling, integer, siblings->integers)
        if (has_word(&integer->name, "block bs nsuper"))
            return true;
    return false;
}

/* Pairs of names that tensors and sparse matrices have by convention. */
static Count from_convention(const Siblings *siblings, const Sibling *pointer)
{
    static const struct {
        const char *pointers, *integers, *evidence;
    } conventions[] = {
        {"dims shape strides dimensions extents", "rank ndim ndims nd", "one for each dimension"},
        {"values vals val nzval colind colidx colindex colindices rowind rowidx rowindex "
         "rowindices",
         "nnz", "one for each nonzero"},
    };
    const Type *element = pointer->field->type->element;
    if (element->kind != TYPE_INTEGER && element->kind != TYPE_FLOAT)
        return (Count){0};
    for (size_t i = 0; i < COUNT_OF(conventions); i++) {
        if (!among(pointer->name.plain, conventions[i].pointers) || has_blocks(siblings))
            continue;
        foreach (const Sibling, integer, siblings->integers)
            if (among(integer->name.plain, conventions[i].integers))
                return counted(integer->field->name, false, conventions[i].evidence);
    }
    return (Count){0};
}

static Count from_owners_name(const Siblings *siblings, const Sibling *pointer)
{
    const Name *name = &pointer->name;
    if (name->words.count < 2 || !is_one_for_each(pointer))
        return (Count){0};
    List counts = counts_of(siblings, pointer, name->words.count - 1);
    if (!counts.count && name->words.count == 3 && ends_in_word(name, "list array"))
        counts = counts_of(siblings, pointer, 1);
    if (counts.count != 1)
        return (Count){0};
    const Sibling *integer = counts.items[0];
    return measured(pointer, integer, MEASURE_COUNT,
                    format("by its name, one for each of %s", integer->field->name));
}

/* ---- Counts that name nothing ---- */

static bool is_free(const Sibling *integer)
{
    return integer->is_own && !integer->named_pointers.count;
}

void find_uncounted(Siblings *siblings)
{
    foreach (const Sibling, pointer, siblings->pointers)
        if (pointer->is_own && !pointer->has_named_count && may_be_array(pointer))
            push(&siblings->uncounted, pointer);
}

/* Is it the one pointer here that lacks a count and may need one? */
static bool is_only_array(const Siblings *siblings, const Sibling *pointer)
{
    return siblings->uncounted.count <= 1 &&
           (!siblings->uncounted.count || last(&siblings->uncounted) == pointer);
}

/* A stride, a second dimension or a ring's head makes the count only part of the size. */
static bool changes_the_size(const Sibling *integer)
{
    return has_word(&integer->name, "stride pitch ld lda tda dim dims ndim rank rows cols columns "
                                    "width height channels components head tail front rear start "
                                    "first mask bits");
}

static bool is_sparse(const Siblings *siblings, const Sibling *pointer)
{
    static const char words[] =
        "hash hashtable hashmap dict map set bucket buckets slots ring bitset bits";
    Name holder = split_name(siblings->record->name);
    return has_word(&holder, words) || has_word(&pointer->name, words);
}

static Count from_bare_name(const Siblings *siblings, const Sibling *pointer)
{
    const Type *element = pointer->field->type->element;
    const Sibling *count = NULL;
    size_t others = 0;
    if (!map_get(&siblings->by_subject, ""))
        return (Count){0};
    foreach (const Sibling, integer, siblings->integers) {
        const Reading *reading = is_free(integer) ? bare_reading(integer) : NULL;
        if (is_free(integer) && changes_the_size(integer))
            return (Count){0};
        if (reading && reading->measure == MEASURE_ROOM)
            continue;
        if (reading && count)
            return (Count){0};
        count = reading ? integer : count;
        others += !reading && is_free(integer) && integer->sounds_like_count;
    }
    if (!count || is_sparse(siblings, pointer))
        return (Count){0};
    Measure measure = bare_reading(count)->measure;

    /* A font's `size` is not that of its `name`, nor a node's `count` that of its `key`. */
    if (!suggests_array(pointer) &&
        (element->record || !are_neighbours(pointer, count) ||
         (element->size == 1 && measure != MEASURE_LENGTH && measure != MEASURE_BYTES)))
        return (Count){0};
    if (!others && is_only_array(siblings, pointer) &&
        (may_be_array(pointer) || siblings->pointers.count == 1))
        return measured(pointer, count, measure,
                        format("%s can count nothing else", count->field->name));
    bool is_buffer = is_named_as_storage(pointer) && element->size == 1 && measure != MEASURE_COUNT;
    if (are_neighbours(pointer, count) && may_be_array(pointer) &&
        (is_buffer ||
         (is_plural(&pointer->name) && !is_number(element) && !others && measure == MEASURE_COUNT)))
        return measured(pointer, count, measure, format("%s stands beside it", count->field->name));
    return (Count){0};
}

/* A struct of nothing but rows, columns and one array. */
static Count from_rows_and_columns(const Siblings *siblings, const Sibling *pointer)
{
    const Sibling *rows = NULL, *columns = NULL;
    if (siblings->integers.count != 2)
        return (Count){0};
    foreach (const Sibling, integer, siblings->integers) {
        if (among(integer->name.plain, "rows nrow nrows numrows rowcount"))
            rows = integer;
        else if (among(integer->name.plain,
                       "cols columns ncol ncols numcols numcolumns colcount columncount"))
            columns = integer;
    }
    const Type *element = pointer->field->type->element;
    element = element->kind == TYPE_POINTER ? element->element : element;
    if (!rows || !columns || element->size == 1 || !is_number(element) ||
        !is_only_array(siblings, pointer))
        return (Count){0};
    Count count =
        counted(rows->field->name, false, "the only array in a struct of rows and columns");
    push(&count.dimensions, columns->field->name);
    return count;
}

Count find_count(const Siblings *siblings, const Sibling *pointer)
{
    Count count = from_own_comment(siblings, pointer);
    if (!count.evidence)
        count = from_table_of_its_name(siblings, pointer);
    if (!count.evidence)
        count = from_matching_name(siblings, pointer);
    if (!count.evidence && is_named_as_link(pointer))
        return count;
    if (!count.evidence)
        count = from_integers_comment(siblings, pointer);
    if (!count.evidence)
        count = from_neighbour(pointer);
    if (!count.evidence)
        count = from_owners_name(siblings, pointer);
    if (!count.evidence)
        count = from_convention(siblings, pointer);
    if (!count.evidence)
        count = from_bare_name(siblings, pointer);
    return count.evidence ? count : from_rows_and_columns(siblings, pointer);
}

/* Is the integer more likely the count of an array next to it? */
static bool has_array_beside(const Sibling *integer, const Sibling *pointer)
{
    for (size_t side = 0; side < COUNT_OF(integer->neighbours); side++) {
        const Sibling *other = integer->neighbours[side];
        if (other && other != pointer && other->field->type->kind == TYPE_POINTER &&
            suggests_array(other))
            return true;
    }
    return false;
}

/* As `num_components` does, for the first word of `comp_info`. */
static bool counts_what_starts_with(const Sibling *integer, const char *stem)
{
    foreach (const Reading, reading, integer->readings)
        if (reading->measure == MEASURE_COUNT && strlen(stem) > 2 &&
            starts_with(reading->subject, stem))
            return true;
    return false;
}

bool may_be_counted(const Siblings *siblings, const Sibling *pointer)
{
    const Type *element = pointer->field->type->element;
    const char *first = pointer->name.words.count ? stem_of(pointer->name.words.items[0]) : "";
    bool is_object = (is_named_for_its_type(pointer) && holds_pointer(element)) ||
                     (equal(element->name, "char") && element->constant);
    foreach (const Sibling, integer, siblings->integers) {
        if (!is_free(integer) || !integer->sounds_like_count ||
            (is_object && has_array_beside(integer, pointer)))
            continue;
        const Reading *bare = bare_reading(integer);
        bool is_length =
            ends_with(integer->name.plain, "len") || ends_with(integer->name.plain, "length");
        if (counts_what_starts_with(integer, first) ||
            (is_length && element->size == 1 && !element->constant &&
             siblings->pointers.count == 1))
            return true;
        /* A grid's cells may be structs, but seldom such as hold pointers. */
        if (!bare && holds_pointer(element) &&
            has_word(&integer->name, "width height depth w h stride pitch"))
            continue;
        if (siblings->record->fields.count <= FEW_MEMBERS &&
            (has_word(&integer->name, "n nb nr count") || starts_with(integer->name.plain, "num") ||
             starts_with(integer->name.plain, "nb")))
            return true;
        if (are_neighbours(pointer, integer) || (bare && bare->measure == MEASURE_COUNT) ||
            (bare && is_only_array(siblings, pointer)))
            return true;
    }
    return false;
}

/* Lower is likelier. */
static unsigned rank_of(const Sibling *integer, const Sibling *pointer)
{
    if (contains(&integer->named_pointers, pointer) ||
        strstr(pointer->comment, integer->field->name))
        return 0;
    if (!integer->sounds_like_count)
        return 4;
    return integer->named_pointers.count ? 3 : are_neighbours(pointer, integer) ? 1 : 2;
}

List candidates_for(const Siblings *siblings, const Sibling *pointer, size_t most)
{
    enum { UNLIKELY = 4 };
    List ranked[UNLIKELY + 1] = {0}, names = {0};
    foreach (const Sibling, integer, siblings->integers) {
        List *equals = &ranked[rank_of(integer, pointer)];
        if (equals->count < most)
            push(equals, integer->field->name);
    }
    for (unsigned rank = 0; rank < UNLIKELY || (rank == UNLIKELY && !names.count); rank++)
        foreach (const char, name, ranked[rank])
            if (names.count < most)
                push(&names, name);
    return names;
}
