#!/usr/bin/env bash
# The command line, the files that dcgen writes, and headers as editors save them.

here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/gen/lib.sh
source "$here/lib.sh"

vector() {
    header "$1" 'typedef struct vector {' '    int n;' '    float *values DC_COUNT(n + 1);' '} Vector;'
}

test_bad_usage_exits_2() {
    dcgen_gives 2
    holds err 'no header given'
    dcgen_gives 2 --colour a.h
    dcgen_gives 2 a.h -o
    dcgen_gives 2 -o folder/ a.h
    dcgen_gives 0 --help
    holds out '--suggest'
    dcgen_gives 0 --version
    holds out 'dcgen '
}

test_bad_files_exit_1() {
    vector a.h
    dcgen_gives 1 absent.h
    holds err "can't read 'absent.h'"
    dcgen_gives 1 .
    dcgen_gives 1 -o absent/a.dc a.h
    holds err "can't write into 'absent'"
    dcgen_gives 1 -std=c12 a.h
    printf '\177ELF\0\1\2{{(' >binary.h
    dcgen_gives 1 binary.h
    : >empty.h
    dcgen_gives 1 empty.h
    holds err 'nothing to generate'
}

test_outputs_are_named_for_the_header() {
    vector source/a.h
    vector b.hpp
    mkdir build
    dcgen_gives 0 source/a.h
    dcgen_gives 0 b.hpp
    dcgen_gives 0 -o build/c source/a.h
    dcgen_gives 0 -std=c++17 -o d source/a.h
    ls a.dc.{c,h} b.dc.{cpp,h} d.{cpp,h}
    compile -c build/c.c
}

test_a_header_is_never_overwritten() {
    vector a.h
    cp a.h before
    dcgen_gives 1 -o a a.h
    holds err 'one of the headers'
    cmp a.h before
}

test_a_failed_run_leaves_no_output() {
    vector a.h
    dcgen_gives 0 --depfile a.d a.h
    sed -i 's/n + 1/m/' a.h
    dcgen_gives 1 --depfile a.d a.h
    [[ $(echo *) == 'a.h err out' ]] || fail "left behind: $(echo *)"
}

test_a_header_without_a_guard_draws_a_warning() {
    local body='typedef struct { int *p DC_ONE; } A;' words='#include <deepcopy/annotate.h>' text
    for text in "$words\n$body" "$words\n#ifndef N\n#define N 4\n#endif\n$body"; do
        printf '%b\n' "$text" >a.h
        dcgen_gives 0 a.h
        holds err 'a.h:1:1: warning: this header has no include guard'
    done
    for text in "#ifndef A_H\n#define A_H\n$words\n$body\n#endif" \
        "$words\n#if !defined(A_H)\n#define A_H\n#if 1\n#endif\n$body\n#endif"; do
        printf '%b\n' "$text" >a.h
        dcgen_gives 0 a.h
        [[ ! -s err ]] || fail "$(cat err)"
    done
}

test_a_function_pointer_without_a_word_draws_a_warning() {
    header a.h 'typedef void (*Hook)(void) DC_HOST;' \
        'struct A { int (*bare)(int), (**table)(int) DC_COUNT(2), (*raw)(int) DC_RAW; Hook hook; };' \
        'struct B { int (*covered)(int); };' 'DC_DEFAULT(struct B, DC_HOST);'
    dcgen_gives 0 a.h
    holds err 'warning: A.bare: a function pointer without an annotation is NULL in the copy'
    holds err 'warning: A.table: a function pointer'
    (($(grep -c warning: err) == 2)) || fail "$(cat err)"
    dcgen_gives 0 --explain a.h
    holds out 'DC_HOST (the default for a function)'
}

test_an_expression_cannot_read_a_pointer_whose_tag_is_in_doubt() {
    header a.h 'struct In { void *p; };' \
        'struct A { struct In x, y; char *text DC_COUNT(*(char *)y.p); };' \
        'DC_FIELD(struct A, x.p, DC_ONE DC_AS(int) DC_TAGGED(1));' \
        'DC_FIELD(struct A, y.p, DC_BYTES(1));'
    dcgen_gives 1 a.h
    holds err "A.text: 'p' is tagged in one place and holds an address in the same bits in another"
}

test_reports_write_no_file() {
    vector a.h
    dcgen_gives 0 --explain a.h
    dcgen_gives 0 --suggest a.h
    [[ $(echo *) == 'a.h err out' ]] || fail "left behind: $(echo *)"
}

