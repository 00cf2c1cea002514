/* What an observer can ask of the trace that has called it. */
#ifndef DCI_TRACE_H
#define DCI_TRACE_H

#include "walk.h"

/* Evaluates an expression of the member that `seen` is of. False after a fault, which ends the
 * trace only if the source has refused a read. */
bool dci_ask_trace(const dci_observation *seen, const dci_expression *expression, int64_t *value);

#endif
