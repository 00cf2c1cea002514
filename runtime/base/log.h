/* DEEPCOPY_LOG: a line for each public call. The call's code, in any layer, adds what it knows to
 * the thread's line. Calls that it makes itself add to the same line. */
#ifndef DCI_LOG_H
#define DCI_LOG_H

#include <deepcopy/deepcopy.h>
#include <stdbool.h>

/* Gives the status of `work`, which is all of the public function that this stands in. */
#define DCI_LOGGED(type, route, work) (dc_log_begin(__func__, type, route), dc_log_end(work, 0))

/* Whether dc_log_begin would start a line. It searches the environment. Under dccheck it always
 * does, printed or not, since that is how a failed call is noticed. */
bool dci_is_log_wanted(void);

/* The functions below add to the thread's line, and are harmless if it has none. The texts that
 * they are given must last until the call ends. */

typedef enum {
    DCI_LOG_STAGED = 1,
    DCI_LOG_PIPELINED = 2,
    DCI_LOG_DIRECT = 4,
    DCI_LOG_CAPTURED = 8,
    DCI_LOG_GATHERED = 16, /* staged too, but no flag would pipeline it */
} dci_logged_route;

void dci_log_route(dci_logged_route route);
/* Names the root, in place of the call's type. If there are several roots, the first name stays. */
void dci_log_root(const char *name);
/* What the call was given besides the root: a part, or a file's name. */
void dci_log_subject(const char *text);
/* The size of a graph or an image. Without it, the line has the bytes that a device moved. */
void dci_log_bytes(uint64_t bytes);
/* Adds what a device has done since its totals were `logged`, and sets that to `totals`. */
void dci_log_totals(const dc_stats *totals, dc_stats *logged);
void dci_log_hint(const char *text);

/* The bytes that the call has moved to and from devices, if they all took this route; else 0. */
uint64_t dci_logged_bytes(dci_logged_route route);

#endif
