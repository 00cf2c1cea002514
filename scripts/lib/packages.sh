# shellcheck shell=bash
# Installs what is missing on Debian and Ubuntu. Each package is known by what it makes possible,
# not by dpkg, so that whatever came by other means counts too.

has_program() {
    command -v "$1" >/dev/null
}

# has_header HEADER [COMPILER [FLAG...]]
has_header() {
    local header=$1
    shift
    # shellcheck disable=SC2086 # $CC may hold several words
    (($#)) || set -- ${CC:-cc}
    "$@" -E -x c -include "$header" /dev/null >/dev/null 2>&1
}

has_libclang() {
    local prefix
    for prefix in "${LIBCLANG_PREFIX:-}" "$(llvm-config --prefix 2>/dev/null)" \
        /usr/lib/llvm-{1[4-9],[2-9][0-9]}; do
        [[ -n $prefix && -f $prefix/include/clang-c/Index.h ]] && return
    done
    return 1
}

# Succeeds if what the Debian package $1 is wanted for is there.
provided() {
    case $1 in
    gcc | libc6-dev) has_header stdio.h ;;
    g++) has_program "${CXX:-c++}" ;;
    ninja-build) has_program ninja ;;
    libclang-dev) has_libclang ;;
    libxxhash-dev) pkg-config --exists libxxhash 2>/dev/null ;;
    check) pkg-config --exists check 2>/dev/null ;;
    libcjson-dev) pkg-config --exists libcjson 2>/dev/null ;;
    libeigen3-dev) pkg-config --exists eigen3 2>/dev/null ;;
    libsvm-dev) has_header libsvm/svm.h ;;
    libomp-dev) has_header omp.h clang -fopenmp ;;
    libclang-rt-dev) has_header sanitizer/asan_interface.h clang ;;
    libopenmpi-dev) has_program mpicc ;;
    openmpi-bin) has_program mpirun ;;
    gcc-aarch64-linux-gnu | libc6-dev-arm64-cross) has_header stdio.h aarch64-linux-gnu-gcc ;;
    qemu-user) has_program qemu-aarch64 ;;
    graphviz) has_program dot ;;
    python3-numpy) /usr/bin/python3 -c 'import numpy' 2>/dev/null || python3 -c 'import numpy' 2>/dev/null ;;
    *) has_program "$1" ;;
    esac
}

# Prints those of the packages that are not provided.
missing() {
    local package
    for package; do
        provided "$package" || printf '%s ' "$package"
    done
}

apt_install() {
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    if [[ -n ${DEEPCOPY_NO_INSTALL:-} ]] || ! has_program apt-get; then
        return 1
    elif ((EUID != 0)); then
        has_program sudo || return 1
        apt=(sudo "${apt[@]}")
    fi
    say "Installing $*"
    if [[ -z ${lists_updated:-} ]]; then
        lists_updated=yes
        # One unreachable source fails the update, though the others may do.
        "${apt[@]}" -o Acquire::Retries=0 -o Acquire::http::Timeout=15 update || true
    fi
    "${apt[@]}" install -y --no-install-recommends "$@" >/dev/null || return 1
    # shellcheck disable=SC2034 # configure reads it
    packages_changed=yes
}

# Installs those of the packages that are missing, or ends the script.
need() {
    local -a packages
    read -ra packages <<<"$(missing "$@")"
    ((${#packages[@]} == 0)) || apt_install "${packages[@]}" ||
        die "Missing: ${packages[*]}. On Debian or Ubuntu, run this as root and try again:" \
            "apt-get install ${packages[*]}"
}

# The same for packages that the script can do without.
want() {
    local -a packages
    read -ra packages <<<"$(missing "$@")"
    ((${#packages[@]} == 0)) || apt_install "${packages[@]}" ||
        say "Going on without ${packages[*]}"
}

# What every build needs, and these packages too.
need_to_build() {
    need gcc libc6-dev meson ninja-build pkg-config libclang-dev libxxhash-dev "$@"
    local version
    version=$(meson --version)
    printf '%s\n' 1.0.1 "$version" | sort --version-sort --check=quiet ||
        die "Meson $version is older than 1.0.1. Put a later one first on PATH:" \
            "pipx install meson"
}
