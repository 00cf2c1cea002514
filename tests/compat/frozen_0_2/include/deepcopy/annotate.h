/* Annotations that tell dcgen what each pointer leads to.
 *
 *     typedef struct {
 *         int rows, columns;
 *         float **cells DC_COUNT(rows, columns);
 *         const char *name DC_STRING;
 *     } Table;
 *
 * They follow the declarator of a member or a typedef. Outside dcgen they expand to nothing, so
 * layout and compilers are unaffected.
 *
 * Their expressions are pure C. Names are members first, then anything in the header, and:
 *
 *     dc_i, dc_j, dc_k, dc_l   the index in the member's first to fourth dimension
 *     dc_it                    the element in DC_UNTIL, the pointer in DC_AS_IF
 *     dc_self                  a pointer to the struct that holds the member
 *     DC_UP(T)                 a pointer to the nearest T above dc_self, on the way from the root
 *     DC_CONTEXT(T)            options->context, as const T *
 */
#ifndef DEEPCOPY_ANNOTATE_H
#define DEEPCOPY_ANNOTATE_H

/* ---- Extent words: one for each pointer level, outermost first ----
 *
 * One of them makes an integer of a pointer's size a pointer, whose element type DC_AS gives. */

/* One element. */
#define DC_ONE DC_NOTE_("DC_ONE", "", )
/* n elements, or bytes for void. DC_COUNT(a, b) is DC_COUNT(a) DC_COUNT(b). On a last member [],
 * [0] or [1], it first gives that array's length. */
#define DC_COUNT(...) DC_NOTE_("DC_COUNT", #__VA_ARGS__, __VA_ARGS__)
/* DC_BYTES(n): n bytes, of elements that hold no pointer. */
#define DC_BYTES(...) DC_NOTE_("DC_BYTES", #__VA_ARGS__, __VA_ARGS__)
/* DC_SECTION(first, n): p[first] to p[first + n - 1]. */
#define DC_SECTION(...) DC_NOTE_("DC_SECTION", #__VA_ARGS__, __VA_ARGS__)
/* Characters up to and with the zero. */
#define DC_STRING DC_NOTE_("DC_STRING", "", )
/* DC_UNTIL(test): elements up to and with the first for which the test holds. */
#define DC_UNTIL(...) DC_NOTE_("DC_UNTIL", #__VA_ARGS__, __VA_ARGS__)
/* DC_INSIDE(T, member): that member of one T, all of which is copied. */
#define DC_INSIDE(...) DC_NOTE_("DC_INSIDE", #__VA_ARGS__, __VA_ARGS__)
/* Memory that something else copies, or one past its end. Translated, never followed. */
#define DC_REF DC_NOTE_("DC_REF", "", )
/* Something that stays behind: NULL in the copy. On a struct or union, all pointers in it. On a
 * C++ container, or a class with a destructor or virtual functions, the whole member. */
#define DC_HOST DC_NOTE_("DC_HOST", "", )
/* Nothing of ours: the bits are copied. On a struct or union, all pointers in it. */
#define DC_RAW DC_NOTE_("DC_RAW", "", )

/* ---- Modifiers ---- */

/* DC_WHEN(test): the member's pointers are followed only if the test holds. */
#define DC_WHEN(...) DC_NOTE_("DC_WHEN", #__VA_ARGS__, __VA_ARGS__)
/* DC_AS(T): the innermost pointer leads to T, whatever its declared type. */
#define DC_AS(...) DC_NOTE_("DC_AS", #__VA_ARGS__, __VA_ARGS__)
/* DC_AS_IF(test, T): likewise, and repeatable. The first that holds wins, then a DC_AS. */
#define DC_AS_IF(...) DC_NOTE_("DC_AS_IF", #__VA_ARGS__, __VA_ARGS__)
/* DC_CAPACITY(n), after a DC_COUNT: n elements are copied, and the counted ones followed. */
#define DC_CAPACITY(...) DC_NOTE_("DC_CAPACITY", #__VA_ARGS__, __VA_ARGS__)
/* DC_RESERVE(n), after a DC_COUNT of elements without pointers: both sides have room for n, and
 * the counted ones travel. A kernel may raise the count up to n. */
#define DC_RESERVE(...) DC_NOTE_("DC_RESERVE", #__VA_ARGS__, __VA_ARGS__)
/* DC_ALIGN(bytes): the innermost extent starts on such a boundary in the copy, up to 4096. */
#define DC_ALIGN(...) DC_NOTE_("DC_ALIGN", #__VA_ARGS__, __VA_ARGS__)
/* All that is reached through the member goes to the device and never comes back. */
#define DC_IN DC_NOTE_("DC_IN", "", )
/* The innermost elements are not sent. They start as zeros and come back. */
#define DC_OUT DC_NOTE_("DC_OUT", "", )
/* Device only, zeroed, every level built from the counts. */
#define DC_SCRATCH DC_NOTE_("DC_SCRATCH", "", )
/* All that is reached through the member is sent once, and the device's contents then stand. */
#define DC_RESIDENT DC_NOTE_("DC_RESIDENT", "", )
/* DC_RAW_IF(test): the pointer is DC_RAW if the test holds, and else as its other words say. */
#define DC_RAW_IF(...) DC_NOTE_("DC_RAW_IF", #__VA_ARGS__, __VA_ARGS__)
/* DC_TAGGED(mask): those bits of the outermost pointer are data, and travel with it. The mask is a
 * constant, within the target's alignment or bits 48 to 63. */
#define DC_TAGGED(...) DC_NOTE_("DC_TAGGED", #__VA_ARGS__, __VA_ARGS__)
/* DC_WAS(name): an earlier name of the member, pointer or not, for DC_CONVERT. Repeatable. */
#define DC_WAS(...) DC_NOTE_("DC_WAS", #__VA_ARGS__, )

/* ---- For headers that can't be edited ---- */

/* DC_FIELD(struct problem, y, DC_COUNT(l)); annotates a member, or a path such as data.text. In
 * C++ it may name a template, for all its instances, and private members. */
#define DC_FIELD(type, member, ...) DC_LINE_("DC_FIELD", member, __VA_ARGS__, type)
/* DC_DEFAULT(struct parameter, DC_HOST); annotates every pointer that has no annotation. */
#define DC_DEFAULT(type, ...) DC_LINE_("DC_DEFAULT", , __VA_ARGS__, type)

/* ---- Other lines ---- */

/* DC_GENERATE(T); makes T a root, annotated or not. In C++ it is any type. */
#define DC_GENERATE(...) DC_LINE_("DC_GENERATE", , , __VA_ARGS__)
/* DC_BITWISE(T); waives the constructors and destructors of a class, or of every instance of a
 * template, and of its bases and members. Pointers in them still need annotations. */
#define DC_BITWISE(...) DC_LINE_("DC_BITWISE", , , __VA_ARGS__)

/* dcgen defines DCGEN. It gets each word's arguments as written, and with macros expanded. */
#ifdef DCGEN
#define DC_NOTE_(word, written, ...) __attribute__((annotate(word "\n" written "\n" #__VA_ARGS__)))
#define DC_LINE_(word, member, words, ...)                                                         \
    typedef __VA_ARGS__ DC_NUMBERED_(__COUNTER__) DC_NOTE_(word, #__VA_ARGS__, member) words
#define DC_NUMBERED_(number) DC_PASTED_(number)
#define DC_PASTED_(number) dc_line_##number
#else
#define DC_NOTE_(...)
#define DC_LINE_(...) struct dc_line_
#endif

#endif