test_suggest_looks_through_an_umbrella() {
    header system/lib/part.h '#include <stdio.h>' '#include <other.h>' \
        'typedef struct { int n_x; float *x; /* [n_x + 1] */ } Part;'
    header system/other.h 'struct other { int *unrelated; };'
    header system/lib/all.h '#include <lib/part.h>'
    header own.h 'enum { LENGTH };' 'struct own { int *y; };'
    header a.h '#include <stdlib.h>' '#include <lib/all.h>' '#include "own.h"'
    dcgen_gives 0 --suggest a.h -- -isystem system
    holds out 'DC_FIELD(Part, x, DC_COUNT(n_x + 1));'
    holds out 'DC_FIELD(struct own, y, DC_COUNT(LENGTH_));'
    (($(grep -c DC_FIELD out) == 2)) || fail "$(cat out)"
    header a.h '#include <stdio.h>'
    dcgen_gives 0 --suggest a.h
    holds out 'No struct with a pointer was found'
}

test_suggest_goes_on_past_what_cannot_be_copied() {
    header a.hpp 'struct Base { virtual ~Base(); };' 'struct V : Base {};' 'namespace g { struct P { int &r; V v; }; }' \
        'namespace h { struct P { int *x; int n_x; }; }'
    dcgen_gives 0 --suggest a.hpp
    holds out 'DC_FIELD(struct g::P, r, DC_HOST);'
    holds out 'DC_FIELD(struct g::P, v, DC_HOST);'
    holds out 'DC_FIELD(struct h::P, x, DC_COUNT(n_x));'
}

test_type_chooses_the_roots() {
    header a.h 'struct point { int x; };' 'typedef struct { int *unsaid; int *said DC_ONE; } Other;'
    dcgen_gives 0 --type point a.h
    holds a.dc.h dc_type_of_point
    dcgen_gives 1 --type pont a.h
    holds err "did you mean 'point'?"
}

test_flags_reach_the_parser() {
    header lib/width.h '#define WIDTH (BASE + EXTRA)'
    header a.h '#include <width.h>' 'typedef float *Row DC_COUNT(WIDTH);'
    dcgen_gives 0 -I lib -DBASE=3 --explain a.h -- -DEXTRA=4 -Wall -Werror
    holds out 'DC_COUNT(3 + 4)'
}

test_other_flags_fail_to_compile() {
    header a.h 'typedef struct { REAL *values DC_COUNT(WIDTH); INDEX first, second; } Row;'
    dcgen_gives 0 -DREAL=float -DWIDTH=4 -DINDEX=int a.h
    compile -DREAL=float -DWIDTH=4 -DINDEX=int -c a.dc.c
    ! compile -DREAL=double -DWIDTH=4 -DINDEX=int -c a.dc.c 2>err || fail 'another element'
    holds err 'the element size of Row.values has changed since dcgen ran'
    ! compile -DREAL=float -DWIDTH=8 -DINDEX=int -c a.dc.c 2>err || fail 'another count'
    holds err 'the value of WIDTH has changed'
    ! compile -DREAL=float -DWIDTH=4 -DINDEX=short -c a.dc.c 2>err || fail 'another layout'
    holds err 'the layout of Row.second has changed'
}

test_stale_code_fails_to_compile() {
    vector a.h
    dcgen_gives 0 a.h
    sed -i 's/int n;/int n; char *name DC_STRING;/' a.h
    ! compile -c a.dc.c 2>err || fail 'it compiled'
    holds err 'the layout of Vector has changed since dcgen ran'
}

test_depfile_names_what_was_included() {
    vector 'dé jà/#1 $.h'
    header a.h '#include "dé jà/#1 $.h"' 'struct Pair { Vector both[2]; };'
    dcgen_gives 0 -o 'out put' --depfile a.d a.h
    holds a.d 'out\ put.c out\ put.h:'
    holds a.d 'dé\ jà/\#1\ $$.h'
    holds a.d 'deepcopy/annotate.h'
    compile -c 'out put.c'
}

test_make_goes_on_after_an_included_header_is_deleted() {
    command -v make >/dev/null || skip 'no make'
    vector 'old #1.h'
    header a.h '#include "old #1.h"' 'struct Pair { Vector both[2]; };'
    # shellcheck disable=SC2016 # Make expands it
    printf '%s\n' 'a.dc.c: a.h ; $(DCGEN) --depfile a.d a.h' '-include a.d' >Makefile
    make
    mv 'old #1.h' new.h
    sed -i 's/old #1/new/' a.h
    make
    holds a.d 'new.h:'
}

