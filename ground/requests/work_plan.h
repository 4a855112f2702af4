/* Asks a protocol's description what a request amounts to: checks its parameters and its kind of
 * work, cuts its paths and areas into items, and finds how long each item takes. This runs a user's
 * script, so call it only in a child process. */
#pragma once

#include "ground/requests/request_places.h"

struct work_question {
    const char *protocol;
    const json_t *bundle;
    json_t *params;           /* May be NULL. */
    bool policy_takes_params; /* Parameters that the protocol does not declare are then its. */
    const struct request_places *places;
    double dwell_s;
    double height_m; /* The request's, or NAN. */

    const struct zones *zones;
    double lowest_cruise_m;
    double endurance_s;
    double longest_job_s;
    size_t vehicle_count;
};

/* A child_function, for a struct work_question. The answer has:
 *
 *   "params", "defaults"  the protocol's parameters, and what they would be if none were given
 *   "needs", "space"
 *   "items"               one for each point, and then the items of the paths and areas, each with
 *                         its "height" and "seconds" if it has any, and those with a "name" and
 * "path"
 */
json_t *work_plan_make(const void *question, struct error *err);
