/* The fence and the keep-out areas as they were drawn. There may be far more of them than an
 * autopilot can store; simplify/simplify.h makes the zones that are flown from them. */
#pragma once

#include "core/geo/box.h"
#include "core/geo/zones.h"

enum { OUTLINES_MAX = 500, OUTLINES_MAX_CORNERS = 10000 };

struct outline {
    struct zone zone; /* its first_corner is not used */
    struct geo_point *places;
    struct geo_offset *corners; /* `places`, projected on the plane, and the first again */
    struct box box;
    struct box *run_boxes; /* one for each run of consecutive edges */
};

/* A zeroed struct forbids nothing. */
struct outlines {
    struct outline *list;
    size_t count;
    size_t capacity;
    size_t corner_count;
    struct plane plane;
};

/* Copies the places. Fails only beyond the limits above. */
bool outlines_add(struct outlines *outlines, struct zone zone, const struct geo_point *places,
                  struct error *err);
void outlines_release(struct outlines *outlines);

/* Returns whether the outlines can be flown just as they are, and if so gives them as zones. */
bool outlines_fit(const struct outlines *outlines, struct zones *zones);

/* Returns NULL if there is no fence. */
const struct outline *outlines_first_fence(const struct outlines *outlines);

/* Changes when a shape, a kind or a top does, but not when a label does. */
int64_t outlines_fingerprint(const struct outlines *outlines);

/* Whether the place is in bounds at that height, and at least `margin_m` from every edge. */
bool outlines_leave_room(const struct outlines *outlines, struct geo_point place, double height_m,
                         double margin_m);

/* Whether no edge that reaches the height comes within `margin_m` of the straight line. */
bool outlines_clear_line(const struct outlines *outlines, struct geo_point from,
                         struct geo_point to, double height_m, double margin_m);

/* Whether `outline` forbids everything that the keep-out area forbids. */
bool outline_covers(const struct outline *outline, const struct outline *keep_out);
