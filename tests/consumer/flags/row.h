#pragma once
#include <common.h>

#if !defined BY_C_FLAGS || defined BY_CXX_FLAGS || !defined BY_INCLUDE
#error "these are not the flags of C"
#endif
#if __STDC_VERSION__ != 201112L || !defined __STRICT_ANSI__
#error "this is not strict C11"
#endif

typedef float *Row DC_COUNT(LENGTH);
