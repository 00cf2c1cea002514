/* The C++ rows that the benchmark copies. */
#ifndef BENCH_VECTORS_HPP
#define BENCH_VECTORS_HPP

#include <deepcopy/annotate.h>
#include <vector>

DC_GENERATE(std::vector<std::vector<float>>);

#endif
