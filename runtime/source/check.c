#include "check.h"

#include "device/backend.h"

#include <errno.h>
#include <sys/uio.h>
#include <unistd.h>

/* There only in a program that has AddressSanitizer. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
extern void *__asan_region_is_poisoned(void *start, size_t bytes) __attribute__((weak));

enum { BATCH = 256, PAGE = 4096 };

/* The kernel copies for us, and reports a bad address where memcpy would crash. */
static size_t move_batch(const dci_move *moves, size_t count)
{
    struct iovec to[BATCH], from[BATCH];
    for (size_t i = 0; i < count; i++) {
        to[i] = (struct iovec){(void *)moves[i].to, moves[i].bytes};
        from[i] = (struct iovec){(void *)moves[i].from, moves[i].bytes};
    }
    ssize_t moved = process_vm_readv(getpid(), to, count, from, count, 0);
    if (moved < 0 && errno != EFAULT) {
        /* Some sandboxes forbid the call. */
        for (size_t i = 0; i < count; i++)
            memcpy(to[i].iov_base, from[i].iov_base, moves[i].bytes);
        return count;
    }
    size_t done = 0;
    for (; done < count && moved >= (ssize_t)moves[done].bytes; done++)
        moved -= (ssize_t)moves[done].bytes;
    return done;
}

size_t dci_move_safely(const dci_move *moves, size_t count)
{
    for (size_t done = 0; done < count; done += BATCH) {
        size_t batch = dci_min(BATCH, count - done), moved = move_batch(moves + done, batch);
        if (moved < batch)
            return done + moved;
    }
    return count;
}

/* Tries a byte of each page. */
static bool is_readable(dci_checked_host *host, uintptr_t at, size_t bytes)
{
    uintptr_t last = (at + bytes - 1) / PAGE;
    char sink[BATCH];
    for (uintptr_t page = at / PAGE + (at / PAGE + 1 == host->good_page); page <= last;) {
        dci_move probes[BATCH];
        size_t count = 0;
        for (; page <= last && count < BATCH; page++, count++)
            probes[count] = (dci_move){dci_max(page * PAGE, at), (uintptr_t)&sink[count], 1};
        if (move_batch(probes, count) < count)
            return false;
    }
    host->good_page = last + 1;
    return true;
}

static dci_answer admit(dci_source *source, uintptr_t at, size_t bytes)
{
    dci_checked_host *host = (dci_checked_host *)source;
    if (at + bytes < at || !is_readable(host, at, bytes)) {
#ifdef DC_HAVE_CUDA
        if (host->ask_cuda && dci_is_device_address((const void *)at))
            return dci_refuse(source, DC_ERR_DATA,
                              "are device memory: a pointer to that wants DC_RAW");
#endif
        return dci_refuse(source, DC_ERR_DATA,
                          "are unmapped or unreadable: the pointer or its count is wrong");
    }
    if (__asan_region_is_poisoned && __asan_region_is_poisoned((void *)at, bytes))
        return dci_refuse(source, DC_ERR_DATA,
                          "are freed, or too long for their allocation, says AddressSanitizer");
    return DCI_YES;
}

bool dci_host_holds(dci_checked_host *host, uintptr_t at, size_t bytes)
{
    return admit(&host->source, at, bytes) == DCI_YES;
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

void dci_suspect_host(dci_request *request, dci_checked_host *host)
{
    if (request->source || !(request->options->flags & DC_CHECK))
        return;
    *host = (dci_checked_host){.source = {.see = see, .pass = pass, .admit = admit},
                               .ask_cuda = request->options->backend == DC_BACKEND_CUDA};
    request->source = &host->source;
}

void dci_find_host_path(dci_request request, dci_matcher *matches, uintptr_t sought,
                        char path[DCI_PATH_BYTES])
{
    dc_options options = *request.options;
    options.flags |= DC_CHECK;
    request.options = &options;
    dci_checked_host host;
    dci_suspect_host(&request, &host);
    (void)dci_find_path(request, matches, sought, path);
}
