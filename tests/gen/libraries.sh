#!/usr/bin/env bash
# Usage: libraries.sh [large]
#
# What dcgen and its code make of C++ libraries: the standard one in its other layouts, or with
# `large`, Eigen and Thrust, which take seconds to parse.

# shellcheck source=tests/gen/lib.sh
source "$(dirname "$0")/lib.sh"

manual=$(realpath "$(dirname "$0")/../../docs/cpp.md")

compile_cxx() {
    # shellcheck disable=SC2086 # $CXX may be several words
    $CXX -std=c++11 -Wall -Wextra -Werror -I"$INCLUDE" -fsyntax-only "$@"
}

# Usage: fails_to_compile MESSAGE ARGUMENT...
fails_to_compile() {
    local message=$1
    shift
    ! compile_cxx "$@" 2>err || fail "it compiled with $*"
    holds err "$message"
}

another_layout_fails_to_compile() {
    header a.hpp '#include <vector>' '#ifndef CELL' '#define CELL float' '#endif' \
        'struct A { std::vector<std::vector<CELL>> rows; };' 'DC_GENERATE(A);'
    dcgen_gives 0 a.hpp
    compile_cxx a.dc.cpp
    fails_to_compile 'without _GLIBCXX_DEBUG' -D_GLIBCXX_DEBUG a.dc.cpp
    fails_to_compile 'the element size of A.rows' -DCELL=double a.dc.cpp
    # This allocator is empty, so no size or offset changes.
    sed -i 's/CELL>>/CELL, __gnu_cxx::new_allocator<CELL>>>/; 2a #include <ext/new_allocator.h>' a.hpp
    fails_to_compile 'the container in A.rows' a.dc.cpp
}

the_old_string_is_refused_by_both() {
    header a.hpp '#include <string>' 'DC_GENERATE(std::string);'
    dcgen_gives 0 a.hpp
    fails_to_compile 'with its C++11 ABI' -D_GLIBCXX_USE_CXX11_ABI=0 a.dc.cpp
    dcgen_gives 1 -D_GLIBCXX_USE_CXX11_ABI=0 a.hpp
    holds err "'std::string' can't be copied: this standard library lays it out in another way"
}

cxx_in_a_c_header_is_told_the_flag() {
    header a.h '#include <array>'
    dcgen_gives 1 a.h
    holds err 'for C++ pass -std=c++17'
}

dc_generate_serves_c() {
    header a.h 'typedef struct point { int x; } Point;' 'struct other { int y; };' \
        'typedef short Pair[2];' 'DC_GENERATE(struct point);' 'DC_GENERATE(Pair);'
    dcgen_gives 0 --explain a.h
    holds out 'Roots: Point point Pair'
    dcgen_gives 0 a.h
    compile -c a.dc.c
}

the_manual_s_header_compiles() {
    awk '/^<!-- file: scene.hpp/ { inside = 1; getline; next } /^```$/ { inside = 0 } inside' \
        "$manual" >scene.hpp
    dcgen_gives 0 scene.hpp
    [[ ! -s err ]] || fail "$(cat err)"
    compile_cxx -std=c++17 scene.dc.cpp
    holds scene.dc.h dc_type_of_Vault
}

what_nvcc_misplaces_draws_a_warning() {
    header a.hpp '#include <span>' 'struct E {};' \
        'struct First { [[no_unique_address]] E e; long n; };' \
        'struct Last { long n; [[no_unique_address]] E e; };' 'struct Plain { long n; E e; };' \
        'struct A { First a; Last b; Plain c; std::span<int> any; std::span<int, 2> two[3]; };' \
        'DC_GENERATE(A);'
    dcgen_gives 0 -std=c++20 a.hpp
    holds err "warning: A.two: nvcc's kernels misplace"
    holds err "warning: Last.e: nvcc's kernels misplace"
    (($(grep -c warning: err) == 2)) || fail "$(cat err)"
}

the_advice_for_shared_from_this_works() {
    header a.hpp '#include <memory>' 'struct A : std::enable_shared_from_this<A> { int n; };' \
        'DC_GENERATE(A);'
    dcgen_gives 1 a.hpp
    grep -o 'DC_FIELD(.*);' err >>a.hpp
    dcgen_gives 0 a.hpp
    holds a.dc.cpp DC_MEMBER_LEFT_BEHIND
}

a_call_needs_a_public_function_of_a_public_class() {
    header a.hpp 'class A { int n; int own() const; float *p DC_COUNT(own()); };'
    dcgen_gives 1 a.hpp
    holds err "A.p: in DC_COUNT: generated code can't call the private function 'own'"
    header a.hpp 'class A { struct In { int count() const; float *q DC_COUNT(count()); } in;' \
        'float *p DC_COUNT(in.count()); };'
    dcgen_gives 1 a.hpp
    holds err "A.p: in DC_COUNT: generated code can't name the class of 'count'"
    holds err "In.q: in DC_COUNT: generated code can't name the class of 'count'"
}

eigen_types_need_one_line() {
    [[ -d /usr/include/eigen3 ]] || skip 'Eigen is not installed'
    header a.hpp '#include <Eigen/Geometry>' 'DC_BITWISE(Eigen::Matrix);' \
        'DC_BITWISE(Eigen::Quaternion);' \
        'DC_FIELD(Eigen::VectorXf, m_storage.m_data, DC_COUNT(m_rows));' \
        'struct Body { Eigen::Vector3d x; Eigen::Quaternionf q; Eigen::VectorXf w; };'
    dcgen_gives 0 -I/usr/include/eigen3 a.hpp
    holds a.dc.cpp '{.text = "m_rows"'
    compile_cxx -std=c++17 -isystem /usr/include/eigen3 a.dc.cpp
}

a_thrust_pointer_is_raw() {
    command -v nvcc >/dev/null || skip 'no nvcc'
    header a.cuh '#include <thrust/device_ptr.h>' \
        'struct A { thrust::device_ptr<float> on_device DC_RAW; };'
    dcgen_gives 0 a.cuh
    holds a.dc.cu DC_WORD_RAW
    nvcc -std=c++17 -Werror all-warnings -I"$INCLUDE" -c a.dc.cu
}

if [[ ${1:-} == large ]]; then
    names=(eigen_types_need_one_line a_thrust_pointer_is_raw)
else
    names=(another_layout_fails_to_compile the_old_string_is_refused_by_both
        cxx_in_a_c_header_is_told_the_flag dc_generate_serves_c the_manual_s_header_compiles
        what_nvcc_misplaces_draws_a_warning the_advice_for_shared_from_this_works
        a_call_needs_a_public_function_of_a_public_class)
fi
for name in "${names[@]}"; do
    run_case "$name" "$name"
done
end_cases
