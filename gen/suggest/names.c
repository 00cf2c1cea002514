/* Names are compared in lower case and without underscores, so that `num_items`, `numItems` and
 * `numitems` are one style. An integer's name is read by taking a measuring word off either end. */
#include "names.h"

#include <ctype.h>
#include <string.h>

static const struct {
    Measure measure;
    const char *before, *after, *alone;
} measuring_words[] = {
    {MEASURE_COUNT, "n num nb nr number numberof numof nbof nof nrof noof count countof cnt",
     "count cnt num nb nr n elems elements entries",
     "n num nb nr count cnt nelem nelems nelts nelements nitems nentries numelements "
     "numitems numentries nbelements nbentries nbitems itemcount elementcount entrycount nmemb"},
    {MEASURE_LENGTH, "len length lengthof l", "len length", "len length"},
    {MEASURE_BYTES, "bytes nbytes numbytes cb",
     "bytes nbytes numbytes bytecount bytesize bytelength bytelen sizebytes sizeinbytes "
     "lengthinbytes",
     "bytes nbytes numbytes bytecount bytesize bytelength sizebytes sizeinbytes totalbytes "
     "filesize"},
    {MEASURE_SIZE, "size sizeof sz", "size sz siz", "size sz"},
    {MEASURE_ROOM, "max maxnum nmax cap capacity alloc allocated nalloc numallocated m",
     "max cap capacity alloc allocated room reserved",
     "cap capacity alloc allocated nalloc nallocated maxsize maxlen maxcount room"},
};

char *lower_case(const char *text)
{
    char *lower = format("%s", text);
    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return lower;
}

/* A capital starts a word after a small letter, and before one: RGBColors is RGB and Colors. The s
 * of IDs is no word. */
static bool starts_word(const char *at)
{
    unsigned char before = (unsigned char)at[-1], next = (unsigned char)at[1];
    return isupper((unsigned char)*at) &&
           (!isupper(before) || (islower(next) && (next != 's' || islower((unsigned char)at[2]))));
}

/* Marks of a member, a pointer or a type. Most are also ordinary names, so they count only in camel
 * case: dwSize, but not w_size. */
static bool is_prefix(const char *word, char next)
{
    return among(word, "m p pp") ||
           (next != '_' &&
            among(word, "b f i u ui ul dw w lp psz lpsz sz pv pb pa pas pan paf padf "
                        "pab paby pach paps papsz ps"));
}

const char *join_words(const Name *name, size_t first, size_t end)
{
    Text text = {0};
    for (size_t i = first; i < end; i++)
        append(&text, "%s", (const char *)name->words.items[i]);
    return text_of(&text);
}

Name split_name(const char *name)
{
    Name split = {0};
    Text whole = {0};
    for (name += strspn(name, "_"); *name; name += strspn(name, "_")) {
        size_t length = 1;
        while (name[length] && name[length] != '_' && !starts_word(name + length))
            length++;
        const char *written = copy_text(name, length), *word = lower_case(written);
        name += length;
        append(&whole, "%s", word);
        if (split.words.count || !name[strspn(name, "_")] || !is_prefix(written, *name))
            push(&split.words, word);
    }
    split.whole = text_of(&whole);
    split.plain = join_words(&split, 0, split.words.count);
    return split;
}

bool ends_in_word(const Name *name, const char *words)
{
    return name->words.count && among(last(&name->words), words);
}

bool has_word(const Name *name, const char *words)
{
    foreach (const char, word, name->words)
        if (among(word, words))
            return true;
    return false;
}

static void add_reading(List *readings, Measure measure, const char *subject)
{
    Reading *reading = NEW(Reading);
    *reading = (Reading){measure, subject};
    push(readings, reading);
}

static void add_readings(List *readings, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(measuring_words); i++) {
        Measure measure = measuring_words[i].measure;
        if (among(name, measuring_words[i].alone))
            add_reading(readings, measure, "");
        for (size_t cut = 1; name[0] && name[cut]; cut++) {
            const char *start = copy_text(name, cut);
            if (among(start, measuring_words[i].before))
                add_reading(readings, measure, name + cut);
            if (among(name + cut, measuring_words[i].after))
                add_reading(readings, measure, start);
        }
    }
}

List readings_of(const Name *integer)
{
    List readings = {0};
    add_readings(&readings, integer->plain);
    if (!equal(integer->plain, integer->whole))
        add_readings(&readings, integer->whole);
    size_t words = integer->words.count;
    /* In nBufferSize, the n only marks a number. */
    if (words > 2 && equal(integer->words.items[0], "n") &&
        ends_in_word(integer, "count size len length"))
        add_readings(&readings, join_words(integer, 1, words));
    /* `input_num_layers` and `inputNlayers` count `input_layers`. */
    for (size_t i = 1; i < words; i++) {
        const char *word = integer->words.items[i];
        size_t marker = among(word, "n num nb") ? strlen(word) : *word == 'n';
        if (marker && (word[marker] || i + 1 < words))
            add_reading(&readings, MEASURE_COUNT,
                        format("%s%s%s", join_words(integer, 0, i), word + marker,
                               join_words(integer, i + 1, words)));
    }
    /* `int cells` counts `cell` or `cell_list`. */
    if (!readings.count && is_plural(integer) &&
        !ends_in_word(integer, "flags options bits rows cols columns"))
        add_reading(&readings, MEASURE_COUNT, integer->plain);
    return readings;
}

bool is_plural(const Name *name)
{
    const char *word = name->words.count ? last(&name->words) : "";
    return among(word, "children criteria") ||
           (strlen(word) > 2 && ends_with(word, "s") && !ends_with(word, "ss") &&
            !ends_with(word, "us") && !ends_with(word, "is") && !among(word, "alias canvas pos"));
}

static const char *replace_ending(const char *noun, const char *ending, const char *with)
{
    return ends_with(noun, ending)
               ? format("%.*s%s", (int)(strlen(noun) - strlen(ending)), noun, with)
               : noun;
}

/* "entries" and "entry" both become "entri", and "vertices" and "vertex" both "vertic". */
const char *stem_of(const char *noun)
{
    static const char *const endings[][2] = {
        {"children", "child"}, {"leav", "leaf"}, {"y", "i"}, {"ex", "ic"}, {"ix", "ic"}};
    if (strlen(noun) < 3)
        return strlen(noun) == 2 ? replace_ending(noun, "s", "") : noun;
    if (!ends_with(noun, "ss"))
        noun = replace_ending(noun, "s", "");
    noun = replace_ending(noun, "e", "");
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        noun = replace_ending(noun, endings[i][0], endings[i][1]);
    return noun;
}
