#include "check.h"

#include "backend/backend.h"
#include "base/error.h"

/* Asks the kernel whether the bytes can be read, and then AddressSanitizer, if the program has it,
 * whether they are all allocated. */
static dci_answer admit(dci_source *source, uintptr_t at, size_t bytes)
{
    dci_checked_host *host = (dci_checked_host *)source;
    if (!dci_is_readable(&host->prober, at, bytes)) {
#ifdef DC_HAVE_CUDA
        if (host->ask_cuda && dci_is_device_address((const void *)at))
            return dci_refuse(source, DC_ERR_DATA,
                              "are device memory: a pointer to that wants DC_RAW");
#endif
        return dci_refuse(source, DC_ERR_DATA,
                          "are unmapped or unreadable: the pointer or its count is wrong");
    }
    const size_t allocated = dci_unpoisoned_bytes(at, bytes);
    if (allocated == bytes)
        return DCI_YES;
    if (!allocated)
        return dci_refuse(source, DC_ERR_DATA,
                          "are freed, or outside any allocation, says AddressSanitizer");
    (void)snprintf(host->reason, sizeof host->reason,
                   "are too long for their allocation, which ends after %zu, says AddressSanitizer",
                   allocated);
    return dci_refuse(source, DC_ERR_DATA, host->reason);
}

dc_status dci_check_elements(const dci_options *options, const char *name, dci_range addresses)
{
    const size_t bytes = addresses.to - addresses.from;
    if (!(options->flags & DC_CHECK) || !bytes)
        return DC_OK;
    dci_checked_host host = {.ask_cuda = options->backend == DC_BACKEND_CUDA};
    if (admit(&host.source, addresses.from, bytes) == DCI_YES)
        return DC_OK;
    return DCI_FAIL(DC_ERR_DATA, "%s: its %zu bytes at %p %s", name, bytes, (void *)addresses.from,
                    host.source.reason);
}

static dci_answer see(dci_source *source, uintptr_t at, size_t bytes, const char **view)
{
    *view = (const char *)at;
    return bytes ? admit(source, at, bytes) : DCI_YES;
}

static dci_answer pass(dci_source *source, uintptr_t at, const char **view)
{
    return see(source, at, 0, view);
}

void dci_check_host(dci_request *request, dci_checked_host *host)
{
    if (request->source || !(request->options->flags & DC_CHECK))
        return;
    *host = (dci_checked_host){.source = {.see = see, .pass = pass, .admit = admit},
                               .ask_cuda = request->options->backend == DC_BACKEND_CUDA};
    request->source = &host->source;
}

void dci_find_host_name(dci_request request, dci_matcher *matches, uintptr_t sought,
                        char name[DCI_NAME_BYTES])
{
    dci_options options = *request.options;
    options.flags |= DC_CHECK;
    request.options = &options;
    dci_checked_host host;
    dci_check_host(&request, &host);
    (void)dci_find_name(request, matches, sought, name);
}
