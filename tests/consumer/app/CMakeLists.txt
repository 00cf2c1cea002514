cmake_minimum_required(VERSION 3.20)
project(app C)

find_package(deepcopy 0.1 REQUIRED)

add_executable(app main.c)
target_include_directories(app PRIVATE include)
target_compile_definitions(app PRIVATE WEIGHT=float)
target_link_libraries(app PRIVATE deepcopy::deepcopy)
deepcopy_generate(TARGET app HEADERS motif.h)
