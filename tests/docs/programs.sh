#!/usr/bin/env bash
# Usage: programs.sh c|cu PAGE...
#
# A code block after a line `<!-- file: NAME -->` is a file. Each page's programs of the given kind
# must build with its headers, and exit with 0. $LIBRARY is the shared library, $NVCC the command.

# shellcheck source=tests/gen/lib.sh
source "$(dirname "$0")/../gen/lib.sh"

kind=$1
shift

# Usage: try PAGE PROGRAM
try() {
    awk '/^<!-- file: / { file = $3; getline; next } /^```$/ { file = "" } file { print > file }' "$1"
    local header
    for header in ./*.h; do
        dcgen_gives 0 "$header"
        [[ ! -s err ]] || fail "$(cat err)"
    done
    compile -c ./*.dc.c
    local link=(./*.dc.o "-L$(dirname "$LIBRARY")" -ldeepcopy)
    if [[ $kind == c ]]; then
        compile -o program "$2" "${link[@]}"
    else
        $NVCC -I"$INCLUDE" -o program "$2" "${link[@]}"
    fi
    local status=0
    LD_LIBRARY_PATH=$(dirname "$LIBRARY")${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} ./program >out 2>&1 ||
        status=$?
    ! grep -q 'no GPU can be used' out || skip "it compiles, but there is no GPU to run it"
    ((status == 0)) || fail "$2 gave $status: $(cat out)"
}

for page; do
    page=$(realpath "$page")
    while read -r program; do
        run_case "${page##*/}: $program" try "$page" "$program"
    done < <(sed -n "s/^<!-- file: \(.*\.$kind\) -->$/\1/p" "$page")
done
end_cases
