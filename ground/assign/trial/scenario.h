/* What policies are tried on. docs/policies.md has its JSON form. */
#pragma once

#include "ground/assign/policy/plan.h"

struct scenario {
    struct plan_vehicle *vehicles;
    size_t vehicle_count;
    struct plan_point *points; /* their deadlines count from the start */
    size_t point_count;
    bool counts_return;
    bool is_fenced; /* by the zones of a data folder, which the caller then puts in the chart */
    const struct zone_routers *routers;
    bool has_batteries;
    double endurance_s;
    double reserve_pct;
    double every_s;    /* NAN unless it is a patrol, */
    double duration_s; /* which lasts this long */
};

/* Borrows the points' names from the JSON. Release it even after a failure. */
bool scenario_read(json_t *json, struct scenario *scenario, struct error *err);
void scenario_release(struct scenario *scenario);

/* Both return a new reference: what a trial needs of a request that its mission does not keep,
 * and the scenario of a mission's report. */
json_t *scenario_describe_conditions(const struct plan_request *request);
json_t *scenario_of_mission(const json_t *report, struct error *err);
