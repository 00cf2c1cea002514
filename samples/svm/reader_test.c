/* The same two rows in every form that the reader takes, and each fault with its message. */
#include "problem.h"
#include "sample.h"
#include <string.h>

typedef struct {
    const char *bytes;
    size_t size;
    const char *expected; /* the rows, or the start of the message */
} Case;

#define CASE(bytes, expected)                                                                      \
    {                                                                                              \
        bytes, sizeof(bytes) - 1, expected                                                         \
    }
#define ROWS "1 1:0.5 3:-2|-1 2:4|"

static const Case cases[] = {
    CASE("+1 1:0.5 3:-2\n-1 2:4\n", ROWS),
    CASE("1 1:0.5 3:-2 \r\n-1 2:4", ROWS),
    CASE("1 1:0.5 3:-2\r-1 2:4\r\032", ROWS),
    CASE("\ufeff1\t1:.5\t3:-2.\n\ufeff-1\t2:+4\n", ROWS),
    CASE("\n  1.0   1:5E-1  3:-2e0\n \t\n-1.000 02:4\n\n", ROWS),
    CASE("# caf\xe9\n1 qid:7 1:0.5 3:-2 # a:b\n-1 qid:7 2:4#\n", ROWS),
    CASE("1\u00a01:0.5 3:\u22122\n\u22121 2:4\n", ROWS),
    CASE("1 3:-2 1:0.5\n-1 2:4\n", ROWS),
    CASE("\xff\xfe"
         "7\0 \0002\0:\0005\0\r\0\n\0",
         "7 2:5|"),
    CASE("\xfe\xff\0007\0 \0002\0:\0005", "7 2:5|"),
    CASE("3\n2 0:1 2147483647:1e-320\n", "3|2 0:1 2147483647:9.99989e-321|"),

    CASE("", "there are no rows"),
    CASE("# nothing\n\n", "there are no rows"),
    CASE("\037\213\010\0", "this file is compressed"),
    CASE("1 1:2\0 2:3\n", "this file holds zero bytes"),
    CASE("\xff\xfe"
         "7\0 ",
         "this file starts as UTF-16"),
    CASE("label features\n1 1:2\n", "line 1: the label \"label\" is not a number"),
    CASE("1 1:2\r\n\r\n1:2 2:3\r\n", "line 3: expected a label before \"1:2\""),
    CASE("1,0.5,2\n", "line 1: expected one label and a blank"),
    CASE("24.5 1:2\n", "line 1: the label 24.5 names no class"),
    CASE("3e9 1:2\n", "line 1: the label 3e9 names no class"),
    CASE("1 0.5 2\n", "line 1: expected index:value, but found \"0.5\""),
    CASE("1 -1:2\n", "line 1: the index in \"-1:2\""),
    CASE("1 :2\n", "line 1: the index in \":2\""),
    CASE("1 1.5:2\n", "line 1: the index in \"1.5:2\""),
    CASE("1 4294967297:2\n", "line 1: the index in \"4294967297:2\""),
    CASE("1 1:2\n-1 4:", "line 2: index 4 has no value"),
    CASE("1 1:0,5\n", "line 1: the value in \"1:0,5\" is not a finite number; put blanks"),
    CASE("1 1:nan\n", "line 1: the value in \"1:nan\""),
    CASE("1 1:1e999\n", "line 1: the value in \"1:1e999\""),
    CASE("1 2:1 1:1 2:3\n", "line 1: index 2 appears twice"),
};

static void spell(const struct svm_problem *problem, char *text, size_t size)
{
    FILE *out = fmemopen(text, size, "w");
    EXPECT(out != NULL);
    for (int row = 0; row < problem->l; row++) {
        fprintf(out, "%g", problem->y[row]);
        for (const struct svm_node *node = problem->x[row]; node->index != -1; node++)
            fprintf(out, " %d:%g", node->index, node->value);
        fputc('|', out);
    }
    fclose(out);
}

static bool passes(const Case *test)
{
    FILE *file = tmpfile();
    EXPECT(file && fwrite(test->bytes, 1, test->size, file) == test->size);
    EXPECT(fseek(file, 0, SEEK_SET) == 0);

    char got[PROBLEM_ERROR_SIZE];
    struct svm_problem problem;
    size_t compared = strlen(test->expected);
    if (read_problem(file, &problem, got)) {
        spell(&problem, got, sizeof got);
        free_problem(&problem);
        compared++;
    }
    fclose(file);
    if (strncmp(got, test->expected, compared) == 0)
        return true;
    fprintf(stderr, "case %td: expected '%s', but got '%s'\n", test - cases, test->expected, got);
    return false;
}

int main(void)
{
    int failures = 0;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        failures += !passes(&cases[i]);
    return failures != 0;
}
