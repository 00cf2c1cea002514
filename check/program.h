/* What can be told of a program before it runs. */
#ifndef DCCHECK_PROGRAM_H
#define DCCHECK_PROGRAM_H

typedef enum {
    PROGRAM_ORDINARY, /* also a script, or a file that is missing or can't be read */
    PROGRAM_STATIC,
    PROGRAM_WITH_ASAN,
    PROGRAM_WITH_OTHER_SANITIZER,
} program_kind;

/* A program that does not use deepcopy is taken for a launcher such as mpirun. If one of its
 * arguments is a program with a sanitizer, that decides. */
program_kind kind_of_command(char **command);

#endif
