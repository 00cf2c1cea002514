/* Text for JSON. A file may hold any bytes, and JSON is UTF-8: what is not becomes U+FFFD. */
#ifndef INSPECT_QUOTE_H
#define INSPECT_QUOTE_H

#include <stddef.h>
#include <stdint.h>

/* With its quotes. Zeros among the bytes are kept. */
void print_quoted(const char *text, size_t bytes);
/* One character of a string, without the quotes. */
void print_character(uint32_t code_point);

#endif
