/* Where the particles are at any step, which both builds check their results against. All these
 * numbers are multiples of a quarter, so sums of them are exact. */
#ifndef MOTION_H
#define MOTION_H

/* Each rank starts with a cell of this width, and has every ranks'th cell after it. */
enum { CELL_WIDTH = 100 };

static inline double speed_of(int id)
{
    return 0.25 + id % 13;
}

static inline double position_of(int id, int step)
{
    return id + step * speed_of(id);
}

static inline int cell_at(double position)
{
    return (int)(position / CELL_WIDTH);
}

#endif
