/* Images and files that last until the case ends. */
#ifndef TESTS_IMAGES_IMAGES_H
#define TESTS_IMAGES_IMAGES_H

#include "builders.h"
#include "seal.h"

typedef struct {
    char *first;
    size_t bytes;
} image;

image image_of(dc_root root, const dc_options *options);
/* dc_deserialize, which must succeed. Returns the root. */
void *graph_of(image stored, const dc_type *type, const dc_options *options);
/* Both ways to load from memory give `status` with `text`, and no handle. */
void assert_refused(image stored, const dc_type *type, const dc_options *options, dc_status status,
                    const char *text);

/* Makes a new, empty folder the current one. */
void enter_new_folder(void);
int files_here(void);
void write_file(const char *path, image content);

#endif
