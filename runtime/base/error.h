/* The calling thread's error message. */
#ifndef DCI_ERROR_H
#define DCI_ERROR_H

#include <deepcopy/deepcopy.h>

enum { DCI_MESSAGE_BYTES = 1024 };

/* Sets the message and gives `status`. Macros, so that static analysis sees the result. */
#define DCI_FAIL(status, ...) (dc_set_last_error(__VA_ARGS__), (status))
#define DCI_NO_MEMORY() DCI_FAIL(DC_ERR_MEMORY, "out of host memory")

/* Runs a statement without changing the message. */
#define DCI_QUIETLY(statement)                                                                     \
    do {                                                                                           \
        char kept_[DCI_MESSAGE_BYTES];                                                             \
        (void)snprintf(kept_, sizeof kept_, "%s", dc_last_error());                                \
        statement;                                                                                 \
        dc_set_last_error("%s", kept_);                                                            \
    } while (0)

/* Returns from the caller unless `call` gives DC_OK. */
#define DCI_TRY(call)                                                                              \
    do {                                                                                           \
        dc_status tried_ = (call);                                                                 \
        if (tried_ != DC_OK)                                                                       \
            return tried_;                                                                         \
    } while (0)

#endif
