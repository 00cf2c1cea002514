#!/usr/bin/env bash
# dcgen on a source file that holds its own types. $LIBRARY is the shared library, and $NVCC the
# CUDA compiler, if there is one.

# shellcheck source=tests/gen/lib.sh
source "$(dirname "$0")/../lib.sh"
link=("-L$(dirname "$LIBRARY")" -ldeepcopy)
LD_LIBRARY_PATH=$(dirname "$LIBRARY")${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
export LD_LIBRARY_PATH DEEPCOPY_BACKEND=host

row='typedef struct { int n; float *v DC_COUNT(n); } Row;'

# Usage: source_file FILE LINE...
source_file() {
    local file=$1
    shift
    printf '%s\n' '#include <deepcopy/annotate.h>' "$@" >"$file"
}

cxx() {
    [[ -n $CXX ]] || skip "no C++ compiler"
    # shellcheck disable=SC2086 # $CXX may be several words
    $CXX -Wall -Wextra -Werror -I"$INCLUDE" "$@"
}

exports_no_table() {
    ! nm --defined-only --extern-only "$1" | grep -E 'dc_|_table' || fail "$1 exports those"
}

# It is C, C++ and CUDA. It has a static count, a nested tag, a cycle, and macros that collide with
# names in deepcopy's headers.
write_program() {
    cat >app.c <<'END'
#include <deepcopy/annotate.h>
#include <stdbool.h>
#define size 2
#define count(x) (x)
#define fail(why) puts(why)
static int width;
static int twice(int n) { return n * 2 + width - 3; }
struct list {
    struct list *next DC_ONE;
    struct cell { bool wide; short *v DC_COUNT(wide ? twice(width) : width * size / 2); } cell;
};
#include "app.dc.h"
int main(void)
{
    short v[6] = {0}, w[3] = {0};
    struct list last = {0, {true, v}}, head = {&last, {false, w}};
    dc_mirror *mirror;
    width = count(size + 1);
    if (dc_to_device(DC_ROOT(list, &head, 1), 0, &mirror))
        return fail(dc_last_error());
    dc_stats stats = dc_get_stats(mirror);
    dc_release(mirror);
    return stats.payload_bytes != 2 * sizeof head + sizeof v + sizeof w;
}
END
    dcgen_gives 0 --depfile app.d app.c
}

test_c_file_gives_a_header_alone() {
    write_program
    [[ $(echo app.*) == 'app.c app.d app.dc.h' && ! -s err ]] || fail "$(ls; cat err)"
    [[ $(head -n 2 app.d) == $'app.dc.h: \\\n app.c \\' ]] || fail "$(head app.d)"
    compile -Wconversion -Wshadow -Wcast-qual -c app.c
    exports_no_table app.o
    compile app.o "${link[@]}"
    ./a.out
}

test_c_file_compiles_as_cuda() {
    [[ -n $NVCC ]] || skip "no nvcc"
    write_program
    "$NVCC" -x cu -Werror all-warnings -Xcompiler -Wall,-Wextra -I"$INCLUDE" -c app.c
    exports_no_table app.o
    "$NVCC" app.o "${link[@]}"
    ./a.out
}

test_warnings_stay_as_they_were() {
    source_file app.c "$row" '#include "app.dc.h"' 'int less(int a, unsigned b) { return a < b; }' \
        'static int unused;'
    dcgen_gives 0 app.c
    ! compile -fsyntax-only app.c 2>err || fail "it compiled"
    holds err sign-compare
    ! grep app.dc.h err || fail "the header draws a warning"
}

test_a_stale_header_fails_to_compile_and_is_not_read() {
    source_file app.c "$row" '#include "app.dc.h"'
    dcgen_gives 0 app.c
    sed -i 's/int n;/long n, m;/' app.c
    ! compile -fsyntax-only app.c 2>err || fail "it compiled"
    holds err 'has changed since dcgen ran'
    dcgen_gives 0 app.c
    compile -fsyntax-only app.c
    sed -i 's/DC_COUNT(n)//; s/} Row/int *w DC_ONE; &/' app.c
    dcgen_gives 1 app.c
    holds err 'app.c:2:'
    [[ ! -e app.dc.h ]] || fail "the old header is still there"
}

test_only_a_real_include_ends_the_reading() {
    source_file app.c '/*' '#include "app.dc.h"' '*/' "// don't \\" '#include "app.dc.h"' '#if 0' \
        '#include "app.dc.h"' '#endif' 'const char *text = "/*";' '#ifndef NO_GPU' "$row" \
        '  # include /* made by dcgen */ <made/app.dc.h>' 'dc_root root(Row *r) { return DC_ROOT(Row, r, 1); }' \
        '#endif' 'DC_FIELD(Row, v, DC_IN);'
    sed -i 's/$/\r/' app.c
    mkdir made
    dcgen_gives 0 -o made/app.dc app.c
    holds err 'app.c:16:1: warning: this annotation is not read'
    compile -Wno-comment -I. -fsyntax-only app.c
}

test_a_file_without_the_include_is_a_header() {
    source_file app.c "$row" '#include "other.h"'
    touch other.h
    dcgen_gives 0 app.c
    compile -fsyntax-only app.dc.c
}

test_included_headers_give_roots_unless_they_have_their_own_code() {
    header row.h "$row"
    header text.h 'typedef struct { char *s DC_STRING; } Text;'
    dcgen_gives 0 text.h
    source_file app.c '#include "row.h"' '#include "text.dc.h"' '#include "app.dc.h"' \
        'const dc_type *types[] = {DC_TYPE(Row), DC_TYPE(Text)};'
    dcgen_gives 0 app.c
    compile -fsyntax-only app.c
    dcgen_gives 2 app.c row.h
    holds err 'must be the only input'
}

test_the_include_must_stand_outside_of_declarations() {
    source_file app.cpp "$row" 'namespace geo {' '#include "app.dc.h"' '}'
    dcgen_gives 1 app.cpp
    holds err 'app.cpp:4:1: error: the generated header must be included outside'
    source_file app.c "$row" 'int main(void) {' '#include "app.dc.h"' '}'
    dcgen_gives 1 app.c
    holds err 'app.c:4:1: error: the generated header must be included outside'
}

test_a_pragma_pack_in_force_leaves_the_library_s_structs_alone() {
    source_file app.c '#pragma pack(1)' "$row" '#include "app.dc.h"' \
        'struct Later { char c; long n; };' \
        '_Static_assert(_Alignof(dc_options) > 1 && _Alignof(dc_member) > 1, "not packed");' \
        '_Static_assert(sizeof(Row) == 12 && sizeof(struct Later) == 9, "packed");'
    dcgen_gives 0 app.c
    compile -fsyntax-only app.c
}

# Each file has its own tables, even for types of one name. Without a place for the precompiled
# header, dcgen is only slower.
test_cxx_files_keep_their_own_tables() {
    local name
    for name in a b; do
        source_file $name.cpp 'const char *text = R"(' "#include \"$name.dc.h\"" ')";' \
            "namespace { int n = '$name'; }" 'struct Row { char *v DC_COUNT(n); };' \
            "#include \"$name.dc.h\"" "int $name() { char v[128] = {}; Row row{v};" \
            'return int(dc_get_stats(dc::mirror<Row>(row).handle()).payload_bytes - sizeof row); }'
    done
    sed -i 's/text/other_text/' b.cpp
    echo "int a(); int main() { return a() != 'a' || b() != 'b'; }" >>b.cpp
    dcgen_gives 0 a.cpp
    TMPDIR=/nonexistent dcgen_gives 0 b.cpp
    cxx -std=c++17 -Wpedantic a.cpp b.cpp "${link[@]}"
    ./a.out
}

test_cuda_file_is_read_as_nvcc_reads_it() {
    source_file app.cu 'struct Row { int n;' '#if defined __CUDACC__ && defined __NVCC__' \
        'float *only_in_cuda DC_COUNT(n);' '#endif' '};' \
        '__global__ void __launch_bounds__(32) clear(Row row) { row.n = threadIdx.x; }' \
        '__device__ auto lane() { __syncthreads(); return threadIdx.x % 32; }' \
        'auto launch = [](Row row) { clear<<<1, 1>>>(row); };' '#include "app.dc.h"'
    dcgen_gives 0 --explain app.cu
    holds out only_in_cuda
    sed -i 's/^#endif/&\nmissing m;/' app.cu
    dcgen_gives 1 app.cu
    holds err "app.cu:6:1: error: unknown type name 'missing'"
    sed -i 's/^missing m;/__device__ void f(); &/' app.cu
    dcgen_gives 1 app.cu
    holds err "libclang can't read the type of 'm'"
}

# Merely including the header must still compile, since generated code does.
test_views_refuse_other_library_layouts() {
    printf '%s\n' '#include <deepcopy/deepcopy.hpp>' 'std::vector<int> v;' 'std::string s;' \
        'auto of_v = dc::view(v);' 'auto of_s = dc::view(s);' 'struct Unknown {} u;' 'dc::mirror m(u);' >app.cpp
    ! cxx -std=c++17 -D_GLIBCXX_DEBUG -D_GLIBCXX_USE_CXX11_ABI=0 -fno-exceptions -fsyntax-only app.cpp 2>err ||
        fail "it compiled"
    [[ $(grep -c 'error:' err) -ge 3 ]] || fail "$(cat err)"
    holds err 'this type is no root'
    ! grep 'error:' err | grep -vE "only libstdc\+\+'s layout|is no root" || fail "other errors"
}

test_misuse_of_nested_fails_to_compile() {
    local declaration language
    for language in c c++; do
        [[ $language == c || -n $CXX ]] || continue
        printf '%s\n' '#include <deepcopy/deepcopy.h>' 'extern DECLARATION;' \
            'dc_root root(void) { return DC_NESTED(p, COUNTS); }' >app.c
        local compiler=(compile)
        [[ $language == c ]] || compiler=(cxx -xc++ -std=c++11)
        "${compiler[@]}" -fsyntax-only -DCOUNTS=1,2 '-DDECLARATION=int *__restrict *p' app.c
        for declaration in 'int ***p' 'int (*p)[2]' 'int p[2][2]'; do
            ! "${compiler[@]}" -fsyntax-only -DCOUNTS=1,2 "-DDECLARATION=$declaration" app.c 2>err ||
                fail "$declaration compiled as $language"
            holds err 'one pointer level for each count'
        done
    done
    ! compile -fsyntax-only -DCOUNTS=1 '-DDECLARATION=int *p' app.c 2>err || fail "one count compiled"
    holds err DC_NESTED_takes_2_to_4_counts
}

run_functions
end_cases
