# A C++ project whose flags reach the target in every indirect way, linked statically.
cmake_minimum_required(VERSION 3.20)
project(app CXX)

find_package(deepcopy REQUIRED)
find_package(deepcopy REQUIRED)

add_compile_definitions(WEIGHT=double)
string(APPEND CMAKE_CXX_FLAGS_RELEASE " -DWITH_SOURCE")
string(APPEND CMAKE_C_FLAGS_RELEASE " -DWITH_SOURCE")

add_library(notes INTERFACE)
target_include_directories(notes INTERFACE include)
target_compile_options(notes INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-Wall>)

set_source_files_properties(main.c PROPERTIES LANGUAGE CXX)
add_executable(app main.c)
deepcopy_generate(TARGET app HEADERS motif.h include/notes.h BASE motif.dc TYPES Motif)
target_link_libraries(app PRIVATE notes deepcopy::deepcopy_static)
