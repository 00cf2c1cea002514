/* Watches the walk over a conversion's draft. The counts there are the program's and the values the
 * image's, so nothing says beforehand that they fit. */
#ifndef DCI_CONVERT_VETTING_H
#define DCI_CONVERT_VETTING_H

#include "conversion.h"

typedef struct {
    uintptr_t slot;
    dci_promise *promise;
} dci_promise_entry;

typedef struct {
    dci_source source; /* lets the walk read the draft and the stored data, and nothing else */
    dci_vetter vetter;
    dci_observer observer;
    const dci_conversion *conversion;
    dci_request request;                      /* for finding names */
    DCI_ARRAY_OF(dci_promise_entry) promises; /* by slot */
    dci_table lists; /* by member and address: the bytes before a DC_UNTIL ends */
    bool has_misfit;
} dci_vetting;

/* Makes the vetting the request's source and vetter. Close it, also after a failure. */
dc_status dci_open_vetting(dci_vetting *vetting, const dci_conversion *conversion,
                           dci_request *request);
/* Words the result of a call that has made a record of the request. */
dc_status dci_vetted_status(dci_vetting *vetting, dci_request request, dc_status status);
void dci_close_vetting(dci_vetting *vetting);

#endif
