#!/usr/bin/env bash
# Usage: programs.sh c|cu PAGE...
#
# A code block after a line `<!-- file: NAME -->` is a file, or continues it. Each page's programs of
# the given kind must build with its headers, and exit with 0.
# $LIBRARY is the shared library, $NVCC the command.

# shellcheck source=tests/gen/lib.sh
source "$(dirname "$0")/../gen/lib.sh"

kind=$1
shift

# Usage: try PAGE PROGRAM
try() {
    awk '/^<!-- file: / { file = $3; getline; next } /^```$/ { file = "" } file { print > file }' "$1"
    shopt -s nullglob
    local input inputs=(./*.h)
    ! grep -qF "#include \"${2%.*}.dc.h\"" "$2" || [[ -e ${2%.*}.h ]] || inputs=("$2")
    for input in "${inputs[@]}"; do
        dcgen_gives 0 "$input"
        [[ ! -s err ]] || fail "$(cat err)"
    done
    for input in ./*.dc.c; do
        compile -c "$input"
    done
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
    done < <(sed -n "s/^<!-- file: \(.*\.$kind\) -->$/\1/p" "$page" | uniq)
done
end_cases
