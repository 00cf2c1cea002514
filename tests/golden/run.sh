#!/usr/bin/env bash
# What dcgen writes and prints for the headers here, against the files in expected/.

here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/gen/lib.sh
source "$here/../gen/lib.sh"

generate() {
    cp "$here/$1.h" .
    dcgen_gives 0 "$1.h"
    matches "$1.dc.h" "$here/expected/$1.dc.h"
    matches "$1.dc.c" "$here/expected/$1.dc.c"
    compile -c "$1.dc.c"
    # A C++ compiler takes a .c file for its own.
    [[ -z ${CXX:-} ]] || $CXX -xc++ -Wall -Wextra -pedantic -Werror -I"$INCLUDE" -c "$1.dc.c"
}

test_a_small_header() {
    generate motif
}

test_every_word() {
    generate words
}

test_explain() {
    dcgen_gives 0 --explain "$here/words.h"
    matches out "$here/expected/words.explain"
}

test_the_words_for_loops_in_every_place() {
    dcgen_gives 0 "$here/loops.h"
    [[ ! -s err ]] || fail "$(cat err)"
    compile -c loops.dc.c
    dcgen_gives 0 --explain "$here/loops.h"
    matches out "$here/expected/loops.explain"
}

suggest() {
    dcgen_gives 0 --suggest "$here/$1.h"
    matches out "$here/expected/$1.suggest"
    header draft.h "#include \"$here/$1.h\"" "$(cat out)"
    dcgen_gives 1 draft.h
    holds err "'LENGTH' in DC_COUNT is neither a member nor declared"
    # With the blanks filled in, the lines are all that the header needs.
    sed -i 's/LENGTH/3/g; s/TEST/kind == 1/' draft.h
    dcgen_gives 0 draft.h
    [[ ! -s err ]] || fail "$(cat err)"
}

test_suggest() {
    suggest bare
}

test_suggest_goes_by_evidence() {
    suggest evidence
}

run_functions
end_cases
