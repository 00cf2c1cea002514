#include <deepcopy/annotate.h>
#include "absent.h"

typedef struct {
    Absent *absent DC_ONE;
} Holder;