test_editors_make_no_difference() {
    vector a.h
    cp a.h plain
    dcgen_gives 0 a.h
    cat a.dc.[ch] >expected
    local edit
    for edit in 's/$/\r/' '1s/^/\xEF\xBB\xBF/' 's|;|; /* d\xE9j\xE0 */|' 's/n + 1/ (n)+\n\t1 /'; do
        sed "$edit" plain >a.h
        dcgen_gives 0 a.h
        cat a.dc.[ch] | cmp - expected
    done
}

test_two_generated_files_share_a_type() {
    vector shared.h
    header one/types.h '#include "../shared.h"' 'struct One { Vector *vector DC_ONE; };'
    header two/types.h '#include "../shared.h"' 'struct Two { Vector vector; };'
    dcgen_gives 0 -o one/types.dc one/types.h
    dcgen_gives 0 -o two/types.dc two/types.h
    cat >main.c <<'END'
#include "one/types.dc.h"
#include "two/types.dc.h"
#include <deepcopy/schema.h>
int main(void)
{
    return DC_TYPE(One)->members[0].type->size != sizeof(Vector) ||
           DC_TYPE(Two)->members[0].type->size != sizeof(Vector);
}
END
    compile main.c {one,two}/types.dc.c -o program
    ./program
}

test_a_root_of_two_files_is_named() {
    vector shared.h
    header one.h '#include "shared.h"' 'struct One { Vector vector; };'
    header two.h '#include "shared.h"' 'struct Two { Vector vector; };'
    dcgen_gives 0 -o one.dc shared.h one.h
    dcgen_gives 0 -o two.dc shared.h two.h
    ! compile -include one.dc.h -c two.dc.c 2>err || fail 'it compiled'
    holds err 'dc_root_of_Vector'
}

test_a_root_of_another_type_does_not_compile() {
    vector a.h
    dcgen_gives 0 a.h
    echo 'dc_root root(ELEMENT *first) { return DC_ROOT(vector, first, 1); }' >use.c
    compile -include a.dc.h -DELEMENT=Vector -c use.c
    ! compile -include a.dc.h -DELEMENT=float -c use.c 2>err || fail 'it compiled'
}

test_counted_by_is_read_however_it_is_hidden() {
    header a.h '#define __counted_by(member)' \
        'struct Hidden { int n; char text[] __counted_by(n); };' \
        'struct Plain { int m; char text[] __attribute__((counted_by(m))); };'
    dcgen_gives 0 --explain a.h
    holds out 'DC_COUNT(n)'
    holds out 'DC_COUNT(m)'
}

test_unusual_forms_draw_no_warning() {
    dcgen_gives 0 "$here/forms.h"
    compile -c forms.dc.c
    ! command -v clang >/dev/null || CC=clang compile -c forms.dc.c
}

test_a_word_without_effect_is_a_warning() {
    header a.h 'struct Idle {' 'int n DC_WHEN(n);' 'void *a DC_REF DC_IN;' 'void *b DC_RAW DC_OUT;' \
        'void *c DC_HOST DC_AS(int);' 'void *d DC_REF DC_ALIGN(64);' '};'
    dcgen_gives 0 a.h
    [[ $(grep -c 'warning: Idle\..*has no effect' err) == 5 ]] || fail "$(cat err)"
    compile -c a.dc.c
}

test_every_parser_knows_the_standards_of_2023() {
    vector a.h
    dcgen_gives 0 -std=c23 a.h
    dcgen_gives 0 -std=gnu++23 a.h
}

test_braces_convert_in_cxx() {
    header a.hpp 'struct Grid { int n; float *cells DC_COUNT(long{n} * n); };'
    dcgen_gives 0 a.hpp
    holds a.dc.cpp '"(i64)n * n"'
}

test_openmp_locks_are_those_of_the_compiler() {
    echo '#include <omp.h>' | compile -fsyntax-only -xc - 2>err || skip 'no omp.h'
    header a.h '#include <omp.h>' \
        'struct Bins { omp_lock_t one DC_RAW; int n; omp_nest_lock_t two DC_RAW; };'
    dcgen_gives 0 --depfile a.d a.h
    compile -c a.dc.c
    grep -o '/[^ ]*\.h' a.d | xargs ls >out
    header other/omp.h 'typedef char omp_lock_t[3], omp_nest_lock_t[5];'
    dcgen_gives 0 -I other a.h
    compile -I other -c a.dc.c
}

test_a_long_chain_of_structs_uses_no_stack() {
    header a.h 'struct S0 { int n; };'
    seq 2000 | awk '{ print "struct S" $1 " { struct S" $1 - 1 " *next DC_ONE; };" }' >>a.h
    ulimit -s 1024
    dcgen_gives 0 --explain --type S2000 a.h
    holds out 'S1.next'
}

run_functions
end_cases
