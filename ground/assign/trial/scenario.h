/* A scenario is the vehicles and points on which a policy is tried. docs/trials.md describes its
 * JSON form. */
#pragma once

#include "ground/assign/policy/plan.h"

struct scenario {
    struct plan_vehicle *vehicles;
    size_t vehicle_count;
    struct plan_point *points; /* their deadlines count from the start */
    size_t point_count;
    char *params;          /* a JSON object, or NULL */
    const char *magnitude; /* of the points' values */
    bool counts_return;
    bool is_fenced; /* use a data folder's zones; the caller then sets `routers` */
    const struct zone_routers *routers;
    bool has_batteries;
    double endurance_s;
    double reserve_pct;
    double every_s;    /* the period of a patrol; NAN if this is not a patrol */
    double duration_s; /* the length of a patrol */
};

/* Borrows the points' names and the magnitude from the JSON. Release the scenario even after a
 * failure. */
bool scenario_read(json_t *json, struct scenario *scenario, struct error *err);
void scenario_release(struct scenario *scenario);

/* Both return a new reference. The first records the starting conditions that a trial needs and
 * that a mission does not otherwise keep. The second builds a scenario from a mission's report. */
json_t *scenario_describe_conditions(const struct plan_request *request);
json_t *scenario_of_mission(const json_t *report, struct error *err);
