/* Stands for a library's header, which knows nothing of deepcopy. */
#ifndef TESTS_SHAPES_FOREIGN_LIBRARY_H
#define TESTS_SHAPES_FOREIGN_LIBRARY_H

struct lib_buffer {
    int length;
    int *data;
};

struct lib_settings {
    int level;
    char *log_path;
    void *user_data;
    char *title;
};

struct lib_model {
    int length, padding;
    struct lib_buffer plain, padded, borrowed;
    struct lib_settings settings;
};

struct lib_event {
    int type;
    union {
        struct {
            int length;
            int *value;
        } scalar;
        long code;
    } data;
};

#endif
