/* The airspace that this vehicle holds, and how it gets more. A claim is the line from the vehicle
 * to a point called the head, between two heights.
 *
 * The vehicle announces a pending claim in its status. It holds the claim once every neighbour has
 * acknowledged that status and still claims nothing nearby. If two vehicles announce overlapping
 * claims at once, each sees the other's claim before its own is acknowledged, and withdraws. So no
 * lost or late message can give both vehicles the same space. */
#pragma once

#include "vehicle/traffic/obstacles.h"

/* Zeroed, it holds nothing. */
struct claims {
    bool is_holding;
    struct claim held;
    bool is_pending;
    struct claim pending;  /* it includes what is held */
    int64_t pending_cycle; /* every status from this radio cycle on announces the pending claim */
};

/* How much of a line is free to be claimed. */
struct opening {
    double length_m; /* negative if even the heights at the line's start are taken */
    const struct obstacle *obstacle; /* what ends the opening; NULL if the whole line is free */
};

/* Returns whether the obstacle counts. */
typedef bool obstacle_filter(const struct obstacle *obstacle, const void *context);

struct opening claims_find_opening(const struct claims *claims, const struct obstacles *obstacles,
                                   struct span line, obstacle_filter *counts, const void *context);

void claims_announce(struct claims *claims, struct claim claim, int64_t cycle);
void claims_withdraw_pending(struct claims *claims);

/* Withdraws the pending claim if a neighbour's claim is too near. Otherwise the vehicle holds the
 * claim from now on, if it `is_acknowledged`. */
void claims_review(struct claims *claims, const struct obstacles *obstacles, bool is_acknowledged);

/* Holds a claim without asking. This is only for the space that the vehicle already occupies. */
void claims_assume(struct claims *claims, struct claim claim);

/* These give up space, which needs no acknowledgement. */
void claims_shorten(struct claims *claims, struct geo_point head);
void claims_narrow(struct claims *claims, double low_m, double high_m);
void claims_give_up_all(struct claims *claims);

/* Whether another vehicle is inside the held claim, which can happen after a radio silence. */
bool claims_are_contested(const struct claims *claims, const struct obstacles *obstacles);
