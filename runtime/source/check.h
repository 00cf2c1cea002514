/* The host's memory as DC_CHECK sees it: a source that asks the system before anything is read. */
#ifndef DCI_CHECK_H
#define DCI_CHECK_H

#include "base/probe.h"
#include "walk/walk.h"

typedef struct {
    dci_source source;
    bool ask_cuda;
    dci_prober prober;
    char reason[128]; /* for a refusal that has a number in it */
} dci_checked_host;

/* Whether the bytes can be read and, as far as is known, are not freed. `bytes` is not 0. */
static inline bool dci_host_holds(dci_prober *prober, uintptr_t at, size_t bytes)
{
    return dci_is_readable(prober, at, bytes) && !dci_is_poisoned(at, bytes);
}

/* For elements that a call reads or writes without a walk. With DC_CHECK, it refuses them unless
 * the host holds them all. */
dc_status dci_check_elements(const dci_options *options, const char *name, dci_range addresses);

/* With DC_CHECK, makes `host` the source of a request that has none. */
void dci_check_host(dci_request *request, dci_checked_host *host);

/* dci_find_name, in a source that the program may have freed in part. `name` stays as it is if
 * nothing matches. */
void dci_find_host_name(dci_request request, dci_matcher *matches, uintptr_t sought,
                        char name[DCI_NAME_BYTES]);

#endif
