/* LIBSVM's data format, with what SVMlight and scikit-learn add to it: # comments, qid: and
 * index 0. Pairs may come in any order. */
#include "problem.h"
#include "sample.h"
#include "text.h"
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

static const char blanks[] = " \t\v\f";

typedef struct {
    size_t number;
    char *rest; /* for strtok_r */
    char *error;
} Line;

__attribute__((format(printf, 2, 3))) static bool refuse(const Line *line, const char *format, ...)
{
    int used = snprintf(line->error, PROBLEM_ERROR_SIZE, "line %zu: ", line->number);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line->error + used, PROBLEM_ERROR_SIZE - used, format, arguments);
    va_end(arguments);
    return false;
}

static size_t count_of(char wanted, const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == wanted;
    return count;
}

static bool parse_number(const char *word, double *number)
{
    char *end;
    *number = strtod(word, &end);
    return end != word && *end == '\0' && isfinite(*number);
}

static const char *advice_on(const char *word)
{
    return strpbrk(word, ",;") ? "; put blanks between pairs, and write decimals with a point" : "";
}

static bool parse_label(const Line *line, const char *word, double *label)
{
    if (strpbrk(word, ",;"))
        return refuse(line,
                      "expected one label and a blank, but found \"%.40s\"; a line is "
                      "\"label index:value ...\", not CSV",
                      word);
    if (strchr(word, ':'))
        return refuse(line, "expected a label before \"%.40s\"", word);
    if (!parse_number(word, label))
        return refuse(line, "the label \"%.40s\" is not a number; a comment starts with #", word);
    /* LIBSVM would cut it to an int, and so merge classes. */
    if (*label != trunc(*label) || fabs(*label) > INT_MAX)
        return refuse(line, "the label %.40s names no class: it must be a whole number of 32 bits",
                      word);
    return true;
}

static bool parse_pair(const Line *line, const char *word, struct svm_node *node)
{
    const char *colon = strchr(word, ':');
    if (!colon)
        return refuse(line, "expected index:value, but found \"%.40s\"", word);
    char *end;
    long long index = strtoll(word, &end, 10);
    if (end == word || end != colon || index < 0 || index > INT_MAX)
        return refuse(line, "the index in \"%.40s\" is not a whole number from 0 to %d", word,
                      INT_MAX);
    node->index = (int)index;
    if (!colon[1])
        return refuse(line, "index %d has no value right after its colon", node->index);
    if (!parse_number(colon + 1, &node->value))
        return refuse(line, "the value in \"%.40s\" is not a finite number%s", word,
                      advice_on(word));
    return true;
}

static int by_index(const void *left, const void *right)
{
    const struct svm_node *a = left, *b = right;
    return (a->index > b->index) - (a->index < b->index);
}

/* `row` has room for a pair at each colon of the line, and for the end. */
static bool parse_pairs(Line *line, struct svm_node *row)
{
    size_t count = 0;
    for (const char *word; (word = strtok_r(NULL, blanks, &line->rest));)
        if (strncmp(word, "qid:", 4) != 0 && !parse_pair(line, word, &row[count++]))
            return false;
    qsort(row, count, sizeof *row, by_index);
    for (size_t i = 1; i < count; i++)
        if (row[i].index == row[i - 1].index)
            return refuse(line, "index %d appears twice", row[i].index);
    row[count].index = -1;
    return true;
}

static bool parse_line(Line *line, char *text, struct svm_problem *problem)
{
    text[strcspn(text, "#")] = '\0';
    size_t colons = count_of(':', text);
    const char *label = strtok_r(text, blanks, &line->rest);
    if (!label)
        return true;
    if (problem->l == INT_MAX)
        return refuse(line, "LIBSVM takes no more rows");
    int row = problem->l++;
    problem->x[row] = allocate(colons + 1, sizeof(struct svm_node));
    return parse_label(line, label, &problem->y[row]) && parse_pairs(line, problem->x[row]);
}

static bool parse_text(char *text, struct svm_problem *problem, char *error)
{
    size_t lines = count_of('\n', text) + 1;
    problem->y = allocate(lines, sizeof *problem->y);
    problem->x = allocate(lines, sizeof *problem->x);
    for (Line line = {.number = 1, .error = error}; text; line.number++)
        if (!parse_line(&line, strsep(&text, "\n"), problem))
            return false;
    if (problem->l == 0)
        snprintf(error, PROBLEM_ERROR_SIZE, "there are no rows of data");
    return problem->l > 0;
}

bool read_problem(FILE *file, struct svm_problem *problem, char error[PROBLEM_ERROR_SIZE])
{
    *problem = (struct svm_problem){0};
    const char *why;
    char *text = read_text(file, &why);
    if (!text) {
        snprintf(error, PROBLEM_ERROR_SIZE, "%s", why);
        return false;
    }
    bool parsed = parse_text(text, problem, error);
    free(text);
    if (!parsed)
        free_problem(problem);
    return parsed;
}
