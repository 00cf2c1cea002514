#!/usr/bin/env bash
# Each header here must be refused, with the messages in the .errors file beside it.

here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/gen/lib.sh
source "$here/../gen/lib.sh"

refuse() {
    cp "$here/$1" .
    dcgen_gives 1 "$1"
    ! compgen -G '*.dc.*' || fail 'a refusal left a file'
    matches err "$here/$1.errors"
}

for header in "$here"/*.h "$here"/*.hpp; do
    run_case "${header##*/}" refuse "${header##*/}"
done
end_cases
