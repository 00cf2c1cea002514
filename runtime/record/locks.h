/* Keeps the host's C++ objects whole: see dci_is_locked. */
#ifndef DCI_LOCKS_H
#define DCI_LOCKS_H

#include "revision.h"

#define DCI_KERNEL_LOCK_REASON                                                                     \
    "a kernel has changed a container's size, or a pointer that a destructor will free. Kernels "  \
    "may change only the elements"
#define DCI_HOST_LOCK_REASON                                                                       \
    "the host has moved, resized or reset it since it last travelled. Send it first"

/* Before the revision's range comes back: DC_ERR_SHAPE if the host has changed a lock there. If
 * `on_device_too`, also if the revision's copy has. */
dc_status dci_check_locks(const dci_revision *revision, bool on_device_too);

#endif
