/* Failures that say how to run the same graph again, also when the process crashes. */
#ifndef PROPERTY_REPORT_H
#define PROPERTY_REPORT_H

#include <stdint.h>

void report_crashes(void);
void report_graph(uint64_t seed);
/* What is being tried, for the message. */
void report_step(const char *step);

_Noreturn void fail_graph(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define REQUIRE(condition, ...) ((condition) ? (void)0 : fail_graph(__VA_ARGS__))

#endif
