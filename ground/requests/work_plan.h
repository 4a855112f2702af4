/* Asks a protocol's description what a request amounts to: checks its parameters and its kind of
 * work, cuts its paths and areas into items, and finds how long each item takes. This runs a user's
 * script, so call it only in a child process. */
#pragma once

#include "ground/airspace/site_zones.h"
#include "ground/requests/request_places.h"

struct work_question {
    const char *protocol;
    json_t *bundle;
    json_t *params;           /* May be NULL. */
    bool policy_takes_params; /* Parameters that the protocol does not declare are then its. */
    const char *watch;        /* Empty, or the default for the protocol's parameter `magnitude`. */
    const struct request_places *places;
    double dwell_s;
    double height_m;      /* The request's, or NAN. */
    bool is_above_ground; /* That height is the request's heightAboveGround. */

    const struct site_zones *zones; /* And, through them, the fleet. */
    uint64_t vehicles;              /* Those that the request allows. */
};

/* A child_function, for a struct work_question. The answer has:
 *
 *   "params", "defaults"  the protocol's parameters, and what they would be if none were given
 *   "needs", "space"
 *   "points"              the "height" and "seconds" of each kind of point, if it has any
 *   "items"               the same for each item of the paths and areas, with "name" and "path".
 *                         An item with "heightAboveGround" has its "height" resolved; a point has
 * not.
 */
json_t *work_plan_make(const void *question, struct error *err);

/* Points with the same height of their own are of one kind. Returns the answer's entry for such a
 * point, or NULL. */
const json_t *work_plan_find_point(const json_t *plan, double own_height_m);

/* Whether work is at a height above the ground, given what its own point or path has. That is also
 * how a protocol's height is meant, unless its space has heights, which are above the datum. */
bool work_plan_is_above_ground(const struct work_question *question, const struct work_space *space,
                               double own_height_m, bool is_own_above_ground);
