/* What each call must do to the model. */
#ifndef PROPERTY_SEQUENCES_FORETELL_H
#define PROPERTY_SEQUENCES_FORETELL_H

#include "part.h"

/* Of two verdicts on one call, the later in this order holds. From UNDECIDED on, the model is half
 * changed, and the caller restores it. */
typedef enum {
    SUCCEEDS,
    MAY_BE_REFUSED, /* it is either of SUCCEEDS and REFUSED */
    UNDECIDED,      /* the manual leaves the result open, or forbids the call, so it is not made */
    REFUSED,        /* DC_ERR_SHAPE, and nothing changes */
    MISNAMED        /* DC_ERR_ARGUMENT, and nothing changes */
} outcome;

/* A call's arguments. */
typedef struct {
    bool async;
    size_t first, end; /* the words of a range */
    part part;
} request;

/* A first copy, or an update without DC_FIXED_SHAPE. */
outcome foretell_layout(model *m, const request *q);
outcome foretell_fixed_update(model *m, const request *q);
outcome foretell_way_back(model *m, const request *q);
outcome foretell_range_to_device(model *m, const request *q);
outcome foretell_range_to_host(model *m, const request *q);
outcome foretell_send(model *m, const request *q);
outcome foretell_fetch(model *m, const request *q);

#endif
