#!/usr/bin/env bash
# Usage: command.sh DCCHECK MISTAKES MISTAKES_WITH_STATIC_LIBRARY [SCENE]
# dccheck's findings in mistakes.c, and how it runs programs. $CC is the compiler.

# shellcheck source=tests/gen/lib.sh
source "$(dirname "$0")/../gen/lib.sh"
dccheck=$(realpath "$1")
mistakes=$(realpath "$2")
with_static_library=$(realpath "$3")
scene=${4:+$(realpath "$4")}
export ASAN_OPTIONS=${ASAN_OPTIONS:+$ASAN_OPTIONS:}detect_leaks=0

# Usage: gives STATUS COMMAND...
gives() {
    local expected=$1 status=0
    shift
    "$@" >out 2>err || status=$?
    ((status != 77)) || skip "no GPU"
    ! grep -q "library can't be loaded" err || skip "no libasan"
    ((status == expected)) || fail "$* gave $status, not $expected: $(cat err)"
}

# Usage: finds PATTERN...
# dccheck has printed one line for each pattern, and no other.
finds() {
    local pattern
    for pattern; do
        grep -qE "^dccheck: $pattern" err || fail "no line has '$pattern': $(cat err)"
    done
    (($(grep -c '^dccheck: ' err) == $#)) || fail "there should be $# lines: $(cat err)"
}

# Usage: judges CASE STATUS PATTERN...
judges() {
    gives "$2" "$dccheck" "$mistakes" "$1"
    finds "${@:3}"
}

too_long='error: Table.series\[2\].values: its 404 bytes .* too long .* ends after 400'
freed='error: Series.values: .* freed'

test_right_programs_have_no_findings() {
    gives 0 "$dccheck" "$mistakes" right other_failures half_together innocent in_step resident_kept
    [[ ! -s err ]] || fail "$(cat err)"
}

test_counts_that_are_too_long() {
    judges too_long 1 "$too_long"
    judges wild 1 'error: Series.values: its 4294967296 bytes'
    judges variable 1 'error: DC_ARRAY: its 40 bytes .* too long'
}

test_freed_memory() {
    judges freed 1 "$freed"
    judges freed_under_mirror 1 "$freed"
}

test_what_else_dc_check_refuses() {
    judges changed_shape 1 'error: Series.values: its pointer or count has changed'
}

test_counts_that_are_too_short() {
    judges too_short 0 \
        'warning: Grid.cells: .* 288 of .* 336 bytes .* room for 42, which is rows \* cols$' \
        'warning: Grid.weights: .* room for 320, which is 4 \* port$' \
        'warning: Grid.first: .* 1 element, with room for 7, which is cols$' \
        'warning: Grid.carved\[0\]: .* room for 7, which is cols$'
    judges wrong_words 0 'warning: Uncounted.binary: .* room for 90, which is bytes$' \
        'warning: Uncounted.from_one: .* which is rows \* cols$' \
        'warning: Uncounted.cut\[0\]: .* which is cols$'
    judges less_together 0 'warning: Halves.high: the copy leaves 208 of'
}

test_null_with_a_count() {
    judges null_with_count 0 'warning: Table.series\[1\].values: it is NULL, but its count is 1\.'
}

test_addresses_in_integers_and_bytes() {
    judges addresses 0 'warning: Opaque.links.next.parent: it holds 0x' \
        'warning: Opaque.blob\[16\]: it holds' 'warning: Opaque.tag\[8\]: it holds' \
        'warning: Packet.items\[2\]: it holds'
}

test_a_send_is_judged_by_what_it_sends() {
    judges only_what_is_sent 0 'warning: Halves.low: the copy leaves'
}

test_updates_that_overwrite() {
    local name
    for name in overwritten overwritten_pinned; do
        judges $name 0 'warning: Loop.state\[4001\]: an update overwrites' \
            'warning: Loop.'{steps,front,back,marked}': an update overwrites'
    done
}

test_updates_that_skip() {
    judges resident_skipped 0 'warning: Resident.kept\[4321\]: .* an update skips it' \
        'warning: Resident.state\[0\]: an update overwrites'
}

test_standard_containers() {
    [[ -n $scene ]] || skip "the C++ program was not built"
    gives 0 "$dccheck" "$scene"
    finds 'warning: Scene.handles\[1\]: it holds' 'warning: Scene.pixels: .* width \* height$'
}

test_the_static_library() {
    gives 1 "$dccheck" "$with_static_library" too_long less_together
    finds "$too_long" 'warning: Halves.high'
}

test_without_dccheck_nothing_is_printed() {
    gives 0 env DEEPCOPY_CHECK=1 "$mistakes" too_short addresses null_with_count overwritten
    [[ ! -s err ]] || fail "$(cat err)"
}

# ---- Running programs, for which the backend makes no difference ----

run_functions
if [[ $DEEPCOPY_BACKEND != host ]]; then
    end_cases
    exit
fi

exit_status_is_the_programs() {
    # shellcheck disable=SC2016 # the inner shell expands it
    gives 3 "$dccheck" sh -c 'echo "$1"; exit 3' sh --help
    holds out --help
    gives 9 "$dccheck" "$mistakes" freed no_such_case
    finds "$freed"
    # shellcheck disable=SC2016
    gives 143 "$dccheck" sh -c 'kill $$'
    gives 127 "$dccheck" no-such-program
    touch plain
    gives 126 "$dccheck" ./plain
    gives 2 "$dccheck"
}

signals_are_passed_on_and_no_file_is_left() {
    mkdir temporary
    # shellcheck disable=SC2016
    TMPDIR=$PWD/temporary gives 4 "$dccheck" sh -c \
        'trap "exit 4" TERM; kill $PPID; for i in $(seq 100); do sleep 0.1; done'
    rmdir temporary
}

children_are_checked_and_print_each_finding_once() {
    judges forked 1 "$freed"
    # shellcheck disable=SC2016
    gives 1 "$dccheck" sh -c 'cd /; "$1" too_long; "$1" too_long freed; true' sh "$mistakes"
    finds "$too_long" "$freed"
}

under_mpirun_either_way_round() {
    command -v mpirun >/dev/null || skip "no mpirun"
    gives 1 "$dccheck" mpirun -n 2 "$mistakes" too_long
    finds "$too_long"
    gives 0 mpirun -n 2 "$dccheck" "$mistakes" less_together
    finds 'warning: Halves.high'{,}
}

says_when_it_cannot_check() {
    echo 'int main(void) { return 0; }' >main.c
    gives 125 "$dccheck" --libasan=./missing.so true
    finds "can't check true: ./missing.so can't be loaded"
    if ! grep -q __asan_init "$mistakes"; then
        gives 125 "$dccheck" env -u LD_PRELOAD "$mistakes" right
        finds "can't check the counts of mistakes"
    fi
    $CC -static main.c -o static || skip "no static C library"
    gives 125 "$dccheck" ./static
    finds "can't check ./static: it is linked statically"
}

a_program_with_its_own_sanitizer_gets_no_other() {
    echo 'char *getenv(const char *); int main(void) { return getenv("LD_PRELOAD") != 0; }' >main.c
    $CC -fsanitize=address -static-libasan -s main.c -o sanitized || skip "no static libasan"
    gives 0 "$dccheck" ./sanitized
    gives 0 "$dccheck" env ./sanitized
}

for name in exit_status_is_the_programs signals_are_passed_on_and_no_file_is_left \
    children_are_checked_and_print_each_finding_once under_mpirun_either_way_round \
    says_when_it_cannot_check a_program_with_its_own_sanitizer_gets_no_other; do
    run_case "$name" "$name"
done
end_cases
