/* Rectangles whose sides run north and east, for ruling out distant shapes quickly. The functions
 * are inline because they are the inner loops of their callers. */
#pragma once

#include "core/geo/geo.h"

struct box {
    struct geo_offset least;
    struct geo_offset most;
};

#define BOX_EMPTY ((struct box){ { INFINITY, INFINITY }, { -INFINITY, -INFINITY } })

static inline struct box box_with(struct box box, struct geo_offset spot)
{
    box.least.north_m = spot.north_m < box.least.north_m ? spot.north_m : box.least.north_m;
    box.least.east_m = spot.east_m < box.least.east_m ? spot.east_m : box.least.east_m;
    box.most.north_m = spot.north_m > box.most.north_m ? spot.north_m : box.most.north_m;
    box.most.east_m = spot.east_m > box.most.east_m ? spot.east_m : box.most.east_m;
    return box;
}

/* Encloses the spots, with `margin_m` to spare on every side. */
static inline struct box box_round(const struct geo_offset *spots, size_t count, double margin_m)
{
    struct box box = BOX_EMPTY;

    for (size_t i = 0; i < count; i++) {
        box = box_with(box, spots[i]);
    }
    return (struct box){ { box.least.north_m - margin_m, box.least.east_m - margin_m },
                         { box.most.north_m + margin_m, box.most.east_m + margin_m } };
}

/* False only if the segment lies wholly beyond one of the box's sides. */
static inline bool box_may_meet(const struct box *box, struct geo_offset a, struct geo_offset b)
{
    return (a.north_m >= box->least.north_m || b.north_m >= box->least.north_m) &&
           (a.north_m <= box->most.north_m || b.north_m <= box->most.north_m) &&
           (a.east_m >= box->least.east_m || b.east_m >= box->least.east_m) &&
           (a.east_m <= box->most.east_m || b.east_m <= box->most.east_m);
}

static inline bool boxes_meet(const struct box *a, const struct box *b)
{
    return box_may_meet(a, b->least, b->most);
}

/* The square of the distance between two boxes; 0 if they meet. */
static inline double boxes_gap_m2(const struct box *a, const struct box *b)
{
    double north_m = a->least.north_m > b->most.north_m   ? a->least.north_m - b->most.north_m
                     : b->least.north_m > a->most.north_m ? b->least.north_m - a->most.north_m
                                                          : 0;
    double east_m = a->least.east_m > b->most.east_m   ? a->least.east_m - b->most.east_m
                    : b->least.east_m > a->most.east_m ? b->least.east_m - a->most.east_m
                                                       : 0;

    return north_m * north_m + east_m * east_m;
}
