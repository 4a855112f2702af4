/* The question put to an assignment policy, and its answer. lua/api/assign.lua explains the fields.
 */
#pragma once

#include "core/base/json.h"
#include "core/flight/performance.h"
#include "core/geo/zone_routers.h"

#define PLAN_DEFAULT_POLICY "fastest"
#define PLAN_STANDING_POLICY "freshest"

enum { PLAN_MAX_POINTS = 5000, PLAN_DWELL_S = 10 };

/* Points that were left out are offered again this often, for as long as the fleet may idle. */
enum { PLAN_OFFER_PERIOD_S = 5, PLAN_IDLE_LIMIT_S = 30 };

/* NAN for what it has not. */
struct plan_point {
    int64_t id;
    const char *name;
    struct flight_place place;
    double dwell_s;
    int64_t priority;
    double deadline_s; /* UNIX time */
    double every_s;
    double last_value;
    double age_s;
};

struct plan_vehicle {
    uint32_t id;
    struct flight_model model;
    struct flight_place place;
    double battery_pct;
    struct plan_point point; /* the one it is flying to; its id is 0 if the vehicle is free */
    double busy_s;           /* until it has measured that */
};

struct plan_step {
    int64_t vehicle_id;
    int64_t point_id;
};

/* Each vehicle's steps are in the order to fly them. */
struct plan {
    bool failed;
    struct error fault;
    struct plan_step *steps;
    size_t step_count;
};

/* It owns its two lists. The rest is borrowed, so use it before anything changes. */
struct plan_request {
    const char *policy;
    const json_t *bundle;
    int64_t time_ms;
    double reserve_pct;
    bool counts_return;
    struct plan_vehicle *vehicles;
    size_t vehicle_count;
    struct plan_point *points; /* that nobody is flying to, in request order */
    size_t point_count;
    const struct plan *standing;        /* the latest answer; may be NULL */
    const struct zone_routers *routers; /* may be NULL */
};

void plan_request_release(struct plan_request *request);

struct plan plan_copy(const struct plan *plan);
void plan_release(struct plan *plan);
