/* The library's side of dccheck (check/main.c), which names a file in the environment. Every
 * process below it adds a line to that file for each finding: a letter for the level, and a key. So
 * a finding is printed once however many processes make it, and dccheck learns of the errors. */
#ifndef DCI_DCCHECK_H
#define DCI_DCCHECK_H

#include <deepcopy/deepcopy.h>
#include <stdbool.h>

#define DCI_DCCHECK_VARIABLE "DEEPCOPY_DCCHECK"

typedef enum { DCI_WARNING = 'W', DCI_ERROR = 'E', DCI_UNCHECKED = 'U' } dci_severity;

bool dci_is_under_dccheck(void);
/* Prints the finding, unless one with this key has been printed. Numbers in the key don't count, so
 * that the elements of an array and the turns of a loop make one finding. */
void dci_report_finding(dci_severity severity, const char *key, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* True only if it has been printed, so that it need not be worded again. */
bool dci_is_reported(const char *key);
/* At the end of each public call: reports a failure that is the data's fault. */
void dci_report_status(dc_status status);

#endif
