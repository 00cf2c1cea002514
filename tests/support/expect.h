/* Assertions on the library's calls, and handles that last until the case ends. */
#ifndef TESTS_SUPPORT_EXPECT_H
#define TESTS_SUPPORT_EXPECT_H

#include "runner.h"

#include <deepcopy/deepcopy.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ASSERT_OK(call) ASSERT_FAILS(call, DC_OK, NULL)
/* The call gives `status`, and dc_last_error() holds `text`. */
#define ASSERT_FAILS(call, status, text)                                                           \
    ck_assert_msg(outcome_is(call, status, text), "%s %s", #call, outcome_mismatch())

/* The ints are first, first + 1, and so on. */
#define ASSERT_INTS(values, count, first)                                                          \
    ck_assert_msg(counts_up(values, count, first), "%s doesn't count up from %s", #values, #first)
#define ASSERT_DEVICE_INTS(values, count, first)                                                   \
    ck_assert_msg(device_counts_up(values, count, first), "%s doesn't count up from %s", #values,  \
                  #first)
#define ASSERT_DEVICE_ZEROS(first, count)                                                          \
    ck_assert_msg(device_is_zero(first, (count) * sizeof *(first)), "%s is not all zeros", #first)

bool counts_up(const int *values, size_t count, int first);
bool device_counts_up(const int *device, size_t count, int first);
bool device_is_zero(const void *device, size_t bytes);
bool outcome_is(dc_status actual, dc_status expected, const char *text);
const char *outcome_mismatch(void);

/* dc_to_device, which must succeed. release_now() releases the mirror early. */
dc_mirror *mirror_of(dc_root root, const dc_options *options);
dc_mirror *keep_mirror(dc_mirror *mirror);
/* Returns the graph's root. */
void *keep_graph(dc_graph *graph);

/* dc_to_host gives `status` with `text`, and changes no memory from source.h. */
void assert_to_host_fails(dc_mirror *mirror, dc_status status, const char *text);

#ifdef __cplusplus
}
#endif

#endif
