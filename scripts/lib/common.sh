# shellcheck shell=bash
# What the scripts share: messages, packages, and configuring, building and testing a folder.

set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck disable=SC2034 # the scripts read it
builds=${DEEPCOPY_BUILD_ROOT:-$root}

say() {
    printf '==> %s\n' "$*"
}

# Prints each argument on a line of its own, and ends the script.
die() {
    printf '%s\n' "$@" >&2
    exit 1
}

# Prints the comment at the top of the script if its first argument asks for help.
offer_help() {
    [[ ${1:-} == -h || ${1:-} == --help ]] || return 0
    sed -n '1d; /^#/!q; s/^# \?//p' "$0"
    exit
}

# shellcheck source=scripts/lib/packages.sh
source "$root/scripts/lib/packages.sh"

# configure FOLDER [MESON_OPTION...]
configure() {
    local folder=$1 log
    local -a flags
    shift
    read -ra flags <<<"${DEEPCOPY_SETUP_FLAGS:-}"
    flags=("$@" "-Dlibclang_prefix=${LIBCLANG_PREFIX:-}" "${flags[@]}")

    # Meson remembers what it found and where, and keeps options that are no longer given.
    local settings="$root ${flags[*]} ${CC:-} ${CFLAGS:-}"
    if [[ -z ${packages_changed:-} && $(cat "$folder/settings" 2>/dev/null) == "$settings" ]]; then
        flags+=(--reconfigure)
    else
        rm -rf "$folder"
    fi
    say "Configuring $folder"
    log=$(meson setup "$folder" "$root" "${flags[@]}" 2>&1) || die "$log"
    grep -E '^WARNING|^ +(CUDA backend|MPI) *:' <<<"$log" || true
    echo "$settings" >"$folder/settings"
}

# build FOLDER [TARGET...]
build() {
    say "Building"
    ninja -C "$@"
}

# From Meson 1.7 on, `all` leaves out what only the tests need.
test_targets=(all meson-test-prereq)

# Configures and builds FOLDER for the tests, with all that they can use.
build_tests() {
    need_to_build check g++ libsvm-dev
    want make cmake git clang libomp-dev libclang-rt-dev libopenmpi-dev openmpi-bin graphviz
    want libcjson-dev libeigen3-dev python3-numpy
    # For the tests of cross builds.
    [[ $(uname -m) != x86_64 ]] || want gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
    configure "$@" -Dtests=enabled
    build "$1" "${test_targets[@]}"
}

count_matches() {
    { grep -oE "$@" || true; } | wc -l
}

# run_tests FOLDER [MESON_TEST_OPTION...]: runs them, prints a count of the cases, and sets `passed`.
run_tests() {
    local folder=$1 status=0
    local logs=$folder/meson-logs/testlog
    shift
    rm -f "$logs"*
    say "Testing"
    meson test -C "$folder" --no-rebuild --print-errorlogs "$@" || status=$?
    compgen -G "$logs*.junit.xml" >/dev/null || die "No test ran."

    local cases failed skipped programs_failed
    cases=$(count_matches '<testcase ' "$logs"*.junit.xml)
    failed=$(count_matches '<(failure|error)[ />]' "$logs"*.junit.xml)
    skipped=$(count_matches '<skipped[ />]' "$logs"*.junit.xml)
    passed=$((cases - failed - skipped))
    # A program that crashes or hangs leaves no failed case behind.
    programs_failed=$(count_matches '"result": "(FAIL|ERROR|TIMEOUT)"' "$logs"*.json)
    ((failed >= programs_failed)) || failed=$programs_failed
    echo "$passed passed, $failed failed, $skipped skipped"
    return "$status"
}
