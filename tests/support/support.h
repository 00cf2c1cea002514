/* All the helpers of a behaviour test, which is written once and runs on both backends. */
#ifndef TESTS_SUPPORT_SUPPORT_H
#define TESTS_SUPPORT_SUPPORT_H

#include "device.h"
#include "expect.h"
#include "pool.h"
#include "runner.h"
#include "source.h"

#endif
