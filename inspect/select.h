/* Follows a path such as `cells[*].mass`, and the two ways to write what it finds. */
#ifndef INSPECT_SELECT_H
#define INSPECT_SELECT_H

#include "base/error.h"
#include "value.h"

/* Each `[*]` opens a list, whose entries are values or further lists. What is absent is shown too,
 * for its type: once in each empty list, and in place of what a NULL pointer would lead to. */
typedef struct sink sink;
struct sink {
    dc_status (*open)(sink *s, uint64_t count, bool is_absent);
    dc_status (*take)(sink *s, value v);
    void (*close)(sink *s);
    value_reader reader;
};

dc_status select_values(sink *s, value root, const char *path);

/* get_json.c and get_npy.c. Neither writes anything for a bad path. */
dc_status print_values(const dci_stored *stored, const dci_image_header *header, const char *path);
dc_status write_npy(const dci_stored *stored, const dci_image_header *header, const char *path,
                    const char *file);

#endif
