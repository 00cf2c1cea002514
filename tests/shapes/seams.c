/* Which of several extents that touch stay together. */
#include "routes.h"
#include "seams.dc.h"

/* The first two could stay together, but then the third, which must stay too, is misaligned. */
IDIOM(a_seam_that_may_part_gives_way_to_one_that_may_not)
{
    char *pool = source_alloc(48, 64);
    Abutting *source = ONE(Abutting, pool, pool + 16, pool + 32, pool + 32);
    Abutting *copy = copy_of(DC_ROOT(Abutting, source, 1), NULL);
    ck_assert_uint_eq((uintptr_t)copy->first % 64, 0);
    ck_assert_uint_eq((uintptr_t)copy->third % 64, 0);
    ck_assert_ptr_eq(copy->third, copy->second + 16);
    ck_assert_ptr_eq(copy->cursor, copy->third);
}
