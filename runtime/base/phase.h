/* The stages of a call, as NVTX ranges for profilers and as times for the benchmark. */
#ifndef DCI_PHASE_H
#define DCI_PHASE_H

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    DCI_PHASE_WALK,
    DCI_PHASE_SORT,
    DCI_PHASE_PLAN,
    DCI_PHASE_SLOTS,
    DCI_PHASE_ALLOCATE,
    DCI_PHASE_PACK,
    DCI_PHASE_COPY,
    DCI_PHASE_RELOCATE,
    DCI_PHASE_VERIFY,
    DCI_PHASE_UNPACK,
    DCI_PHASE_COUNT
} dci_phase;

const char *dci_phase_name(dci_phase phase);
/* This thread's calls add to DCI_PHASE_COUNT totals, until it passes NULL. */
void dci_phase_record(double *seconds);

/* Phases nest, and time counts for the innermost. Gives what to pass to dci_phase_end. */
dci_phase dci_phase_begin(dci_phase phase);
void dci_phase_end(dci_phase outer);

#define DCI_IN_PHASE(phase, statement)                                                             \
    do {                                                                                           \
        dci_phase outer_ = dci_phase_begin(phase);                                                 \
        statement;                                                                                 \
        dci_phase_end(outer_);                                                                     \
    } while (0)

#ifdef __cplusplus
}
#endif

#endif
