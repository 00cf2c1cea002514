#!/usr/bin/env bash
# Usage: examples.sh PAGE...
#
# Each ```c block of a page is a header: it must generate and compile.

# shellcheck source=tests/gen/lib.sh
source "$(dirname "$0")/lib.sh"

# Usage: try PAGE LINE
try() {
    header example.h '#include <stddef.h>' '#include <stdint.h>'
    sed -n "$(($2 + 1)),/^\`\`\`/p" "$1" | sed '$d' >>example.h
    dcgen_gives 0 example.h
    [[ ! -s err ]] || fail "$(cat err)"
    compile -c example.dc.c
}

for page; do
    page=$(realpath "$page")
    while IFS=: read -r line _; do
        run_case "${page##*/}:$line" try "$page" "$line"
    done < <(grep -n '^```c$' "$page")
done
end_cases
