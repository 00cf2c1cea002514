#include <deepcopy/annotate.h>

struct Inner {
    int n;
    int *values;
};
struct Outer {
    struct Inner inner, *next;
};

DC_FIELD(struct Outer, iner.values, DC_COUNT(n));
DC_FIELD(struct Outer, next.values, DC_COUNT(n));
DC_FIELD(struct Outer, next, DC_REF);
DC_FIELD(struct Outer, next, DC_HOST);
DC_FIELD(struct Outr, next, DC_ONE);
DC_FIELD(struct Inner, values, DC_COUNT(m));
DC_DEFAULT(int *, DC_HOST);
DC_DEFAULT(struct Inner, DC_IN);
DC_FIELD(Outre, next, DC_ONE);
