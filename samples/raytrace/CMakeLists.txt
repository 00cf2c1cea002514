cmake_minimum_required(VERSION 3.20)
project(raytrace CUDA)

find_package(deepcopy REQUIRED)

add_executable(raytrace raytrace.cu)
target_compile_features(raytrace PRIVATE cuda_std_17)
target_link_libraries(raytrace PRIVATE deepcopy::deepcopy)
deepcopy_generate(TARGET raytrace SOURCES raytrace.cu)
