/* Taking space. A vehicle says what it wants, and holds that once every neighbour has seen it and
 * still claims nothing near. Two that ask at once each see the other's before their own is granted,
 * so no loss or delay lets both have it. */
#pragma once

#include "vehicle/traffic/obstacles.h"

struct claims {
    bool is_holding;
    struct claim held;
    bool is_wanting;
    struct claim wanted; /* it includes what is held */
    int64_t wanted_cycle;
};

/* How far along a line it could claim, and what stops it there. */
struct opening {
    double length_m;
    const struct obstacle *obstacle; /* NULL if nothing does */
};

/* The filter says whether an obstacle counts. */
typedef bool obstacle_filter(const struct obstacle *obstacle, const void *context);

/* The length is negative if it cannot even have the heights of `line` where it is. */
struct opening claims_find_opening(const struct claims *claims, const struct scene *scene,
                                   struct span line, obstacle_filter *counts, const void *context);

void claims_want(struct vehicle *vehicle, struct claim wanted);

/* Grants or withdraws what is wanted. */
void claims_review(struct vehicle *vehicle, const struct scene *scene);

/* Whether another is in what is held, as it can be after a silence. */
bool claims_are_contested(const struct claims *claims, const struct scene *scene);
