/* The versions of one shape that an autopilot could be given, from the finest to the cheapest. */
#pragma once

#include "core/geo/simplify/untangle.h"

struct version {
    double radius_m;
    struct geo_point *places;
    size_t corner_count;
    double loss_m2;
    bool is_as_drawn;
};

/* A zeroed struct is empty. */
struct versions {
    struct version *list;
    size_t count;
    size_t capacity;
};

/* What the versions of all shapes have in common. */
struct version_context {
    const struct plane *plane;
    const struct worth *worth;
    double stretch; /* the greatest relative error of the plane's distances, over the site */
};

/* Adds the outline as it was drawn, if an autopilot can take it. */
void versions_add_as_drawn(struct versions *versions, const struct version_context *context,
                           const struct outline *outline);

/* Adds polygons of up to `most_corners` corners, and a circle. Each forbids all that the loop does.
 * `zone` gives the kind and the top. */
void versions_add_simpler(struct versions *versions, const struct version_context *context,
                          const struct zone *zone, const struct loop *loop, size_t most_corners);

void versions_release(struct versions *versions);
